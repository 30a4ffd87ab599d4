"""Confirming a pass from a check's expectations is only a shortcut: running the check gives the same results."""

import re
from collections import Counter

import pytest

from grader.course.secret import course_secret
from grader.engine.code_grading import CodeGrader
from grader.engine.worker import make_launcher
from grader.judge.collection import with_checks
from grader.judge.trial import Trial
from tests.engine.helpers import submission, write_course

SOLUTION = '''
"""Expectations"""
from grader import task

@task(inputs=lambda rng: rng.normal(size=3).tolist())
def halves(x):
    """Each item, halved."""
    return [item / 2 for item in x]
'''
CHECKS = """
import numpy as np
import pytest
from grader import close_to

@pytest.mark.parametrize("size", [1, 4])
def test_halves_compared(student, reference, rng, size):
    for _ in range(3):
        x = rng.normal(size=size).tolist()
        assert student.halves(x) == close_to(reference.halves(x))

def test_halves_compared_with_nothing(student):
    assert student.halves([]) == close_to([])

def test_halves_used_again(student):
    answer = student.halves([2.0])
    assert answer == close_to([1.0])
    assert answer == [1.0]

def test_halves_caught_on_the_way(student):
    assert (answer := student.halves([2.0])) == close_to([1.0])
    assert isinstance(answer, list)

def test_halves_passed_on(student):
    assert student.halves(student.halves([4.0])) == close_to([1.0])
    assert [1.0] == close_to([1.0])

def test_halves_summed(student):
    assert sum(student.halves([2.0, 6.0])) == close_to(4.0)

def test_halves_expected_in_one_buffer(student):
    expected = np.zeros(1)
    for item in (20.0, 40.0):
        expected[0] = item / 2
        assert student.halves([item]) == close_to(expected)

def test_halves_with_credit(student, credit):
    assert student.halves([2.0]) == close_to([1.0])
    credit(1)

def spying(expected):
    class Spy:
        def __eq__(self, answer):
            return answer == close_to(expected) and isinstance(answer, list)
    return Spy()

def test_halves_with_its_own_matcher(student):
    assert student.halves([2.0]) == spying([1.0])
"""
ANSWERS = [
    "[item / 2 + 1e-12 for item in x]",
    "[item / 2 + 2e-12 for item in x]",
    "np.array(x) / 2",
    "tuple(item / 2 for item in x)",
    "(item / 2 for item in x)",
    "[item / 2 + 1e-12 + (calls.append(1) or len(calls) % 5 == 2) for item in x]",
    "[20.0] if x == [20.0] else [item / 2 + 3e-12 for item in x]",
    "[item / 2 + 1e-12 for item in x] if calls.append(1) or len(calls) < 2 else os._exit(0)",
    "[item / 2 + 1e-12 for item in x] if calls.append(1) or len(calls) < 3 else 1 / 0",
    "object()",
    "[]",
]


def test_expectations_change_no_result_and_spare_only_checks_that_only_compare(tmp_path, monkeypatch):
    works = [f"import os\nimport numpy as np\ncalls = []\ndef halves(x): return {each}" for each in ANSWERS]
    course = write_course(tmp_path / "course", config="", solution=SOLUTION, checks=CHECKS)
    assignment, secret = course.assignment("basics"), course_secret(course)
    runs, converse = Counter(), Trial._converse
    monkeypatch.setattr(
        Trial, "_converse", lambda trial, *args: runs.update([trial.case.check]) or converse(trial, *args)
    )
    monkeypatch.setattr(pytest, "approx", pytest.approx)  # Collecting checks replaces it.
    launcher = make_launcher(course, assignment, tmp_path, confined=False)

    def grade_class(cases):
        judge = CodeGrader(course, assignment, cases, launcher, secret)
        return [judge.judge(submission(work)).tasks for work in works]

    def spared_checks(cases):
        judge = CodeGrader(course, assignment, cases, launcher, secret)
        trials = judge.suites["basics"].scored_trials
        return {trial.case.check for trial in trials if trial._expectations}

    def both(cases):
        spared = spared_checks(cases)
        runs.clear()
        quick, few_runs = grade_class(cases), runs.total()
        runs.clear()
        monkeypatch.setattr(Trial, "_expectations", None)
        return spared, quick, few_runs, grade_class(cases), runs.total()

    spared, quick, few_runs, plain, many_runs = with_checks(course, ["basics"], both)
    assert spared == {
        "test_halves_compared",
        "test_halves_compared_with_nothing",
        "test_halves_on_drawn_inputs",
    }
    # Under pytest, the message of a ready-made check holds addresses.
    assert re.sub("0x\\w+", "", repr(quick)) == re.sub("0x\\w+", "", repr(plain))
    assert few_runs < many_runs
    assert {check.status for (task,) in plain for check in task.checks} >= {"passed", "failed"}
