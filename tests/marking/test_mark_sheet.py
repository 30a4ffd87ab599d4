import csv

import pytest

from grader.errors import GraderError
from grader.export.mark_sheet import read_sheet, undo_sheet, write_sheet
from tests.marking.helpers import WHY

CAUSE = "Names the cause"


@pytest.fixture
def room(room):
    room.enrol("id,name\nann,Ann Lee\nbo,Bo Ng\ncy,Cy Oz\ndi,Di Po\n")
    for student, why in {"ann": "rain", "bo": "rain", "cy": "=1+1"}.items():
        room.hand_in(student, why)
    return room


def points(room):
    return list(room.points(WHY).values())[:3]


def exported(room):
    path = room.folder / "marks.csv"
    write_sheet(path, room.marking())
    with path.open(encoding="utf-8") as file:
        return {row["student"]: row for row in csv.DictReader(file) if row["question"] == "why"}


def read_back(room, rows):
    path = room.folder / "marks.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows["ann"]))
        writer.writeheader()
        writer.writerows(rows.values())
    return read_sheet(path.name, path.read_bytes(), room.marking("head"))


def test_empty_points_are_no_zero_and_an_identical_answer_that_lacks_a_mark_shares_one(room):
    _, remarks = room.sheet("Ann Lee,WHY,2.5,Good", "cy,why,,")
    assert points(room) == [2.5, 2.5, None] and len(remarks) == 2


def test_a_row_moves_no_mark_that_another_student_has(room):
    room.mark(WHY, "rain", CAUSE)
    room.sheet("ann,why,1,")
    assert points(room) == [1, 3, None]
    undo_sheet(room.marking("head"))
    assert points(room) == [3, 3, None]


def test_identical_answers_get_what_their_rows_say(room):
    _, [remark] = room.sheet("ann,why,1,", "bo,why,2.00E+00,")
    assert points(room) == [1, 2, None] and "Rows 2 and 3" in remark


@pytest.mark.parametrize("given", [0, 2])
def test_points_for_one_blank_answer_go_to_no_other(room, given):
    room.sheet(f"ann,how,{given},Handed in on paper")
    assert list(room.points("essay/how").values()) == [given, None, None, None]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cy,why,5,", "worth 4"),
        ("cy,why,-1,", "worth 4"),
        ("cy,why,3/4,", "not a number"),
        ("cy,why,,Vague", "no points"),
        ("cy,sum,1,", "no question that a person marks"),
        ("zed,why,1,", "zed"),
        ("di,why,1,", "no graded answer"),
        ("ann,why,2,", "row 2 gives ann another mark"),
        (",why,2,", "lacks its student"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_stored(room, row, cause):
    with pytest.raises(GraderError, match=rf"row 3 \(\w*,? ?(why|sum)\): .*{cause}"):
        room.sheet('ann,why,1,"Two\nlines"', row)
    assert points(room) == [None] * 3


def test_a_sheet_comes_back_with_its_items_and_its_text_as_they_were(room):
    room.mark(WHY, "rain", CAUSE, comment="- too short\n- no source")
    rows = exported(room)
    assert (rows["ann"]["points"], rows["cy"]["points"], rows["cy"]["answer"]) == ("3", "", "'=1+1")
    assert read_back(room, rows).line is None
    rows["ann"]["comment"] += "!"
    read_back(room, rows)
    mark = room.ledger().standing("ann").marks[WHY]
    assert (mark.comment, mark.items[0].text) == ("- too short\n- no source!", CAUSE)


def test_an_old_export_undoes_nothing_and_marks_no_newer_answer(room):
    room.mark(WHY, "rain", CAUSE)
    rows = exported(room)
    room.mark(WHY, "rain")
    assert read_back(room, rows).line is None
    room.hand_in("cy", "snow")
    rows["ann"]["points"] = rows["cy"]["points"] = "2"
    with pytest.raises(GraderError) as refusal:
        read_back(room, rows)
    assert "its mark has changed" in str(refusal.value) and "answer has changed" in str(refusal.value)
    with pytest.raises(GraderError, match="not written over"):
        exported(room)
    assert points(room) == [0, 0, None]


def test_a_sheet_as_a_european_spreadsheet_saves_it(room):
    room.sheet("cy;why;1,5;Très bien", header="\ufeffMarks\r\n\r\nStudent;Question;Points;Comment\r")
    assert room.ledger().standing("cy").marks[WHY].comment == "Très bien" and points(room)[2] == 1.5


def test_points_out_of_what_the_question_was_worth_before_are_refused(room):
    rows = exported(room)
    room.set_rules("points = 20")
    rows["cy"]["points"] = "4"
    with pytest.raises(GraderError, match="it is out of 4, but the work is worth 8"):
        read_back(room, rows)
    assert points(room) == [None] * 3
