"""Filling in an LMS's own sheet, and the plain tables."""

import csv
from fractions import Fraction
from io import StringIO

import pytest
from python_calamine import CalamineWorkbook

from grader.course.config import Assignment
from grader.errors import GraderError
from grader.export.grades_columns import choose_column
from grader.export.grades_sheet import fill_sheet
from grader.export.grades_table import HEADER, grade_row, write_csv_rows, write_xlsx_rows
from grader.gradebook.standing import Standing
from tests.intake.helpers import BLACKBOARD_SHEET, BRIGHTSPACE_SHEET, CANVAS_SHEET, MOODLE_SHEET, roster_of

HOMEWORK = Assignment(name="hw1", title="Regression")
CANVAS_START = "Student,ID,Section,Homework 1 (7)\nPoints Possible,,,10.00\n"


def standing(student, score, out_of=10, **details):
    details.setdefault("status", "missing" if score is None else "graded")
    score = None if score is None else Fraction(score)
    return Standing(student=student, score=score, max_score=Fraction(out_of), **details)


def fill(sheet, *standings, column=None, **options):
    """The upload's rows, and the remarks."""
    roster = roster_of(sheet)
    upload = fill_sheet(roster, choose_column(roster, HOMEWORK, column, alone=False), standings, **options)
    return list(
        csv.reader(StringIO(upload.content.decode()), delimiter=roster.table.delimiter)
    ), upload.remarks


def canvas_cell(before, own, **options):
    rows, remarks = fill(f"{CANVAS_START}Kim,1,A,{before}\n", own, **options)
    return rows[1][-1] if rows[1:] else None, " ".join(remarks)


@pytest.mark.parametrize(
    ("before", "own", "options", "written", "remark"),
    [
        ("", standing("1", 0), {}, "0", ""),
        ("", standing("1", None), {}, None, "nothing was handed in"),
        ("", standing("1", None), {"zero_missing": True}, "0", ""),
        ("6.00", standing("1", None), {"zero_missing": True}, None, "already has a grade"),
        ("6.00", standing("1", None, status="unreadable"), {"zero_missing": True}, None, "could not be read"),
        ("", standing("1", None, status="grader_error"), {"zero_missing": True}, None, "grader failed"),
        ("", standing("1", None, status="excused"), {}, "EX", ""),
        ("EX", standing("1", 7), {}, None, "excused"),
        ("N/A", standing("1", 7), {}, None, "takes no grade"),
        ("6.00", standing("1", 7), {}, "7", "replaces"),
        ("7.00", standing("1", 7), {}, "7", ""),
        ("", standing("1", 2, out_of=3), {}, "6.67", ""),
        ("", standing("1", 2, out_of=3), {"scale": False}, "2", ""),
        ("6.00", standing("1", None, status="held"), {"zero_missing": True}, None, "waits for a decision"),
    ],
)
def test_zero_missing_and_excused_stay_apart(before, own, options, written, remark):
    cell, said = canvas_cell(before, own, **options)
    assert cell == written
    assert remark in said if remark else not said


def test_a_european_sheet_goes_back_as_it_came():
    roster = roster_of("Student;ID;Section;HW 1 (7)\nPoints Possible;;;15,00\nZoë;1;A;\n", "utf-8-sig")
    upload = fill_sheet(roster, choose_column(roster, HOMEWORK, None, alone=False), [standing("1", 5)])
    assert upload.content == "Student;ID;Section;HW 1 (7)\r\nZoë;1;A;7,5\r\n".encode("utf-8-sig")


def test_moodle_never_gets_more_than_the_maximum():
    rows, remarks = fill(MOODLE_SHEET, standing("nokafor@example.edu", 11))
    assert (rows[1][0], rows[1][4]) == ("Participant 70412", "10")
    assert "Given the maximum" in " ".join(remarks)


@pytest.mark.parametrize(
    ("in_moodle", "ours", "sent", "listed"),
    [
        ("See the notes.", [], None, False),
        ("See the notes.", ["Good"], None, True),
        ('"   "', ["Good"], None, True),  # All that is left of a picture.
        ("", ["=a < b\nc"], "<p>=a &lt; b<br>c</p>", False),
        ("'=a < bc   ", ["=a < b\nc"], None, False),
        ("a < b   See the notes.", ["a < b"], None, False),
        ("Good work   ", ["Good work", "Good"], "<p>Good work</p><p>Good</p>", False),
        ("<p>a &lt; b</p>", ["a < b"], None, False),
    ],
)
def test_moodle_is_sent_only_new_comments_and_never_over_its_own(in_moodle, ours, sent, listed):
    roster = roster_of(MOODLE_SHEET.replace("<p>See me</p>", in_moodle))
    class_ = [standing("nokafor@example.edu", 7, comments=ours), standing("truiz@example.edu", 5)]
    upload = fill_sheet(roster, choose_column(roster, HOMEWORK, None, alone=False), class_)
    grades = list(csv.DictReader(StringIO(upload.content.decode())))
    assert [(row["Grade"], "Feedback comments" in row) for row in grades] == [("7", False), ("5", False)]
    comments = list(csv.DictReader(StringIO((upload.comments or b"").decode())))
    assert comments == ([grades[0] | {"Feedback comments": sent}] if sent else [])
    assert ("only in their report" in " ".join(upload.remarks)) == listed


@pytest.mark.parametrize(
    ("old", "new", "own", "remark"),
    [
        ("", "", standing("truiz@example.edu", None), "has work of theirs"),
        ("Yes", "No", standing("truiz@example.edu", 7), "locked"),
        (
            "for grading",
            "for grading - Extension granted until: 18 September 2026 12:00 PM",
            standing("truiz@example.edu", 9, penalty=Fraction(1)),
            "ignores an extension",
        ),
    ],
)
def test_a_grade_that_a_fresh_worksheet_contradicts_is_left_out(old, new, own, remark):
    rows, remarks = fill(MOODLE_SHEET.replace(old, new), own, zero_missing=True)
    assert rows[1:] == []
    assert remark in " ".join(remarks)


def test_a_translated_worksheet_needs_its_grade_column_named():
    sheet = (
        "ID,Name,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung),Kommentar\n"
        'Person5,Kim,,"20,00",-,-,Gut\n'
    )
    with pytest.raises(GraderError, match="--column"):
        fill(sheet, standing("5", "7.25"))
    assert fill(sheet, standing("5", "7.25"), column="Bewertung")[0][1] == [
        "Person5",
        "Kim",
        "14,5",
        "20,00",
        "-",
        "-",
    ]


def test_columns_that_were_moved_go_back_in_canvass_order():
    rows, _ = fill("Homework 1 (7),Section,ID,Student\n10.00,,,Points Possible\n,A,1,Kim\n", standing("1", 7))
    assert rows == [["Student", "ID", "Section", "Homework 1 (7)"], ["Kim", "1", "A", "7"]]


def test_students_text_in_a_sheet_is_no_formula():
    assert fill(f"{CANVAS_START}=1+1,1,A,\n", standing("1", 7))[0][1] == ["'=1+1", "1", "A", "7"]


@pytest.mark.parametrize("asked", ["quiz 1", "771100", "Quiz 1 (771100)"])
def test_a_column_can_be_chosen_by_title_or_id(asked):
    rows, _ = fill(CANVAS_SHEET, standing("48211", 10), column=asked)
    assert [row[-1] for row in rows] == ["Quiz 1 (771100)", "5"]


@pytest.mark.parametrize(
    ("sheet", "column", "cause"),
    [
        (CANVAS_SHEET.replace("Homework 1", "Homework 11"), None, "Choose with --column, from: Quiz 1"),
        (CANVAS_SHEET.replace("Quiz 1", "Homework 1"), None, "2 columns"),
        (CANVAS_SHEET.replace("Quiz 1", "Final Grade Report"), "771100", "takes for a total"),
        (CANVAS_START.replace("Homework 1", "Essay") + "Kim,1,A,\n", None, "no grade column"),
        (BLACKBOARD_SHEET, "Total", "no grade column"),
        (BLACKBOARD_SHEET.replace("10 Score", "10 Letter"), None, "shows Letter"),
        (MOODLE_SHEET.replace("Maximum grade", "Scale").replace("10.00", "Poor Good"), None, "not Scale"),
        ("OrgDefinedId,End-of-Line Indicator\n#1,#\n", None, "Create the assignment"),
    ],
    ids=range(8),
)
def test_a_column_is_never_guessed(sheet, column, cause):
    with pytest.raises(GraderError, match=cause):
        fill(sheet, column=column)


def test_the_only_column_is_taken_only_while_it_can_be_nobody_elses():
    sheet = CANVAS_START.replace("Homework 1", "Week one") + "Kim,1,A,"
    assert choose_column(roster_of(sheet), HOMEWORK, None, alone=True).title == "Week one"
    with pytest.raises(GraderError, match="--column"):
        choose_column(roster_of(sheet + "8"), HOMEWORK, None, alone=True)


def test_a_class_graded_without_a_roster_is_matched_by_its_unique_names():
    rows, remarks = fill(
        BRIGHTSPACE_SHEET,
        standing("152044", 9, name="Nadia Okafor"),
        standing("152101", 1, name="Lin Wei"),
        standing("152102", 2, name="Lin Wei"),
    )
    assert rows[1:] == [["#0048211", "#nokafor", "9", "#"]]
    assert remarks["Left out, since they share a row of the sheet"] == ["152101", "152102"]


def test_the_grade_of_someone_who_left_does_not_go_to_a_namesake():
    rows, remarks = fill(BRIGHTSPACE_SHEET, standing("nokafor", 9), standing("lwei9", 1, name="Lin Wei"))
    assert [row[1] for row in rows[1:]] == ["#nokafor"]
    assert remarks["Left out, since they are not in the sheet"] == ["lwei9"]


def test_an_id_that_is_another_students_by_chance_gives_them_nothing():
    rows, _ = fill(CANVAS_SHEET, standing("48211", 9, name="Tomás Ruiz-Peña"))
    assert rows[1:] == []


ODD = [standing("007", "2/3", name="=1+1"), standing("@NA", None, name="<b>", comments=["-x"])]


def test_plain_csv(tmp_path):
    write_csv_rows(tmp_path / "grades.csv", HEADER, map(grade_row, ODD))
    rows = list(csv.DictReader((tmp_path / "grades.csv").open(encoding="utf-8-sig")))
    assert [[row[key] for key in ("student", "name", "status", "score", "comments")] for row in rows] == [
        ["007", "'=1+1", "graded", "0.67", ""],
        ["'@NA", "<b>", "missing", "", "'-x"],
    ]


def test_a_workbook_keeps_text_as_text_and_scores_as_numbers(tmp_path):
    write_xlsx_rows(tmp_path / "grades.xlsx", HEADER, map(grade_row, ODD))
    sheet = CalamineWorkbook.from_path(tmp_path / "grades.xlsx").get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert [row[:4] for row in sheet.to_python()[1:]] == [
        ["007", "=1+1", "graded", 0.67],
        ["@NA", "<b>", "missing", ""],
    ]
