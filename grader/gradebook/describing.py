"""A line of the log, in words."""

from collections.abc import Callable
from datetime import datetime

from grader.course.config import Assignment
from grader.gradebook import accommodations, sittings
from grader.gradebook.stored import Change
from grader.records import format_points


def describe(line: Change, when: Callable[[datetime, Assignment], str], assignment: Assignment) -> str:
    """What was decided or done, without who it is for, the reason or the comment."""
    if line.kind == "accommodation":
        return accommodations.describe(line)
    if line.kind == "sitting":
        return sittings.describe(line)
    if line.kind == "team":
        return f"Joined {line.team}" if line.team else "Works alone"
    facts = [
        {"time": "Time of handing in", "count": "Chosen attempt", "drop": "Left out"}.get(line.kind)
        or line.kind.capitalize(),
        line.part,
        line.behaviour and f"for group {line.behaviour}",
        line.undoes and f"of change {line.undoes}",
        line.score is not None and f"to {format_points(line.score)}",
        line.out_of and f"of {format_points(line.out_of)}",
        line.time and f"to {when(line.time, assignment)}",
        line.team and f"for all of {line.team}",
    ]
    return " ".join(map(str, filter(None, facts)))
