"""`grader submit`"""

import os
from pathlib import Path

import click
from rich.console import Console

from grader.cli.options import complete_assignment, course_option
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import printable
from grader.practice.submit import Files, choose_assignment, gather, write_package
from grader.practice.submit_remote import NeedsAgreement, NotSignedIn, Server
from grader.records import Result, Submission
from grader.report.terminal import show_result
from grader.workflow.upload_protocol import ReceiptLine, items_of
from grader.workflow.upload_rules import require_work


@click.command("submit")
@click.argument("paths", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--assignment",
    "name",
    metavar="NAME",
    shell_complete=complete_assignment,
    help="[default: the handout's, else the one that the work is for]",
)
@click.option("--server", metavar="URL", help="The course server. [default: the one in course.toml]")
@click.option("--sign-in", is_flag=True, help="Ask for your personal link again.")
@click.option("--yes", is_flag=True, help="Do not ask before dropping tasks that your last attempt answered.")
@course_option
def command(
    paths: tuple[Path, ...], name: str | None, server: str | None, sign_in: bool, yes: bool, course: Course
) -> None:
    """Hand your work in, and get a receipt.

    The modules and data files of your own that the work uses go with it, and are listed.

    If the course has a server, the work goes there, and its report comes back. You are asked for your
    personal link once, unless it is in GRADER_LINK. With no server, you get a zip to upload yourself.

    \b
    Example:
      grader submit
    """
    assignment = choose_assignment(course, name, paths)
    files, result, remarks = gather(course, assignment, paths)
    if address := server or course.config.server:
        # The server refuses as we do, and knows of saved answers.
        _send(address, assignment, files, remarks, sign_in=sign_in, yes=yes)
    else:
        gaps = require_work(course, assignment, Submission(student="", files=files))
        _pack(assignment, files, result, [*gaps, *remarks])


def _pack(assignment: Assignment, files: Files, result: Result | None, gaps: list[str]) -> None:
    package = write_package(assignment, files, Path.cwd())
    if result:
        _show_result(result, first_failure_only=True)
        click.echo()
    click.secho(f"Packed for {assignment.title}:", bold=True)
    _show_items([package.item])
    click.echo("It holds:")
    _show_items(items_of(package.files))
    _show_remarks(gaps)
    click.secho(f"\nIt is not handed in yet. Upload {package.path.name} to your course's site.", bold=True)


def _send(
    address: str, assignment: Assignment, files: Files, remarks: list[str], *, sign_in: bool, yes: bool
) -> None:
    server = Server(address)
    given = os.environ.get("GRADER_LINK")
    if given or sign_in or not server.token:
        server.use(given or click.prompt(f"Paste your personal link for {server.address}", hide_input=True))
    try:
        receipt = server.send(assignment.name, files, despite_dropped=yes)
    except NeedsAgreement as doubt:
        _show_remarks([str(doubt), *remarks])
        click.confirm("Hand in anyway?", abort=True)
        receipt = server.send(assignment.name, files, despite_dropped=True)
    except NotSignedIn as error:
        raise GraderError(f"{error} With a new link, run: grader submit --sign-in") from None
    if not given:
        server.remember()
    click.secho(printable(f"Handed in: {assignment.title}, attempt {receipt.number}"), bold=True, fg="green")
    click.echo(printable(f"Received from {receipt.who} on {receipt.received}"))
    _show_items(receipt.items)
    _show_remarks([*receipt.remarks, *remarks])
    click.echo()
    try:
        verdict = server.verdict(assignment.name, receipt)
    except (GraderError, KeyboardInterrupt):
        verdict = None
    if verdict and verdict.result:
        if verdict.result.max_score or verdict.result.status != "graded":
            _show_result(verdict.result)
        _show_remarks(verdict.remarks)
    else:
        click.echo("Your work is stored. Its report has not come yet.")
    click.echo(printable(f"The report is at {receipt.page}"))


def _show_result(result: Result, *, first_failure_only: bool = False) -> None:
    show_result(Console(highlight=False), result, first_failure_only=first_failure_only)


def _show_items(items: list[ReceiptLine]) -> None:
    for item in items:
        click.echo(printable(f"  {item.name}, {item.size:,} bytes\n    SHA-256 {item.sha256}"))


def _show_remarks(remarks: list[str]) -> None:
    for remark in remarks:
        click.secho(printable(remark), fg="yellow")
