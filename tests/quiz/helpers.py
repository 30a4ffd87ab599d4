import shutil
from pathlib import Path
from textwrap import dedent

from grader.course.folder import open_course

COURSE = Path(__file__).parent / "course"
ESSAYS = """
@question
def two_and_two():
    return Numeric("What is 2 + 2?", answer=4, explanation="Count.")

@question(points=2)
def why():
    return Essay("Why prefer the median?", answer="Outliers do not move it.")

@question
def is_it_large(rng):
    return Essay(f"Is {rng.integers(10**6)} large?", answer="It depends.", explanation="On the unit.")
"""


def small_course():
    return open_course(COURSE)


def copied_course(folder, quiz=None):
    """The small course in another folder, with other questions if they are given."""
    shutil.copytree(COURSE, folder / "course", ignore=shutil.ignore_patterns("__pycache__", ".grader-secret"))
    if quiz is not None:
        head = "from grader.quiz import *\nfrom . import mistakes, solution\n\n"
        (folder / "course/reference/spread/quiz.py").write_text(head + dedent(quiz), encoding="utf-8")
    return open_course(folder / "course")
