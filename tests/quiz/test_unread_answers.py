"""Answers that cannot be marked go to the staff, and nothing else does."""

import pytest

from grader.authoring.release import handout_files
from grader.engine.pool import Pool
from grader.quiz.paper import Paper
from grader.records import Submission
from grader.report.quiz_paper import student_files
from tests.quiz.helpers import copied_course
from tests.quiz.test_papers import NAME, SECRET, SMALL, WEEK, marked, right_answers

BLANK = Paper(SMALL, WEEK, SECRET, "ana").text
CODE = {"spread.py": b"def average(values):\n    q1 = 0\n    return sum(values) / len(values)\n"}
UNREAD = {
    "Quiz answers.docx": b"PK\3\4\0\0",
    "scan.pdf": b"%PDF-1.4",
    "week1.rtf": rb"{\rtf1 Answer 1: 2}",
    "IMG_2041.HEIC": b"\0\0\0\x18ftypheic",
    "photo.jpg": b"\xff\xd8\xff",
    "answers.txt": b"1. b\n2. 0.5\n",
    "week1-answers (1).txt": b"",
    "mine.txt": b"Answer 1: b\n",
    "#1.txt": b"b",
    "sheet.csv": b"1,b\n",
    "README.md": b"Answer 1: b\n",
    "notes.py": b"# Q1: b\n",
}


@pytest.mark.parametrize("beside", [{}, CODE, {NAME: BLANK}], ids=["alone", "code", "blank file"])
@pytest.mark.parametrize("name", UNREAD)
def test_answers_in_another_form_are_flagged(name, beside):
    assert name in marked({name: UNREAD[name]} | beside)[1]


def test_nothing_is_flagged_where_nothing_was_lost(tmp_path):
    earlier = right_answers().replace("week1", "week0").partition("Paper:")[0]
    assert marked(UNREAD | {NAME: right_answers(), "week0-answers.txt": earlier})[:2] == (8, "")
    untouched = handout_files(copied_course(tmp_path), WEEK) | student_files(SMALL, WEEK, SECRET, "ana")
    assert marked(untouched | CODE | {"requirements.txt": "numpy", "out.csv": "1,2\n" * 2000})[1] == ""


def test_beside_a_half_filled_file_only_what_is_named_as_answers_is_flagged():
    half = {NAME: right_answers(q4="")}
    assert marked(half | {"report.pdf": b"%PDF", "plot.png": b"\x89PNG"})[1] == ""
    assert "quiz 4.jpg" in marked(half | {"quiz 4.jpg": b"\xff\xd8"})[1]


@pytest.mark.parametrize(
    "text",
    [
        right_answers(q4="").replace("true or false.", "true or false. False"),
        "\n".join(line for line in right_answers().splitlines() if line[:1] != "#").replace("Answer 4", "Q4"),
        right_answers(q4="true").replace("4: true", "4: true\nfalse"),
    ],
    ids=["on the heading", "label typed over", "corrected below"],
)
def test_an_answer_in_the_wrong_place_is_flagged(text):
    score, flags, _ = marked(text)
    assert score == 7 and flags


def test_a_document_alone_has_no_score_and_beside_code_the_code_is_graded(tmp_path):
    course = copied_course(tmp_path)
    with (course.root / "course.toml").open("a") as file:
        file.write('topics = ["spread"]\n')
    document = {"scan.pdf": b"%PDF"}
    with Pool(course, course.assignment("week1"), SECRET, jobs=1, sandbox=False) as pool:
        alone, with_code = (
            pool.submit(Submission(student="ana", files=files)).result()
            for files in (document, document | CODE)
        )
    assert (alone.status, alone.score, with_code.score) == ("unreadable", None, 1)
    for result in (alone, with_code):
        assert ["scan.pdf" in note.text for note in result.notes if note.kind == "attention"] == [True]
