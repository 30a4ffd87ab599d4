"""`grader adjust`"""

import re
from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from grader.cli import adjust_marks, options
from grader.cli.accommodate import COMMANDS, update_other_assignments
from grader.cli.progress_bar import ProgressBar
from grader.cli.staff_view import show_attempts, show_grade_changes, show_log
from grader.course.folder import Course
from grader.export.grades import why_out_of_date
from grader.files import one_line
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.precedence import effect_of
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.intake.times import parse_time
from grader.marking.log import full_log
from grader.records import to_json
from grader.workflow.adjusting import adjust
from grader.workflow.other_outputs import grades_elsewhere
from grader.workflow.refreshing import refresh
from grader.workflow.staff import current_user
from grader.workflow.storing import course_zone

student_argument = click.argument("student")
comment_option = click.option("--comment", default="", help="Words for the student's report.")
task_option = click.option("--task", metavar="NAME", help="One task or question, not the whole assignment.")
team_option = click.option("--team", is_flag=True, help="For every member of the student's team.")


@click.group()
def command() -> None:
    """Record an extension, override, excuse or comment.

    Each decision is logged, outlives regrading and can be undone. Grades and reports are updated at once.
    A STUDENT is an id or login, or a full name that only one student has.

    \b
    Example:
      grader adjust extend hw1 nokafor "2026-09-21 23:59"
      grader adjust override hw1 nokafor 2 --task correlation --reason "Appeal upheld"
      grader adjust log hw1
    """


for _each in (*COMMANDS, *adjust_marks.COMMANDS):
    command.add_command(_each)


def _subcommand(function: Callable[..., None]) -> click.Command:
    """Adds what they all take. Click puts the argument that is added last first."""
    return command.command()(options.gradebook_options(options.assignment_argument(function)))


def _points(ctx: click.Context, param: click.Parameter, typed: str) -> Fraction:
    if not re.fullmatch(r"\d{1,9}(/[1-9]\d{0,8}|\.\d{0,9})?|\.\d{1,9}", typed):
        raise click.BadParameter(f"write points as in 7, 7.5 or 22/3, not {typed}.")
    return Fraction(typed)


@_subcommand
@student_argument
@click.argument("until")
@options.reason_option
@team_option
def extend(student: str, until: str, reason: str, **where: Any) -> None:
    """Give a student a later deadline, before or after grading.

    \b
    Example:
      grader adjust extend hw1 nokafor "2026-09-21 23:59" --reason "Illness"
    """
    _record(lambda staff: staff.extend(student, _time(until, **where), reason), early=True, **where)


@_subcommand
@student_argument
@click.argument("score", callback=_points)
@task_option
@click.option("--reason", required=True, help="Why, for the log. Students do not see it.")
@comment_option
@team_option
def override(
    student: str, score: Fraction, task: str | None, reason: str, comment: str, **where: Any
) -> None:
    """Set a student's grade, or the points of one task.

    A grade is final. A task's points are added up, and penalised if late, with the rest.
    The points of a written question count in place of its mark, and show before release.

    \b
    Example:
      grader adjust override hw1 nokafor 8.5 --reason "Appeal" --comment "Your method was sound."
      grader adjust override hw1 nokafor 2 --task q7 --reason "Handed in on paper"
    """
    _record(lambda staff: staff.override(student, score, reason, part=task, comment=comment), **where)


@_subcommand
@student_argument
@options.reason_option
@comment_option
@team_option
def excuse(student: str, reason: str, comment: str, **where: Any) -> None:
    """Leave the assignment out of a student's total.

    \b
    Example:
      grader adjust excuse hw1 nokafor --reason "Joined in week 3"
    """
    _record(lambda staff: staff.excuse(student, reason, comment), early=True, **where)


@_subcommand
@click.argument("words", nargs=-1, metavar="[STUDENT] [TEXT]")
@task_option
@click.option(
    "--group", metavar="ID", help="Everyone whose --task is wrong in one way. The class page has the id."
)
@team_option
def comment(words: tuple[str, ...], task: str | None, group: str | None, **where: Any) -> None:
    """Comment to a student, or to a group of like wrong answers.

    Without TEXT, it asks for it.

    \b
    Example:
      grader adjust comment hw1 nokafor "A neat use of broadcasting."
      grader adjust comment hw1 --task correlation --group 3fa9c1 "You left out the mean of y."
    """
    student, texts = (None, words) if group or not words else (words[0], words[1:])
    if len(texts) > 1 or not (student or (group and task)):
        raise click.UsageError("Give a student, or else --task and --group, and the comment in quotes.")
    text = texts[0] if texts else click.prompt("Comment")
    if student:
        _record(lambda staff: staff.comment(student, text, part=task), **where)
    elif task and group:
        _record(lambda staff: staff.comment_on_group(task, group, text), **where)


@_subcommand
@student_argument
@click.argument("when")
@click.option("--attempt", type=int, metavar="N", help="Which attempt, from 1. [default: the latest]")
@options.reason_option
@team_option
def time(student: str, when: str, attempt: int | None, reason: str, **where: Any) -> None:
    """Say when work was handed in.

    For a whole class, give a sheet to grader grade --times.

    \b
    Example:
      grader adjust time hw1 nokafor "2026-09-15 08:12"
    """
    _record(lambda staff: staff.set_time(student, _time(when, **where), reason, number=attempt), **where)


@_subcommand
@student_argument
@click.argument("attempt", type=int)
@options.reason_option
@team_option
def count(student: str, attempt: int, reason: str, **where: Any) -> None:
    """Choose the attempt that counts, numbered from 1.

    \b
    Example:
      grader adjust count hw1 nokafor 1 --reason "The second upload was the wrong file"
    """
    _record(lambda staff: staff.count(student, attempt, reason), **where)


@_subcommand
@student_argument
@options.reason_option
def drop(student: str, reason: str, **where: Any) -> None:
    """Leave someone out of the assignment's grades and pages.

    \b
    Example:
      grader adjust drop hw1 teststudent
    """
    _record(lambda staff: staff.drop(student, reason), **where)


@_subcommand
@student_argument
@click.argument("name", metavar="[TEAM]", required=False)
@click.option("--alone", is_flag=True, help="Take them out of their team. They keep what it has handed in.")
@options.reason_option
def move(student: str, name: str | None, alone: bool, reason: str, **where: Any) -> None:
    """Put a student in a team, whose work then takes the place of theirs.

    \b
    Example:
      grader adjust move project nokafor "Team 3"
    """
    if bool(name) == alone:
        raise click.UsageError("Name a team, or give --alone.")
    _record(lambda staff: staff.move(student, name or "", reason), **where)


@_subcommand
@click.argument("heading")
@click.argument("student", required=False)
@options.reason_option
def settle(heading: str, student: str | None, reason: str, **where: Any) -> None:
    """Accept the grades under a heading of the summary as they are.

    Grades under to-decide and missing-library are in no export until then. A new cause or new work opens
    the matter again. The other headings are missing-download, missing-file, refused-call, limit-reached,
    to-check and unmatched.

    \b
    Example:
      grader adjust settle hw1 missing-library --reason "Not allowed in this course"
      grader adjust settle hw1 to-decide nokafor
    """
    _record(lambda staff: staff.settle(heading, student, reason), **where)


@_subcommand
@click.argument("work")
@student_argument
@options.reason_option
def give(work: str, student: str, reason: str, **where: Any) -> None:
    """Say whose unmatched work is. WORK is its name in the summary.

    \b
    Example:
      grader adjust give hw1 homework.py nokafor
    """
    _record(lambda staff: staff.give(work, student, reason), **where)
    click.echo("It is graded when you next run grader grade.")


@_subcommand
@click.argument("work")
@options.reason_option
def dismiss(work: str, reason: str, **where: Any) -> None:
    """Say that unmatched work is no student's. WORK is its name in the summary.

    \b
    Example:
      grader adjust dismiss hw1 my_own_test.py
    """
    _record(lambda staff: staff.dismiss(work, reason), **where)


@_subcommand
@click.argument("change", type=int)
@options.reason_option
def undo(change: int, reason: str, **where: Any) -> None:
    """Withdraw a decision, by its number in the log.

    \b
    Example:
      grader adjust undo hw1 12
    """
    _record(lambda staff: staff.undo(change, reason), **where)


@_subcommand
@click.option("--withdraw", is_flag=True, help="Hide them again.")
def release(course: Course, assignment: str, out: Path, withdraw: bool) -> None:
    """Let students see their marks, scored inputs and quiz keys.

    This is for the server and for feedback zips. The reports folder gets the marks too; for the rest there,
    use grader grade --reveal.

    \b
    Example:
      grader adjust release hw1
    """
    with Gradebook(out, create=False) as book:
        book.release(course.assignment(assignment).name, current_user(), released=not withdraw)
        show_log(book.log(assignment)[-1:])
        refresh(book, course, course.assignment(assignment), ProgressBar())
        if not withdraw:
            adjust_marks.show_marking_left(book, course, course.assignment(assignment))
            _warn_of_release(book, course, assignment)


@_subcommand
@click.argument("student", required=False)
@click.option("--marks", is_flag=True, help="List each mark and each edit of a rubric.")
@options.json_option
def log(course: Course, assignment: str, out: Path, student: str | None, marks: bool, as_json: bool) -> None:
    """Show who changed what, and when. For one student, list their attempts too.

    \b
    Example:
      grader adjust log hw1 nokafor
    """
    with Gradebook(out, create=False) as book:
        ledger = Ledger(book, course, course.assignment(assignment))
        student = student and Adjustments(ledger, "").find_student(student, early=True)
        lines = full_log(ledger, student, every_mark=marks)
        if as_json:
            click.echo(to_json(lines))
            return
        if student:
            show_attempts(ledger, student)
        show_log(lines)


def _time(typed: str, course: Course, assignment: str, **_: Any) -> datetime:
    return parse_time(typed, course_zone(course, course.assignment(assignment)))


def _warn_of_release(book: Gradebook, course: Course, assignment: str) -> None:
    for warning in Ledger(book, course, course.assignment(assignment)).release_warnings():
        click.secho(one_line(warning), fg="yellow")


def _record(
    decide: Callable[[Adjustments], Change],
    course: Course,
    assignment: str,
    out: Path,
    early: bool = False,
    team: bool = False,
) -> None:
    def decided(staff: Adjustments) -> Change:
        return staff.for_team(decide(staff)) if team else decide(staff)

    rules = course.assignment(assignment)
    with Gradebook(out, create=early) as book:
        elsewhere = grades_elsewhere(book, course, assignment)
        line, grade_changes = adjust(book, course, rules, decided, ProgressBar())
        show_log([each for each in book.log(assignment) if line.id in (each.id, each.together)])
        if line.student and (effect := effect_of(line.id, book.decisions(assignment, line.student))):
            click.secho(one_line(effect), fg="yellow")
        if line.kind == "extension":
            _warn_of_release(book, course, assignment)
        if grade_changes is not None and (reason := why_out_of_date(Ledger(book, course, rules))):
            click.secho(reason, fg="yellow")
    if grade_changes is None:
        click.echo(
            f"Nothing has been graded for {assignment} in {out}. This applies once it is graded there."
        )
    elif grade_changes:
        show_grade_changes(grade_changes)
    else:
        click.echo("No score moved.")
    update_other_assignments(course, out, assignment, elsewhere)
