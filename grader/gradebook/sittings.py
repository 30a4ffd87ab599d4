"""A timed sitting, worked out from its lines in the log. So it outlives the server, and staff can read it."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.stored import Change

# A line's `part`. Its `score` is the minutes given, or for `another` the attempts that were used before.
Event = Literal["start", "end", "outage", "more-time", "another"]


class Sitting(Struct, frozen=True, kw_only=True):
    """A student's latest. It has no times until they start it."""

    length: timedelta
    started: datetime | None = None
    first_end: datetime | None = None  # Before any time was given back or added.
    ends: datetime | None = None
    given: timedelta = timedelta(0)  # For outages, and by staff.
    changed: datetime | None = None  # When its latest line was written.
    is_collected: bool = False  # The server has handed in whatever was saved at the end.
    is_another: bool = False
    attempts_returned: int = (
        0  # Those that earlier sittings used, and that an end used before more time came.
    )

    def is_running(self, moment: datetime) -> bool:
        # Like a deadline, it includes its last second.
        return self.ends is not None and moment - self.ends < timedelta(seconds=1)

    def is_over(self, moment: datetime) -> bool:
        return self.ends is not None and not self.is_running(moment)


def sitting_in(decisions: Sequence[Change], length: timedelta, last_moment: datetime | None) -> Sitting:
    """`last_moment` is when the assignment closes for this student."""
    sitting, used_by_end = Sitting(length=length), False
    for line in decisions:
        if line.kind != "sitting" or line.time is None:
            continue
        moment, returned = line.time.astimezone(UTC), sitting.attempts_returned
        if line.part == "another":
            sitting = Sitting(length=length, is_another=True, attempts_returned=int(line.score or 0))
        elif line.part == "start":
            ends = min(moment + length, last_moment or moment + length).astimezone(UTC)
            sitting = Sitting(
                length=length,
                started=moment,
                first_end=ends,
                ends=ends,
                is_another=sitting.is_another,
                attempts_returned=returned,
            )
        elif line.part == "end":
            sitting, used_by_end = replace(sitting, is_collected=True), line.attempt is not None
            # A later accommodation or extension does not bring back a sitting that has ended.
            sitting = replace(sitting, ends=sitting.ends and min(sitting.ends, moment))
        elif sitting.ends:
            more = timedelta(minutes=float(line.score or 0))
            sitting = replace(
                sitting,
                ends=max(sitting.ends, moment) + more,
                given=sitting.given + more,
                is_collected=False,
                attempts_returned=returned + (sitting.is_collected and used_by_end),
            )
        sitting = replace(sitting, changed=line.at)
    return sitting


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
