"""What one student is allowed beyond the course's rules, for one assignment or for all of them."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from grader.course.config import Assignment
from grader.errors import GraderError
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.records import format_points


class Accommodations(Struct, frozen=True, kw_only=True):
    time_factor: Fraction = Fraction(1)
    minutes: int = 0
    days: int = 0
    attempts: int = 0
    slip_days: int = 0


class Kind(NamedTuple):
    label: str
    least: int
    most: int


# By the field of `Accommodations`, which a line of the log has as its `part`. The amount is its `score`.
KINDS = {
    "time_factor": Kind("Times the length of a sitting", 1, 10),
    "minutes": Kind("More minutes in a sitting", 0, 10_000),
    "days": Kind("More days for a deadline", 0, 365),
    "attempts": Kind("More attempts", 0, 1000),
    "slip_days": Kind("More slip days", 0, 365),
}


def accommodations_in(decisions: Iterable[Change]) -> Accommodations:
    """The later of two holds. An assignment's amount adds to the course's, but its factor replaces that."""
    latest = {(each.assignment, each.part): each for each in decisions if each.kind == "accommodation"}
    factor, amounts = Fraction(1), dict.fromkeys(KINDS.keys() - {"time_factor"}, 0)
    for each in sorted(latest.values(), key=lambda each: each.assignment != WHOLE_COURSE):
        if each.part in amounts:
            amounts[each.part] += int(each.score or 0)
        else:
            factor = each.score or factor
    return Accommodations(time_factor=factor, **amounts)


def accommodation(
    assignment: Assignment | None, student: str, kind: str, amount: Fraction, who: str, reason: str = ""
) -> Change:
    """A line for the log. Without an assignment it is for the whole course."""
    if kind not in KINDS:
        raise GraderError(f"There is no accommodation {kind}. Give one of {', '.join(KINDS)}.")
    label, least, most = KINDS[kind]
    is_factor = kind == "time_factor"
    if not least <= amount <= most or not (is_factor or amount.denominator == 1):
        number = "a number, such as 1.5," if is_factor else "a whole number"
        raise GraderError(f"{label}: give {number} from {least} to {most}.")
    if assignment and kind not in kinds_for(assignment):
        lacks = {"days": "has no deadline", "attempts": "has no limit on attempts"}.get(kind, "is not timed")
        raise GraderError(
            "Slip days are for the whole course. Name no assignment."
            if kind == "slip_days"
            else f"{assignment.name} {lacks}, so that would change nothing."
        )
    scope = assignment.name if assignment else WHOLE_COURSE
    return Change(
        kind="accommodation",
        assignment=scope,
        who=who,
        student=student,
        part=kind,
        score=amount,
        reason=reason,
    )


def kinds_for(assignment: Assignment) -> dict[str, Kind]:
    """Those that can change something in this assignment."""
    has_times = assignment.deadline or assignment.closes or assignment.sections
    uses = {
        "time_factor": assignment.minutes,
        "minutes": assignment.minutes,
        "days": has_times,
        "attempts": assignment.max_attempts,
    }
    return {name: KINDS[name] for name, is_used in uses.items() if is_used}


def describe(change: Change) -> str:
    """A line of the kind `accommodation`, in words."""
    return f"{KINDS[change.part or ''].label}: {format_points(change.score or Fraction(0))}"
