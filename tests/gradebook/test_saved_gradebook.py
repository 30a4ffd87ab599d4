"""A gradebook that the grader saved in format 0002. Every later version must open it whole: never remake it."""

import shutil
import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import pytest

from grader.gradebook.drafts import Drafts
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE, Arrival, DownloadRecord, Sheet
from grader.records import pack
from grader.web.sign_in import Links, User
from tests.gradebook.helpers import LATE_RULES, at, term_totals, work, write_course

RIGHT = b"def double(x):\n    return 2 * x\n\n\ndef square(x):\n    return x * x\n"
WRONG = b"def double(x):\n    return 2 * x\n\n\ndef square(x):\n    return x + x\n"


@pytest.fixture
def saved(tmp_path):
    shutil.copy(Path(__file__).parent / "gradebook-0002.sqlite", tmp_path / GRADEBOOK_FILE)
    with Gradebook(tmp_path, create=False) as book:
        yield book


def test_the_roster_links_and_drafts(saved):
    assert saved.roster("hw") == {"ann": "Ann Lee", "bo": "Bo Li", "cy": "Cy Peña"}
    assert saved.sheet() == Sheet("class.csv", "id,name\nann,Ann Lee\nbo,Bo Li\ncy,Cy Peña\n".encode())
    links = Links(saved)
    assert links.address == "https://grader.example.edu"
    assert links.owner("a" * 64) == User("student", "ann", "Ann Lee")
    drafts = Drafts(saved, "exam")
    assert drafts.answers("bo") == {"sums/half": "0,5"}
    assert drafts.not_handed_in() == {"bo": at("2026-12-01T09:30Z")}


def test_the_attempts_and_their_results(saved):
    assert saved.assignment_names() == ["exam", "hw"]
    assert saved.download("hw") == DownloadRecord("plain")
    attempts = saved.attempts("hw") + saved.attempts("exam")
    assert [
        (each.student, each.submitted_at, saved.submission(each).files, each.outcome.score)
        for each in attempts
    ] == [
        ("ann", at("2026-10-24T12:00+01:00"), {"ann.py": RIGHT}, 10),
        ("bo", at("2026-10-27T12:00Z"), {"bo.py": WRONG}, 4),
        ("ann", None, {"ann.py": WRONG}, 4),
        ("cy", None, {"cy.py": RIGHT}, 10),
    ]
    results = [saved.result(each.id) for each in attempts]
    assert [[(task.name, task.score, task.mistake) for task in each.tasks] for each in results] == [
        [("double", 4, None), ("square", 6, None)],
        [("double", 4, None), ("square", 0, "doubles")],
        [("double", 4, None), ("square", 0, "doubles")],
        [("double", 4, None), ("square", 6, None)],
    ]
    square = results[1].tasks[1]
    assert square.feedback == "You double x. Multiply it by itself."
    assert (square.example.call, square.example.got, square.example.expected) == (
        "square(141)",
        "282",
        "19881",
    )
    assert [(check.title, check.status) for check in square.checks] == [("Squares", "failed")]


def test_the_log_and_the_grades_that_follow_from_it(saved, tmp_path):
    assert [(each.who, each.kind, each.student, each.reason) for each in saved.log()] == [
        ("staff", "roster", None, "3 students from class.csv"),
        ("staff", "grading", None, "graded 2 (new work)"),
        ("staff", "grading", None, "graded 2 (new work)"),
        ("staff", "extension", "bo", "Ill"),
        ("staff", "override", "ann", "Appeal"),
        ("staff", "comment", "ann", ""),
    ]
    course = write_course(
        tmp_path / "course", LATE_RULES + '[assignments.exam]\ntopics = ["sums"]\nweight = 2'
    )
    ann, bo, cy = Ledger(saved, course, course.assignment("hw")).standings()
    assert (ann.score, ann.comments) == (10, ["Neat work."])
    assert (bo.score, bo.days_late, bo.deadline) == (Fraction("3.6"), 1, at("2026-10-26T23:59Z"))
    assert cy.status == "missing"
    totals = term_totals(saved, course, at("2027-01-01T00:00Z"))
    assert totals[0].standings["exam"].part_scores == {"sums/square": Fraction("2.5")}
    assert [total.percent for total in totals] == [Fraction(230, 3), 12, Fraction(200, 3)]


def altered(tmp_path, *statements):
    """The saved gradebook, had its staff done more with the same grader."""
    shutil.copy(Path(__file__).parent / "gradebook-0002.sqlite", tmp_path / GRADEBOOK_FILE)
    with closing(sqlite3.connect(tmp_path / GRADEBOOK_FILE)) as connection, connection:
        for statement in statements:
            connection.execute(*statement)
    return Gradebook(tmp_path, create=False)


def decided(kind, student=None, score=None):
    return (
        "INSERT INTO changes (at, who, kind, assignment, student, score, newest_attempt, members, reason, comment) "
        "VALUES ('2026-11-01T00:00:00+00:00', 'staff', ?, 'hw', ?, ?, 2, '[]', '', '')",
        (kind, student, score),
    )


def test_overrides_get_the_worth_that_they_had(tmp_path):
    course = write_course(tmp_path / "course", "points = 5")
    with altered(tmp_path, decided("override", "cy", "9"), decided("override", "bo", "45")) as book:
        assert [each.out_of for each in book.log() if each.kind == "override"] == [6, 10, None]
        _, bo, cy = Ledger(book, course, course.assignment("hw")).standings()
    assert (bo.held, cy.score, cy.held) == (True, Fraction(9, 2), False)


def test_unmatched_work_and_a_release_are_remembered(tmp_path):
    text = "odd.py was not graded: nobody on the roster fits."
    download = pack({"source": "plain", "unmatched": [text], "notices": [], "anonymous": False})
    change = ("UPDATE assignments SET download = ?, released = 1 WHERE name = 'hw'", (download,))
    with altered(tmp_path, change, decided("release")) as book:
        [listed] = book.unmatched("hw")
        assert (listed.label, listed.text) == ("odd.py", text)
        assert book.add_unmatched("hw", text, Arrival(work(""), label="odd.py")) == listed.id
        assert book.add_attempt("hw", work("cy")).draw == 1
