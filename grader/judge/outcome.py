"""How one run of one check ended."""

import builtins
import linecache
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from numbers import Real
from traceback import walk_tb
from typing import Any

import pytest

from grader.errors import GraderError
from grader.files import printable
from grader.judge.compare import Difference
from grader.judge.conversation import Call, SolutionError
from grader.judge.docstrings import ExampleFailed
from grader.judge.fixtures import CheckRun
from grader.judge.matchers import Comparisons
from grader.records import PublicScore
from grader.sandbox.parent.supervision import Stopped
from grader.sandbox.protocol.messages import Raised

LACKS_PROPERTY = "The answer does not have this property."


@dataclass(eq=False)
class Outcome:
    """It depends only on the replies, so students whose replies are the same share one."""

    credit: Fraction = Fraction(0)
    calls: list[Call] = field(default_factory=list)
    is_empty: bool = True  # Whether every answer was an empty collection.
    grader_error: str = ""
    public_score: PublicScore | None = None
    # Why it failed: at most one of these.
    stopped: Stopped | None = None
    raised: Raised | None = None
    difference: Difference | None = None
    message: str = ""  # The author's, or pytest's. It may hold values.
    is_unusable: bool = False  # The check itself raised, on an answer of the wrong form.
    comparisons: Comparisons = field(default_factory=Comparisons)
    check_line: str = ""
    check_file: str = ""
    check_line_number: int = 0
    shown: tuple[str, str, str] | None = None  # A docstring example's call, got and expected.
    remembered: dict[Any, Any] = field(default_factory=dict)  # A cache for the feedback code.

    @cached_property
    def passed(self) -> bool:
        return self.credit == 1

    @property
    def line(self) -> int | None:
        cause = self.stopped or self.raised
        return cause.line if cause else None

    @property
    def problem(self) -> str:
        """A sentence that holds no value and nothing that the student's code wrote."""
        if self.stopped:
            return self.stopped.text
        if self.raised:
            known = getattr(builtins, self.raised.builtin, None)
            is_known = isinstance(known, type) and issubclass(known, Exception) and known is not Exception
            return f"The code raised {self.raised.builtin if is_known else 'an exception'}."
        if self.difference:
            return self.difference.summary
        if self.is_unusable:
            return "The answer is not of the form that the task describes."
        if self.message.startswith("DID NOT RAISE"):
            return "The code should raise an error here, and does not."
        return "The answer is partly right." if self.credit else LACKS_PROPERTY


def outcome_of(check_run: CheckRun, error: BaseException | None, comparisons: Comparisons) -> Outcome:
    student = check_run.student
    is_empty = student.empty_answers == len(student.calls)
    outcome = Outcome(
        calls=student.calls, is_empty=is_empty, comparisons=comparisons, public_score=check_run.public_score
    )
    if stop := student.stopped or (error if isinstance(error, Stopped) else None):
        outcome.stopped = Stopped(stop.kind, stop.text, stop.line)  # Without the frames that it holds.
    elif error is None:
        share = check_run.credit
        if isinstance(share, Real) and 0 <= float(share) <= 1:
            outcome.credit = Fraction(float(share)).limit_denominator(10**6)
        else:
            outcome.grader_error = f"The check gave a credit of {share!r}; it must be from 0 to 1."
    else:
        _describe(outcome, error)
    return outcome


def _describe(outcome: Outcome, error: BaseException) -> None:
    for frame, line in walk_tb(error.__traceback__):
        if frame.f_code.co_filename.endswith("checks.py"):
            outcome.check_file, outcome.check_line_number = frame.f_code.co_filename, line
            outcome.check_line = (
                f"checks.py, line {line}: {linecache.getline(frame.f_code.co_filename, line).strip()}"
            )
    if isinstance(error, ExampleFailed):
        outcome.shown, outcome.difference = (error.call, error.got, error.expected), error.difference
        error = error.__cause__ or error
    if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
        outcome.grader_error = "The check was skipped."
    elif isinstance(error, GraderError):
        outcome.grader_error = f"The check is at fault: {error}"
    elif isinstance(error, SolutionError) and outcome.calls and outcome.calls[-1].reply == error.raised:
        # Otherwise the reference raised it, on being given the student's answer.
        outcome.raised = error.raised
    elif isinstance(error, AssertionError | pytest.fail.Exception):
        outcome.message = printable(str(error), 600)
        if not outcome.shown and not outcome.message.startswith("DID NOT RAISE"):
            outcome.difference = outcome.comparisons.last
    else:
        outcome.is_unusable = True
        outcome.message = printable(f"{type(error).__name__}: {error}", 300)
