"""Raises the limits on loading, memory and files to what the reference itself needs, with room to spare."""

from contextlib import suppress
from math import ceil

from msgspec.structs import replace

from grader.course.config import Limits
from grader.judge.suite import Suite
from grader.judge.trial import REFERENCE_SECONDS, TIMES_THE_REFERENCE
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import LOAD_REPLY_BYTES, Session
from grader.sandbox.parent.supervision import Allowance, Stopped

TIMES_ITS_SIZE = 3  # Of the reference's memory, and of what it writes.
# A check that the reference passes in less time than this cannot have filled much memory.
HEAVY_SECONDS = 0.05
_ROUNDED_TO_MB = 128  # So that two runs name the same limit.
UNLIMITED = Limits(load_seconds=10 * REFERENCE_SECONDS, memory_mb=1 << 20, file_mb=1 << 18)


def scaled_limits(suite: Suite, launcher: Launcher, reference: Program) -> Limits:
    """Measures the reference in a child, as a student's work would run, unless it plainly needs little."""
    limits = suite.limits
    trials = [trial for trial in suite.scored_trials if not trial.fault]
    heavy = [trial for trial in trials if trial.reference_seconds > HEAVY_SECONDS]
    if not heavy and all(each.is_stateless or each.is_definition for each in reference.statements):
        return limits
    with Session(launcher, reference.copy(), UNLIMITED) as session, suppress(Stopped):
        session.begin(Allowance(REFERENCE_SECONDS, LOAD_REPLY_BYTES))
        for trial in heavy:
            trial.put_to(session)
        return limits_after(session, limits)
    return limits


def limits_after(session: Session, limits: Limits) -> Limits:
    """Raised to suit what the reference has needed in a session so far."""
    if not (session.child and session.child.is_alive):
        return limits
    return replace(
        limits,
        load_seconds=max(limits.load_seconds, TIMES_THE_REFERENCE * session.slowest_step),
        memory_mb=_at_least(limits.memory_mb, session.child.grown_bytes()),
        file_mb=_at_least(limits.file_mb, min(session.child.written_bytes(), UNLIMITED.file_mb << 20)),
    )


def _at_least(limit_mb: int, used_bytes: float) -> int:
    needed_mb = TIMES_ITS_SIZE * used_bytes / (1 << 20)
    return limit_mb if needed_mb <= limit_mb else ceil(needed_mb / _ROUNDED_TO_MB) * _ROUNDED_TO_MB
