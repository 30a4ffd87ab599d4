"""A timed sitting, worked out from its lines in the log. So it outlives the server, and staff can read it."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.stored import Change

# A line of the log has the event as its `part`. Its `score` is the minutes given, or for `another` the
# number of attempts that were used before.
Event = Literal["start", "end", "outage", "more-time", "another"]


class Sitting(Struct, frozen=True, kw_only=True):
    """A student's latest. It has no times until they start it."""

    length: timedelta
    started: datetime | None = None
    first_end: datetime | None = None  # Before any time was given back or added.
    ends: datetime | None = None
    given: timedelta = timedelta(0)  # For outages, and by staff.
    more_time_until: datetime | None = None  # Staff's last gift of time lasts at least so long.
    accounted_until: datetime | None = None  # No time before this is owed for an outage.
    is_collected: bool = False  # The server has handed in whatever was saved at the end.
    end_took_attempt: bool = False
    is_another: bool = False
    # Attempts that do not count towards the limit: those of earlier sittings, and any that the server
    # handed in at an end which staff then put off.
    attempts_returned: int = 0

    @property
    def is_open(self) -> bool:
        return self.started is not None and not self.is_collected

    def is_running(self, moment: datetime) -> bool:
        # Like a deadline, it includes its last second.
        return self.ends is not None and moment - self.ends < timedelta(seconds=1)

    def is_over(self, moment: datetime) -> bool:
        return self.ends is not None and not self.is_running(moment)


def sitting_in(decisions: Sequence[Change], length: timedelta, last_moment: datetime | None) -> Sitting:
    """`last_moment` is when the assignment closes for this student."""
    sitting = Sitting(length=length)
    for line in decisions:
        if line.kind == "sitting" and line.time:
            sitting = _after(sitting, line, line.time.astimezone(UTC), last_moment)
    return sitting


def _after(sitting: Sitting, line: Change, moment: datetime, last_moment: datetime | None) -> Sitting:
    if line.part == "another":
        return Sitting(length=sitting.length, is_another=True, attempts_returned=int(line.score or 0))
    if line.part == "start":
        ends = moment + sitting.length
        ends = min(ends, last_moment or ends).astimezone(UTC)
        started = replace(sitting, started=moment, first_end=ends, ends=ends, accounted_until=moment)
        return replace(started, is_collected=False)
    if sitting.ends is None:  # Staff have undone the start.
        return sitting
    if line.part == "end":
        if sitting.more_time_until and moment < sitting.more_time_until:
            # More time was given while the server was ending it.
            return replace(sitting, attempts_returned=sitting.attempts_returned + (line.attempt is not None))
        # What is changed later, such as an accommodation or an extension, does not bring the sitting back.
        return replace(sitting, ends=moment, is_collected=True, end_took_attempt=line.attempt is not None)
    more = timedelta(minutes=float(line.score or 0))
    if line.part == "outage":
        return replace(
            sitting, ends=sitting.ends + more, given=sitting.given + more, accounted_until=moment + more
        )
    return replace(
        sitting,
        ends=max(sitting.ends, moment) + more,
        given=sitting.given + more,
        more_time_until=moment + more,
        accounted_until=moment if sitting.is_collected else sitting.accounted_until,
        is_collected=False,
        end_took_attempt=False,
        attempts_returned=sitting.attempts_returned + sitting.end_took_attempt,
    )


def sitting_line(
    event: Event, assignment: str, student: str, who: str, moment: datetime, **details: Any
) -> Change:
    return Change(
        kind="sitting", part=event, assignment=assignment, student=student, who=who, time=moment, **details
    )


def describe(change: Change) -> str:
    """A line of the kind `sitting`, in words."""
    minutes = duration(timedelta(minutes=float(change.score or Fraction(0))))
    return {
        "start": "Sitting started",
        "end": "Sitting ended" + ", and the saved answers were handed in" * (change.attempt is not None),
        "outage": f"{minutes} given back, while the server was down",
        "more-time": f"{minutes} added to the sitting",
        "another": "Another sitting allowed",
    }[change.part or ""]


def duration(length: timedelta) -> str:
    """As in "75 minutes" or "37 minutes 30 seconds"."""
    minutes, seconds = divmod(round(length.total_seconds()), 60)
    amounts = [(minutes, "minute")] * bool(minutes) + [(seconds, "second")] * bool(seconds or not minutes)
    return " ".join(f"{number} {unit}{'s' * (number != 1)}" for number, unit in amounts)
