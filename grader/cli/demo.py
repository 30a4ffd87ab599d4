"""`grader demo`"""

from pathlib import Path

import click

from grader.cli import options
from grader.cli.staff_view import ProgressBar, show_summary
from grader.course.folder import Course
from grader.errors import CannotConfine
from grader.files import BUNDLE
from grader.workflow.demo import TOPIC, write_class
from grader.workflow.grading import GradingOptions, grade_class


@click.command("demo")
@options.out_option("grader-demo", "the made-up class and its reports")
def command(out: Path) -> None:
    """Grade a small made-up class and show where its reports are.

    \b
    Example:
      grader demo --out grader-demo
    """
    course, submissions = Course(BUNDLE), write_class(out)
    assignment, graded = course.assignment(TOPIC), out / "graded"
    with ProgressBar() as progress:
        try:
            summary = grade_class(course, assignment, submissions, graded, progress=progress)
        except CannotConfine:  # This code is our own, so the demo runs anywhere.
            click.echo("This machine cannot confine students' code, so the demo runs without the sandbox.")
            unconfined = GradingOptions(sandbox=False)
            summary = grade_class(course, assignment, submissions, graded, unconfined, progress=progress)
    show_summary(summary)
    report = graded.resolve() / TOPIC / "reports" / "slope-upside-down.html"
    click.echo(f"\nOpen a student's report: {report.as_uri()}")
