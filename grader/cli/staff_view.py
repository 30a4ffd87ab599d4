"""How `grade` and `adjust` show what came of their work."""

from pathlib import Path
from statistics import mean, median

import click

from grader.files import one_line
from grader.gradebook.describing import details
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import Change
from grader.insight.concerns import LABELS
from grader.records import format_points
from grader.workflow.grade_changes import GradeChange
from grader.workflow.summary import Summary

CONCERNS_OF_A_KIND = 10
STUDENTS_NAMED = 5
CHANGES_LISTED = 20


def show_summary(summary: Summary) -> None:
    _show_concerns(summary)
    if summary.grade_changes:
        click.secho("Scores that moved" if summary.folder else "Scores that would move", bold=True)
        show_grade_changes(summary.grade_changes)
        click.echo()
    reasons = "; ".join(f"{number:,} {reason}" for reason, number in summary.graded.items())
    click.echo(f"Graded now: {reasons}." if reasons else "Nothing needed grading.")
    statuses = ", ".join(
        f"{number:,} {status.replace('_', ' ')}"
        for status, number in sorted(summary.statuses.items(), key=lambda pair: -pair[1])
    )
    click.secho(f"Students: {statuses or 'none'}.", bold=True)
    if "held" in summary.statuses:
        click.echo(
            "A held grade is in no export until you mend its cause, or accept it with: grader adjust settle"
        )
    if "unmarked" in summary.statuses:
        click.echo(
            "There is no grade until the written answers are marked, with: grader mark ASSIGNMENT\n"
            "The checked points are in grades.csv, and go to an LMS with: "
            "grader export ASSIGNMENT --checked-only --roster LMS-SHEET"
        )
    if scores := summary.scores:
        figures = {"mean": mean(scores), "median": median(scores), "lowest": scores[0], "highest": scores[-1]}
        listed = ", ".join(f"{name} {format_points(points)}" for name, points in figures.items())
        out_of = "Checked points, out of" if summary.checked_only else "Out of"
        click.echo(f"{out_of} {format_points(summary.max_score)}: {listed}.")
    if summary.folder is None:
        click.echo("This was a dry run: nothing was stored or written.")
        return
    click.echo()
    for label, name in (("Class page", "index.html"), ("Grades", "grades.csv"), ("Reports", "reports")):
        click.echo(f"{label:<11} {summary.folder / name}")


def show_grade_changes(grade_changes: list[GradeChange]) -> None:
    width = min(max((len(change.student) for change in grade_changes), default=0), 30)
    for change in grade_changes:
        click.echo(
            one_line(f"  {change.student:<{width}}  {change.before} -> {change.after}  ({change.reason})")
        )


def show_refresh(grade_changes: list[GradeChange], folder: Path) -> None:
    """Marking moves a whole class's scores, so only the first are listed."""
    show_grade_changes(grade_changes[:CHANGES_LISTED])
    if len(grade_changes) > CHANGES_LISTED:
        click.echo(f"  And {len(grade_changes) - CHANGES_LISTED:,} more.")
    click.echo(
        f"{'' if grade_changes else 'No score moved. '}The grades and reports in {folder} are up to date."
    )


def show_log(lines: list[Change]) -> None:
    undone = {line.undoes for line in lines}
    for line in lines:
        facts = [
            line.kind,
            line.student,
            details(line, lambda moment: moment.isoformat(" ", "seconds")),
            line.reason and f"- {line.reason}",
            line.comment and f'"{line.comment}"',
            line.id in undone and "[undone]",
        ]
        when = f"{line.at.astimezone():%Y-%m-%d %H:%M}" if line.at else ""
        click.echo(
            one_line(f"{line.id or '':>4}  {when}  {line.who}  {' '.join(map(str, filter(None, facts)))}")
        )
    if not lines:
        click.echo("Nothing has been changed.")


def show_attempts(ledger: Ledger, student: str) -> None:
    counted = ledger.standing(student).attempt
    for number, attempt in enumerate(ledger.attempts(student), 1):
        when = attempt.submitted_at.isoformat(" ", "seconds") if attempt.submitted_at else "time unknown"
        outcome = attempt.outcome
        verdict = "waiting" if outcome is None else outcome.status.replace("_", " ")
        if outcome and outcome.score is not None:
            checked_max = outcome.max_score - sum(outcome.unmarked.values())
            verdict = f"{format_points(outcome.score)} of {format_points(checked_max)} from the checks"
        click.echo(f"Attempt {number}: {when}, {verdict}{' (counts)' if attempt.id == counted else ''}")


def _show_concerns(summary: Summary) -> None:
    sections: dict[str, list[str]] = {label: [] for label in LABELS.values()}
    for concern in summary.concerns:
        sections[concern.label].append(one_line(_who(concern.students)) + one_line(concern.text))
    sections[LABELS["remark"]] += map(one_line, summary.notices)
    for heading, lines in {"Unmatched": list(map(one_line, summary.unmatched)), **sections}.items():
        if not lines:
            continue
        click.secho(heading, bold=True, fg="red" if heading == LABELS["grader_error"] else "yellow")
        for line in lines[:CONCERNS_OF_A_KIND]:
            click.echo(f"  {line}")
        if len(lines) > CONCERNS_OF_A_KIND:
            click.echo(f"  And {len(lines) - CONCERNS_OF_A_KIND:,} more: see the class page.")
        click.echo()


def _who(students: list[str]) -> str:
    if len(students) < 2:
        return "".join(f"{student}: " for student in students)
    more = ", ..." if len(students) > STUDENTS_NAMED else ""
    return f"{len(students):,} students ({', '.join(students[:STUDENTS_NAMED])}{more}): "
