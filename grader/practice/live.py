"""Puts a notebook's public checks to the variables of a running kernel."""

import json
import re
from concurrent.futures import Future
from contextlib import chdir
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from threading import Event, Thread
from typing import Literal

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.stubs import stub_notebook
from grader.course.topic import Task
from grader.errors import GraderError, did_you_mean
from grader.feedback.questions import public_example
from grader.judge.collection import Case, Cases, with_checks
from grader.judge.conversation import Target
from grader.judge.fixtures import CheckRun
from grader.judge.outcome import Outcome
from grader.judge.probing import OwnRandomState
from grader.judge.scoring import score
from grader.judge.suite import TrialOutcomes
from grader.judge.trial import MemoryBudget, Trial
from grader.parts import MARKED, Part
from grader.practice.live_cells import CellRun, Cells
from grader.practice.live_kernel import Kernel, KernelConversation
from grader.practice.live_reference import LiveReference
from grader.practice.progress import Progress
from grader.practice.self_marking import Guide, guide, self_mark, self_marked_parts
from grader.records import Example, format_points

_CHECK_CELL = re.compile(r'check\("(.+)"\)')
_SAVED = "Save the notebook and run `!grader check` in a cell: that runs it from the top, as grading does."


@dataclass
class Verdict:
    title: str
    status: Literal["passed", "failed", "undecided"]
    summary: str
    failures: list[tuple[str, Example]] = field(default_factory=list)  # Each with its check's title.
    notes: list[str] = field(default_factory=list)
    guide: Guide | None = None  # By which the learner marks a written answer.
    name: str = ""  # Of the question that the guide is for.


class _LiveTrial(Trial):
    @property
    def _judge_seconds(self) -> float:
        """The student's code runs within the check here, and there is no reference to measure it by."""
        return self.limits.load_seconds


class LiveTopic:
    def __init__(self, course: Course, topic_id: str, cells: Cells) -> None:
        self.course, self.topic, self._cells = course, course.topic(topic_id), cells
        self._closed = Event()
        self._is_alone = self.topic.is_self_marked and self.topic.has_solution and not course.handout
        self._cases = [case for case in self._collect() if case.is_public or self._is_alone]
        self._reference: LiveReference | None = None
        if self._is_alone:
            with Kernel(cells, []).untouched(), chdir(course.root):
                self._reference = LiveReference(course, topic_id, self._cases)
        self._questions_by_id = _questions_by_id(stub_notebook(course, topic_id))
        self._passed: set[str] = set()  # When each was last checked by its name.
        # The position of the question that was last checked by name, and how many cells had run by then.
        self._latest = (-1, 0)

    def close(self) -> None:
        self._closed.set()
        if self._reference:
            self._reference.close()

    def check(self, name: str) -> Verdict:
        names = [task.name for task in self.topic.tasks]
        task = self.topic.task(name)
        if task is None:
            remedy = did_you_mean(name, names) or f" The questions are: {', '.join(names)}."
            raise GraderError(f"There is no question {name}.{remedy}")
        self._cells.claim(name, self._questions_by_id)
        is_overtaken = self._cells.count == self._latest[1] + 1 and self._is_overtaken(task)
        verdict = self._verdict(task, is_overtaken=is_overtaken)
        if not is_overtaken:
            (self._passed.add if verdict.status == "passed" else self._passed.discard)(name)
            self._latest = (names.index(name), self._cells.count)
        if self._reference and verdict.status != "undecided":
            self._reference.record(task, passed=verdict.status == "passed")
        if part := self._own_to_mark(name):
            verdict.guide, verdict.name = guide(self.course, part), name
        return verdict

    def mark(self, name: str, met: object) -> Verdict:
        """`met` has the numbers, from 1, of the rubric's items that the learner's answer meets."""
        part = self._own_to_mark(name)
        if part is None:
            raise GraderError("`met` is for a written answer that you mark yourself. Leave it out here.")
        if not (isinstance(met, list | tuple | set) and all(type(number) is int for number in met)):
            raise GraderError(f'List the numbers of the items, as in check("{name}", met=[1, 2]).')
        result = self_mark(self.course, part, [number - 1 for number in met])
        Progress(self.course).record_answer(result)
        points = f"{format_points(result.score)} of {format_points(result.max_score)}, by your own mark"
        return Verdict(part.title, "passed" if result.status == "passed" else "undecided", points)

    def _own_to_mark(self, name: str) -> Part | None:
        parts = self_marked_parts(self.course, self.topic.id)
        return next((part for part in parts if part.name.removesuffix(MARKED) == name), None)

    def check_all(self) -> list[Verdict]:
        return [self._verdict(task, is_overtaken=self._is_overtaken(task)) for task in self.topic.tasks]

    def _collect(self) -> list[Case]:
        """The cases need pytest's session to stay open, so a thread waits inside it."""
        collected: Future[Cases] = Future()

        def wait(cases: Cases) -> None:
            collected.set_result(cases)
            self._closed.wait()

        def hold() -> None:
            try:
                with_checks(self.course, [self.topic.id], wait)
            except BaseException as error:
                if not collected.done():
                    collected.set_exception(error)

        with Kernel(self._cells, []).untouched():
            Thread(target=hold, daemon=True).start()
            return collected.result()[self.topic.id]

    def _is_overtaken(self, task: Task) -> bool:
        """Whether the student has gone on to later questions, whose cells may have changed this one's answer."""
        later = self.topic.tasks[self.topic.tasks.index(task) + 1 : self._latest[0] + 1]
        return any(
            task.name in self._passed or not task.answer_names.isdisjoint(each.names) for each in later
        )

    def _verdict(self, task: Task, *, is_overtaken: bool) -> Verdict:
        title = task.title or task.name
        cases = [case for case in self._cases if case.task == task.name]
        if task.kind == "written" and self._own_to_mark(task.name):
            return Verdict(title, "undecided", "you mark this answer yourself")
        if task.kind == "written":
            return Verdict(title, "undecided", "a person marks this answer, so there is nothing to check")
        if not cases:
            return Verdict(
                title, "undecided", "it has no public checks, so your answer may be right or wrong"
            )
        runs = self._cells.of(task.name, self._questions_by_id)
        by_trial, mistake = self._run(task, cases, runs)
        checks = score(task, by_trial)
        passed = sum(check.status == "passed" for check in checks)
        kind = "check" if self._reference else "public check"
        tally = f"{passed} of {len(checks)} {kind}{'s' * (len(checks) != 1)} passed"
        verdict = Verdict(title, "passed" if passed == len(checks) else "failed", tally)
        if task.forbid:
            verdict.notes.append(
                f"You may not use {', '.join(task.forbid)}, which check() cannot see. {_SAVED}"
            )
        failed = {trial: outcome for trial, outcome in by_trial.items() if outcome and not outcome.passed}
        if not failed:
            return verdict
        if unset := self._unset(task, list(failed.values())):
            return Verdict(title, "failed", "no answer to check yet", notes=unset)
        if is_overtaken:
            again = "Later cells may have changed what it checks. Run the notebook from the top down to its check."
            return Verdict(title, "undecided", "not checked", notes=[again])
        unseen = {trial: reason for trial, outcome in failed.items() if (reason := _unseen(outcome))}
        shown = {trial.case.check: trial for trial in reversed(failed) if trial not in unseen}
        verdict.failures = [
            (trial.case.title, _example(trial, failed[trial])) for trial in reversed(shown.values())
        ]
        verdict.notes += filter(None, (mistake, *dict.fromkeys(unseen.values())))
        if not shown:
            verdict.status, verdict.summary = "undecided", "not checked in full"
        elif task.seed is not None and any(run.is_random for run in runs):
            verdict.status, verdict.summary = "undecided", f"{tally} on these random numbers"
            verdict.notes.append(f"Grading seeds the random numbers, so it may get other values. {_SAVED}")
        elif sum(bool(run.figures) for run in runs) > 1 and any(
            _asked(each, "<plots>") for each in failed.values()
        ):
            verdict.notes.append(
                f"The plots of several cells were checked, and some may be old tries. {_SAVED}"
            )
        return verdict

    def _run(self, task: Task, cases: list[Case], runs: list[CellRun]) -> tuple[TrialOutcomes, str]:
        """With what the author says of the mistake, where one is recognised."""
        kernel, secret = Kernel(self._cells, runs), Secret.fresh()
        limits, by_trial = self.course.config.limits, TrialOutcomes()
        # As in grading, a check opens files from the course's folder, and draws from generators of its own.
        with kernel.untouched(), chdir(self.course.root):
            target = OwnRandomState(kernel)
            if self._reference:
                by_trial = self._reference.suite.run(task, target)
                return by_trial, self._reference.mistake_in(task, by_trial)
            for case in (self._direct(case, target) for case in cases):
                trial = _LiveTrial(
                    case, self.topic, None, secret.seed(case.id), False, limits, MemoryBudget(0)
                )
                is_stuck = any(
                    each and each.stopped and each.stopped.kind == "time" for each in by_trial.values()
                )
                by_trial[trial] = None if is_stuck else trial.put_to(target)
        return by_trial, ""

    def _direct(self, case: Case, target: Target) -> Case:
        def run(check_run: CheckRun) -> BaseException | None:
            check_run.student = KernelConversation(self.topic, case.task, target, self._cells.shell.user_ns)
            return case.run(check_run)

        return replace(case, run=run)

    def _unset(self, task: Task, outcomes: list[Outcome]) -> list[str]:
        """What to say of the names that failed checks asked for, and that hold no answer."""
        variables = self._cells.shell.user_ns
        own = [name for name in variables if name not in self._cells.shell.user_ns_hidden]
        expected = {name for each in self.topic.tasks for name in each.names}
        notes = {}
        for name in (call.request.target for outcome in outcomes for call in outcome.calls):
            if not isinstance(name, str) or not name.isidentifier():
                continue
            if name not in variables:
                near = get_close_matches(name, [each for each in own if each not in expected], n=1)
                remedy = (
                    f"You have {near[0]}: is it misspelt?"
                    if near
                    else "Run the cell that sets it, and mend any error there."
                )
                notes[name] = f"{name} is not defined yet. {remedy}"
            elif variables[name] is ...:
                notes[name] = f"{name} is still `...`. Fill it in, and run its cell."
        return list(notes.values())


def _asked(outcome: Outcome, service: str) -> bool:
    return any(call.request.target == service for call in outcome.calls)


def _unseen(outcome: Outcome) -> str:
    """Why a check that did not pass says nothing about the answer, if that is so."""
    if outcome.grader_error:
        return f"A check could not be run, which is not your fault. {outcome.grader_error}"
    for call in outcome.calls:
        if call.request.target == "<plots>" and not call.value():
            return f"No plot was seen for this question. Run the cell that draws it, and then its check. {_SAVED}"
        if call.request.target == "<query>" and not call.value():
            return f"No result of a plain %sql query was seen for this question. {_SAVED}"
    return ""


def _example(trial: Trial, outcome: Outcome) -> Example:
    example = public_example({trial: outcome}, shows_values=True)
    return example or Example(call="", got="", expected="", explanation=outcome.problem)


def _questions_by_id(notebook: str) -> dict[str, str]:
    """Each of the handout's cells belongs to the check cell that follows it."""
    questions, question = {}, ""
    for cell in reversed(json.loads(notebook)["cells"]):
        if called := _CHECK_CELL.fullmatch(cell["source"]):
            question = called[1]
        questions[cell["id"]] = question
    return questions
