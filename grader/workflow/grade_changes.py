"""Whose grade has moved since it was last written out, and why."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.standing import Standing
from grader.gradebook.stored import changed_conditions
from grader.records import format_points
from grader.workflow.manifest import Manifest, ReportedGrade

Grades = dict[str, ReportedGrade]  # By student.


class GradeChange(Struct, frozen=True):
    student: str
    before: str  # A score, or else a status.
    after: str
    reason: str


def reported_grade(standing: Standing) -> ReportedGrade:
    scores = sorted(standing.part_scores.items())
    by_staff = standing.is_set_by_staff or scores
    return ReportedGrade(
        standing.exported().status,
        standing.earned,
        standing.raw_score,
        standing.attempt,
        standing.late_percent,
        repr((standing.overridden and standing.score, scores)) if by_staff else "",
    )


def reported_grades(standings: Iterable[Standing]) -> Grades:
    return {each.student: reported_grade(each) for each in standings}


def changes_by_decision(before: Grades, last: Manifest, standings: list[Standing]) -> list[GradeChange]:
    """What a decision moved from the grades just `before` it, and then what else has moved since the `last` writing.

    The two differ where the server has graded or marked, since it writes no outputs.
    """
    own = grade_changes(replace(last, grades=before), standings, last.conditions)
    others = {each.student for each in standings} - {change.student for change in own}
    return own + [
        replace(change, reason=f"earlier: {change.reason}")
        for change in grade_changes(last, standings, last.conditions)
        if change.student in others
    ]


def grade_changes(last: Manifest, standings: list[Standing], conditions: dict[str, str]) -> list[GradeChange]:
    regraded = ", ".join(changed_conditions(last.conditions, conditions)) or "graded again"
    changes = []
    for standing in standings:
        before, after = last.grades.get(standing.student), reported_grade(standing)
        if before and (before.status, before.score) != (after.status, after.score):
            reason = ", ".join(_reasons(before, after, regraded)) or regraded
            changes.append(GradeChange(standing.student, _shown(before), _shown(after), reason))
    return changes


def _reasons(before: ReportedGrade, after: ReportedGrade, regraded: str) -> list[str]:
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


def _shown(grade: ReportedGrade) -> str:
    if grade.score is None:
        return grade.status.replace("_", " ")
    return format_points(grade.score) + {"held": " held", "unmarked": " so far"}.get(grade.status, "")
