"""A paper exam's scores come from a sheet, and count in the term by the weights that suit each student best."""

import csv
import shlex

import pytest

from tests.test_docs import commands
from tests.workflow.helpers import RIGHT, WRONG, Desk

SYLLABUS = """
[term]
other_weights = [{ discussion = 10, exams = 40 }]
[categories]
homework.weight = 50
discussion.weight = 0
exams.weight = 50
[assignments]
hw = { topics = ["sums"], category = "homework" }
discussion = { offline = true, points = 11, category = "discussion" }
final = { offline = true, points = 80, category = "exams" }
"""
ROSTER = "id,name,email\nann,Ann Ash,ann@u.example\nbo,Bo Bell,bo@u.example\ncy,Cy Coe,cy@u.example\n"


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    (desk.course / "course.toml").write_text(SYLLABUS)
    return desk


def read_in(desk, text, *options, name="final", exit_code=0):
    sheet, roster = desk.sheet(text, "scores.csv"), desk.sheet(ROSTER)
    return desk.run("adjust", "scores", name, sheet, "--roster", roster, *options, exit_code=exit_code)


def column(desk, path, heading):
    with (desk.out / path).open(encoding="utf-8-sig") as file:
        return {row["student"]: row[heading] for row in csv.DictReader(file)}


def test_each_total_is_by_the_best_weights(desk, monkeypatch):
    desk.hand_in(ann=RIGHT, bo=RIGHT, cy=WRONG)
    desk.grade(roster=desk.sheet(ROSTER))
    desk.sheet("Email;Total Score;Max Points\nANN@u.example;60,0;80\nbo@u.example;72;80\n", "final.csv")
    monkeypatch.chdir(desk.folder)
    (by_the_manual,) = (line for line in commands("docs/term.md") if " scores " in line)
    assert "counts as 0 unless they are excused: cy." in desk.run(*shlex.split(by_the_manual)[1:])
    read_in(desk, "name,discussion,total\nAnn Ash,11,99\nBo Bell,5.5,99\n", name="discussion")
    desk.run("export", "--term")
    # Ann has 50 + 10 + 30 with discussion, and 50 + 37.5 without. Bo has 50 + 5 + 36 with, and 50 + 45 without.
    homework = int(desk.scores()["cy"])
    assert column(desk, "term.csv", "percent") == {"ann": "90", "bo": "95", "cy": str(5 * homework)}


def test_a_later_sheet_corrects_scores_but_undoes_no_appeal(desk):
    read_in(desk, "id,score\nann,60\nbo,70\ncy,10\n")
    desk.run("adjust", "override", "final", "ann", "64", "--reason", "Appeal")
    said = read_in(desk, "id,score\nann,60\nbo,71\ncy,10\n")
    assert "Stored 1 new score," in said and "set by hand: ann." in said
    assert column(desk, "final/grades.csv", "score") == {"ann": "64", "bo": "71", "cy": "10"}


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("id,score\nann,60\nbo,90\n", "line 3: the work is worth 80. Give from 0 to that, not 90"),
        ("id,score\nann,60\nbo,75%\n", "line 3: “75%” is a percentage"),
        ("id,score\nann,60\nboo,70\n", "line 3: final has no student boo. Did you mean bo"),
        ("id,score\nann,60\nann@u.example,70\n", "line 3: ann is also on line 2"),
        ("id,email,score\nann,bo@u.example,60\n", "line 2: its ids are those of ann and bo"),
        ("id,name,score\nann,Bo Bell,60\n", "line 2: its id is ann's, but its name is bo's"),
        ("id,score,out of\nann,60,100\n", "line 2: it is out of 100"),
        ("id,score,points\nann,60,61\n", "not clear which column"),
        ("id,score\nann,\n", "has no scores"),
    ],
)
def test_a_doubtful_sheet_stores_nothing(desk, sheet, words):
    assert words in read_in(desk, sheet, exit_code=2)
    assert "override" not in desk.run("adjust", "log", "final").lower()


def test_a_score_is_not_guessed_from_a_mark_for_thousands_or_a_repeated_heading(desk):
    (desk.course / "course.toml").write_text(SYLLABUS.replace("points = 80", "points = 1200"))
    said = read_in(desk, "id;score\nann;1,100\nbo;1.100\n", exit_code=2)
    assert "line 2: 1,100 could mean 1100" in said and "line 3: 1.100 could mean 1100" in said
    assert "line 2: “75%” is a percentage" in read_in(desk, "id,score\nann,75%\n", exit_code=2)
    assert "two columns" in read_in(desk, "id,exam,exam\nann,1,2\n", "--column", "exam", exit_code=2)
    read_in(desk, "id;score;out of\nann;1100;1,200\nbo;60,250;1200\n")
    assert column(desk, "final/grades.csv", "score") == {"ann": "1100", "bo": "60.25", "cy": ""}


def test_offline_and_graded_work_are_not_mixed_up(desk):
    assert "grader adjust scores final" in desk.run("grade", "final", desk.work, exit_code=2)
    assert "hw is graded here" in read_in(desk, "id,score\nann,6\n", name="hw", exit_code=2)
