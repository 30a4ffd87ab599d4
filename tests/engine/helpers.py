"""A small course with one task of each kind, and ways to grade code against it."""

import json
from contextlib import contextmanager
from textwrap import dedent

from grader.course.folder import open_course
from grader.course.secret import course_secret
from grader.engine.pool import Pool
from grader.records import Submission

CONFIG = """
libraries = ["numpy", "matplotlib.pyplot"]
[limits]
cpu_seconds = 0.5
load_seconds = 0.5
memory_mb = 128
file_mb = 1
"""

SOLUTION = '''
"""Basics
"""
import numpy as np
from grader import task

SALES = np.loadtxt("data/sales.csv")

@task(points=2, forbid=["numpy.average", "statistics.fmean"])
def mean(x):
    """The mean.

    >>> mean(np.array([1.0, 2.0]))
    1.5
    """
    return x.sum() / len(x)

@task(points=2, uses=["mean"])
def centre(x):
    """x less its mean."""
    return x - mean(x)

@task(points=1)
def ends(x):
    """(smallest, largest); ValueError if x is empty."""
    if not len(x):
        raise ValueError("empty")
    return x.min(), x.max()
'''

CHECKS = '''
import numpy as np
import pytest
from grader import close_to

def test_mean(student, reference, rng):
    """Averages"""
    x = rng.normal(50, 10, rng.size(4, 30))
    assert student.mean(x) == close_to(reference.mean(x))

def test_centre(student, reference, rng):
    """Centres"""
    x = rng.normal(50, 10, rng.size(4, 30))
    assert student.centre(x) == close_to(reference.centre(x))

def test_ends(student, rng):
    """Finds both ends"""
    x = rng.normal(50, 10, rng.size(4, 30))
    low, high = student.ends(x)
    assert (low, high) == close_to((x.min(), x.max()))

def test_ends_of_nothing(student):
    """Refuses an empty array"""
    with pytest.raises(Exception):
        student.ends(np.array([]))
'''

MISTAKES = """
from grader import mistake

@mistake("mean", says="You divide by n - 1.")
def one_short(x):
    return x.sum() / (len(x) - 1)
"""

RIGHT = {
    "mean": "def mean(x):\n    return np.sum(x) / len(x)\n",
    "centre": "def centre(x):\n    return x - np.mean(x)\n",
    "ends": "def ends(x):\n    return min(x), max(x)\n",
}
FULL = {"mean": 2, "centre": 2, "ends": 1}


def write_course(root, *, config=CONFIG, **parts):
    folder = root / "reference" / "basics"
    folder.mkdir(parents=True)
    (root / "course.toml").write_text(config)
    defaults = {"solution": SOLUTION, "checks": CHECKS, "mistakes": "" if "solution" in parts else MISTAKES}
    if "data/" in (defaults | parts)["solution"]:
        (root / "data").mkdir()
        (root / "data" / "sales.csv").write_text("1\n")
        (root / "data" / "exam.csv").write_text("2\n")
    for part, text in (defaults | parts).items():
        (folder / f"{part}.py").write_text(dedent(text).lstrip())
    return open_course(root)


def script(before="", after="", **bodies):
    """Right answers, but for the functions whose bodies are given."""
    functions = [
        f"def {name}(x):\n" + "".join(f"    {line}\n" for line in bodies[name].split("\n"))
        if name in bodies
        else code
        for name, code in RIGHT.items()
    ]
    return "\n".join(["import numpy as np", before, *functions, after])


def notebook(*cells):
    """Each cell is code, or a pair of type and text."""
    typed = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps(
        {"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in typed]}
    )


def submission(work, student="s"):
    files = work if isinstance(work, dict) else {"basics.py": work}
    return Submission(
        student=student,
        files={name: text.encode() if isinstance(text, str) else text for name, text in files.items()},
    )


@contextmanager
def grading(course, name="basics", **options):
    with Pool(course, course.assignment(name), course_secret(course), **{"jobs": 1, **options}) as pool:
        yield lambda work: pool.submit(submission(work)).result()


def scores(result):
    return {task.name: task.score for task in result.tasks}


def task(result, name):
    return next(task for task in result.tasks if task.name == name)


def told(result, name):
    """All that a student reads about a task."""
    found = task(result, name)
    return " ".join(
        [
            found.feedback,
            found.example.explanation if found.example else "",
            *(c.problem for c in found.checks),
        ]
    )
