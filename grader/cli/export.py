"""`grader export`: grades, feedback and quiz banks, as other systems take them."""

from collections.abc import Iterable
from pathlib import Path

import click
from click.core import ParameterSource

from grader.cli.options import complete_assignment, course_option, out_option, roster_option
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.export import moodle_xml, qti
from grader.export.grades import ExportedFiles, SheetOptions, export_grades, export_marks, export_term
from grader.export.gradescope import write_autograder
from grader.files import printable
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.intake.roster import list_some, read_roster

SHEETS = ("canvas", "moodle", "blackboard", "brightspace")
TABLES = ("csv", "xlsx")
BANKS = ("moodle-xml", "qti")
FORMATS = (*SHEETS, *TABLES, "feedback", "marks", *BANKS, "gradescope")
# The formats that each option means something for. None is the default format.
_GOES_WITH = {
    **dict.fromkeys(("column", "no_scale", "zero_missing"), (None, *SHEETS)),
    **dict.fromkeys(("checked_only", "before_release"), (None, *SHEETS)),
    "roster": (None, *SHEETS, "gradescope"),
    "variants": BANKS,
    "term": (None, *TABLES),
}
_NAMES_SHOWN = 12


@click.command()
@click.argument("assignment", required=False, shell_complete=complete_assignment)
@click.option(
    "--to",
    type=click.Choice(FORMATS, case_sensitive=False),
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. [default: the roster's LMS, else csv]",
)
@out_option("graded", "the gradebook and the exported files")
@roster_option
@click.option("--column", metavar="TITLE", help="The column to fill. [default: the assignment's title]")
@click.option("--no-scale", is_flag=True, help="Write points as they are, whatever the column is worth.")
@click.option("--zero-missing", is_flag=True, help="Give 0 to students who handed in nothing.")
@click.option("--checked-only", is_flag=True, help="Leave the written questions out of the grades.")
@click.option("--before-release", is_flag=True, help="Send grades whose marks students may not see yet.")
@click.option("--term", is_flag=True, help="Write the totals of all assignments, as csv or xlsx.")
@click.option(
    "--variants",
    type=click.IntRange(1, 1000),
    default=20,
    metavar="N",
    help="Variants of each question in a quiz bank. [default: 20]",
)
@course_option
def command(
    assignment: str | None,
    to: str | None,
    out: Path,
    roster: Path | None,
    column: str | None,
    no_scale: bool,
    zero_missing: bool,
    checked_only: bool,
    before_release: bool,
    term: bool,
    variants: int,
    course: Course,
) -> None:
    """Write an assignment's grades and feedback, quiz bank or autograder, for upload.

    Grades go into the LMS's own sheet: the one given to `grader grade`, or a fresh one given with --roster.

    \b
    Examples:
      grader grade hw1 submissions.zip --roster gradebook.csv
      grader export hw1
      grader export hw1 --to marks
      grader export --term --to xlsx
      grader export quiz1 --to qti --variants 30
      grader export hw1 --to gradescope
    """
    _require_sense(click.get_current_context())
    if assignment and to in BANKS:
        _write_bank(course, course.assignment(assignment), to, variants, out)
        return
    if assignment and to == "gradescope":
        _show([write_autograder(course, course.assignment(assignment), out, roster)])
        return

    with Gradebook(out, create=False) as book:
        if assignment is None:
            _show([export_term(book, course, to or "csv", checked_only=checked_only)])
            return
        if to == "marks":
            _show([export_marks(book, course, course.assignment(assignment))])
            return
        options = SheetOptions(
            roster=read_roster(roster) if roster else None,
            column=column,
            scale=not no_scale,
            zero_missing=zero_missing,
            checked_only=checked_only,
            before_release=before_release,
        )
        _show(export_grades(Ledger(book, course, course.assignment(assignment)), to, options))


def _require_sense(ctx: click.Context) -> None:
    """An option that would be ignored is a misunderstanding."""
    given = [name for name in _GOES_WITH if ctx.get_parameter_source(name) != ParameterSource.DEFAULT]
    if ctx.params["term"] == (ctx.params["assignment"] is not None):
        raise click.UsageError("Name one assignment, or ask for --term.")
    for name in given:
        if ctx.params["term"] and name == "checked_only":
            continue
        if ctx.params["to"] not in _GOES_WITH[name] or (ctx.params["term"] and name != "term"):
            formats = " or ".join(filter(None, _GOES_WITH[name]))
            raise click.UsageError(f"--{name.replace('_', '-')} goes with --to {formats}.")


def _write_bank(course: Course, assignment: Assignment, to: str, variants: int, out: Path) -> None:
    if to == "qti":
        write, name, place = qti.write_bank, "quiz-qti.zip", "Canvas: Settings > Import Course Content"
    else:
        write, name, place = moodle_xml.write_bank, "quiz-moodle.xml", "Moodle: Question bank > Import"
    path = out / assignment.name / name
    count = write(course, assignment, variants, path)
    click.secho(str(path), bold=True)
    click.echo(f"  Questions and their variants: {count}, with the answers. Upload it in {place}.")


def _show(files: Iterable[ExportedFiles]) -> None:
    for written in files:
        if written.first:
            _show([written.first])
        click.secho(str(written.path), bold=True)
        click.echo(f"  {printable(written.summary)}")
        for remark, names in written.remarks.items():
            click.secho(printable(f"  {remark}: {list_some(names, _NAMES_SHOWN)}", 4000), fg="yellow")
