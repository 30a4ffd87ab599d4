"""A line of the log, in words."""

from collections.abc import Callable
from datetime import datetime

from grader.course.config import Assignment
from grader.gradebook import accommodations, sittings
from grader.gradebook.stored import Change
from grader.records import format_points

_OWN_WORDS = {"accommodation": accommodations.describe, "sitting": sittings.describe}
_HEADINGS = {"time": "Time of handing in", "count": "Chosen attempt", "drop": "Left out"}


def details(line: Change, when: Callable[[datetime], str]) -> str:
    """What was decided or done, without its kind, who it is for, the reason or the comment."""
    if line.kind in _OWN_WORDS:
        return f"({_OWN_WORDS[line.kind](line)})"
    if line.kind == "team":
        return f"changed to {line.team or 'none'}"
    facts = [
        line.part,
        line.behaviour and f"group {line.behaviour}",
        line.undoes and f"of change {line.undoes}",
        line.score is not None and f"to {format_points(line.score)}",
        line.out_of and f"of {format_points(line.out_of)}",
        line.time and f"to {when(line.time)}",
        line.team and f"for all of {line.team}",
    ]
    return " ".join(map(str, filter(None, facts)))


def describe(line: Change, when: Callable[[datetime, Assignment], str], assignment: Assignment) -> str:
    """As a heading on a page."""
    if line.kind in _OWN_WORDS:
        return _OWN_WORDS[line.kind](line)
    heading = _HEADINGS.get(line.kind) or line.kind.capitalize()
    return f"{heading} {details(line, lambda moment: when(moment, assignment))}".strip()
