"""`grader serve lms`"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from grader.cli import options
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.lti.calls import Caller
from grader.lti.overview import column_states
from grader.lti.registration import CANVAS, Addresses, Registration, note
from grader.lti.registry import Registry
from grader.report.wording import count
from grader.web.sign_in import Links
from grader.workflow.staff import current_user

out_option = options.out_option("graded", "the gradebook")


@click.group("lms")
def command() -> None:
    """Connect the server to an LMS through LTI 1.3. The site's LMS page does the same.

    \b
    Example:
      grader serve lms invite
      grader serve lms status
    """


@command.command()
@out_option
def invite(out: Path) -> None:
    """Print an address with which an LMS's administrator registers this server, once.

    \b
    Example:
      grader serve lms invite
    """
    with _registration(out) as (_, registration):
        click.echo(registration.invite())


@command.command()
@click.argument("client_id")
@click.option("--issuer", default=CANVAS["issuer"], show_default=True, metavar="URL")
@click.option("--login-url", default=CANVAS["login_url"], show_default=True, metavar="URL")
@click.option("--token-url", default=CANVAS["token_url"], show_default=True, metavar="URL")
@click.option("--keys-url", default=CANVAS["keys_url"], show_default=True, metavar="URL")
@out_option
def add(out: Path, **details: str) -> None:
    """Register an LMS by hand. The defaults are those of a Canvas that Instructure hosts.

    \b
    Example:
      grader serve lms add 10000000000042
    """
    with _registration(out) as (book, registration):
        platform = registration.by_hand(**details)
        note(book, current_user(), f"registered {platform.issuer}")
    click.echo(f"Registered {platform.issuer}. Next, open the tool in your course there.")


@command.command()
@click.argument("number", type=int)
@out_option
def connect(number: int, out: Path) -> None:
    """Accept a course of the LMS, by its number in `status`. Its instructors become staff here.

    \b
    Example:
      grader serve lms connect 1
    """
    with Gradebook(out, create=False) as book:
        registry = Registry(book.database)
        course = next((each for each in registry.courses() if each.id == number), None)
        if course is None:
            raise GraderError(f"No course has the number {number}. See: grader serve lms status")
        registry.change_course(course, connected=True)
        note(book, current_user(), f"connected the LMS's course {course.title}")
    click.echo(f"Connected {course.title}.")


@command.command()
@out_option
@click.pass_context
def status(ctx: click.Context, out: Path) -> None:
    """List the LMS's courses, and the grades that have not arrived. Exits with 1 if anything is failing.

    \b
    Example:
      grader serve lms status
    """
    with Gradebook(out, create=False) as book:
        registry = Registry(book.database)
        platforms, courses, states = registry.platforms(), registry.courses(), column_states(book.database)
    for platform in platforms:
        click.echo(f"{platform.issuer}, client ID {platform.client_id}")
    if not platforms:
        click.echo("No LMS is registered. Start with: grader serve lms invite")
    for course in courses:
        state = "connected" if course.connected else f"not connected, opened by {course.asked_by}"
        click.echo(f"Course {course.id}, {course.title}: {state}. {course.problem or ''}".strip())
        for column, arrived, missing in states:
            if column.course.id == course.id:
                click.echo(f"  {column.assignment}: {count(arrived, 'grade')} arrived, {len(missing)} not")
                for student, entry in missing:
                    click.echo(f"    {student}: {entry.problem or 'In the queue.'}")
    problems = [each.problem for each in courses] + [
        one.problem for each in states for _, one in each.missing
    ]
    ctx.exit(int(any(problems)))


@contextmanager
def _registration(out: Path) -> Iterator[tuple[Gradebook, Registration]]:
    with Gradebook(out, create=False) as book, closing(Caller()) as caller:
        address = Links(book).address
        if address is None:
            raise GraderError("No server has run on this gradebook. Start with: grader serve")
        yield book, Registration(book.database, Registry(book.database), caller, Addresses(address))
