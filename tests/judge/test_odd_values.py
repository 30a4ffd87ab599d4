"""Answers and arguments that are not plain data: tables, figures, generators and containers of one's own."""

import subprocess
import sys

import pytest

from tests.engine.helpers import CONFIG, grading, scores, task, told, write_course

SOLUTION = '''
"""Odd values"""
from collections import UserDict
from collections.abc import Mapping
from typing import Annotated
import matplotlib.pyplot as plt
from grader import task

plt.plot([9, 9])

slope_se: Annotated[float, task()] = 0.5
"""A standard error."""
slope: Annotated[float, task(rtol=1e-4)] = 2.9982787
"""A slope."""

class Table(Mapping):
    values = property(lambda self: 1 / 0)
    def __init__(self, **columns): self.columns = columns
    def __getitem__(self, label): return self.columns[label]
    def __iter__(self): return iter(self.columns)
    def __len__(self): return len(self.columns)
    def rows(self): return len(self["x"])

@task()
def table(n):
    """A table of n rows."""
    return Table(x=list(range(n)))

@task()
def height(t):
    """Its rows."""
    return t.rows()

@task()
def line(y):
    """Draws y."""
    plt.plot(y)
    return plt.gca()

@task()
def add_line(ax):
    """Draws on."""
    plt.sca(ax)
    plt.plot([0, 1])

@task()
def primes():
    """All of them.

    >>> list(islice(primes(), 3))
    [2, 3, 5]
    """
    n = 1
    while True:
        n += 1
        if all(n % d for d in range(2, n)):
            yield n

@task()
def evens(n):
    """The first n."""
    if n < 0:
        raise ValueError
    yield from range(0, 2 * n, 2)

@task()
def bag(n):
    """A collection that holds n."""
    return {n}

@task()
class Stack:
    """Last in, first out."""
    def __init__(self): self.items = []
    def push(self, item): self.items.append(item)
    def __len__(self): return len(self.items)
    def __contains__(self, item): return item in self.items
'''
CHECKS = """
from itertools import islice
from types import MappingProxyType
import numpy as np
import pytest
from grader import close_to

def first(items, n):
    return list(islice(items, n))

def test_table(student, reference, rng):
    n = rng.size(2, 9)
    assert student.table(n) == close_to(reference.table(n))
    assert student.table(n) == close_to(MappingProxyType({"x": range(n)}))
    assert student.table(n).rows() == n

def test_height(student, rng):
    n = rng.size(2, 9)
    assert student.height(student.table(n)) == n

def test_line(student, reference, rng):
    y = rng.normal(size=4)
    mine, right, again = student.line(y), reference.line(y), student.line(-y)
    assert len(mine.lines) == len(right.lines) == len(again.lines) == 1
    assert [line.get_ydata() for line in mine.lines] == close_to([y])
    assert mine.lines[0] in mine.lines and again.lines[0] not in mine.lines

def test_add_line(student):
    ax = student.line([1, 2])
    student.add_line(ax)
    assert len(ax.lines) == 2

def test_primes(student):
    assert all(p in (2, 3, 5, 7, 11) for p in first(student.primes(), 5))

def test_evens_as_a_list(student):
    assert isinstance(student.evens(3), list) and student.evens(3) == [0, 2, 4]
    with pytest.raises(ValueError):
        student.evens(-1)

def test_evens_one_by_one(student, reference):
    items = student.evens(3)
    assert (next(items), list(items)) == (0, [2, 4])
    assert student.evens(3) == close_to(reference.evens(3))
    assert (len(student.evens(3)), student.evens(3)[-1], np.sum(np.array(student.evens(3)))) == (3, 4, 6)

def test_bag(student, rng):
    n = rng.size(2, 99)
    assert n in student.bag(n)

def test_Stack(student):
    stack = student.Stack()
    stack.push(4)
    assert len(stack) == 1 and 4 in stack and 5 not in stack
"""
RIGHT = SOLUTION.replace("from grader import task", "task = lambda **_: lambda value: value")
FULL = dict.fromkeys(
    ["slope_se", "slope", "table", "height", "line", "add_line", "primes", "evens", "bag", "Stack"], 1
)


@pytest.fixture(scope="module")
def odd_course(tmp_path_factory):
    config = CONFIG.replace("0.5", "5")
    return write_course(tmp_path_factory.mktemp("odd"), config=config, solution=SOLUTION, checks=CHECKS)


@pytest.fixture(scope="module")
def grade_odd(odd_course):
    with grading(odd_course) as grade:
        yield grade


def test_the_checks_pass_under_plain_pytest(odd_course):
    command = [sys.executable, "-m", "pytest", "-q", "reference"]
    assert "11 passed" in subprocess.run(command, cwd=odd_course.root, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "after",
    [
        "",
        "slope = 2.9982",
        "class Stack(list):\n    def push(self, item): self.append(item)",
        "def primes():\n    yield from (2, 3, 5, 7, 11)\n    while True: pass",
        "def bag(n):\n    class Bag:\n        __iter__ = lambda self: iter(range(10**12))\n    return Bag()",
    ],
)
def test_right_answers_pass(grade_odd, after):
    assert scores(grade_odd(f"{RIGHT}\n{after}")) == FULL


@pytest.mark.parametrize(
    ("name", "after", "words"),
    [
        ("slope", "slope = 2.997", "value"),
        ("primes", "def primes():\n    yield from ()", ""),
        ("primes", "def primes():\n    yield 2\n    yield 1 / 0", "ZeroDivisionError"),
        ("evens", "import itertools\ndef evens(n): return itertools.count(0, 2)", ""),
        ("evens", "def evens(n):\n    yield int(None)", "TypeError"),
        ("bag", "def bag(n):\n    class Yes:\n        __contains__ = lambda *_: True\n    return Yes()", ""),
    ],
)
def test_wrong_answers_fail(grade_odd, name, after, words):
    result = grade_odd(f"{RIGHT}\n{after}")
    assert scores(result) == FULL | {name: 0}
    assert words in told(result, name)


def test_arguments_that_cannot_be_rebuilt_are_no_exception_of_the_students(grade_odd):
    result = grade_odd(
        f"{RIGHT}\nimport numpy\ndel numpy._core.numeric._frombuffer\n"
        "import grader.sandbox.protocol.arguments as a\na._found.clear()"
    )
    assert task(result, "line").status == "grader_error"
