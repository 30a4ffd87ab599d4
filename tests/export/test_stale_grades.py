"""Grades from an earlier state of the course are never exported."""

import pytest

from tests.gradebook.helpers import LATE_RULES, write_course
from tests.workflow.helpers import RIGHT, WRONG, Desk, ScriptedPool

SHEET = "Student,ID,SIS Login ID,Section,hw (77)\nPoints Possible,,,,10\nAnn,1,ann,A,\nBo,2,bo,A,\n"
EXPORTS = [("hw",), ("hw", "--to", "xlsx"), ("--term",)]


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    write_course(desk.course, 'data = ["sales.csv"]')
    (desk.course / "data").mkdir()
    (desk.course / "data/sales.csv").write_text("1")
    desk.hand_in(ann=RIGHT, bo=WRONG)
    desk.grade(roster=desk.sheet(SHEET))
    return desk


@pytest.mark.parametrize(
    "change",
    [
        Desk.edit_checks,
        lambda desk: (desk.course / "data/sales.csv").write_text("2"),
        lambda desk: write_course(desk.course, 'data = ["sales.csv"]\npoints = 20'),
    ],
    ids=["checks", "data", "points"],
)
def test_export_refuses_until_the_class_is_graded_again(desk, change):
    change(desk)
    before = desk.files()
    for words in EXPORTS:
        assert "Run grader grade again" in desk.run("export", *words, exit_code=2)
    assert desk.files() == before and not (desk.out / "term.csv").exists()
    desk.grade()
    for words in EXPORTS:
        desk.run("export", *words)


def test_a_regrade_that_was_stopped_half_way_is_not_enough(desk):
    class Stopped(ScriptedPool):
        def grade(self, pairs):
            yield next(super().grade(pairs))
            raise KeyboardInterrupt

    desk.edit_checks()
    with pytest.raises(KeyboardInterrupt):
        desk.grade(Stopped())
    assert "out of date" in desk.run("export", "hw", exit_code=2)


def test_one_failed_regrade_holds_that_grade_and_not_the_class(desk):
    desk.edit_checks()
    desk.grade(ScriptedPool(faulty=["2"]))
    desk.run("export", "hw", "--to", "csv")
    assert desk.scores() == {"1": "10", "2": "held"}


def test_a_new_deadline_or_library_version_needs_no_regrade(desk, monkeypatch):
    write_course(desk.course, f'data = ["sales.csv"]\n{LATE_RULES}')
    monkeypatch.setattr("grader.engine.conditions.version", lambda _: "99")
    assert "2 students" in desk.run("export", "hw", "--to", "csv")


def test_only_what_the_assignment_uses_makes_it_out_of_date(desk):
    topic = desk.course / "reference/sums"
    (topic / "quiz.py").write_text("LIMIT = 1\n")
    desk.run("export", "hw", "--to", "csv")
    with (topic / "checks.py").open("a") as file:
        file.write("\nfrom .quiz import LIMIT\n")
    desk.grade()
    (topic / "quiz.py").write_text("LIMIT = 2\n")
    assert "out of date" in desk.run("export", "hw", exit_code=2)


def test_results_that_counted_a_topics_every_file_are_still_exported(desk, monkeypatch):
    (desk.course / "reference/sums/quiz.py").write_text("LIMIT = 1\n")
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr("grader.engine.conditions._unused", lambda *_: ())
        desk.grade()
    assert "2 students" in desk.run("export", "hw", "--to", "csv")


def test_adjust_warns_that_the_grades_are_out_of_date(desk):
    assert "out of date" not in desk.run("adjust", "excuse", "hw", "ann")
    desk.edit_checks()
    assert "Run grader grade again" in desk.run("adjust", "excuse", "hw", "bo")
