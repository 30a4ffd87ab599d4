"""`grader release`"""

from pathlib import Path

import click

from grader.authoring.release import COMMON_FOLDER, PAPERS_FOLDER, release
from grader.cli import options
from grader.course.folder import Course


@click.command("release")
@options.assignment_argument
@options.out_option("handout", "the handout")
@options.roster_option
@options.course_option
def command(course: Course, assignment: str, out: Path, roster: Path | None) -> None:
    """Write an assignment's handout: stubs, notebooks, data and public examples.

    With --roster, each student also gets a variant of the assignment's quiz.

    \b
    Example:
      grader release simple_regression --out handout
    """
    quizzes, data, removed = release(course, course.assignment(assignment), out, roster)
    click.echo(f"Wrote the handout to {out / COMMON_FOLDER if quizzes else out}.")
    if data or (course.root / "data").is_dir():
        click.echo("\n  ".join(["It holds this data:", *data]) if data else "It holds no data.")
    if removed:
        click.echo("\n  ".join(["Removed, as no longer released:", *removed]))
    if quizzes:
        click.echo(
            f"{out / PAPERS_FOLDER} has {quizzes} quizzes. Give each student only their own folder of it."
        )
    if course.is_built_in:
        click.echo(
            "The built-in course's solutions are public: they come with the grader. "
            "For marks that matter, write your own topics with: grader new"
        )
