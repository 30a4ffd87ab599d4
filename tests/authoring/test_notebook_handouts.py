"""A notebook topic, from the manual's page to a handout, a graded class and each command that reads its stub."""

import json
import re
import shutil

import pytest

from grader.course.folder import Course
from grader.errors import GraderError
from grader.export.gradescope_wheel import own_wheel
from grader.records import Submission
from grader.workflow.upload_rules import require_work
from tests.authoring.test_authoring import run
from tests.engine.bikes import CELLS, CHECKS, cells_of, changed, index_of, write_bikes
from tests.engine.helpers import notebook
from tests.test_docs import blocks, commands, shell

PAGE = "docs/notebooks.md"


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_the_page_leads_from_an_empty_folder_to_a_graded_class(tmp_path):
    new, verify, release, grade = commands(PAGE)[:4]
    shell(new, tmp_path)
    topic = tmp_path / "school" / "reference" / "cafe"
    pieces = re.split(r"\n?^--- (\w+)\n", blocks(PAGE, "text")[1], flags=re.M)[1:]
    (topic / "solution.ipynb").write_text(notebook(*zip(pieces[::2], pieces[1::2], strict=True)))
    for name, text in zip(("checks.py", "mistakes.py"), blocks(PAGE, "python"), strict=False):
        (topic / name).write_text(text)
    (topic / "rubric.toml").write_text(blocks(PAGE, "toml")[0])
    assert "advice" not in shell(verify, tmp_path)
    assert "sales.csv" in shell(release, tmp_path)
    stub = (tmp_path / "handout" / "cafe.ipynb").read_text()
    (tmp_path / "class").mkdir()
    for student, answer in {"right": "sales.price @ sales.sold", "wrong": "sum(sales.price)"}.items():
        (tmp_path / "class" / f"{student}.ipynb").write_text(stub.replace("total = ...", f"total = {answer}"))
    shutil.make_archive(str(tmp_path / "submissions"), "zip", tmp_path / "class")
    shell(grade, tmp_path)
    results = map(json.loads, (tmp_path / "graded" / "cafe" / "results.jsonl").read_text().splitlines())
    assert {
        each["student"]: (each["standing"]["checked_score"], each["tasks"][0]["mistake"]) for each in results
    } == {
        "right": (2, None),
        "wrong": (0, "prices_only"),
    }


def test_a_handout_holds_what_is_declared_and_loses_what_no_longer_is(tmp_path):
    config = (
        "# ASSIGNMENT CONFIG\nfiles: [rides.csv, tools.py, maps]\ndownloads: {'https://a.example/b': b.csv}"
    )
    course, out = write_bikes(tmp_path / "course", [("raw", config), *CELLS[1:]]), tmp_path / "out"
    folder, release = course.reference / "bikes", ("--course", course.root, "release", "bikes", "--out", out)
    (folder / "maps").mkdir()
    (folder / "maps" / "town.svg").touch()
    assert "b.csv: students need this file, but it is missing" in run(*release, status=2)
    (folder / "b.csv").touch()
    assert "b.csv\n  maps/town.svg\n  rides.csv\n  tools.py" in run(*release)
    common = [".grader/handout", "README.md", "bikes.ipynb", "course.toml", "rides.csv", "tools.py"]
    common = sorted([*common, "checks.grader", own_wheel()[0]])
    assert files_in(out) == sorted([*common, ".grader/reference/bikes/checks.py", "b.csv", "maps/town.svg"])
    handout = Course(out)
    assert re.findall(r"def (\w+)", handout.checks_path("bikes").read_text()) == ["test_q1_is_positive"]
    assert not any(task.sets for task in handout.topic("bikes").tasks)

    (folder / "solution.ipynb").write_text(notebook(*CELLS))
    (folder / "checks.py").write_text(CHECKS.replace("@pytest.mark.public\n", ""))
    (out / "exercise_grader-0.0.1-py3-none-any.whl").touch()
    run(*release)
    assert files_in(out) == common
    assert not (out / "maps").exists()


def test_two_topics_cannot_hand_out_different_files_under_one_name(tmp_path):
    course = write_bikes(tmp_path / "course")
    shutil.copytree(course.reference / "bikes", course.reference / "trikes")
    with (course.root / "course.toml").open("a") as config:
        config.write('[assignments.both]\ntopics = ["bikes", "trikes"]\n')
    release = ("--course", course.root, "release", "both", "--out", tmp_path / "out")
    run(*release)
    (course.reference / "trikes" / "rides.csv").write_text("km\n1\n")
    assert "would have the same name in the handout" in run(*release, status=2)


def test_start_writes_the_notebook_and_its_files(tmp_path, monkeypatch):
    course = write_bikes(tmp_path / "course")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert "rides.csv, tools.py" in run("--course", course.root, "start", "bikes")
    assert files_in(tmp_path / "work") == ["bikes.ipynb", "rides.csv", "tools.py"]


def test_an_upload_needs_some_answer_in_code_or_in_words(tmp_path):
    course = write_bikes(tmp_path)

    def gaps(cells):
        files = {"mine.ipynb": notebook(*cells).encode()}
        return require_work(course, course.assignment("bikes"), Submission(student="s", files=files))

    stub = cells_of(course, solved=False)
    in_words = list(stub)
    in_words[index_of(stub, "Type your answer")] = ("markdown", "Because of the hills.")
    assert gaps(changed(stub, q1="answer = 3")) == gaps(in_words) == []
    for cells in (stub, ["import numpy as np", "other = 1"]):
        with pytest.raises(GraderError, match="No task has been started"):
            gaps(cells)
