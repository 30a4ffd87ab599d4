"""One case of a check on one seed, ready to be put to any number of solutions.

A check is a function of the replies that it gets. So a trial remembers the conversations that it has
judged, as a tree. Every student's code answers every call; but while its replies are, byte for byte, ones
that were judged before, the next request and the verdict are known, and the check need not run again.
Nor need a check that only compares, as long as the replies equal what it expected of the reference.
"""

import random
import time
from copy import copy
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from grader.course.config import Limits
from grader.course.topic import Topic
from grader.judge.collection import Case
from grader.judge.conversation import Call, Conversation, Local, Target
from grader.judge.cpu_limit import cpu_limit
from grader.judge.draws import Draws
from grader.judge.expectations import Expectations
from grader.judge.fixtures import CheckRun
from grader.judge.matchers import COMPARISONS, Comparisons, Matcher
from grader.judge.outcome import Outcome, outcome_of
from grader.sandbox.parent.supervision import Allowance, Stopped

TIMES_THE_REFERENCE = 20
SECONDS_PER_REPEAT = 0.005
HURRIED_SECONDS = 0.25
MIN_REPLY_BYTES = 4 << 20
REFERENCE_SECONDS = 120.0
QUICK_SECONDS = 0.02  # For the reference's run of a check.
OUTCOME_BYTES = 4000  # Roughly what an outcome and its explanation take, besides the messages.


@dataclass
class MemoryBudget:
    """How much more the trials of one suite may remember, so that a judge's size stays flat."""

    bytes_left: int = 12 << 20


@dataclass
class _ReplyBranch:
    request: bytes
    branches: dict[bytes, "_ReplyBranch | Outcome"] = field(default_factory=dict)


class Recorded:
    """Gives replies that were given before, for as long as it is asked the same."""

    def __init__(self, calls: list[Call]) -> None:
        self._calls = iter(calls)

    def begin(self, allowance: Allowance) -> None:
        pass

    def ask(self, request: bytes, on_call_back: object) -> bytes:
        call = next(self._calls, None)
        if call is None or call.sent != request:
            raise Stopped("undefined", "The check asks what it did not ask before.")
        return call.received


@dataclass(eq=False)
class Trial:
    case: Case
    topic: Topic
    reference: dict[str, Any] | None  # The solution's namespace; a handout has none.
    seed: int
    is_open: bool
    limits: Limits
    memory: MemoryBudget
    shows_every_call: bool = field(default=False, kw_only=True)  # As an example; or else only the last.

    def __post_init__(self) -> None:
        self._tree: _ReplyBranch | None = None
        self._reference_answers: dict[bytes, bytes] = {}
        self._reference_calls: list[Call] = []  # What the `reference` fixture was asked in the baseline.
        self._has_drawn = False
        self._matchers: list[Matcher] = []  # Those of the baseline.
        self.reference_seconds = 0.0
        self._local: dict[object, Outcome] = {}

    @cached_property
    def baseline(self) -> Outcome:
        """How the reference fares. Unless it passes, the case says nothing about a student."""
        if self.reference is None:
            return Outcome(credit=Fraction(1))
        started = time.process_time()
        matchers: list[Matcher] = []
        outcome, check_run = self._converse(self._reference_as_student(), [], REFERENCE_SECONDS, matchers)
        self.reference_seconds = time.process_time() - started + self._reference_child_seconds()
        self._reference_calls = check_run.reference.calls
        self._has_drawn = check_run.rng.bit_generator.state != Draws(self.seed).bit_generator.state
        if not check_run.reference.has_state:
            self._reference_answers = {call.sent: call.received for call in check_run.reference.calls}
            self._matchers = [] if check_run.student.has_state else list(matchers)
        if outcome.passed and not outcome.calls:
            return Outcome(grader_error="The check never uses `student`, so it would pass for anyone.")
        self._remember(outcome, is_kept_anyway=True)
        return outcome

    @cached_property
    def fault(self) -> str:
        """What is wrong with the check itself, if anything."""
        baseline = self.baseline
        if baseline.passed or baseline.grader_error:
            return baseline.grader_error
        cause = f"{baseline.raised.kind}: {baseline.raised.text}" if baseline.raised else baseline.difference
        parts = (
            baseline.message,
            cause or (baseline.problem if not baseline.message else ""),
            baseline.check_line,
        )
        return (
            "The check fails on the reference too. "
            + " ".join(str(part) for part in parts if part)
            + self._why_the_reference_fails()
        )

    @property
    def has_drawn(self) -> bool:
        """Whether the check took any of its inputs from `rng`."""
        return self.baseline.passed and self._has_drawn

    @cached_property
    def stands_alone(self) -> bool:
        """Whether it draws its inputs from its own seed, and takes none from another task's answers."""
        return self.has_drawn and all(call.request.task == self.case.task for call in self._reference_calls)

    @property
    def only_request(self) -> bytes | None:
        """Its request, if it made just one of the reference, and that was quickly answered."""
        calls = self.baseline.calls
        is_plain = len(calls) == 1 and not calls[0].callbacks and self.reference_seconds < QUICK_SECONDS
        return calls[0].sent if is_plain else None

    def put_to(self, target: Target, *, hurried: bool = False) -> Outcome:
        """`hurried` is for a task that has timed out already: it does not pay the whole limit again."""
        return self._attempt(target, self._allowance(hurried=True) if hurried else self._full_allowance)

    def apart(self, memory: MemoryBudget) -> "Trial":
        """A twin with a memory of its own, so that trials of edited code do not use up the class's."""
        baseline, twin = self.baseline, copy(self)
        twin.memory, twin._tree = memory, None
        twin._remember(baseline, is_kept_anyway=True)
        return twin

    def put_to_local(self, key: object, replaced: dict[str, Any]) -> Outcome:
        """How the reference fares with some names replaced: by a mistake, or by a do-nothing stand-in."""
        if key not in self._local:
            target = Local({**(self.reference or {}), **replaced})
            self._local[key] = self._converse(target, [], self._judge_seconds)[0]
        return self._local[key]

    def with_reply(self, at: int, reply: bytes) -> Outcome:
        """How the reference would fare if one of its replies were another."""
        calls = [*self.baseline.calls]
        calls[at] = Call(calls[at].sent, reply)
        return self._converse(Recorded(calls), [], self._judge_seconds)[0]

    # A script's reference runs in this process. A notebook's runs in a child, and replaces these five.

    def live_reference(self, allowance: Allowance) -> Target:
        """For calls that no check makes."""
        return Local(self.reference or {})

    def _reference_as_student(self) -> Target:
        return Local(self.reference or {})

    def _reference_fixture(self) -> Target:
        return Local(self.reference or {}, self._reference_answers)

    def _reference_child_seconds(self) -> float:
        return 0.0

    def _why_the_reference_fails(self) -> str:
        return ""

    @property
    def _judge_seconds(self) -> float:
        return 5 * self._full_allowance.cpu_seconds

    @cached_property
    def _full_allowance(self) -> Allowance:
        return self._allowance(hurried=False)

    def _allowance(self, hurried: bool) -> Allowance:
        calls = self.baseline.calls
        repeats = sum(call.request.times or 0 for call in calls)
        largest_exchange = max((len(call.sent) + len(call.received) for call in calls), default=0)
        least = HURRIED_SECONDS if hurried else self.limits.cpu_seconds + repeats * SECONDS_PER_REPEAT
        return Allowance(
            max(least, TIMES_THE_REFERENCE * self.reference_seconds),
            max(MIN_REPLY_BYTES, TIMES_THE_REFERENCE * largest_exchange),
        )

    def _attempt(self, target: Target, allowance: Allowance) -> Outcome:
        earlier: list[Call] = []
        known: _ReplyBranch | Outcome | None = self._tree
        try:
            target.begin(allowance)
            while isinstance(known, _ReplyBranch):
                reply = target.ask(known.request, None)
                earlier.append(Call(known.request, reply))
                known = known.branches.get(reply)
            if known:
                return known
            passed = self._expectations and self._expectations.confirm(target, earlier)
        except Stopped as stop:
            return Outcome(stopped=Stopped(stop.kind, stop.text, stop.line))
        outcome = passed or self._converse(target, earlier, self._judge_seconds)[0]
        self._remember(outcome)
        return outcome

    @cached_property
    def _expectations(self) -> Expectations | None:
        calls = self.baseline.calls
        if not (calls and self.baseline.passed):  # A handout has no reference's run to go by.
            return None
        if len(self._matchers) != len(calls) or not self.case.only_compares():
            return None
        requests = [call.sent for call in calls]
        expectations = Expectations(self.topic, self.case.task, requests, self._matchers, self._judge_seconds)
        # The reference fails them where the check changes an expected value after comparing it.
        return expectations if expectations.confirm(Local({}), list(calls)) else None

    def _converse(
        self, target: Target, earlier: list[Call], seconds: float, matchers: list[Matcher] | None = None
    ) -> tuple[Outcome, CheckRun]:
        task = self.case.task
        check_run = CheckRun(
            Conversation(self.topic, task, target, watch=self.is_open, earlier=earlier),
            Conversation(self.topic, task, self._reference_fixture()),
            Draws(self.seed, small=self.is_open),
        )
        # For a check that draws without `rng`.
        random.seed(self.seed)
        np.random.seed(self.seed % 2**32)
        COMPARISONS.set(comparisons := Comparisons(matchers=matchers))
        try:
            with cpu_limit(seconds):
                error = self.case.run(check_run)
        except Stopped as stop:
            error = stop
        return outcome_of(check_run, error, comparisons), check_run

    def _remember(self, outcome: Outcome, *, is_kept_anyway: bool = False) -> None:
        # With a function among the arguments, the replies are not all that the check has seen.
        if (
            outcome.stopped
            or outcome.grader_error
            or not outcome.calls
            or any(call.callbacks for call in outcome.calls)
        ):
            return
        size = OUTCOME_BYTES + sum(len(call.sent) + len(call.received) for call in outcome.calls)
        size = 0 if is_kept_anyway else size
        if size > self.memory.bytes_left:
            return
        self.memory.bytes_left -= size
        self._tree = fork = self._tree or _ReplyBranch(outcome.calls[0].sent)
        for call, following in zip(outcome.calls, [*outcome.calls[1:], None], strict=True):
            if fork.request != call.sent:
                return
            branch = fork.branches.setdefault(
                call.received, _ReplyBranch(following.sent) if following else outcome
            )
            if not isinstance(branch, _ReplyBranch):
                return
            fork = branch
