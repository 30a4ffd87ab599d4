"""The commands of `grader adjust` that give a student more time or more attempts."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import click

from grader.cli import options
from grader.cli.progress_bar import ProgressBar
from grader.cli.staff_view import show_grade_changes, show_log
from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import one_line
from grader.gradebook import sitting_decisions
from grader.gradebook.accommodations import accommodation
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.workflow.grade_changes import Grades
from grader.workflow.other_outputs import grades_elsewhere, update_outputs
from grader.workflow.staff import current_user


def _subcommand(function: Callable[..., None]) -> click.Command:
    return click.command()(options.gradebook_options(options.reason_option(function)))


def _factor(ctx: click.Context, param: click.Parameter, typed: str | None) -> Fraction | None:
    if typed is not None and not re.fullmatch(r"\d{1,3}(\.\d{1,9})?", typed):
        raise click.BadParameter(f"write it as in 1.5, not {typed}.")
    return None if typed is None else Fraction(typed)


@_subcommand
@click.argument("words", nargs=-1, metavar="[ASSIGNMENT] STUDENT")
@click.option(
    "--time-factor", callback=_factor, metavar="X", help="Multiplies the length of a timed sitting."
)
@click.option("--minutes", type=int, metavar="N", help="More minutes in a timed sitting.")
@click.option("--days", type=int, metavar="N", help="More days for the deadline and the closing time.")
@click.option("--attempts", type=int, metavar="N", help="More attempts.")
@click.option("--slip-days", type=int, metavar="N", help="More slip days, for the whole course.")
def accommodate(
    words: tuple[str, ...], reason: str, out: Path, course: Course, **amounts: Fraction | int | None
) -> None:
    """Give a student more time or attempts, in one assignment or in all.

    A new amount replaces the earlier one, so 0, or a factor of 1, ends it. With no amount, it lists those given.

    \b
    Example:
      grader adjust accommodate nokafor --time-factor 1.5 --reason "Letter of 3 September"
      grader adjust accommodate quiz1 nokafor --attempts 1
    """
    if len(words) not in (1, 2):
        raise click.UsageError("Name a student, or an assignment and a student. Put a full name in quotes.")
    rules = course.assignment(words[0]) if words[1:] else None
    scope = rules.name if rules else WHOLE_COURSE
    with Gradebook(out, create=False) as book:
        student = _find(book, course, scope, words[-1]) if rules else _find_in_course(book, course, words[-1])
        lines = [
            accommodation(rules, student, kind, Fraction(amount), current_user(), reason)
            for kind, amount in amounts.items()
            if amount is not None
        ]
        if lines:
            _record(book, course, scope, lines)
        else:
            show_log([each for each in book.decisions(scope, student) if each.kind == "accommodation"])


@_subcommand
@options.assignment_argument
@click.argument("words", nargs=-1, metavar="[STUDENT] MINUTES")
@click.option("--everyone", is_flag=True, help="All who are sitting it now.")
def more_time(
    assignment: str, words: tuple[str, ...], everyone: bool, reason: str, out: Path, course: Course
) -> None:
    """Add minutes to a timed sitting, or open one that has ended for that long.

    \b
    Example:
      grader adjust more-time midterm nokafor 10 --reason "Laptop failed"
      grader adjust more-time midterm 15 --everyone --reason "Fire alarm"
    """
    if len(words) != 2 - everyone or not re.fullmatch(r"\d{1,9}", words[-1]):
        raise click.UsageError("Give a student or --everyone, and a whole number of minutes.")
    with Gradebook(out, create=False) as book:
        ledger = Ledger(book, course, course.assignment(assignment))
        details = int(words[-1]), current_user(), datetime.now(UTC), reason
        if everyone:
            lines = sitting_decisions.more_time_for_all(ledger, *details)
        else:
            lines = [sitting_decisions.more_time(ledger, _find(book, course, assignment, words[0]), *details)]
        _record(book, course, assignment, lines)


@_subcommand
@options.assignment_argument
@click.argument("student")
def another_sitting(assignment: str, student: str, reason: str, out: Path, course: Course) -> None:
    """Let a student sit a timed assignment again.

    \b
    Example:
      grader adjust another-sitting midterm nokafor --reason "Taken ill"
    """
    with Gradebook(out, create=False) as book:
        ledger = Ledger(book, course, course.assignment(assignment))
        student = _find(book, course, assignment, student)
        line = sitting_decisions.another_sitting(ledger, student, current_user(), datetime.now(UTC), reason)
        _record(book, course, assignment, [line])


COMMANDS = (accommodate, more_time, another_sitting)


def update_other_assignments(
    course: Course, out: Path, after: str | None, before: dict[str, Grades] | None = None
) -> None:
    """Brings the other assignments' files into line with a change, and says whose grade moved there."""
    with Gradebook(out, create=False) as book:
        for name, changes in update_outputs(book, course, after, ProgressBar(), before).items():
            click.secho(f"Grades moved in {name}. If they are in an LMS, export them again.", fg="yellow")
            show_grade_changes(changes)


def _record(book: Gradebook, course: Course, scope: str, lines: Iterable[Change]) -> None:
    before = grades_elsewhere(book, course, None)
    numbers = book.record(*lines)
    show_log([each for each in book.log(scope) if each.id in numbers])
    for warning in Ledger(book, course, course.assignment(scope)).release_warnings() if scope else ():
        click.secho(one_line(warning), fg="yellow")
    update_other_assignments(course, book.folder, None, before)


def _find(book: Gradebook, course: Course, assignment: str, typed: str) -> str:
    return Adjustments(Ledger(book, course, course.assignment(assignment)), "").find_student(
        typed, early=True
    )


def _find_in_course(book: Gradebook, course: Course, typed: str) -> str:
    """Without a roster for the whole course, the assignments' own say who is meant."""
    ledgers, faults = Ledgers(book, course), []
    if typed in book.roster():
        return typed
    for name in dict.fromkeys([*course.config.assignments, *book.assignment_names()]):
        try:
            if ledgers[name].students(dropped=True):
                student = Adjustments(ledgers[name], "").find_student(typed)
                return ledgers.student(WHOLE_COURSE, ledgers.person(name, student) or 0) or student
        except GraderError as error:
            faults.append(error)
    raise faults[0] if faults else GraderError("The gradebook has no students yet. Give it a roster first.")
