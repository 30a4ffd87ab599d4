"""`grader quiz`"""

import click

from grader.cli.options import complete_topic, course_option
from grader.course.folder import Course
from grader.practice.session import PracticeSession, chosen_questions


@click.command("quiz")
@click.argument("topic", shell_complete=complete_topic)
@click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="Ask this variant. [default: a new one]"
)
@click.option("--key", is_flag=True, help="Ask nothing: print each question with its answer and diagnoses.")
@course_option
def command(topic: str, seed: int | None, key: bool, course: Course) -> None:
    """Take a topic's quiz, with feedback on each answer. TOPIC/QUESTION asks one question.

    \b
    Example:
      grader quiz simple_regression
    """
    sources = chosen_questions(course, topic)
    with PracticeSession(course, seed) as session:
        if key:
            session.show_keys(sources)
        else:
            session.quiz(sources)
