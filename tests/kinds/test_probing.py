"""`calls`, `without`, `seed` and `printed`, also for script topics."""

import pytest

from grader.judge.probing import calls
from grader.judge.proxies import Solution
from tests.engine.helpers import grading, scores, write_course

IMPORTS = "import functools, random, numpy as np, pandas as pd\n"


@pytest.mark.parametrize(
    ("helper", "outer", "is_used"),
    [
        ("return n * 2", "return helper(n) + 1", True),
        ("return n * 2", "return alias(n)", True),
        ("return n * 2", "return helper(n) > -50", True),
        ("return n * 2", "print(helper(n))", True),
        ("return n > 0", "while helper(n): n -= 1\n    return n", True),
        ("return np.arange(n)", "return helper(n).argmax()", True),
        ("return pd.DataFrame({'a': [n], 'b': ['x']})", "return helper(n).a.sum()", True),
        ("yield n", "yield from helper(n)", True),
        ("n.append(1)", "items = []\n    helper(items)\n    return items", True),
        ("print(n)", "helper(n)", True),
        ("return n * 2", "return n * 2", False),
        ("return n * 2", "helper(n)\n    return random.random()", False),
        ("return [n]", "len(helper(n))\n    return 1", False),
    ],
)
@pytest.mark.parametrize("decorator", ["", "@functools.wraps(len)\n"])
def test_a_helper_counts_only_if_its_result_is_used(solution_of, helper, outer, is_used, decorator):
    code = f"{IMPORTS}{decorator}def helper(n):\n    {helper}\nalias = helper\ndef outer(n):\n    {outer}"
    assert calls(Solution(solution_of(code)).outer, "helper", 4) is is_used


def test_cached_functions_are_seen_through_and_left_right(solution_of):
    code = "@functools.cache\ndef helper(n):\n    return n\n@functools.cache\ndef outer(n):\n    return helper(n)"
    student = Solution(solution_of(IMPORTS + code))
    assert student.outer(4) == 4 and calls(student.outer, "helper", 4) and student.outer(4) == 4


SOLUTION = '''
"""Dice

A lesson.
"""
import numpy as np
from grader import task

@task(points=1)
def roll(n):
    """Rolls dice."""
    return np.random.randint(1, 7, n)

@task(points=1)
def report(n):
    """Prints their sum."""
    print("Sum:", sum(roll(n)))
'''
CHECKS = """
import pytest
from grader import close_to

def test_report_needs_roll(student, without):
    with without("roll"), pytest.raises(NameError):
        student.report(2)

def test_report(student, reference, seed, printed, calls):
    seed(3)
    assert printed(student.report, 50) == printed(reference.report, 50)
    assert calls(student.report, "roll", 5)

def test_roll(student, reference, seed):
    seed(1)
    for _ in range(2):
        assert student.roll(20) == close_to(reference.roll(20))
"""


def test_a_script_topic_has_them_too(tmp_path):
    roll = "import numpy as np\ndef roll(n):\n    return np.random.randint(1, 7, n)\ndef report(n):\n    "
    with grading(write_course(tmp_path, solution=SOLUTION, checks=CHECKS)) as grade:
        assert scores(grade(roll + "print('Sum:', roll(n).sum())")) == {"roll": 1, "report": 1}
        assert scores(grade(roll + "print('Sum:', np.random.randint(1, 7, n).sum())")) == {
            "roll": 1,
            "report": 0,
        }
        # The first check is stopped while the name is gone, and the second still finds it.
        stopped = "if n == 2:\n        raise NotImplementedError\n    print('Sum:', roll(n).sum())"
        assert scores(grade(roll + stopped)) == {"roll": 1, "report": 0.5}
