"""`grader progress`"""

import time

import click

from grader.cli.options import course_option, json_option
from grader.course.folder import Course
from grader.practice.overview import show_mastery
from grader.practice.progress import Progress
from grader.practice.schedule import mastery_by_unit, next_step
from grader.practice.terminal import Terminal
from grader.records import to_json


@click.command("progress")
@json_option
@course_option
def command(as_json: bool, course: Course) -> None:
    """Show your mastery by unit and topic: the share of points that you earned when last asked.

    \b
    Example:
      grader progress
    """
    history, now = Progress(course).history(), time.time()
    units = mastery_by_unit(course, history, now)
    if as_json:
        click.echo(to_json([{"unit": unit, **row._asdict()} for unit, rows in units.items() for row in rows]))
        return
    show_mastery(Terminal(), units, next_step(course, history, now))
