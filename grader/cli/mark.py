"""`grader mark`"""

import os
from pathlib import Path

import click

from grader.cli import options
from grader.cli.adjust_marks import refresh_outputs
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.marking.index import questions_of
from grader.marking.sharing import Sharing
from grader.web.app import create_app
from grader.web.local import LocalServer
from grader.web.sign_in import User
from grader.web.site import Local, Site
from grader.workflow.staff import current_user


@click.command("mark")
@options.assignment_argument
@options.out_option("graded", "the gradebook")
@click.option("--as", "marker", metavar="NAME", help="The marker's name in the log. [default: your login]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.no_sandbox_option
@options.course_option
def command(
    assignment: str,
    out: Path,
    marker: str | None,
    port: int,
    no_browser: bool,
    no_sandbox: bool,
    course: Course,
) -> None:
    """Mark written answers and plots in your browser, with no server to set up.

    Each mark is stored as you give it. Ctrl-C stops, and writes the reports and grades.csv again.

    \b
    Example:
      grader grade hw1 submissions.zip
      grader mark hw1
    """
    rules = course.assignment(assignment)
    if not questions_of(course, rules):
        raise GraderError(f"{rules.name} has no question for a person to mark.")
    with Gradebook(out, create=False) as book:
        if rules.name not in book.assignment_names():
            raise GraderError(f"The gradebook in {out} has nothing for {rules.name}. Run grader grade first.")
    who = (marker or "").strip() or current_user()
    local = Local(User("staff", who), [rules.name])
    with (
        LocalServer(port) as server,
        Site(course, out, server.origin, sandbox=not no_sandbox, local=local) as site,
    ):
        os.chdir(course.root)  # A quiz opens `data/...`.
        click.secho(f"Marking {rules.title} at {server.address}", bold=True)
        click.echo("Keep that address to yourself. Ctrl-C stops.")
        server.serve(create_app(site), open_browser=not no_browser)
        Sharing(site.book, rules.name, who).close_answers()
        course = Course(course.root)  # It may have been edited meanwhile.
        refresh_outputs(site.book, course, course.assignment(assignment))
