"""Puts one edit after another to a task's checks, in one child and within a budget."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from grader.judge.outcome import Outcome
from grader.judge.trial import MemoryBudget, Trial
from grader.sandbox.parent.session import OnCallBack, Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import PROBE, Answer, CallBack, Reran, Rerun, Step
from grader.search.draft import Draft

# Work is counted, and priced in seconds of an ordinary core, so that a busy machine finds the same line.
BUDGET_SECONDS = 1.0
PER_MESSAGE, PER_CALL, PER_LINE, PER_BYTE = 1e-4, 8e-7, 2e-7, 1e-8
PER_LOST_CHILD = 0.25
# Time in compiled code escapes the count. The clock ends such a search, which then says nothing more.
MOST_CPU_SECONDS = 3.0
RUN_SECONDS = 0.25  # For one run of edited code, unless the student's own needed more.
MOST_LINES, FEWEST_LINES = 500_000, 3000
TIMES_THE_ORIGINAL = 4
_REPLY_BYTES = 1 << 20
_EXPLAINED = ("forbidden", "undefined", "unfinished", "machine")


class GiveUp(Exception):
    """The budget is spent, or the failure is not one that an edit could explain."""


class Budget:
    def __init__(self) -> None:
        self.left, self._child_seconds, self._started = BUDGET_SECONDS, 0.0, time.process_time()

    def charge(self, seconds: float, child_seconds: float = 0.0) -> None:
        self.left -= seconds
        self._child_seconds += child_seconds

    def require(self) -> None:
        if self.left < 0 or time.process_time() - self._started + self._child_seconds > MOST_CPU_SECONDS:
            raise GiveUp


class Bench:
    """To a trial, it is the student. `fresh` gives other trials, to confirm an edit."""

    def __init__(
        self,
        session: Session,
        draft: Draft,
        trials: list[Trial],
        fresh: Callable[[], list[Trial]],
        budget: Budget,
    ) -> None:
        self.draft, self.budget, self._session, self._fresh = draft, budget, session, fresh
        self._memory = MemoryBudget()
        self.trials = sorted((trial.apart(self._memory) for trial in trials), key=_size)
        self.request = b""  # The one that is being answered; empty while top-level code runs.
        self.has_answered = False  # Whether the last trial ended without an error.
        self.on_probe: OnCallBack | None = None
        self._seconds, self._max_lines, self._slowest = MOST_CPU_SECONDS / 2, MOST_LINES, 0.0
        self._tried: set[bytes] = set()
        session.go_to(draft.start)

    @cached_property
    def fresh(self) -> list[Trial]:
        return [trial.apart(self._memory) for trial in self._fresh()]

    def failures(self) -> dict[Trial, Outcome]:
        """How the student's own code fails. It also sets the limits for edited code."""
        failed = {}
        if not self.load():
            raise GiveUp
        for trial in self.trials:
            outcome = self.put(trial)
            if outcome.stopped and outcome.stopped.kind in _EXPLAINED:
                raise GiveUp
            if not outcome.passed:
                failed[trial] = outcome
            if outcome.stopped and self._max_lines == MOST_LINES:
                self._limit_lines()
                self._reload()
        if self._max_lines == MOST_LINES and failed:
            self._limit_lines()
        self._seconds = max(RUN_SECONDS, TIMES_THE_ORIGINAL * self._slowest)
        return failed

    def put_first(self, failing: list[Trial], small: list[Trial]) -> None:
        """Most edits meet only the first trial, so a small one that fails too saves most of the work."""
        self._reload()
        for trial in (each.apart(self._memory) for each in small if not each.fault):
            if _size(trial) < _size(failing[0]) and not self.put(trial).passed:
                failing.insert(0, trial)
                return

    def lines_run(self, trial: Trial) -> set[int]:
        self._reload()
        self.put(trial)
        return set(self._reload().lines_run)

    def load(self, *, if_new: bool = False) -> bool:
        """Runs the draft as it stands. Tells whether that went well, so that trials can be put to it."""
        self.budget.require()
        self.budget.charge(PER_MESSAGE)
        step, self.has_answered = self.draft.step(self._session.program), False
        if step is None or (if_new and step.code in self._tried):
            return False
        self._tried.add(step.code)
        with suppress(Stopped):
            return self._rerun(step).failure is None
        return False

    def put(self, trial: Trial) -> Outcome:
        self.budget.require()
        self.budget.charge(PER_MESSAGE)
        outcome = trial.put_to(self)
        self.has_answered = not (outcome.raised or outcome.stopped)
        return outcome

    def passes(self, trials: list[Trial]) -> bool:
        """One that fails is moved to the front, as it is the likeliest to stop the next edit too."""
        for at, trial in enumerate(trials):
            if not self.put(trial).passed:
                trials.insert(0, trials.pop(at))
                return False
        return True

    def begin(self, allowance: Allowance) -> None:
        child = self._session.child
        if not (child and child.is_alive):  # A new one would lack the edit.
            raise Stopped("crash", "The code ended the Python process.")
        self._read_the_clock()
        self._session.begin(Allowance(self._seconds, allowance.reply_bytes))

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        self.request = request
        reply = self._session.ask(request, self._answering(on_call_back))
        self.budget.charge(PER_MESSAGE + PER_BYTE * (len(request) + len(reply)))
        return reply

    def _answering(self, otherwise: OnCallBack | None) -> OnCallBack | None:
        def answer(call: CallBack) -> Answer:
            self.budget.charge(PER_MESSAGE)
            if handler := self.on_probe if call.target == PROBE else otherwise:
                return handler(call)
            raise Stopped("crash", "The code interfered with the grader's connection.")

        return answer

    def _limit_lines(self) -> None:
        lines = min(self._reload().finished_lines, 2 * MOST_LINES)
        self._max_lines = max(FEWEST_LINES, TIMES_THE_ORIGINAL * lines)

    def _reload(self) -> Reran:
        step = self.draft.step(self._session.program)
        with suppress(Stopped):
            if step:
                return self._rerun(step)
        raise GiveUp

    def _rerun(self, step: Step) -> Reran:
        child, self.request = self._session.child, b""
        if child and child.is_alive:
            self._read_the_clock()
        elif child:
            self.budget.charge(PER_LOST_CHILD, self._seconds)
        order = Rerun(step, self.draft.reads, self._max_lines)
        reply = self._session.rerun(order, Allowance(self._seconds, _REPLY_BYTES), self._answering(None))
        # The child's word can only shorten its own search, as the messages alone use the budget up.
        self.budget.charge(PER_MESSAGE + PER_CALL * max(reply.calls, 0) + PER_LINE * max(reply.lines, 0))
        return reply

    def _read_the_clock(self) -> None:
        assert self._session.child
        seconds = self._session.child.cpu_used
        self._slowest = max(self._slowest, seconds)
        self.budget.charge(0.0, seconds)


def _size(trial: Trial) -> int:
    return sum(len(call.sent) + len(call.received) for call in trial.baseline.calls)
