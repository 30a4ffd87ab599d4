"""A handout's task that no public example decides is neither passed nor failed."""

import json

import pytest
from click.testing import CliRunner

from grader.authoring.release import release
from grader.cli import main
from grader.course.folder import open_course
from grader.practice.checker import Checker, tried_first
from grader.report.student import render_fragment

SOLUTION = '''"""Sums

Adding up.
"""

from grader import task


@task(points=1)
def double(x):
    """Twice x.

    >>> double(2)
    4
    """
    return 2 * x


@task(points=1, hints=["Add them."])
def total(values):
    """The sum."""
    return sum(values)
'''
DOUBLE, TOTAL = "def double(x):\n    return 2 * x\n", 'def total(values):\n    return "banana"\n'


def hand_out(folder, desk, solution=SOLUTION):
    (folder / "reference/sums").mkdir(parents=True)
    (folder / "course.toml").write_text("")
    (folder / "reference/sums/solution.py").write_text(solution)
    course = open_course(folder)
    release(course, course.assignment("sums"), desk)
    (desk / "sums.ipynb").unlink()
    (desk / "sums.py").write_text(DOUBLE + TOTAL)


def run(*words, typing=""):
    return CliRunner().invoke(main, words, typing, catch_exceptions=False)


@pytest.fixture
def handout(tmp_path, desk):
    hand_out(tmp_path / "course", desk)
    return open_course(desk)


def test_check_hint_and_progress_count_it_apart(handout):
    checked = run("check")
    assert checked.exit_code == 0
    assert "1 of 1 task passed on the public examples, 1 other task not checked." in checked.output
    statuses = [task["status"] for task in json.loads(run("check", "--json").stdout)["tasks"]]
    assert statuses == ["passed", "not_checked"]
    assert "not checked here" in run("hint").output
    [row] = json.loads(run("progress", "--json").stdout)
    assert (row["tasks_passed"], row["tasks_not_checked"], row["share"]) == (1, 1, 0.5)
    assert "1 task not checked" in run("progress").output


def test_practice_moves_on(handout):
    assert "Nothing is due now" in run("practice", typing="\n").output


def test_the_notebook_names_it_and_watching_still_explains_what_is_to_do(handout):
    with Checker(handout, ["sums"]) as checker:
        result = checker.submit({"sums.py": TOTAL.encode()}).result()
    assert tried_first(result) == result
    html = render_fragment(handout, checker.assignment, result)
    assert "Not checked" in html and "Passed" not in html


def test_the_exit_code_is_2_when_no_task_could_be_checked(tmp_path, desk):
    hand_out(tmp_path / "course", desk, SOLUTION.replace(">>> ", ""))
    checked = run("check")
    assert checked.exit_code == 2 and "2 tasks not checked." in checked.output
