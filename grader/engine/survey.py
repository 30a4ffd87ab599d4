"""The process that learns what an assignment opens, by running its checks, mistakes and quiz on the reference.

Compiled code opens files unseen. So what was seen is then put to the test, in folders that hold nothing else.
"""

import dataclasses
import os
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import source_from_cache
from itertools import count
from pathlib import Path, PurePosixPath
from traceback import walk_stack
from typing import Any

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, Secret, course_secret, secret_path
from grader.engine.code_grading import CodeGrader
from grader.engine.data_use import (
    DataUse,
    SurveyRequest,
    all_data,
    course_files,
    digests,
    graded_files,
    listed_data,
)
from grader.engine.failures import described
from grader.engine.one_request import answer_once
from grader.engine.snapshot import copy_course
from grader.engine.watching import watch_opens
from grader.engine.worker import make_launcher
from grader.errors import CourseError, GraderError
from grader.files import PACKAGE
from grader.judge.collection import Cases, with_checks
from grader.judge.conversation import Local
from grader.judge.scoring import replacing
from grader.judge.suite import Suite
from grader.judge.trial import Trial
from grader.quiz.bank import assignment_questions
from grader.records import Submission

# Code that opens files is run on further draws, in case a draw chooses the file.
QUIET_DRAWS = 8
QUIET_DRAWS_FOR_EACH_CHOICE = 12
QUIZ_DRAWS = 20
_SETTINGS = ("course.toml", SECRET_FILE)


def main(connections: list[socket.socket]) -> None:
    answer_once(connections[0], SurveyRequest, _answer)


def _answer(request: SurveyRequest) -> DataUse:
    try:
        return Survey(Course(Path(request.course)), request.assignment, Path(request.folder)).run()
    except Exception as error:
        return DataUse(fault=described(error))


class Survey:
    def __init__(self, course: Course, assignment: Assignment, folder: Path) -> None:
        self._course, self._assignment, self._folder = course, assignment, folder
        # With the real secret, the scored inputs are among those that are tried.
        self._secret = course_secret(course) if secret_path(course).exists() else Secret(b"")
        self._data, self._listed = set(all_data(course)), listed_data(course, assignment)
        self._own = {path.relative_to(course.root).as_posix() for path in course_files(course, assignment)}
        self._solutions = {str(course.reference / topic / "solution.py") for topic in assignment.topics}
        self._released: set[str] = set()
        self._passed: set[str] = set()
        self._private: set[str] = set()
        self._written: set[str] = set()
        self._opens: dict[str, bool] = {}  # Since they were last sorted: whether the reference opened each.
        self._arguments: set[str] = set()  # The text that any check has passed.
        self._is_watching = True

    def run(self) -> DataUse:
        course, assignment = self._course, self._assignment
        self._launcher = make_launcher(course, assignment, self._folder, confined=False, data={})
        os.chdir(course.root)
        warnings.simplefilter("ignore")
        sys.dont_write_bytecode = True
        self._asking_reference = Local.ask.__code__
        watch_opens(course.root, self._data, self._on_open)
        faults, unseen = with_checks(course, assignment.topics, self._try_checks)
        self._is_watching = True
        faults += self._quiz_faults(course)
        self._private.update(self._opens)
        self._is_watching = False
        readable = (self._released | self._passed) & self._data
        seen = self._released | self._passed | self._private
        passed_unseen = {name for name in unseen if self._is_passed(name, self._arguments)}
        use = DataUse(
            released=sorted(self._released & self._data),
            passed=sorted((readable - self._released) | passed_unseen),
            private=sorted(seen - readable - self._listed - unseen),
            unseen=sorted(unseen - passed_unseen),
            is_partial=bool(faults),
            digests=digests(course, seen | unseen | self._own),
        )
        return replace(use, needs_all=self._fails_in_copy(use, faults))

    def _on_open(self, name: str, is_written: bool) -> None:
        if not self._is_watching:
            return
        if "__pycache__" in name:
            with suppress(ValueError):
                name = Path(source_from_cache(name)).as_posix()
        path = self._course.root / name
        # The course's folder may hold the very environment that runs this.
        is_installed = any(map(path.is_relative_to, (Path(sys.prefix), PACKAGE))) and not (
            name in self._data or path.is_relative_to(self._course.reference)
        )
        if is_written:
            self._written.add(name)
        elif (
            not (name in self._own or name in self._written or is_installed or name in _SETTINGS)
            and path.is_file()
        ):
            self._opens[name] = self._opens.get(name) or self._is_reference_running()

    def _is_reference_running(self) -> bool:
        """By the main thread's stack, which also tells on whose behalf another thread works."""
        for frame, _ in walk_stack(sys._current_frames()[threading.main_thread().ident or 0]):
            code = frame.f_code
            if code.co_filename in self._solutions:
                # A task's `inputs` are written in the solution, but run as part of a check.
                if code.co_name == "<module>":
                    return True
            elif code is self._asking_reference:
                return True
            elif Path(code.co_filename).is_relative_to(self._course.reference):
                return False
        return False

    def _sort_opens(self, arguments: set[str]) -> set[str]:
        opens, self._opens = self._opens, {}
        for name, by_reference in opens.items():
            theirs = self._passed if self._is_passed(name, arguments) else self._released
            (theirs if by_reference else self._private).add(name)
        return set(opens)

    def _is_passed(self, name: str, arguments: set[str]) -> bool:
        """Whether an argument was the file's path, the end of its path, or the path of a folder that holds it."""
        path = PurePosixPath(name)
        places = [path, *path.parents[:-1]]
        spellings = [*map(str, places), *((self._course.root / place).as_posix() for place in places)]
        spellings += ["/".join(path.parts[start:]) for start in range(1, len(path.parts))]
        return not arguments.isdisjoint(spellings)

    def _try_checks(self, cases: Cases) -> tuple[int, set[str]]:
        """The number of checks that fail on the reference, and the files that it needs unseen."""
        judge = CodeGrader(self._course, self._assignment, cases, self._launcher, self._secret)
        self._sort_opens(set())
        for suite in judge.suites.values():
            for example in suite.examples.values():
                _ = example.baseline
        self._released.update(self._opens)  # An example is public, and must run in a handout.
        self._opens = {}
        for suite in judge.suites.values():
            for trial in suite.scored_trials:
                self._try_draws(suite, trial)
        self._is_watching = False
        unseen = self._unseen(judge)
        self._is_watching = True
        for suite in judge.suites.values():
            for mistake in suite.mistakes:
                task = suite.topic.task(mistake.task)
                assert task
                for trial in suite.scored[task.name]:
                    trial.put_to_local(mistake, replacing(task, mistake.function))
        return sum(
            bool(trial.fault) for suite in judge.suites.values() for trial in suite.scored_trials
        ), unseen

    def _try_draws(self, suite: Suite, scored: Trial) -> None:
        def opened_by(trial: Trial) -> set[str]:
            calls = trial.baseline.calls
            arguments = {text for call in calls for text in _texts(call.arguments())} if self._data else set()
            self._arguments |= arguments
            return self._sort_opens(arguments)

        first = opened_by(scored)
        seen = first.union(*map(opened_by, suite.open_draws(scored)))
        always, quiet = first, 0
        for seed in count() if seen else ():
            opened = opened_by(dataclasses.replace(scored, seed=seed))
            quiet = quiet + 1 if opened <= seen else 0
            seen, always = seen | opened, always & opened
            if quiet >= QUIET_DRAWS + QUIET_DRAWS_FOR_EACH_CHOICE * len(seen - always):
                break

    def _unseen(self, judge: CodeGrader) -> set[str]:
        """Grades the reference as a student's work, with the data that students would have."""
        root, opened = self._course.root, self._released | self._passed
        readable = opened & self._data
        if not self._assignment.topics or (readable == self._data and opened == readable):
            return set()
        files = {f"{Path(path).parent.name}.py": Path(path).read_bytes() for path in self._solutions}

        def passed_with(more: list[str]) -> int:
            self._launcher.data = {name: root / name for name in (*readable, *more)}
            self._launcher.launch().end()  # Without fork, the next child was given its files in advance.
            tasks = judge.judge(Submission(student="reference", files=files)).tasks
            return sum(check.status == "passed" for task in tasks for check in task.checks)

        checks = {
            (topic, each.case.check) for topic, suite in judge.suites.items() for each in suite.scored_trials
        }
        if (without := passed_with([])) >= len(checks):
            return set()
        if outside := sorted(opened - self._data):
            raise CourseError(
                root / outside[0],
                None,
                "the reference opens this file, but students' code can open only those under data/. Move it there.",
            )
        others = sorted(self._data - readable)
        best = passed_with(others)
        return set(_fewest([], others, lambda more: passed_with(more) >= best) if best > without else ())

    def _quiz_faults(self, course: Course) -> int:
        if not self._assignment.quizzes:
            return 0
        faults = 0
        for source in assignment_questions(course, self._assignment):
            try:
                for seed in range(QUIZ_DRAWS if source.generated else 1):
                    source.draw(seed)
            except GraderError:
                faults += 1
        return faults

    def _fails_in_copy(self, use: DataUse, faults: int) -> bool:
        if self._data <= graded_files(self._course, self._assignment, use).keys():
            return False
        copy = copy_course(self._course, self._assignment, use, self._folder / "course")
        os.chdir(copy.root)
        try:
            failing = with_checks(copy, self._assignment.topics, partial(self._check_faults, copy))
            return failing + self._quiz_faults(copy) > faults
        except GraderError:
            return True

    def _check_faults(self, course: Course, cases: Cases) -> int:
        suites = [Suite(course, self._assignment, topic, own, self._secret) for topic, own in cases.items()]
        return sum(bool(trial.fault) for suite in suites for trial in suite.scored_trials)


def _texts(value: Any) -> Iterator[str]:
    """Each string or path in a call's arguments, spelt as a plain path."""
    if isinstance(value, str | os.PathLike):
        yield os.path.normpath(value).replace(os.sep, "/")
    elif isinstance(value, dict | list | tuple | set):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _fewest(kept: list[str], names: list[str], suffices: Callable[[list[str]], bool]) -> list[str]:
    """Those of `names` that cannot be spared, found by halving. With all of them, `kept` suffices."""
    if suffices(kept):
        return []
    if len(names) == 1:
        return names
    first, second = names[: len(names) // 2], names[len(names) // 2 :]
    needed = _fewest(kept + second, first, suffices)
    return needed + _fewest(kept + needed, second, suffices)
