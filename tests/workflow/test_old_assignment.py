"""An assignment that grader 0.1.0 released and graded: its handout, a filled answer file, the gradebook and results.

Every later version must open it whole: never remake it. Its secret was made for the tests.
"""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.importing.old_courses import grader
from tests.web.helpers import write_course

RESULTS = Path("graded/both/results.jsonl")


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    write_course(tmp_path)
    with ZipFile(Path(__file__).with_name("assignment-0.1.0.zip")) as saved:
        saved.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def scores():
    result = json.loads(RESULTS.read_text("utf-8"))
    return [part["score"] for part in result["tasks"] + result["questions"]], result["standing"]["score"]


def test_the_stored_result_and_the_answer_file_give_the_points_that_they_gave():
    before = scores()
    assert before[1] == pytest.approx(8 + 2 / 3, abs=0.01)
    RESULTS.unlink()
    grader("--course", "course", "adjust", "refresh", "both")
    assert scores() == before

    assert "Graded now: 1" in grader("--course", "course", "grade", "both", "class", "--regrade")
    assert scores() == before


def test_a_student_checks_and_packs_their_work_in_the_handout(monkeypatch):
    monkeypatch.chdir(shutil.copytree("class/ann", "handout/everyone", dirs_exist_ok=True))
    checked = CliRunner().invoke(main, ["check"], catch_exceptions=False)
    assert checked.exit_code == 1 and "variance: not attempted" in checked.output
    grader("submit")
    with ZipFile("both-submission.zip") as packed:
        assert {"spread.py", "both-answers.txt"} <= set(packed.namelist())
