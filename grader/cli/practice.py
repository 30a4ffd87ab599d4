"""`grader practice`"""

import click

from grader.cli.options import complete_topic, course_option
from grader.course.folder import Course
from grader.practice.session import PracticeSession


@click.command("practice")
@click.argument("topic", required=False, shell_complete=complete_topic)
@click.option(
    "--questions", type=click.IntRange(min=1), default=20, show_default=True, help="Stop after this many."
)
@click.option("--no-exercises", is_flag=True, help="Ask questions only.")
@click.option("--browser", is_flag=True, help="Work in your browser: lessons, an editor and questions.")
@course_option
def command(topic: str | None, questions: int, no_exercises: bool, browser: bool, course: Course) -> None:
    """Do whatever is most useful next, in the whole course or in one TOPIC.

    Questions that are due come first. Then come the exercises and new questions of the topic that you are
    on, or of the first one that you are ready for.

    \b
    Example:
      grader practice
      grader practice --browser
    """
    if browser:
        from grader.cli.practice_browser import practise_in_browser  # The terminal need not wait for Flask.

        practise_in_browser(course, topic, exercises=not no_exercises)
        return
    with PracticeSession(course) as session:
        session.practise(topic, questions, exercises=not no_exercises)
