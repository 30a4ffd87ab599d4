import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.merging import NEW, merge
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Attempt
from grader.intake.roster import parse_roster
from grader.records import Submission
from tests.gradebook.helpers import CONDITIONS, at, download, marked, work


def texts(room, student="ann"):
    return [room.book.submission(each).files["sums.py"].decode() for each in room.ledger().attempts(student)]


def test_an_attempt_and_its_result_come_back_exactly(book):
    submission = Submission(
        student="007", files={"a/b.py": b"\x00\xff", "c": b""}, submitted_at=at("2026-10-01T09:00:00+05:30")
    )
    attempt = book.add_attempt("hw", submission)
    result = marked("007", double=Fraction(1, 3))
    assert book.store_result(attempt, result, CONDITIONS) == book.attempt(attempt.id)
    assert book.submission(attempt) == submission
    assert book.result(attempt.id) == result


def test_an_acknowledged_upload_waits_after_a_kill_until_it_is_graded_once(tmp_path):
    code = (
        "import os, sys, pathlib; from grader.gradebook.store import Gradebook; from grader.records import Submission\n"
        "book = Gradebook(pathlib.Path(sys.argv[1]))\n"
        "book.add_attempt('hw', Submission(student='ann', files={'a': b'1'}))\n"
        "os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 9
    with Gradebook(tmp_path) as book:
        [attempt] = book.waiting()
        assert book.submission(attempt).files == {"a": b"1"}
        book.store_result(attempt, marked("ann"), CONDITIONS)
        book.store_result(attempt, marked("ann"), CONDITIONS)
        assert book.waiting() == []
        assert len(book.attempts("hw")) == 1


def test_the_attempt_limit_holds_across_threads(book):
    def upload(number):
        try:
            return book.add_attempt("hw", work("ann", str(number)), limit=3)
        except GraderError:
            return None

    with ThreadPoolExecutor(8) as threads:
        assert len([each for each in threads.map(upload, range(16)) if each]) == 3
    assert len(book.attempts("hw", "ann")) == 3


def test_a_grader_error_keeps_the_earlier_result_and_is_retried(room):
    attempt = room.hand_in("ann", "2026-10-01T10:00Z", square=0)
    edited = {**CONDITIONS, "checks": "2"}
    attempt = room.book.store_result(attempt, marked("ann", square=None), edited)
    assert room.book.waiting() == [attempt]
    assert room.book.result(attempt.id).score == 4
    assert room.standing("ann").score == 4
    assert "earlier result stands" in room.standing("ann").attention[0]
    assert attempt.reasons_to_grade(CONDITIONS) == ["the grader failed before"]

    attempt = room.book.store_result(attempt, marked("ann"), edited)
    assert attempt.reasons_to_grade(edited) == []
    assert (room.standing("ann").score, room.standing("ann").attention) == (10, [])


def test_a_first_grader_error_is_no_zero(room):
    attempt = room.hand_in("ann", square=None)
    assert (room.standing("ann").status, room.standing("ann").score) == ("grader_error", None)
    assert attempt.reasons_to_grade(CONDITIONS) == ["the grader failed before"]


def test_a_changed_condition_is_a_reason_to_grade(room):
    assert room.hand_in("ann").reasons_to_grade({**CONDITIONS, "data": "other"}) == ["data changed"]


def test_an_unconfined_result_is_redone_once_confinement_is_on(room):
    attempt = room.hand_in("ann", result=replace(marked("ann"), sandbox="none"))
    assert attempt.reasons_to_grade(CONDITIONS, sandbox=False) == []
    assert attempt.reasons_to_grade(CONDITIONS) == ["graded unconfined before"]


def test_without_times_only_new_work_becomes_the_last_attempt(room):
    for text, order in (("a", ["a"]), ("a", ["a"]), ("b", ["a", "b"]), ("a", ["a", "b"])):
        download(room.book, work("ann", text))
        assert texts(room) == order


def test_with_times_an_old_download_changes_nothing(room):
    download(room.book, work("ann", "new", "2026-10-02T10:00Z"))
    download(room.book, work("ann", "old", "2026-10-01T10:00Z"))
    assert texts(room) == ["old", "new"]


def test_work_without_a_time_follows_earlier_work_that_had_one(room):
    download(room.book, work("ann", "old", "2026-10-02T10:00Z"))
    download(room.book, work("ann", "new"))
    assert texts(room) == ["old", "new"]


def test_an_old_download_does_not_overtake_an_upload(room):
    download(room.book, work("ann", "old"))
    room.book.add_attempt("hw", work("ann", "new", "2026-10-02T10:00Z"))
    download(room.book, work("ann", "old"))
    assert texts(room) == ["old", "new"]


@pytest.mark.parametrize(
    ("first", "second", "stored"),
    [
        (None, "2026-10-01T10:00Z", ["2026-10-01T10:00Z"]),
        ("2026-10-01T10:00Z", None, ["2026-10-01T10:00Z"]),
        ("2026-10-01T10:00Z", "2026-10-01T11:00+01:00", ["2026-10-01T10:00Z"]),
        ("2026-10-01T10:00Z", "2026-10-01T10:00+01:00", ["2026-10-01T09:00Z"]),
        ("2026-10-01T10:00Z", "2026-10-03T11:00Z", ["2026-10-01T10:00Z", "2026-10-03T11:00Z"]),
    ],
    ids=["time learnt", "time omitted", "same instant", "zone corrected", "handed in again"],
)
def test_the_same_work_in_two_downloads(book, first, second, stored):
    download(book, work("ann", time=first))
    download(book, work("ann", time=second))
    assert [each.submitted_at for each in book.attempts("hw")] == [at(time) for time in stored]


def test_a_late_marker_follows_the_latest_download(book):
    download(book, work("ann", marked_late=True))
    download(book, work("ann"))
    assert [each.marked_late for each in book.attempts("hw")] == [False]


times = st.sampled_from(
    [None, at("2026-10-01T10:00Z"), at("2026-10-02T10:00Z"), at("2026-10-02T10:00+01:00")]
)


@given(
    st.lists(
        st.lists(st.tuples(st.sampled_from("abc"), times), min_size=1, max_size=4), min_size=1, max_size=4
    )
)
def test_repeating_a_download_changes_nothing(downloads):
    stored = {}
    for entries in downloads:
        arrived = [
            Attempt(id=NEW, assignment="hw", student="ann", digest=digest, arrival=0, submitted_at=time)
            for digest, time in entries
        ]
        for each in merge(list(stored.values()), arrived):
            number = each.id or len(stored) + 1
            stored[number] = replace(each, id=number)
        assert all(each == stored.get(each.id) for each in merge(list(stored.values()), arrived))


def test_an_assignment_has_its_own_roster_or_else_the_courses(book):
    assert (book.roster("hw"), book.sheet("hw")) == ({}, None)
    book.set_roster(WHOLE_COURSE, parse_roster("all.csv", b"id,name\nann,Ann\nbo,Bo"), "staff")
    book.set_roster("hw", parse_roster("hw.csv", b"id,name\nann,Ann"), "staff")
    book.set_roster("hw", parse_roster("hw.csv", b"id,name\nann,Ann"), "staff")
    assert (book.roster("hw"), book.sheet("hw").content) == ({"ann": "Ann"}, b"id,name\nann,Ann")
    assert (book.roster("other", "bo"), book.sheet("other").content) == (
        {"bo": "Bo"},
        b"id,name\nann,Ann\nbo,Bo",
    )
    assert [change.kind for change in book.log()] == ["roster", "roster"]


def test_release_is_logged_and_outlives_a_download(book):
    assert not book.is_released("hw")
    book.release("hw", "staff")
    download(book, work("ann"))
    assert book.is_released("hw")
    book.release("hw", "staff", released=False)
    assert not book.is_released("hw")
    assert [(change.kind, change.who) for change in book.log("hw")] == [("release", "staff")] * 2
