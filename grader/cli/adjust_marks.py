"""The commands of `grader adjust` that concern marks, rubrics and sheets of scores."""

from collections.abc import Callable
from pathlib import Path

import click

from grader.cli import options
from grader.cli.progress_bar import ProgressBar
from grader.cli.staff_view import show_log, show_refresh
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.export.mark_sheet import read_sheet, undo_sheet
from grader.export.score_sheet import read_scores
from grader.files import one_line
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.intake.roster import read_roster
from grader.intake.tables import read_bounded
from grader.marking.desk import Marking
from grader.marking.rubrics import RubricEditor, file_notices
from grader.records import format_points
from grader.report.wording import count
from grader.workflow import refreshing
from grader.workflow.staff import current_user

COMMANDS: list[click.Command] = []


def _command(function: Callable[..., None]) -> None:
    COMMANDS.append(click.command()(options.gradebook_options(options.assignment_argument(function))))


@_command
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--undo", is_flag=True, help="Take back the last sheet that you read in.")
def marks(course: Course, assignment: str, out: Path, file: Path | None, undo: bool) -> None:
    """Read in a sheet of marks for written answers: all of it, or none.

    Its columns are student, question, points and comment. A row with no points is left as it is.

    \b
    Example:
      grader export hw1 --to marks
      grader adjust marks hw1 graded/hw1/marks.csv
    """
    if undo == (file is not None):
        raise click.UsageError("Name the sheet, or ask for --undo.")
    rules = course.assignment(assignment)
    with Gradebook(out, create=False) as book:
        marking = Marking(book, course, rules, current_user())
        line, remarks = (
            read_sheet(file.name, read_bounded(file), marking) if file else (undo_sheet(marking), [])
        )
        if line:
            show_log([line])
        else:
            click.echo("The sheet has no new mark.")
        for remark in remarks:
            click.secho(remark, fg="yellow")
        refresh_outputs(book, course, rules)


@_command
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--column", default="", metavar="TITLE", help="The column of scores, if that is not clear.")
@options.roster_option
def scores(course: Course, assignment: str, out: Path, file: Path, column: str, roster: Path | None) -> None:
    """Read in the scores of an offline assignment, such as a paper exam: all of them, or none.

    \b
    Example:
      grader adjust scores final final.csv --roster class.csv
    """
    rules, sheet = course.assignment(assignment), read_roster(file)
    with Gradebook(out, create=roster is not None) as book:
        if roster and rules.offline:
            book.set_roster(rules.name, read_roster(roster), current_user())
        done, *remarks = read_scores(Ledger(book, course, rules), sheet, current_user(), column)
        click.echo(done)
        for remark in remarks:
            click.secho(one_line(remark), fg="yellow")
        refresh_outputs(book, course, rules)


@_command
def refresh(course: Course, assignment: str, out: Path) -> None:
    """Write the reports, grades.csv and the class page again, as after marking.

    It needs no download, and grades nothing.

    \b
    Example:
      grader adjust refresh hw1
    """
    with Gradebook(out, create=False) as book:
        refresh_outputs(book, course, course.assignment(assignment))


@_command
@click.argument("question", required=False)
@click.option("--write", "action", flag_value="write", help="Write the markers' rubrics to the course.")
@click.option("--overwrite", "action", flag_value="overwrite", help="Likewise, over later edits of the file.")
@click.option("--read", "action", flag_value="read", help="Take the course's rubrics. Grades follow.")
def rubric(course: Course, assignment: str, out: Path, question: str | None, action: str | None) -> None:
    """Show the rubrics, write them back to the course, or take its later edits.

    From a question's first mark on, the gradebook has its own copy of the rubric, which markers edit.

    \b
    Example:
      grader adjust rubric hw1 --write
      grader adjust rubric hw1 q7 --read
    """
    rules = course.assignment(assignment)
    with Gradebook(out, create=False) as book:
        marking = Marking(book, course, rules, current_user())
        if not marking.questions:
            raise GraderError(f"{rules.name} has no question for a person to mark.")
        for part in [marking.question_called(question).id] if question else marking.questions:
            editor = marking.rubric(part)
            if action == "read":
                click.echo(f"{part}: {'read from the course' if editor.read_file() else 'unchanged'}")
            elif action:
                path = editor.write_file(overwrite=action == "overwrite")
                click.echo(f"{part}: {f'written to {path}' if path else 'unchanged'}")
            else:
                _show_rubric(editor)
        if action == "read":
            refresh_outputs(book, course, rules)
        else:
            _show_notices(book, course, rules)


def _show_rubric(editor: RubricEditor) -> None:
    rubric, uses = editor.current(), editor.uses()
    start = "full points" if rubric.from_full else "0"
    click.secho(f"{editor.question.id}, out of {format_points(rubric.out_of)}, from {start}", bold=True)
    for item in rubric.listed:
        points = "+" * (item.points > 0) + format_points(item.points)
        click.echo(one_line(f"  {points:>6}  {item.text} ({count(uses[item.id], 'mark')})"))


def _show_notices(book: Gradebook, course: Course, assignment: Assignment) -> None:
    for notice in file_notices(book, course, assignment):
        click.secho(one_line(notice), fg="yellow")


def refresh_outputs(book: Gradebook, course: Course, assignment: Assignment) -> None:
    grade_changes = refreshing.refresh(book, course, assignment, ProgressBar())
    if grade_changes is None:
        raise GraderError(
            f"The gradebook in {book.folder} has nothing for {assignment.name}. Run grader grade first."
        )
    show_refresh(grade_changes, book.folder / assignment.name)
    show_marking_left(book, course, assignment)


def show_marking_left(book: Gradebook, course: Course, assignment: Assignment) -> None:
    overview = Marking(book, course, assignment, current_user()).overview()
    if left := {each.question.part.name: each.answers_left for each in overview if each.answers_left}:
        click.echo(f"Still to mark: {count(sum(left.values()), 'answer')}, in {', '.join(left)}.")
    elif overview:
        click.echo("Everything is marked.")
    if overview and not book.is_released(assignment.name):
        click.echo(f"Students see their marks after: grader adjust release {assignment.name}")
    _show_notices(book, course, assignment)
