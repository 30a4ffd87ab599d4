"""A written answer that nobody has marked is never a zero, in any output."""

import csv
import json
import zipfile
from fractions import Fraction

import pytest
from msgspec.structs import replace

from grader.course.folder import Course
from grader.export.gradescope_results import results_json
from grader.gradebook.doubts import doubts
from grader.gradebook.policy import Policy
from grader.gradebook.standing import Standing
from grader.gradebook.stored import Attempt, Change, ResultSummary
from grader.insight.excerpts import side_by_side
from grader.insight.fingerprint import fingerprint_of, shapes_in
from grader.insight.overview import Overview
from grader.records import Note, PartResult, Result
from grader.report.terminal import plain_result
from tests.engine.bikes import CELLS, cells_of, changed, write_bikes
from tests.engine.helpers import notebook
from tests.gradebook.helpers import at, write_course
from tests.workflow.helpers import Desk

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Bikes (7)\n    Points Possible,,,,,10\n"
    '"Lee, Ann",1001,,ann,A,\n"Ng, Bo",1002,,bo,A,\n"Oz, Cy",1003,,cy,A,\n'
)


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_class_from_grading_through_marking_to_the_lms(tmp_path):
    desk = Desk(tmp_path)
    desk.course, desk.hw = tmp_path / "bikes", desk.out / "bikes"
    right = cells_of(write_bikes(desk.course))
    (desk.work / "leeann_1001_50011_bikes.ipynb").write_text(notebook(*right))
    (desk.work / "ngbo_1002_50012_bikes.ipynb").write_text(
        notebook(*changed(right, q1="answer = len(rides)"))
    )

    def sent(*options):
        said = desk.run("export", "bikes", *options)
        return {row["ID"]: row["Bikes (7)"] for row in rows(desk.hw / "canvas-grades.csv") if row["ID"]}, said

    def term(*options):
        desk.run("export", "--term", *options)
        return [list(row.values())[2:4] for row in rows(desk.out / "term.csv")]

    def page(name):
        return (desk.hw / name).read_text(encoding="utf-8")

    said = desk.run("grade", "bikes", desk.work, "--roster", desk.sheet(CANVAS))
    assert "2 unmarked, 1 missing" in said and "Checked points, out of 7: mean 6.5" in said
    assert desk.scores() == {"1001": "unmarked", "1002": "unmarked", "1003": "missing"}
    bo = rows(desk.hw / "grades.csv")[1]
    assert (bo["checked_score"], bo["checked_max"], bo["unmarked_points"]) == ("6", "7", "3")
    assert [bo["Question 3: Shares (bikes/q3)"], bo["Question 7: Why? (bikes/q7)"]] == ["2", "unmarked"]
    line = desk.lines()[0]
    assert [line["score"], line["standing"]["score"], line["tasks"][-1]["score"]] == [None] * 3
    assert (line["standing"]["unmarked"], line["standing"]["checked_score"]) == ({"bikes/q7": 3}, 7)
    assert "3 points await marking. You have 6 of 7 points so far." in page("reports/1002.html")
    assert "Checked points only" in page("index.html") and "Question 3: Shares" in page("index.html")
    assert not (desk.hw / "staff/1001.html").exists()

    grades, said = sent()
    assert grades == {} and "await marking" in said
    assert sent("--zero-missing")[0] == {"1003": "0"}
    assert sent("--checked-only", "--no-scale")[0] == {"1001": "7", "1002": "6"}
    assert term() == [["unmarked", ""], ["unmarked", ""], ["missing", "0"]]
    assert term("--checked-only") == [["7", "100"], ["6", "85.71"], ["missing", "0"]]

    said = desk.run("adjust", "override", "bikes", "bo", "2", "--task", "q7", "--reason", "Marked")
    assert "6 so far -> 8" in said
    assert desk.scores() == {"1001": "unmarked", "1002": "8", "1003": "missing"}
    assert "Not marked yet" not in page("reports/1002.html")
    assert sent("--checked-only")[0] == {"1001": "10", "1002": "8.57"}
    assert sent()[0] == {"1002": "8"}
    with zipfile.ZipFile(desk.hw / "canvas-feedback.zip") as archive:
        ann, bo = (json.loads(archive.read(name))["cells"][0]["source"] for name in archive.namelist())
    assert "no grade yet" in ann and "7 of 10" not in ann
    assert "Your grade is 8 of 10" in bo and "marking" not in bo


def result(checked, written="unmarked", worth=10):
    def part(name, kind, status, score, most):
        points = {"score": Fraction(score), "max_score": Fraction(most)}
        return PartResult(topic="t", name=name, title=f"Question {name}", kind=kind, status=status, **points)

    parts = [part("1", "task", "partial", checked, 10), part("2", "written", written, 0, worth)]
    return Result(
        student="a", status="graded", score=Fraction(checked), max_score=Fraction(10 + worth), parts=parts
    )


@pytest.fixture
def stand(tmp_path):
    course: Course = write_course(tmp_path)

    def standing(*work, decisions=(), **rules):
        """`work` is each attempt's result and days late."""
        attempts = [
            Attempt(
                id=number,
                assignment="hw",
                student="a",
                digest="",
                arrival=number,
                submitted_at=at(f"2026-10-{24 + late}T1{number}:00:00+01:00"),
                outcome=ResultSummary(
                    status="graded",
                    score=each.score,
                    max_score=each.max_score,
                    written=each.written,
                    unmarked=each.unmarked,
                ),
            )
            for number, (each, late) in enumerate(work, 1)
        ]
        blank = Standing(student="a", status="missing", score=None, max_score=Fraction(20))
        policy = Policy(replace(course.assignment("hw"), **rules), decisions)
        return policy.standing(blank, attempts, lambda attempt: work[attempt.id - 1][0])

    return standing


def decision(score=None, part="t/2", kind="override", **more):
    score = None if score is None else Fraction(score)
    return Change(kind=kind, assignment="hw", who="x", part=part, score=score, newest_attempt=9, **more)


def test_lateness_costs_its_share_of_the_checked_points_and_of_the_mark(stand):
    waiting = stand((result(5), 2))
    assert (waiting.status, waiting.score, waiting.score_so_far) == ("unmarked", None, 4)
    marked = stand((result(5), 2), decisions=[decision(10)])
    assert (marked.status, marked.score, marked.checked_only().score) == ("graded", 12, 4)


def test_only_a_mark_for_that_part_settles_it(stand):
    assert stand((result(5), 0), decisions=[decision(0)]).score == 5
    other = stand((result(5), 0), decisions=[decision(9, "t/1")])
    assert (other.score, other.checked_score) == (None, 9)


def test_nothing_waits_where_no_mark_can_change_the_grade(stand):
    assert stand((result(5, worth=0), 0)).score == 5
    assert stand((result(5, "not_attempted"), 0)).score == 5
    assert stand((result(5), 2), closes=at("2026-10-25T00:00:00+01:00")).score == 0
    assert stand((result(5), 0), decisions=[decision(17, None)]).checked_only().score == 17
    excused = stand((result(5), 0), decisions=[decision(part=None, kind="excuse")])
    assert (excused.checked_only().status, excused.unmarked) == ("excused", {})


def test_whoever_left_out_the_written_answers_is_on_the_same_scale_of_checked_points(stand):
    checked = stand((result(5, "not_attempted"), 0)).checked_only()
    assert (checked.score, checked.max_score) == (5, 10)


def test_only_lost_checked_points_hold_a_grade_for_a_missing_library(stand):
    def holds(points):
        return doubts(stand((result(points), 1)), [Note("missing_library", "plotkit")])[0].holds

    assert (holds(10), holds(9)) == (False, True)


def test_the_best_attempt_is_chosen_by_the_points_so_far(stand):
    work = (result(8), 0), (result(3), 0)
    assert (stand(*work, attempt="best").score_so_far, stand(*work).score_so_far) == (8, 3)


def test_an_attempt_with_answers_to_mark_is_not_passed_over_for_one_without(stand):
    work = (result(6, "not_attempted"), 0), (result(5), 0)
    assert stand(*work, attempt="best").status == "unmarked"
    assert stand(*work, attempt="best", decisions=[decision(4, attempt=2)]).score == 9
    low = stand(*work, attempt="best", decisions=[decision(0, attempt=2)])
    assert (low.score, low.attention) == (6, [])


def test_a_mark_that_makes_another_attempt_the_best_is_put_to_staff(stand):
    work = (result(5), 0), (result(6), 1)
    assert stand(*work, attempt="best").attempt == 2
    marked = stand(*work, attempt="best", decisions=[decision(10, attempt=2)])
    assert marked.score == 15 and "in another attempt" in marked.attention[0]


def test_gradescope_and_the_terminal_give_the_checked_points_as_such(stand):
    content = results_json(result(5), stand((result(5), 2)), accepts_late_work=True)
    assert (content["score"], content["extra_data"]["status"], len(content["tests"])) == (4, "unmarked", 1)
    assert "await marking" in content["output"]
    assert "5 of 10 points so far" in plain_result(result(5))


def test_a_pair_of_notebooks_is_shown_by_what_they_share_and_not_by_their_first_lines():
    given = "".join(f"table.step_{number}()\n" for number in range(80))
    copied = "odd = sorted(values)[::-1][3]\n"
    shapes = frozenset(shapes_in(fingerprint_of([copied])))
    [(left, _)] = side_by_side({"a.ipynb": given + copied}, {"b.ipynb": given + copied}, shapes)
    assert [line.text for line in left.lines] == [copied.strip()]


def test_a_notebook_of_prompts_is_no_reference_to_copy(tmp_path):
    course = write_bikes(tmp_path, [("raw", "# ASSIGNMENT CONFIG\nsolution: false"), *CELLS[1:]])
    assert Overview(course, course.assignment("bikes"), lambda _: {}).reference_code == {}
