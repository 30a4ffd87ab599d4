"""`grader start`"""

from pathlib import Path

import click

from grader.cli.options import complete_topic, course_option
from grader.course.folder import Course
from grader.errors import GraderError
from grader.practice.progress import Progress
from grader.practice.terminal import Terminal
from grader.practice.work import start_work


@click.command("start")
@click.argument("topic", shell_complete=complete_topic)
@click.option("--notebook", is_flag=True, help="Write a Jupyter notebook instead of a script.")
@course_option
def command(topic: str, notebook: bool, course: Course) -> None:
    """Show a topic's lesson, and copy its exercise into this folder. No file is ever overwritten.

    \b
    Example:
      grader start simple_regression
    """
    path, is_new = start_work(course, topic, Path.cwd(), notebook=notebook)
    terminal = Terminal()
    terminal.lesson(course, topic)
    if is_new:
        terminal.say(f"Wrote {path.name}.", "bold")
    else:
        terminal.say(
            f"{path.name} is here already, and is left as it is. For a fresh one, rename it first.", "bold"
        )
    if beside := course.topic_files(topic):
        terminal.say(f"It needs these files, which are now beside it: {', '.join(beside)}")
    if course.topic(topic).is_notebook:
        terminal.say("Open it in Jupyter, answer each question, and run the check cell below your answer.")
    elif notebook:
        terminal.say("Open it in Jupyter, fill in the tasks, and run its last cell to check them.")
    else:
        terminal.say("Fill in its tasks in your editor. To have each save checked: grader check --watch")
    try:
        Progress(course).record_visit(topic, path)
    except GraderError as error:
        click.echo(error, err=True)
