"""`grader serve`"""

import logging
import os
import signal
import sys
from pathlib import Path

import click

from grader.cli import options, serve_lms
from grader.course.folder import Course
from grader.gradebook.rosters import start_with
from grader.gradebook.store import Gradebook
from grader.intake.roster import Roster, read_roster
from grader.report.wording import count
from grader.web import invitations
from grader.web.backup import back_up
from grader.web.invitations import NO_ROSTER, enrol, first_staff_link, reissue
from grader.web.listening import listen, local_address
from grader.web.server import serve
from grader.web.sign_in import Role, StaffRole
from grader.web.site import Site
from grader.workflow.staff import current_user
from grader.workflow.upload_protocol import server_address

out_option = options.out_option("graded", "the gradebook")
staff_option = click.option("--staff", is_flag=True, help="PERSON is an instructor, by any name.")
assistant_option = click.option("--assistant", is_flag=True, help="PERSON is an assistant, who only marks.")


@click.group("serve", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@options.roster_option
@out_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option(
    "--url", help="The address that students use. [default: server in course.toml, else the local one]"
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Judges. [default: three for each core]"
)
@options.no_sandbox_option
@options.course_option
@click.pass_context
def command(
    ctx: click.Context,
    roster: Path | None,
    out: Path,
    host: str,
    port: int,
    url: str | None,
    jobs: int | None,
    no_sandbox: bool,
    course: Course,
) -> None:
    """Run the course server.

    Each student on the roster who has no personal link yet is issued one, in a CSV file for you to send out.

    \b
    Example:
      grader serve --roster class.csv
      grader serve link nokafor
    """
    if ctx.invoked_subcommand:
        given = [
            name
            for name in ctx.params
            if ctx.get_parameter_source(name) != click.core.ParameterSource.DEFAULT
        ]
        if given:
            raise click.UsageError(f"Put options after the word {ctx.invoked_subcommand}.")
        return
    students = read_roster(roster) if roster else None
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("waitress").setLevel(logging.ERROR)  # Waiting connections are normal in a rush.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listen(host, port) as listener:
        local = local_address(listener)
        address = server_address(url or course.config.server or local)
        protect = [roster] if roster else []
        with Site(course, out, address, jobs=jobs, sandbox=not no_sandbox, protect=protect) as site:
            site.start_grading()
            _invite(site.book, students)
            if site.ended_again:
                owners = ", ".join(site.ended_again)
                click.echo(f"These links were revoked or replaced after the backup, and stay ended: {owners}")
            if site.former_address not in (None, address):
                click.echo(
                    f"Earlier links start with {site.former_address}. They work with {address} in its place."
                )
            os.chdir(course.root)  # A quiz opens `data/...`, and threads cannot each have a folder.
            if address.startswith("http:") and not listener.getsockname()[0].startswith(("127.", "::1")):
                click.secho("Without TLS, others on the network can read links and work.", fg="yellow")
            behind = f", listening on {local}" if address != local else ""
            click.secho(f"Serving {course.config.title} at {address}{behind}. Ctrl-C stops.", bold=True)
            serve(site, listener)


command.add_command(serve_lms.command)


def _invite(book: Gradebook, roster: Roster | None) -> None:
    if roster and not start_with(book, roster, current_user()):
        click.echo(
            f"A later roster than {roster.file_name} has come from the site or the LMS, and stays in force."
        )
    number, path = enrol(book, None, current_user())
    if path:
        click.echo(f"Issued {count(number, 'link')}. Send each student their own, then delete {path}")
    if not book.roster():
        click.echo(NO_ROSTER)
    if path := first_staff_link(book, current_user()):
        click.echo(f"Your staff link is in {path}")
        if sys.stdout.isatty():  # Anything else may be a log.
            click.echo(f"  {path.read_text().strip()}")


@command.command()
@click.argument("person")
@staff_option
@assistant_option
@out_option
def link(person: str, staff: bool, assistant: bool, out: Path) -> None:
    """Print a new link for a student or a member of staff. Their old one stops working.

    \b
    Example:
      grader serve link nokafor
      grader serve link --staff "Dr Okafor"
      grader serve link --assistant "Sam Lee"
    """
    with Gradebook(out, create=False) as book:
        click.echo(reissue(book, _role(staff, assistant), person, current_user())[1])


@command.command()
@click.argument("person")
@staff_option
@assistant_option
@out_option
def revoke(person: str, staff: bool, assistant: bool, out: Path) -> None:
    """Stop a link from working, and sign its owner out. Their work is kept.

    \b
    Example:
      grader serve revoke nokafor
    """
    with Gradebook(out, create=False) as book:
        owner = invitations.revoke(book, _role(staff, assistant), person, current_user())
    click.echo(f"The link of {owner} no longer works.")


def _role(staff: bool, assistant: bool) -> Role:
    if staff and assistant:
        raise click.UsageError("Give --staff or --assistant, not both.")
    return "staff" if staff else "assistant" if assistant else "student"


@command.command("role")
@click.argument("person")
@click.argument("role", type=click.Choice(["instructor", "assistant"]))
@out_option
def change_role(person: str, role: str, out: Path) -> None:
    """Make a member of staff an instructor or an assistant. Their link stays.

    \b
    Example:
      grader serve role "Sam Lee" instructor
    """
    new: StaffRole = "staff" if role == "instructor" else "assistant"
    with Gradebook(out, create=False) as book:
        click.echo(f"{invitations.change_role(book, person, new, current_user())} is an {role}.")


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@out_option
@options.course_option
def backup(folder: Path, out: Path, course: Course) -> None:
    """Copy the gradebook and the secret into a new folder, also while the server runs.

    \b
    Example:
      grader serve backup backups/monday
    """
    with Gradebook(out, create=False) as book:
        click.echo(f"Copied {', '.join(back_up(course, book, folder))} to {folder}")
