"""What authors can write in a check, and what becomes of a faulty one."""

from fractions import Fraction

import pytest

from tests.engine.helpers import CHECKS, grading, scores, script, task, write_course

SOLUTION = '''
"""Kinds of task"""
from typing import Annotated
import numpy as np
from grader import given, task

BASE = given(4)
double: Annotated[int, task()] = 2 * BASE
"""Twice BASE."""
quadruple: Annotated[int, task(uses=["double"])] = 2 * double
"""Twice that."""

@task()
class Tally:
    """Adds up."""
    def __init__(self, start):
        self.total = start
    def add(self, amount):
        self.total += amount
        return self

@task()
def twice(f, x):
    """f(f(x))"""
    return f(f(x))

@task()
def die(rng):
    """0 to 5."""
    return rng.integers(6)

@task(points=1)
def tenth(x):
    """x / 10"""
    return x / 10

@task(points=0)
def free(x):
    """x + 1"""
    return x + 1

@task()
def is_even(n):
    """Whether n is even."""
    return n % 2 == 0
'''
KINDS = """
import numpy as np
import pytest
from grader import close_to, frequencies

def test_Tally(student, rng):
    start, amount = rng.uniform(1, 9, 2)
    assert student.Tally(start).add(amount).total == close_to(start + amount)

def test_twice(student, rng):
    seen, x = [], rng.normal()
    assert student.twice(lambda v: seen.append(v) or v + 1, x) == close_to(x + 2)
    assert len(seen) == 2

def test_die_is_fair(student, rng):
    assert np.bincount(student.die.repeat(600, rng), minlength=6) == frequencies(np.full(6, 1 / 6), trials=600)

def test_die_repeats(student):
    one, other = (student.die.repeat(20, np.random.default_rng(1)) for _ in range(2))
    assert one == other and len(set(one)) > 1

@pytest.mark.parametrize("x", range(1, 11))
def test_tenth(student, x):
    assert student.tenth(x) == pytest.approx(x / 10)

@pytest.fixture(scope="module")
def pile():
    return [1, 2, 3]

def test_free_with_a_fixture(student, pile):
    assert student.free(pile.pop()) == close_to(4)

@pytest.mark.parametrize("queue", [[1, 2, 3]])
def test_free_with_a_list(student, queue):
    assert student.free(queue.pop()) == close_to(4)

class TestFree:
    @pytest.mark.parametrize("queue", [[1, 2, 3]])
    def test_free(self, student, queue):
        self.runs = getattr(self, "runs", 0) + 1
        assert student.free(queue.pop()) == close_to(3 + self.runs)

@pytest.mark.parametrize("n", [2, 3, 4])
def test_is_even(student, credit, n):
    answer = student.is_even(n)
    credit(1 if answer is (n % 2 == 0) else 0.5 if answer == "perhaps" else 0)
"""
RIGHT = SOLUTION.replace("from grader import given, task", "given = lambda v: v\ntask = lambda **_: given")


@pytest.fixture(scope="module")
def grade_kinds(tmp_path_factory):
    with grading(write_course(tmp_path_factory.mktemp("kinds"), solution=SOLUTION, checks=KINDS)) as grade:
        yield grade


def test_every_kind_of_task_can_earn_exactly_its_points(grade_kinds):
    result = grade_kinds(RIGHT)
    assert {task.status for task in result.tasks} == {"passed"}
    assert (result.score, result.max_score) == (7, 7)
    assert (task(result, "free").score, task(result, "free").max_score) == (0, 0)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("2 * BASE", "3 * BASE", {"double": 0}),
        ("+= amount", "-= amount", {"Tally": 0}),
        ("f(f(x))\n\n", "x + 2\n\n", {"twice": 0}),
        ("rng.integers(6)", "rng.integers(5)", {"die": Fraction(1, 2)}),
        ("rng.integers(6)", "np.random.randint(6)", {"die": Fraction(1, 2)}),
        ("return x / 10", "return x / 10 if x < 8 else 0", {"tenth": Fraction(7, 10)}),
        ("return x / 10", "return np.full((3, 1), x / 10)", {"tenth": 0}),
        ("return x / 10", "return 0.5", {"tenth": 0}),
        ("return n % 2 == 0", "return True", {"is_even": 0}),
        ("return n % 2 == 0", "return n < 3", {"is_even": 0}),
    ],
)
def test_partial_credit(grade_kinds, old, new, changed):
    assert scores(grade_kinds(RIGHT.replace(old, new))) == scores(grade_kinds(RIGHT)) | changed


def test_a_function_among_the_arguments_is_not_said_to_be_changed(grade_kinds):
    example = task(grade_kinds(RIGHT.replace("return f(f(x))", "return f(x)")), "twice").example
    assert "wrong value" in example.explanation or "too low" in example.explanation
    assert "changes" not in example.explanation


def test_the_example_for_an_object_shows_how_it_was_made(grade_kinds):
    example = task(grade_kinds(RIGHT.replace("+= amount", "-= amount")), "Tally").example
    made, used, read = example.call.split("\n")
    assert (made[:15], used[:20], read) == ("result = Tally(", "result2 = result.add", "result2.total")


def test_parameters_and_self_do_not_carry_over_to_the_next_student(grade_kinds):
    for nudge in range(1, 5):  # Each reply is new, so the check really runs.
        result = grade_kinds(RIGHT.replace("return x + 1", f"return x + 1 + {nudge}e-12"))
        assert task(result, "free").status == "passed"


FAULTY = {
    "assert student.mean(np.ones(2)) == 3": "fails on the reference",
    "student.mean(np.ones(2)); pytest.skip()": "skipped",
    "student.mean(np.ones(2)); credit(float('nan'))": "credit of nan",
    "assert 1 + 1 == 2": "never uses `student`",
    "student.mean(Own())": "cannot be an argument",
}


def test_a_faulty_check_is_neither_a_zero_nor_a_pass(tmp_path):
    faulty = "".join(f"def test_mean_{at}(student, credit):\n    {body}\n" for at, body in enumerate(FAULTY))
    with grading(write_course(tmp_path, checks=f"{CHECKS}\nclass Own: pass\n{faulty}")) as grade:
        result = grade(script())
    assert (result.status, result.score) == ("grader_error", None)
    for check, cause in zip(task(result, "mean").checks[1:], FAULTY.values(), strict=True):
        assert check.status == "grader_error"
        assert cause in check.evidence.explanation
