"""`grader export`: grades, feedback and quiz banks, as other systems take them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import complete_assignment, course_option, out_option, roster_option

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.export.grades import Written

TABLES = ("csv", "xlsx")
GRADES = ("canvas", "moodle", "blackboard", "brightspace", *TABLES, "feedback")
_NAMES_SHOWN = 12


@click.command()
@click.argument("assignment", required=False, shell_complete=complete_assignment)
@click.option(
    "--to",
    type=click.Choice(GRADES, case_sensitive=False),
    metavar="FORMAT",
    help=f"One of {', '.join(GRADES)}. [default: the roster's LMS, else csv]",
)
@out_option("graded", "the gradebook and the exported files")
@roster_option
@click.option(
    "--column", metavar="TITLE", help="The sheet's column to fill. [default: the assignment's title]"
)
@click.option("--no-scale", is_flag=True, help="Write points as they are, whatever the column is worth.")
@click.option("--zero-missing", is_flag=True, help="Give 0 to students who handed in nothing.")
@click.option("--term", is_flag=True, help="Write the totals of all assignments, as csv or xlsx.")
@course_option
def command(
    assignment: str | None,
    to: str | None,
    out: Path,
    roster: Path | None,
    column: str | None,
    no_scale: bool,
    zero_missing: bool,
    term: bool,
    course: "Course",
) -> None:
    """Write an assignment's grades and feedback for upload.

    Grades go into the LMS's own sheet: the one given to `grader grade`, or a fresh one given with --roster.

    \b
    Examples:
      grader grade hw1 submissions.zip --roster gradebook.csv
      grader export hw1
      grader export --term --to xlsx
    """
    if term == (assignment is not None):
        raise click.UsageError("Name an assignment, or ask for --term.")
    if term and (to not in (None, *TABLES) or roster or column or no_scale or zero_missing):
        raise click.UsageError("--term goes only with --to csv or --to xlsx.")

    from grader.export.grades import SheetOptions, export_grades, export_term
    from grader.gradebook.ledger import Ledger
    from grader.gradebook.store import Gradebook
    from grader.gradebook.term import term_totals
    from grader.intake.roster import read_roster

    with Gradebook(out, create=False) as book:
        if assignment is None:
            files = iter([export_term(out, term_totals(book, course), to or "csv")])
        else:
            options = SheetOptions(
                roster=read_roster(roster) if roster else None,
                column=column,
                scale=not no_scale,
                zero_missing=zero_missing,
            )
            files = export_grades(Ledger(book, course, course.assignment(assignment)), to, options)
        _show(files)


def _show(files: "Iterator[Written]") -> None:
    from grader.files import printable

    for written in files:
        click.echo(f"{click.style(str(written.path), bold=True)}\n  {printable(written.summary)}")
        for remark, names in written.remarks.items():
            more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
            click.secho(printable(f"  {remark}: {', '.join(names[:_NAMES_SHOWN])}{more}", 4000), fg="yellow")
