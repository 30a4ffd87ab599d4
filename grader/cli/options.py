"""Options that mean the same in every command."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grader.course.locating import course_root
from grader.errors import GraderError

if TYPE_CHECKING:
    from grader.course.folder import Course

Command = TypeVar("Command", bound=Callable[..., Any])


def _find_course(ctx: click.Context, param: click.Parameter, given: str | None) -> Path | None:
    # The option may stand before or after the command's name.
    folder = given or ctx.find_root().params.get("course")
    try:
        return course_root(Path(folder) if folder else None)
    except GraderError:
        if ctx.resilient_parsing:
            return None
        raise


def _open_course(ctx: click.Context, param: click.Parameter, given: str | None) -> "Course | None":
    from grader.course.folder import Course  # `grader list` mostly does without.

    root = _find_course(ctx, param, given)
    return Course(root) if root else None


_course_option = partial(
    click.option, "--course", metavar="DIR", help="The course. [default: the working folder's, else built in]"
)
course_option = _course_option(callback=_open_course)
course_root_option = _course_option(callback=_find_course)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for other programs.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes to use. [default: one for each core]"
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run students' code unconfined. This is recorded with the results."
)
reason_option = click.option("--reason", default="", help="Why, for the log. Students do not see it.")
roster_option = click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list: CSV, xlsx or an LMS's gradebook export.",
)


def out_option(default: str, holds: str) -> Callable[[Command], Command]:
    return click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default=default,
        show_default=True,
        help=f"The folder for {holds}.",
    )


def gradebook_options(function: Command) -> Command:
    """What every command of `grader adjust` takes."""
    return course_option(out_option("graded", "the gradebook")(function))


def complete_topic(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    course = ctx.params.get("course")
    return [name for name in course.topic_ids if name.startswith(typed)] if course else []


def complete_assignment(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    course = ctx.params.get("course")
    named = [name for name in course.config.assignments if name.startswith(typed)] if course else []
    return named + complete_topic(ctx, param, typed)


assignment_argument = click.argument("assignment", shell_complete=complete_assignment)
