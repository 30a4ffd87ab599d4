"""A task's tolerance: in its stub, in a handout, and as `verify` asks for it."""

import json
import re

import pytest

from grader.course.stubs import stub_script
from grader.course.topic import Task, read_topic
from grader.errors import CourseError
from grader.records import pack, unpack
from tests.authoring.test_authoring import run
from tests.engine.helpers import write_course

SOLUTION = '''
"""Fits"""
from typing import Annotated
import numpy as np
from scipy.optimize import minimize
from grader import task

x = np.random.default_rng(0).normal(3, 1, 40)

centre: Annotated[float, task()] = minimize(lambda m: np.mean((x - m) ** 4), [0], method="Nelder-Mead").x[0]
"""What minimises the mean fourth power."""
largest: Annotated[float, task()] = x.max()
"""The largest."""
chance: Annotated[float, task()] = 0.5**40
"""Of 40 heads in a row."""

@task(inputs=lambda rng: (rng.normal(5, 1, 9) / 3,))
def slope(x):
    """The derivative of the cube.

    >>> slope(2.0)
    12.0
    """
    return ((x + 1e-9) ** 3 - x**3) / 1e-9

@task()
def above(x, threshold):
    """How many reach the threshold."""
    return int((np.array(x) >= threshold).sum())
'''
CHECKS = """
def test_largest(student, reference):
    assert student.largest == reference.largest

def test_above(student):
    assert student.above([0.1, 0.3, 0.1 + 0.2, 0.7], 0.3) == 3
"""


def test_verify_asks_for_a_tolerance_that_then_suffices(tmp_path):
    course = write_course(tmp_path, config="", solution=SOLUTION, checks=CHECKS)
    verify = ("--course", course.root, "verify", "--seeds", "1", "--write-stubs")
    output = " ".join(run(*verify, status=1).split())
    advised = dict(re.findall(r"further, (\w+) moves .*? task\((.*?)\)", output))
    assert advised.keys() == {"centre", "slope"}, output
    assert "chance is so small that 0 passes" in output
    mended = SOLUTION.replace("task()] = minimize", f"task({advised['centre']})] = minimize")
    mended = mended.replace("task(inputs", f"task({advised['slope']}, inputs").replace("12.0", "12.0001")
    mended = mended.replace("task()] = 0.5", "task(atol=0)] = 0.5")
    (course.reference / "basics" / "solution.py").write_text(mended)
    run(*verify)


def test_the_stub_states_the_tolerance(tmp_path):
    course = write_course(tmp_path, solution=SOLUTION.replace("task()", "task(rtol=1e-4, atol=0.5)", 1))
    assert stub_script(course, "basics").count("may be off by 0.5 plus 0.01% of the right value.") == 1


@pytest.mark.parametrize("option", ["rtol=-1", "rtol=5", "atol='small'", "atol=1e999"])
def test_a_senseless_tolerance_is_refused(tmp_path, option):
    with pytest.raises(CourseError, match="tol"):
        write_course(tmp_path, solution=SOLUTION.replace("task()", f"task({option})", 1))
        read_topic(tmp_path / "reference" / "basics")


def test_a_task_of_an_older_handout_has_no_tolerance():
    stored = b'{"name":"f","kind":"function","points":"1","doc":"","uses":[],"hints":[],"forbid":[],"line":3}'
    task = unpack(pack(json.loads(stored)), Task)
    assert (task.rtol, task.atol) == (None, None)
