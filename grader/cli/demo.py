"""`grader demo`"""

import shlex
import sys
from pathlib import Path

import click

from grader.cli import options
from grader.cli.progress_bar import ProgressBar
from grader.cli.staff_view import show_summary
from grader.course.folder import Course
from grader.errors import CannotConfine
from grader.files import BUNDLE
from grader.workflow.demo import LAB, TOPIC, claim_folder, write_notebooks, write_scripts
from grader.workflow.grading import grade_class
from grader.workflow.judges import GradingOptions


@click.command("demo")
@options.out_option("grader-demo", "the made-up classes and their reports")
def command(out: Path) -> None:
    """Grade a small made-up class of scripts and one of notebooks, and show what to look at.

    \b
    Example:
      grader demo --out grader-demo
    """
    claim_folder(out)
    write_scripts(out / "submissions")
    write_notebooks(out / "notebooks")
    graded, flags = out / "graded", []
    try:
        _grade(out, sandbox=True)
    except CannotConfine:  # This code is our own, so the demo runs anywhere.
        click.echo("This machine cannot confine students' code, so the demo runs without the sandbox.")
        _grade(out, sandbox=False)
        flags = ["--no-sandbox"]

    def report(assignment: str, student: str) -> str:
        return (graded.resolve() / assignment / "reports" / f"{student}.html").as_uri()

    # The program is named as it was started, since its environment may not be active.
    program = [sys.executable, "-m", "grader"] if sys.argv[0].endswith(".py") else sys.argv[:1]
    mark = [*program, "mark", LAB, "--out", str(graded), *flags]
    click.echo(f"A report that names a mistake:\n  {report(TOPIC, 'slope-upside-down')}")
    click.echo(f"A report that finds the line at fault in a notebook:\n  {report(LAB, 'wrong-sign')}")
    click.echo(f"To mark the written answers in your browser:\n  {shlex.join(mark)}")


def _grade(out: Path, *, sandbox: bool) -> None:
    course, chosen = Course(BUNDLE), GradingOptions(sandbox=sandbox)
    for name, folder in ((TOPIC, "submissions"), (LAB, "notebooks")):
        click.secho(f"{name}, from {out / folder}", bold=True)
        with ProgressBar() as progress:
            summary = grade_class(
                course, course.assignment(name), out / folder, out / "graded", chosen, progress=progress
            )
        show_summary(summary)
        click.echo()
