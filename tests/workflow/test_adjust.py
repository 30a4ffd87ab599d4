import json
import shlex
from html import unescape
from re import search

import pytest

from grader.gradebook.store import Gradebook
from tests.gradebook.helpers import LATE_RULES, write_course
from tests.workflow.helpers import RIGHT, SCORED_INPUT, WRONG


def test_each_decision_reaches_the_outputs_and_can_be_undone(desk):
    write_course(desk.course, LATE_RULES)
    desk.grade()
    for words, grade in (
        (["time", "hw", "bo", "2026-10-26 09:00"], "3.2"),
        (["override", "hw", "bo", "3", "--task", "square", "--reason", "Appeal"], "5.6"),
        (["extend", "hw", "bo", "2026-10-26 09:00"], "7"),
        (["override", "hw", "bo", "17/2", "--reason", "Second appeal"], "8.5"),
        (["excuse", "hw", "bo"], "excused"),
    ):
        assert f"-> {grade} " in desk.run("adjust", *words)
        assert desk.scores()["bo"] == grade
    assert (desk.lines()[1]["score"], desk.lines()[1]["standing"]["status"]) == (4, "excused")
    assert desk.containing("ppeal") == set()

    log = json.loads(desk.run("adjust", "log", "hw", "--json"))
    for line, grade in zip(log[:0:-1], ["8.5", "7", "5.6", "3.2", "4"], strict=True):
        desk.run("adjust", "undo", "hw", line["id"])
        assert desk.scores()["bo"] == grade
    assert desk.run("adjust", "log", "hw", "bo").count("[undone]") == 5


def test_the_class_pages_command_comments_on_a_whole_group(desk):
    desk.hand_in(cy=WRONG)
    desk.grade()
    offered = search(r"grader (adjust comment [^<]+)", (desk.hw / "index.html").read_text(encoding="utf-8"))[
        1
    ]
    words = shlex.split(unescape(offered))
    desk.run(*words[: words.index("--course")], typed="That <doubles> it\n")
    assert {"reports/bo.html", "reports/cy.html"} == {
        name for name in desk.containing("That &lt;doubles&gt; it") if name.startswith("reports")
    }


@pytest.mark.parametrize("reveal", [False, True])
def test_adjusting_keeps_reports_as_revealing_as_they_were(desk, reveal):
    desk.grade(reveal=reveal)
    desk.run("adjust", "comment", "hw", "bo", "See me")
    assert "reports/bo.html" in desk.containing("See me")
    assert ("reports/bo.html" in desk.containing(SCORED_INPUT)) == reveal


def test_extensions_may_come_before_grading_and_a_mistyped_one_is_noticed(desk):
    write_course(desk.course, LATE_RULES)
    for student in ("ann", "bob"):
        assert "applies once" in desk.run("adjust", "extend", "hw", student, "2026-10-30 12:00")
    summary = desk.grade(times=desk.sheet("id,time\nann,2026-10-25 12:00\nbo,2026-10-25 12:00\n"))
    assert desk.scores() == {"ann": "10", "bo": "3.6"}
    assert "for bob, who is not in this class" in summary.notices[0]


def test_choosing_an_attempt_and_dropping_a_student(desk):
    desk.grade()
    desk.hand_in(ann=WRONG, bo=RIGHT)
    desk.grade()
    desk.run("adjust", "count", "hw", "ann", "1")
    desk.run("adjust", "drop", "hw", "bo")
    assert desk.scores() == {"ann": "10"}
    assert "reports/bo.html" not in desk.files()
    assert "Attempt 1: time unknown, 10 of 10 from the checks (counts)" in desk.run(
        "adjust", "log", "hw", "ann"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["override", "hw", "bo", "7,5", "--reason", "x"], "as in 7, 7.5"),
        (["override", "hw", "bo", "1e999999999", "--reason", "x"], "as in 7, 7.5"),
        (["override", "hw", "bo", "1/0", "--reason", "x"], "as in 7, 7.5"),
        (["override", "hw", "bo", "5"], "--reason"),
        (["time", "hw", "bo", "01/02/2026 10:00"], "which number is the day"),
        (["extend", "hw", "bo", "2026-11-01 10:00"], "no deadline"),
        (["comment", "hw", "bo", "two", "words"], "in quotes"),
        (["excuse", "hw", "bob"], "Did you mean bo"),
    ],
)
def test_a_mistake_changes_nothing(desk, words, message):
    desk.grade()
    before = desk.files()
    assert message in desk.run("adjust", *words, exit_code=2)
    assert desk.files() == before


def test_releasing_and_withdrawing_full_feedback(desk):
    desk.grade()
    for words, released in (([], True), (["--withdraw"], False)):
        desk.run("adjust", "release", "hw", *words)
        with Gradebook(desk.out) as book:
            assert book.is_released("hw") == released
