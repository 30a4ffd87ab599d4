"""Timed sittings: sealed until the start, ended by the server's clock, and whole after a crash."""

import errno
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from grader.gradebook import schema
from grader.gradebook.drafts import Drafts
from grader.gradebook.ledger import Ledger
from grader.gradebook.sittings import sitting_line
from grader.gradebook.store import Gradebook
from grader.gradebook.teams import Teams
from grader.records import Submission
from grader.web.admission import Admission
from grader.web.sitting_clock import SittingClock
from tests.gradebook.helpers import term_totals
from tests.web.helpers import RIGHT, read_links, served, server_process, words, write_course
from tests.web.term_helpers import ONE_NUMBER, from_now, sign_in, text

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    settings = f"""
        [assignments.exam]
        {ONE_NUMBER}
        minutes = 50
        max_attempts = 1
        [assignments.coding]
        topics = ["future"]
        quizzes = ["future/variance_by_hand"]
        minutes = 50
        [assignments.closing]
        {ONE_NUMBER}
        minutes = 50
        closes = {from_now(minutes=20)}
        [assignments.finals]
        {ONE_NUMBER}
        minutes = 50
        max_attempts = 1
        closes = {from_now(minutes=20)}
        sections.Evening.closes = {from_now(minutes=30)}
    """
    with served(tmp_path_factory.mktemp("hall"), settings) as server:
        yield server


def seconds_left(student, name="exam"):
    return student.get(f"/assignments/{name}/clock").json["seconds"]


def started_long_ago(hall, student, name="exam"):
    then = datetime.now(UTC) - timedelta(minutes=51)
    hall.book.record(sitting_line("start", name, student.id, student.id, then))


def collect(hall):
    """As a server that has been up all along would."""
    clock = SittingClock(hall.app, hall.site)
    clock.beat(longest_pause=timedelta.max)
    clock.collect()
    hall.settle("exam")


def total_of(hall, student):
    totals = term_totals(hall.book, hall.site.catalogue.edition().course)
    return next(each for each in totals if each.student == student.id)


def test_nothing_of_the_paper_is_readable_or_taken_before_the_start(hall):
    student = hall.student()
    hidden = ["/assignments/coding/quiz", "/assignments/coding/quiz/answers", "/lessons/future"]
    hidden.append("/assignments/coding/handout.zip")
    assert {student.get(path).status_code for path in hidden} == {403}
    assert student.get("/practice/future/variance_by_hand/1").status_code == 404
    assert student.upload("coding", RIGHT, "future.py").status_code == 403
    assert student.post("/assignments/coding/quiz", **hall.answers("coding", student.id)).status_code == 403
    by_command = student.client.post(
        "/api/coding/attempts", headers={"Authorization": f"Bearer {student.token}"}
    )
    assert by_command.status_code == 403 and "not started" in by_command.text
    page = text(student.get("/assignments/coding"))
    assert "you have 50 minutes" in page and "variance" not in page.lower()
    student.post("/assignments/coding/start")
    assert {student.get(path).status_code for path in hidden} == {200}


def test_starting_again_gives_no_more_time(hall):
    student = hall.student()
    student.post("/assignments/exam/start")
    first = seconds_left(student)
    student.post("/assignments/exam/start")
    assert 2900 < seconds_left(student) < first <= 3000


def test_saved_answers_are_handed_in_once_and_later_ones_refused(hall):
    student, idle = hall.student(), hall.student()
    answers = hall.answers("exam", student.id)
    student.post("/assignments/exam/start")
    student.post("/assignments/exam/quiz", **answers)
    started_long_ago(hall, student)
    started_long_ago(hall, idle)
    late = student.post("/assignments/exam/quiz/answers", **answers | {answers["question"][0]: "-1"})
    assert late.status_code == 409 and "Your time is up" in words(late)
    hall.book.add_attempt("exam", Submission(student="ann", files={}))  # The term has only those with work.
    assert total_of(hall, student).roles["exam"] == "unsettled"
    collect(hall)
    collect(hall)
    assert [each.outcome.score for each in hall.book.attempts("exam", student.id)] == [2]
    assert hall.book.attempts("exam", idle.id) == []
    assert total_of(hall, idle).roles["exam"] == "counts"
    assert total_of(hall, hall.student()).roles["exam"] == "counts"  # Staying away is no way to skip it.


def test_a_draft_is_handed_in_when_the_time_is_up_unless_an_upload_came_after_it(hall):
    typist, uploader = hall.student(), hall.student()
    draft, address = RIGHT + "# A draft\n", "/assignments/coding/exercises/future/draft"
    for student in (typist, uploader):
        assert student.post(address, **{"cell:script": draft}).status_code == 403
        student.post("/assignments/coding/start")
        student.post(address, **{"cell:script": draft})
    uploader.upload("coding", RIGHT, "future.py")
    for student in (typist, uploader):
        started_long_ago(hall, student, "coding")
    assert typist.post(address, **{"cell:script": "x = 1", "seen:script": draft}).status_code == 409
    collect(hall)
    for student, code in ((typist, draft), (uploader, RIGHT)):
        [attempt] = hall.book.attempts("coding", student.id)
        assert hall.book.submission(attempt).files == {"future.py": code.encode()}


def test_staff_open_an_ended_sitting_and_allow_another(hall):
    student = hall.student()
    answers = hall.answers("exam", student.id)
    student.post("/assignments/exam/start")
    student.post("/assignments/exam/quiz", **answers | {answers["question"][0]: "-1"})
    started_long_ago(hall, student)
    collect(hall)
    hall.staff.post(f"/staff/assignments/exam/sittings/more-time?student={student.id}", minutes="5")
    assert 240 < seconds_left(student) <= 300
    assert re.search(
        rf"Sample \d+ Sitting 5 min left {student.id}",
        text(hall.staff.get("/staff/assignments/exam/sittings")),
    )
    student.post("/assignments/exam/quiz", hand_in="", **answers)
    hall.settle("exam")
    assert total_of(hall, student).standings["exam"].score == 2
    hall.staff.post(f"/staff/assignments/exam/sittings/another?student={student.id}")
    assert "You may sit this again" in text(student.get("/assignments/exam"))
    student.post("/assignments/exam/start")
    assert seconds_left(student) > 2900


def test_closing_cuts_a_sitting_short_but_not_an_accommodation(hall):
    usual, slower = hall.student(), hall.student()
    hall.staff.post(f"/staff/term/accommodate?student={slower.id}", time_factor="1.5")
    assert "If you start now, you have only 1" in text(usual.get("/assignments/closing"))
    for student in (usual, slower):
        student.post("/assignments/closing/start")
    assert seconds_left(usual, "closing") < 20 * 60
    assert seconds_left(slower, "closing") - seconds_left(usual, "closing") == pytest.approx(25 * 60, abs=10)
    slower.post("/assignments/exam/start")
    assert seconds_left(slower) == pytest.approx(75 * 60, abs=10)


def test_a_hand_in_that_fails_at_the_end_is_tried_again(hall, monkeypatch, caplog):
    unlucky, other = hall.student(), hall.student()
    for student in (unlucky, other):
        student.post("/assignments/exam/start")
        student.post("/assignments/exam/quiz", **hall.answers("exam", student.id))
        started_long_ago(hall, student)
    store = Teams.add_attempt

    def with_full_disk(teams, submission, *more):
        if submission.student == unlucky.id:
            raise OSError(errno.ENOSPC, "No space left on device")
        return store(teams, submission, *more)

    with monkeypatch.context() as patch:
        patch.setattr(Teams, "add_attempt", with_full_disk)
        collect(hall)
    assert f"{unlucky.id} in exam has not been collected yet" in caplog.text
    assert [total_of(hall, each).roles["exam"] for each in (unlucky, other)] == ["unsettled", "counts"]
    collect(hall)
    for student in (unlucky, other):
        assert [each.outcome.score for each in hall.book.attempts("exam", student.id)] == [2]


def test_marks_wait_until_nobody_can_still_be_sitting_the_paper(hall):
    quick, slow, absent = hall.student(), hall.student(), hall.student()
    hall.staff.post(f"/staff/term/accommodate?student={slow.id}", time_factor="3")
    for student in (quick, slow):
        student.post("/assignments/finals/start")
    receipt = quick.post("/assignments/finals/quiz", hand_in="", **hall.answers("finals", quick.id))
    hall.settle("finals")
    for path in ("/assignments", "/assignments/finals", "/grades", receipt.request.path):
        page = text(quick.get(path))
        assert "Handed in" in page and "2 of 2" not in page and "change your answers" not in page

    def score_after(minutes):
        course = hall.site.catalogue.edition().course
        ledger = Ledger(hall.book, course, course.assignment("finals"), quick.id)
        moment = datetime.now(UTC) + timedelta(minutes=minutes)
        return Admission(ledger, quick.id, moment).standing_in_term.score

    # It closes after 20 minutes, and for the evening section after 30. The longer sitting ends after 120.
    assert [score_after(minutes) for minutes in (25, 100, 125)] == [None, None, 2]
    hall.book.record(sitting_line("end", "finals", slow.id, "the server", datetime.now(UTC)))
    later = datetime.now(UTC) + timedelta(minutes=90)
    hall.book.record(sitting_line("start", "finals", absent.id, absent.id, later))
    assert [score_after(minutes) for minutes in (25, 100)] == [None, 2]


def test_a_crash_costs_neither_time_nor_answers(page, tmp_path):
    two = 'quizzes = ["spread/variance_by_hand", "spread/never_negative"]'
    write_course(tmp_path, f"[assignments.exam]\n{two}\nminutes = 50\nmax_attempts = 1\n")

    def ask_the_server_now():
        page.evaluate("dispatchEvent(new Event('online'))")

    with server_process(tmp_path) as first:
        page.clock.set_system_time("2001-01-01")  # The student's computer has the wrong date.
        sign_in(page, read_links(tmp_path / "graded" / "links.csv")["ann"])
        page.get_by_role("link", name="exam").click()
        page.get_by_role("button", name="Start the clock").click()
        expect(page.get_by_role("timer")).to_have_text(re.compile(r"49:\d\d|50:00"))
        page.get_by_label("Give a number").fill("41")
        expect(page.locator(".saved")).to_contain_text("Saved.")
        first.kill()
    page.get_by_label("False").check()
    ask_the_server_now()
    expect(page.locator(".clock")).to_contain_text("you get that time back")
    with Gradebook(tmp_path / "graded") as book:
        # Now the sitting began three hours ago, and the server was last alive 20 minutes into it.
        began = datetime.now(UTC) - timedelta(hours=3)
        book.record(sitting_line("start", "exam", "ann", "ann", began))
        with book.database.writing() as connection:
            note = {"name": "alive", "value": (began + timedelta(minutes=20)).isoformat()}
            connection.execute(schema.settings.insert().prefix_with("OR REPLACE"), note)
        with server_process(tmp_path, "--port", first.address.rpartition(":")[2]) as second:
            ask_the_server_now()
            expect(page.get_by_role("timer")).to_have_text(re.compile(r"29:\d\d|30:0\d"))
            expect(page.locator(".saved")).to_contain_text("Saved.")
            book.record(sitting_line("start", "exam", "ann", "ann", began))  # Its time is up now.
            ask_the_server_now()
            expect(page.get_by_text("Your time is up.")).to_be_visible()
            expect(page.get_by_role("link", name="Attempt 1")).to_be_visible()
        assert "Traceback" not in second.said, second.said
        (attempt,) = book.attempts("exam", "ann")
        (paper,) = book.submission(attempt).files.values()
        assert sorted(Drafts(book, "exam").answers("ann").values()) == ["41", "false"]
        assert not Drafts(book, "exam").not_handed_in() and b"41" in paper and b"false" in paper
