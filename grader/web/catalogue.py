"""The course as it now is on disk, so that a new deadline or a corrected check needs no restart."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace

from grader.course.checks_file import ChecksFile
from grader.course.folder import Course, forget_course_modules
from grader.course.secret import Secret
from grader.engine.conditions import conditions
from grader.engine.data_use import graded_files
from grader.errors import GraderError
from grader.quiz.bank import assignment_questions
from grader.quiz.paper import Paper
from grader.workflow.storing import course_zone
from grader.workflow.upload_rules import expected_for

_SECONDS_BETWEEN_LOOKS = 2


class Edition:
    """The course between two edits. Without assignments in `course.toml`, each topic is one."""

    def __init__(
        self, root: Path, secret: Secret, address: str, watched: set[Path], only: list[str] | None = None
    ) -> None:
        self.id = token_hex(8)  # For a browser or another process, which may keep what was made from it.
        self.course = course = Course(root)
        if only != []:
            course.require_reference()
        course.config = replace(course.config, server=address)  # Handouts then submit here.
        names = (course.config.assignments or course.topic_ids) if only is None else only
        self.assignments = {name: course.assignment(name) for name in names}
        # Faults are looked for now, so that a faulty edit never replaces a course that works.
        for assignment in self.assignments.values():
            course.libraries(assignment)
            course_zone(course, assignment)
            assignment_questions(course, assignment)
        self._watched = watched
        self.conditions = cache(self._conditions)
        self.expected = cache(lambda name: expected_for(course, self.assignments[name]))
        self.paper = lru_cache(maxsize=2048)(
            lambda name, who: Paper(course, self.assignments[name], secret, who)
        )
        self.has_leaderboard = cache(self._has_leaderboard)
        self.without = lru_cache(maxsize=8)(self._without)

    def _conditions(self, name: str) -> dict[str, str]:
        assignment = self.assignments[name]
        files = graded_files(self.course, assignment)
        self._watched.update(
            path for place, path in files.items() if not place.startswith(("data/", "reference/"))
        )
        return conditions(self.course, assignment)

    def _has_leaderboard(self, name: str) -> bool:
        files = (ChecksFile(self.course.checks_path(topic)) for topic in self.assignments[name].topics)
        given = (argument.arg for file in files for check in file.checks for argument in check.node.args.args)
        return "leaderboard" in given

    def _without(self, topics: frozenset[str], quizzes: frozenset[str]) -> Course:
        """The course as though it lacked some topics, and the questions of some others."""
        course = copy(self.course)
        course.withheld_quizzes = quizzes
        course.topic_ids = [topic for topic in course.topic_ids if topic not in topics]
        return course


class Catalogue:
    def __init__(self, root: Path, secret: Secret, address: str, only: list[str] | None = None) -> None:
        """With `only`, those assignments or topics are all the assignments that there are."""
        self._root, self._secret, self._address, self._only = root, secret, address, only
        self._watched: set[Path] = set()  # What checks read outside `data/` and `reference/`.
        self.on_new_file: Callable[[], None] = lambda: None
        self._stamp = self._read_stamp()
        self._edition = Edition(root, secret, address, self._watched, only)
        self._looked = time.monotonic()
        self._lock = threading.Lock()
        self.fault = ""  # Why the files on disk are not the edition in use.

    def edition(self, *, look: bool = False) -> Edition:
        """With `look`, as of this moment, and not of a second or two ago."""
        is_due = look or time.monotonic() - self._looked > _SECONDS_BETWEEN_LOOKS
        if is_due and self._lock.acquire(blocking=look):
            try:
                self._reload()
            finally:
                self._looked = time.monotonic()
                self._lock.release()
        return self._edition

    def _reload(self) -> None:
        stamp = self._read_stamp()
        if stamp == self._stamp:
            return
        has_new_file = bool({path for path, *_ in stamp} - {path for path, *_ in self._stamp})
        self._stamp = stamp
        try:
            edition = Edition(self._root, self._secret, self._address, self._watched, self._only)
        except (GraderError, OSError) as error:
            self.fault = str(error)
            return
        forget_course_modules()
        self._edition, self.fault = edition, ""
        if has_new_file:
            self.on_new_file()

    def _read_stamp(self) -> set[tuple[Path, int, int]]:
        stamp = set()
        with suppress(OSError):  # A file may go while it is being saved. The next look sees the rest.
            root = self._root
            for path in (
                root / "course.toml",
                *(root / "reference").rglob("*.*"),
                *(root / "data").rglob("*"),
                *filter(Path.exists, list(self._watched)),
            ):
                if "__pycache__" not in path.parts and not path.name.startswith("."):
                    status = path.stat()
                    stamp.add((path, status.st_mtime_ns, status.st_size))
        return stamp
