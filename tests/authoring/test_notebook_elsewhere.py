"""A notebook topic in practice, on the site, in the search for copies and in Gradescope."""

import json
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.folder import Course
from grader.course.stubs import solution_notebook, stub_notebook, stub_script
from grader.insight.fingerprint import fingerprint_of, shapes_in
from grader.web.site import Site
from tests.authoring.test_authoring import run
from tests.engine.bikes import write_bikes
from tests.web.helpers import Served, words

confined = pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")


@pytest.fixture
def course(tmp_path):
    run("new", tmp_path / "course", "--topic", "cafe", "--notebook")
    with (tmp_path / "course" / "course.toml").open("a") as config:
        config.write('[assignments.hw]\ntopics = ["cafe"]\n')
    return Course(tmp_path / "course")


def test_practice_and_hints_pass_over_written_questions(course, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "cafe.ipynb").write_text(solution_notebook(course, "cafe"))
    sitting = CliRunner().invoke(main, ["--course", str(course.root), "practice"], input="\n").output
    assert "task 1 of 2" in sitting
    assert "Nothing is due now" in sitting
    assert "you need no hint" in run("--course", course.root, "hint")


def test_given_code_is_no_sign_of_copying_however_it_is_typed(tmp_path):
    given = "total = (rides.km\n    .sum())\nlow, high = 1_000, 2e3"
    course = write_bikes(tmp_path, [("raw", "# PROMPT\nx = f(..."), "%matplotlib inline", given])
    assert shapes_in(fingerprint_of([given])) <= shapes_in(fingerprint_of([stub_script(course, "bikes")]))


def test_plain_pytest_points_to_verify(course):
    command = [sys.executable, "-m", "pytest", "-rs", "reference"]
    assert "Use: grader verify cafe" in subprocess.check_output(command, cwd=course.root, text=True)


@confined
def test_the_site_hands_it_out_and_takes_it_in(course, tmp_path):
    (tmp_path / "class.csv").write_text("id,name\ns1,One\n")
    with Site(course, tmp_path / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        served = Served(site, tmp_path)
        student = served.student("s1")
        assert "one day of a café" in words(student.get("/lessons/cafe"))
        names = ZipFile(BytesIO(student.get("/assignments/hw/handout.zip").data)).namelist()
        assert {"hw/cafe.ipynb", "hw/sales.csv", "hw/.grader/reference/cafe/checks.py"} <= set(names)
        untouched = student.upload("hw", stub_notebook(course, "cafe"), "cafe.ipynb")
        assert "No task has been started" in words(untouched)
        student.upload("hw", solution_notebook(course, "cafe"), "cafe.ipynb")
        served.settle("hw")
        assert "Awaiting marking 3 of 3 points so far" in words(student.get("/assignments/hw"))


@confined
def test_the_gradescope_bundle_rehearses_and_grades(course, tmp_path):
    said = run("--course", course.root, "export", "hw", "--to", "gradescope", "--out", tmp_path)
    assert "with 3 autograder points" in said
    assert "Question 3: Advice (out of 2)" in said
    ZipFile(tmp_path / "hw" / "gradescope-autograder.zip").extractall(tmp_path / "source")
    for name in ("submission", "results"):
        (tmp_path / name).mkdir()
    (tmp_path / "submission" / "cafe.ipynb").write_text(solution_notebook(course, "cafe"))
    (tmp_path / "submission_metadata.json").write_text('{"users": [{"email": "s1@example.edu"}]}')
    command = [sys.executable, "-m", "grader.export.gradescope_run", str(tmp_path / "source")]
    assert "full marks" in subprocess.check_output([*command, "--rehearse"], text=True)
    subprocess.run(command, check=True)
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert (results["score"], [test["status"] for test in results["tests"]]) == (3, ["passed", "passed"])
