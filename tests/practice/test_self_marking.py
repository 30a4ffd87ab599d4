"""A learner alone does a lab of the built-in course, in a real kernel and in a terminal."""

import json
import shutil

import pytest
from click.testing import CliRunner

from grader.authoring.release import release
from grader.cli import main
from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import BUNDLE
from grader.practice.progress import Progress
from grader.practice.schedule import mastery
from grader.practice.self_marking import guide, own_points, self_mark, self_marked_parts
from grader.practice.work import start_work
from tests.practice.test_live_check import Jupyter

COURSE, LAB = Course(BUNDLE), "lab_election_survey"
SHARES = """
rich, dole = survey.income >= 20, survey.dole == 1
dole_share, {}, {} = dole.mean(), dole[rich].mean(), rich[dole].mean()
"""


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return start_work(COURSE, LAB, tmp_path)[0]


def test_check_names_the_mistake_and_keeps_the_marks(notebook):
    cells = [cell for cell in json.loads(notebook.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]
    assert 'check("q8")' in [cell["source"] for cell in cells]
    kernel = Jupyter(notebook.parent)
    try:
        for cell in cells[:2]:
            kernel.run(cell["source"])
        kernel.run(SHARES.format("well_off_given_dole", "dole_given_well_off"))
        assert "conditional shares are swapped" in kernel.run('check("q1")')
        kernel.run(SHARES.format("dole_given_well_off", "well_off_given_dole"))
        assert kernel.run('check("q1")').startswith("✓")
        assert "It fits badly" not in kernel.run('check("q8")')
        assert "It fits badly" in kernel.shown[0]["text/html"].partition("<details")[2]
        assert "has the items 1 to 2" in kernel.run('check("q8", met=[0])')
        assert "Leave it out" in kernel.run('check("q1", met=[1])')
        assert "1 of 2, by your own mark" in kernel.run('check("q8", met=[2, 2])')
    finally:
        kernel.client.stop_channels()
        kernel.manager.shutdown_kernel()
    history = Progress(COURSE).history()
    assert history.tasks[LAB, "q1"].passed
    assert mastery(COURSE, history, LAB, 0).share == (2 + 1) / 16


def test_the_terminal_asks_only_about_answers_that_are_written(notebook):
    saved = json.loads(notebook.read_text("utf-8"))
    next(cell for cell in saved["cells"] if cell["id"] == "q9-answer")["source"] = "Some stay at home."
    notebook.rename("my copy (1).ipynb").write_text(json.dumps(saved))
    said = CliRunner().invoke(main, ["check", "--mark"], input="perhaps\ny\nno\nYes\n").output
    assert "Some stay at home." in said and "Type yes, no or quit." in said
    assert "It fits badly" not in said
    (marks,) = Progress(COURSE).history().answers.values()
    assert marks[0].credit == pytest.approx(2 / 3)
    assert "for a person" not in said
    assert own_points(COURSE, Progress(COURSE).history(), [LAB]) == pytest.approx((2, 3))


def test_a_model_answer_is_secret_unless_the_author_opens_it(tmp_path):
    shutil.copytree(COURSE.reference / LAB, folder := tmp_path / "school" / "reference" / LAB)
    (tmp_path / "school" / "course.toml").write_text("")
    rubric = folder / "rubric.toml"
    rubric.write_text("[q8]\nnotes = 'Be lenient.'\n")
    school = Course(tmp_path / "school")
    part = self_marked_parts(school, LAB)[0]
    assert "lenient" not in guide(school, part).model_answer
    assert self_mark(school, part, [0]).score == 2

    release(school, school.assignment(LAB), tmp_path / "handout")
    assert not self_marked_parts(Course(tmp_path / "handout"), LAB)

    master = folder / "solution.ipynb"
    master.write_bytes(master.read_bytes().replace(b"self_marked: true", b"self_marked: false"))
    with pytest.raises(GraderError, match="not for you to mark"):
        guide(Course(school.root), part)
