"""Whose grade has moved since it was last written out, and why."""

from msgspec import Struct

from grader.gradebook.standing import Standing
from grader.gradebook.stored import changed_conditions
from grader.records import format_points
from grader.workflow.manifest import Announced, EntryReader, Manifest


class GradeChange(Struct, frozen=True):
    student: str
    before: str  # A score, or else a status.
    after: str
    reason: str


def announce(standing: Standing) -> Announced:
    scores = sorted(standing.part_scores.items())
    by_staff = standing.status == "excused" or standing.overridden or scores
    return Announced(
        standing.exported().status,
        standing.score,
        standing.raw_score,
        standing.attempt,
        standing.late_percent,
        repr((standing.overridden and standing.score, scores)) if by_staff else "",
    )


class GradeChanges:
    """Takes in the class by id."""

    def __init__(self, last: Manifest, conditions: dict[str, str]) -> None:
        self.found: list[GradeChange] = []
        self._last = EntryReader(last)
        self._regraded = ", ".join(changed_conditions(last.conditions, conditions)) or "graded again"

    def add(self, standing: Standing) -> None:
        entry = self._last.take(standing.student)
        if entry and (entry.grade.status, entry.grade.score) != (standing.exported().status, standing.score):
            before, after = entry.grade, announce(standing)
            reason = ", ".join(_reasons(before, after, self._regraded)) or self._regraded
            self.found.append(GradeChange(standing.student, _shown(before), _shown(after), reason))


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
    if (before.status == "held") != (after.status == "held") and not reasons:
        reasons.append("a doubt is open" if after.status == "held" else "settled")
    return reasons


def _shown(grade: Announced) -> str:
    if grade.score is None:
        return grade.status.replace("_", " ")
    return format_points(grade.score) + (" held" if grade.status == "held" else "")
