"""Remembering conversations is only a shortcut: a judge that remembers nothing gives the same results."""

import random

import pytest

from grader.course.secret import course_secret
from grader.engine.code_grading import CodeGrader
from grader.engine.worker import make_launcher
from grader.judge import suite
from grader.judge.collection import with_checks
from grader.judge.trial import MemoryBudget, Trial
from tests.engine.helpers import submission, write_course

SOLUTION = '''
"""Conversations"""
from grader import task

@task()
def total(x):
    """The sum; ValueError if x is empty."""
    if not len(x):
        raise ValueError("empty")
    return sum(x)

@task()
def die(rng):
    """0 to 5."""
    return rng.integers(6)

@task()
def twice(f, x):
    """f(f(x))"""
    return f(f(x))

@task()
class Tally:
    """Adds up."""
    def __init__(self, start): self.value = start
    def add(self, amount): self.value += amount; return self

@task()
def upwards(start):
    """start, start + 1, and so on."""
    while True:
        yield start
        start += 1
'''
CHECKS = """
import numpy as np
import pytest
from grader import close_to

@pytest.mark.parametrize("draw", range(2))
def test_total(student, reference, rng, credit, draw):
    x = rng.integers(1, 99, rng.size(3, 9)).tolist()
    first = student.total(x)
    assert first == close_to(reference.total(x))
    credit(1 if student.total([first, *x]) == 2 * first else 0.5)

def test_total_keeps_its_argument(student, rng):
    assert not student.total.changes_arguments(rng.integers(1, 99, 9).tolist())

def test_total_of_nothing(student):
    with pytest.raises(ValueError):
        student.total([])

def test_die(student, rng):
    assert set(student.die.repeat(80, rng)) == set(range(6))

def test_twice_calls_back(student, rng):
    seen, x = [], rng.size(2, 99)
    assert student.twice(abs, -x) == x
    assert student.twice(lambda v: seen.append(v) or v + 1, x) == x + 2
    assert len(seen) == 2

def test_Tally(student, rng):
    start, amount = rng.size(1, 99), rng.size(1, 99)
    one, other = student.Tally(start), student.Tally(0)
    assert (one.add(amount).value, other.value) == (start + amount, 0)

def test_upwards(student, rng):
    start = rng.size(1, 99)
    items = student.upwards(start)
    assert [next(items) for _ in range(3)] == [start, start + 1, start + 2]
"""
GUARD = "def total(x):\n    if not x: raise ValueError('empty')\n    "
TALLY = """class Tally:
    def __init__(self, start): {0}.value = start
    def add(self, n): {0}.value {1} n; return self"""
VERSIONS = [
    [
        GUARD + "return sum(x)",
        GUARD + "x.sort(); return sum(x)",
        GUARD + "print('adding'); return float(sum(x))",
        GUARD + "calls.append(1); return sum(x) + (len(calls) > 3)",
        GUARD + "calls.append(1); return sum(x) // (len(calls) % 2)",
        GUARD + "return sum(x) + (random.random() < 0.5)",
        "def total(x): return sum(x)",
        "def total(x): raise KeyError(len(x))",
        "def total(x): return object()",
    ],
    [
        "def die(rng): return rng.integers(6)",
        "def die(rng): return rng.integers(5)",
        "def die(rng): return random.randrange(6)",
    ],
    [
        "def twice(f, x): return f(f(x))",
        "def twice(f, x): return abs(x) if x < 0 else x + 2",
        "def twice(f, x): return f(x)",
    ],
    [TALLY.format("self", "+="), TALLY.format("self", "-="), TALLY.format("Tally", "+=")],
    [
        "def upwards(start): yield from range(start, 999)",
        "def upwards(start): yield from (start, start + 1)",
        "def upwards(start): yield from range(start, 999, 2)",
    ],
]


@pytest.mark.parametrize("seed", range(2))
def test_remembering_changes_no_result(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    works = ["\n".join(["import random\ncalls = []", *map(rng.choice, VERSIONS)]) for _ in range(16)]
    course = write_course(tmp_path / "course", config="", solution=SOLUTION, checks=CHECKS)
    assignment, secret = course.assignment("basics"), course_secret(course)
    runs, converse = [], Trial._converse
    monkeypatch.setattr(
        Trial, "_converse", lambda *args, **kwargs: runs.append(1) or converse(*args, **kwargs)
    )
    monkeypatch.setattr(pytest, "approx", pytest.approx)  # Collecting checks replaces it.
    launcher = make_launcher(course, assignment, tmp_path, confined=False)

    def grade_class(cases, memory):
        monkeypatch.setattr(suite, "MemoryBudget", memory)
        judge = CodeGrader(course, assignment, cases, launcher, secret)
        runs.clear()
        return {work: judge.judge(submission(work)).tasks for work in rng.sample(works, len(works))}, len(
            runs
        )

    def both(cases):
        return grade_class(cases, MemoryBudget), grade_class(cases, lambda: MemoryBudget(bytes_left=0))

    (remembered, few_runs), (fresh, many_runs) = with_checks(course, ["basics"], both)
    assert remembered == fresh
    assert few_runs < many_runs
    assert {task.status for tasks in fresh.values() for task in tasks} == {"passed", "partial", "failed"}
