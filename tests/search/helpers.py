"""A course with functions, a class and a variable, and a way to grade and then search."""

from contextlib import contextmanager

from grader.course.secret import course_secret
from grader.engine.pool import Pool
from tests.engine.helpers import submission

SOLUTION = '''
"""Basics"""
from typing import Annotated
import numpy as np
from grader import given, task

prices = given(np.array([3.5, 9.25, 4.0, 12.5, 7.75]))

@task(inputs=lambda rng: (rng.normal(5, 2, rng.size(4, 20)),), hints=["Square first."])
def spread(x):
    """The SD, dividing by n."""
    deviations = x - x.mean()
    return np.sqrt(np.mean(deviations**2))

@task()
def position(x, items):
    """Where x belongs in the sorted items, before any equal one."""
    for at, item in enumerate(items):
        if x <= item:
            return at
    return len(items)

@task()
def is_large(x):
    """Whether x is at least 10."""
    return x >= 10

@task(uses=["is_large"])
def count_large(items):
    """How many are large."""
    return sum(is_large(item) for item in items)

@task()
class Tally:
    """A running total."""

    def __init__(self):
        self.total = 0

    def add(self, x):
        self.total += x
        return self.total

dear = prices[prices > 5]
mean_dear: Annotated[float, task()] = dear.mean()
"""The mean of the prices over 5."""
'''
CHECKS = """
from grader import close_to

def test_position(student):
    assert student.position(5, [1, 5, 10]) == 1
    assert student.position(7, [1, 5, 10]) == 2

def test_position_at_the_ends(student):
    assert student.position(42, [1, 5, 10]) == 3
    assert student.position(0, [1, 5, 10]) == 0

def test_is_large(student):
    assert student.is_large(12) and not student.is_large(3)

def test_count_large(student):
    assert student.count_large([10, 3, 11, 25]) == 3

def test_Tally(student, rng):
    tally, (a, b) = student.Tally(), rng.uniform(1, 9, 2)
    tally.add(a)
    assert tally.add(b) == close_to(a + b)
"""
RIGHT = {
    "spread": "def spread(x):\n    return x.std()",
    "position": "def position(x, items):\n    return sum(item < x for item in items)",
    "is_large": "def is_large(x):\n    return x >= 10",
    "count_large": "def count_large(items):\n    return len([item for item in items if is_large(item)])",
    "Tally": "class Tally:\n    total = 0\n    def add(self, x):\n        self.total += x\n        return self.total",
    "mean_dear": "mean_dear = prices[prices > 5].mean()",
}
NO_ROOT = (
    "def spread(x):\n    centre = x.mean()\n    squares = (x + centre) ** 2\n    return squares.mean() ** 0.5"
)


def work(**pieces):
    head = "import numpy as np\nprices = np.array([3.5, 9.25, 4.0, 12.5, 7.75])"
    return "\n".join([head, *(RIGHT | pieces).values()]) + "\n"


@contextmanager
def searching(course, name="basics"):
    with Pool(course, course.assignment(name), course_secret(course), jobs=1) as pool:

        def search(files, **options):
            sent = submission(files)
            return pool.explained(sent, pool.submit(sent).result(), **options)

        yield search


def lines(part):
    return [place.code for place in part.cause.places] if part.cause else None
