"""Whose grade has moved since it was last written out, and why."""

from collections.abc import Iterable

from msgspec import Struct

from grader.gradebook.standing import Standing
from grader.gradebook.stored import changed_conditions
from grader.records import format_points
from grader.workflow.manifest import Announced, Manifest


class Move(Struct, frozen=True):
    student: str
    before: str  # A score, or else a status.
    after: str
    reason: str


def announce(standing: Standing) -> Announced:
    scores = sorted(standing.part_scores.items())
    by_staff = standing.status == "excused" or standing.overridden or scores
    return Announced(
        standing.status,
        standing.score,
        standing.raw_score,
        standing.attempt,
        standing.late_percent,
        repr((standing.overridden and standing.score, scores)) if by_staff else "",
    )


def find_moves(last: Manifest, standings: Iterable[Standing], conditions: dict[str, str]) -> list[Move]:
    regraded = ", ".join(changed_conditions(last.conditions, conditions)) or "graded again"
    moves = []
    for standing in standings:
        before, after = last.announced.get(standing.student), announce(standing)
        if before and (before.status, before.score) != (after.status, after.score):
            reason = ", ".join(_reasons(before, after, regraded)) or regraded
            moves.append(Move(standing.student, _shown(before), _shown(after), reason))
    return moves


def _reasons(before: Announced, after: Announced, regraded: str) -> list[str]:
    reasons = []
    if before.attempt != after.attempt:
        reasons.append("new work" if (after.attempt or 0) > (before.attempt or 0) else "other work counts")
    elif before.raw_score != after.raw_score:
        reasons.append(regraded)
    if before.late_percent != after.late_percent:
        reasons.append(
            f"late penalty {format_points(before.late_percent)}% to {format_points(after.late_percent)}%"
        )
    if before.by_staff != after.by_staff:
        reasons.append("staff's decision")
    return reasons


def _shown(grade: Announced) -> str:
    return grade.status.replace("_", " ") if grade.score is None else format_points(grade.score)
