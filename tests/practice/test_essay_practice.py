from click.testing import CliRunner

from grader.cli import main
from tests.quiz.helpers import ESSAYS, copied_course


def test_the_learner_judges_an_essay_by_the_model_answer(tmp_path, desk):
    command = ["--course", str(copied_course(tmp_path, ESSAYS).root), "quiz", "spread/why"]

    def said(typing):
        return CliRunner().invoke(main, command, typing, catch_exceptions=False).output

    right = said("\nIt is robust\nto outliers.\n\nperhaps\nall\n")
    assert right.count("Outliers do not move it.") == 1 and "Type all, some or none." in right
    assert "1 of 1 question right" in right
    assert "0 of 1 question right" in said("No idea\n\nsome\n")
    assert "Outliers do not move it." in said("?\n")
