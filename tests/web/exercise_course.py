"""A course with a script and a notebook to hand in, a topic that is only for practice, and one that is sealed."""

import shutil

from tests.engine.bikes import question
from tests.engine.helpers import notebook
from tests.web.helpers import write_course

SETTINGS = """
title = "Statistics 1"
timezone = "Europe/London"
libraries = ["numpy", "matplotlib"]

[limits]
cpu_seconds = 0.2
load_seconds = 60  # An endless Run lasts until its test ends it.

[assignments.hw]
title = "Homework 1"
topics = ["spread", "sums"]
max_attempts = 5

[assignments.quiz]
quizzes = ["spread"]

[assignments.later]
topics = ["future"]
opens = 2100-03-01T09:00:00
"""
EXAMPLE = "list of numbers.\n\n    >>> average([1, 3])\n    2.0\n    "
LESSON = r"How far numbers lie from their mean, $\frac{1}{n} \sum x_i$."
CELLS = [
    ("raw", "# ASSIGNMENT CONFIG\nself_marked: true"),
    ("markdown", "# Sums"),
    "numbers = [1, 2, 3]\nprint('given')",
    *question("q1", "## Question 1: Total", "total = sum(numbers) # SOLUTION"),
    *question("q2", "## Question 2: Why?", ("markdown", "**SOLUTION:** It adds up."), manual=True),
]
NOTEBOOK_CHECKS = (
    "import pytest\n\n@pytest.mark.public\ndef test_q1(student):\n    assert student.total == 6\n"
)


def write_exercises(folder):
    reference = write_course(folder, SETTINGS).reference
    solution = reference / "spread" / "solution.py"
    text = solution.read_text().replace("How far numbers lie from their mean.", LESSON)
    solution.write_text("r" + text.replace("list of numbers.", EXAMPLE))
    shutil.copytree(reference / "spread", reference / "free")
    (reference / "sums").mkdir()
    (reference / "sums" / "solution.ipynb").write_text(notebook(*CELLS))
    (reference / "sums" / "checks.py").write_text(NOTEBOOK_CHECKS)
    return reference.parent
