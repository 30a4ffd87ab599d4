"""A notebook topic's checks. Its reference runs in a child, from place to place, just as a student's notebook does."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from inspect import signature
from typing import Any

from msgspec.structs import replace

from grader.course.config import Assignment, Limits
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.stubs import solution_notebook, stub_notebook
from grader.course.topic import Task
from grader.errors import GraderError, MachineFault
from grader.judge.collection import Case
from grader.judge.conversation import Call, Conversation, Local, SolutionError, Target
from grader.judge.outcome import Outcome
from grader.judge.probing import ask
from grader.judge.proxies import Handle, Solution
from grader.judge.reference_limits import UNLIMITED, limits_after
from grader.judge.suite import Suite
from grader.judge.trial import REFERENCE_SECONDS, Trial
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.notebook_program import prepare_notebook, read_handout
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import OnCallBack, Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import LEND
from grader.submission.picking import Candidate, Work

MAX_REPLY_BYTES = 2 << 30
MAX_LENT_BYTES = 256 << 20  # For all of a topic's questions together.
# Without a reference to measure, a notebook gets this many times the memory, and answers may be this large.
UNMEASURED_MEMORY = 4
UNMEASURED_REPLY_BYTES = 512 << 20
_AMPLE = Allowance(REFERENCE_SECONDS, MAX_REPLY_BYTES)


class NotebookSuite(Suite):
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        topic_id: str,
        cases: list[Case],
        secret: Secret,
        launcher: Launcher,
        draw: int = 0,
    ) -> None:
        topic = course.topic(topic_id)
        self._launcher, self._libraries = launcher, course.libraries(assignment)
        self._has_reference = topic.has_solution and not course.handout
        super().__init__(course, assignment, topic_id, cases, secret, draw)
        self.reference = {} if self._has_reference else None
        self.stub = stub_notebook(course, topic_id)
        self.handout = read_handout(topic, self.stub)
        # What follow-through lends, by question: each name's pickled value, or None for a function.
        self.lendable: dict[str, dict[str, bytes | None]] = {}
        if self._has_reference:
            program = self.program_of(solution_notebook(course, topic_id))
            # One answers as the student, and the other as the `reference` fixture. Neither starts until it is asked.
            self.solution, self.second = (Session(launcher, program.copy(), UNLIMITED) for _ in range(2))

    def program_of(self, text: str) -> Program:
        """One of the course's own notebooks."""
        work = Work({f"{self.topic.id}.ipynb": text.encode()})
        return self.program(work, work.candidates[0])

    def program(self, work: Work, candidate: Candidate) -> Program:
        return prepare_notebook(
            work, candidate, self.topic, self.handout, self._libraries, self._launcher.data
        )

    def run_reference(self) -> Limits:
        """Works out all that needs the reference in one pass through it. Returns the limits for students."""
        if not self._has_reference:
            return replace(self.limits, memory_mb=UNMEASURED_MEMORY * self.limits.memory_mb)
        used = {name for task in self.topic.tasks for name in task.uses}
        with self.solution as solution, self.second:
            for task in filter(None, map(self.topic.task, solution.program.spans)):
                for trial in self._trials_of(task):
                    for mistake in self.mistakes if not trial.fault else ():
                        if mistake.task == task.name:
                            trial.put_to_local(mistake, {task.name: mistake.function})
                if task.name in used:
                    self.lendable[task.name] = self._values(task)
            if fault := solution.observed.machine_fault or self.second.observed.machine_fault:
                raise MachineFault(fault)
            return limits_after(solution, self.limits)

    def at_place(self, session: Session, task: str) -> Session:
        session.go_to(session.program.spans[task].end)
        session.begin(_AMPLE)
        return session

    def open_draws(self, scored: Trial) -> list[Trial]:
        """A check that draws nothing would only repeat itself, at the cost of another run of the notebook."""
        return super().open_draws(scored) if scored.has_drawn else []

    def _trials_of(self, task: Task) -> Iterator[Trial]:
        for trial in self.scored[task.name]:
            yield trial
            yield from self.open_draws(trial)

    def _values(self, task: Task) -> dict[str, bytes | None]:
        values: dict[str, bytes | None] = {}
        for name in task.sets:
            with suppress(SolutionError, Stopped):  # It cannot be pickled, so it is not lent.
                conversation = Conversation(self.topic, task.name, self.at_place(self.solution, task.name))
                values[name] = conversation.ask("call", LEND, None, ((name,), {}))
        lent = (value for each in (*self.lendable.values(), values) for value in each.values() if value)
        return values if sum(map(len, lent)) <= MAX_LENT_BYTES else {}

    def _trial(self, case: Case, seed: int, *, is_open: bool) -> Trial:
        reference: dict[str, Any] | None = {} if self._has_reference else None
        return NotebookTrial(case, self.topic, reference, seed, is_open, self.limits, self._memory, self)


@dataclass(eq=False)
class NotebookTrial(Trial):
    suite: NotebookSuite

    def put_to_local(self, key: object, replaced: dict[str, Any]) -> Outcome:
        """`replaced` has a mistake's function under the question's name. It returns the names that it gets wrong."""
        if key not in self._local:
            reference = Conversation(self.topic, self.case.task, self._reference_as_student())
            names = _ReferenceNames(Solution(reference))
            # A mistake changes names only. Its plots, queries and files are the reference's.
            kept: dict[str, Callable[..., Any]] = {
                f"<{name}>": partial(ask, reference, name) for name in ("plots", "query", "file")
            }
            if function := replaced.get(self.case.task):
                arguments = [names[name] for name in signature(function).parameters]
                try:
                    wrong = function(*arguments)
                except Exception as error:
                    raise GraderError(
                        f"The mistake {function.__name__} raised {type(error).__name__}: {error}"
                    ) from error
                if not isinstance(wrong, dict):
                    raise GraderError(
                        f'The mistake {function.__name__} must return a dict, as in {{"total": 0}}.'
                    )
                names.update(wrong)
            self._local[key] = self._converse(Local(names, None, kept), [], self._judge_seconds)[0]
        return self._local[key]

    def live_reference(self, allowance: Allowance) -> Target:
        session = self.suite.at_place(self.suite.second, self.case.task)
        session.begin(allowance)
        return session

    def _reference_as_student(self) -> Target:
        return _Reference(self.suite, self.suite.solution, self.case.task, [], is_the_student=True)

    def _reference_fixture(self) -> Target:
        if self.reference is None:
            return _NoReference()
        return _Reference(self.suite, self.suite.second, self.case.task, self._reference_calls)

    def _reference_child_seconds(self) -> float:
        child = self.suite.solution.child
        return child.cpu_used if child and child.is_alive else 0.0

    def _why_the_reference_fails(self) -> str:
        """A cell that failed is usually the cause."""
        program, observed = self.suite.solution.program, self.suite.solution.observed
        start, end = program.spans[self.case.task]
        failures = [(step, failure) for step, failure in observed.failures if 0 <= step < end]
        failures = [
            pair for pair in failures if pair[0] >= start and pair[1].builtin != "NameError"
        ] or failures
        causes = (
            f" In the solution, `{place.code}` raised {failure.kind}: {failure.text[:200]}."
            for step, failure in failures
            if (place := program.source.place(program.steps[step].line))
        )
        return next(causes, "")

    def _allowance(self, hurried: bool) -> Allowance:
        allowance = super()._allowance(hurried)
        if self.reference is None:
            return Allowance(
                allowance.cpu_seconds if hurried else self.limits.load_seconds, UNMEASURED_REPLY_BYTES
            )
        return allowance


class _Reference:
    """The reference at a question's place. While it is asked what it was asked before, it need not run."""

    def __init__(
        self,
        suite: NotebookSuite,
        session: Session,
        task: str,
        recorded: list[Call],
        *,
        is_the_student: bool = False,
    ) -> None:
        self._go_live: Callable[[], Session] = lambda: suite.at_place(session, task)
        self._recorded, self._is_the_student = recorded, is_the_student
        self._asked = 0
        self._live: Session | None = None

    def begin(self, allowance: Allowance) -> None:
        pass

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        known = self._recorded[self._asked : self._asked + 1]
        if self._live is None and known and known[0].sent == request and on_call_back is None:
            self._asked += 1
            return known[0].received
        try:
            if self._live is None:
                self._live = self._go_live()
                for call in self._recorded[: self._asked]:
                    self._live.ask(call.sent, None)
            return self._live.ask(request, on_call_back)
        except Stopped as stop:
            if self._is_the_student:
                raise
            raise GraderError(f"the reference was stopped. {stop.text}") from None


class _NoReference:
    def begin(self, allowance: Allowance) -> None:
        pass

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        raise GraderError("it uses `reference`, and this notebook has no solution here.")


class _ReferenceNames(dict[str, Any]):
    """A namespace in which each name that is not set is the reference's."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution

    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Any:
        value = getattr(self._solution, name)
        return (lambda *args, **kwargs: value(*args, **kwargs)) if isinstance(value, Handle) else value
