"""A student can tell what is due, how long is left, what handing in now would cost, and which grade counts."""

import re
import time

import pytest
from playwright.sync_api import expect

from grader.web.context import RECEIVED_KEY
from tests.web.helpers import HALF, RIGHT, Visitor, served
from tests.web.term_helpers import ONE_NUMBER, from_now, handed_in, listening, sign_in, text

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    late = 'topics = ["spread"]\npoints = 10\nlate_percent_per_day = 10\n'
    five_days_late = f"deadline = {from_now(days=-4.5)}"
    settings = f"""
        timezone = "Asia/Tokyo"
        term.slip_days = 2
        [assignments.capped]
        {late}{five_days_late}
        late_percent_max = 30
        max_slip_days = 0
        [assignments.best]
        {late}{five_days_late}
        max_slip_days = 0
        attempt = "best"
        [assignments.first]
        {late}{five_days_late}
        [assignments.second]
        title = "The second"
        {late}deadline = {from_now(days=-0.5)}
        [assignments.hidden]
        {ONE_NUMBER}
        {five_days_late}
        late_percent_per_day = 10
        max_slip_days = 0
        [assignments.soon]
        quizzes = ["spread"]
        points = 100
        max_attempts = 2
        deadline = {from_now(days=2, hours=3.5)}
        [assignments.this_hour]
        {ONE_NUMBER}
        deadline = {from_now(minutes=49)}
        closes = {from_now(minutes=99)}
        late_percent_per_day = 10
        max_slip_days = 0
        [assignments.free]
        topics = ["spread"]
        [assignments.shut]
        {ONE_NUMBER}
        closes = {from_now(days=-1)}
        [assignments.out]
        topics = ["spread"]
    """
    with served(tmp_path_factory.mktemp("due"), settings) as server:
        server.book.release("out", "test")
        yield server


def test_a_quiz_has_its_deadline_time_left_attempts_and_real_points(term):
    page = text(term.student().get("/assignments/soon/quiz"))
    assert re.search(r"Due \d+ \w+ \d+, \d\d:\d\d JST Time left to be on time 2 days 3 hours", page)
    assert "2 of 2 left; the last counts" in page
    worth = [float(each) for each in re.findall(r"Question \d ?([\d.]+) points?", page)]
    assert len(worth) == 7 and sum(worth) == pytest.approx(100, abs=0.05)


def test_a_closed_quiz_does_not_say_saved(term):
    page = text(term.student().post("/assignments/shut/quiz"))
    assert "has closed" in page and "answers are saved" not in page


def test_the_cost_obeys_the_cap_and_says_when_the_grade_would_fall(term):
    student = term.student()
    page = text(student.get("/assignments/capped"))
    assert "10% off a day, at most 30%" in page
    assert "5 days late. It loses 30% of its points, so it can earn at most 7 of 10." in page
    assert "lower" not in page
    handed_in(term, "capped", student, HALF, days=-6)
    assert "so it may lower your grade." in text(student.get("/assignments/capped"))
    handed_in(term, "capped", student, RIGHT, days=-5)
    assert "so it would lower your grade from 10." in text(student.get("/assignments/capped"))


def test_the_cost_counts_slip_days_and_those_that_later_work_would_lose(term):
    student = term.student()
    assert "It uses 1 slip day, which leaves you 1. It loses no points for lateness." in text(
        student.get("/assignments/second")
    )
    assert "1 day late. If it counts, it uses 1 slip day." in text(student.upload("second", RIGHT))
    term.settle("second")
    assert (
        "It uses 2 slip days, which leaves you 0. That takes 1 slip day from The second, where a penalty "
        "applies instead. It loses 30% of its points, so it can earn at most 7 of 10."
    ) in text(student.get("/assignments/first"))
    student.upload("first", RIGHT)
    term.settle("first")
    page = text(student.get("/grades"))
    assert "first 2 slip days 30% off for lateness 7 of 10 The second 10% off for lateness 9 of 10" in page
    assert "0 of 2 left" in page


def test_the_cost_tells_no_hidden_mark_and_a_late_change_is_confirmed(term):
    student = term.student()
    answers = term.answers("hidden", student.id)
    student.post("/assignments/hidden/quiz", hand_in="", **answers)
    term.settle("hidden")
    page = text(
        student.post("/assignments/hidden/quiz", hand_in="", **answers | {answers["question"][0]: "-1"})
    )
    assert "Hand in as it is?" in page and "so it may lower your grade." in page
    assert len(term.book.attempts("hidden", student.id)) == 1


def test_an_attempt_that_does_not_count_is_shown_with_its_penalty(term):
    student = term.student()
    handed_in(term, "best", student, RIGHT, days=-4)
    later = handed_in(term, "best", student, RIGHT, days=-2)
    page = text(student.get("/assignments/best"))
    assert re.search(r"Attempt 2 .* 7 of 10 after 30% off Attempt 1 Counts .* 9 of 10 after 10% off", page)
    assert "so it cannot raise your grade." in page
    report = text(student.get(f"/assignments/best/attempts/{later.id}"))
    assert "does not count" in report and "7 of 10 points" in report
    assert "This attempt 7" in report and "Your grade" not in report


def test_each_assignment_has_a_plain_status(term):
    rows = re.findall(r"<li>(.*?)</li>", term.student().get("/assignments").text, re.DOTALL)
    status = {
        re.search(r'/assignments/(\w+)"', row)[1]: re.search(r'"tag ?\w*">(.+?)<', row)[1] for row in rows
    }
    assert [status[name] for name in ("capped", "soon", "free", "shut", "out")] == [
        *("Overdue", "Open", "Open", "Closed", "Answers released")
    ]


def test_a_report_has_one_zone_and_keeps_the_uploads_remarks(term):
    student = term.student()
    receipt = student.upload("free", RIGHT)
    term.settle("free")
    student.upload("free", RIGHT)
    again = text(student.get(receipt.request.path))  # As when the page reloads itself.
    assert "no new attempt was used" in again
    assert re.findall(r"\d:\d\d ([A-Z]{3})", again) == ["JST", "JST"]


def test_a_reports_address_is_remembered_over_signing_in(term):
    student = term.student()
    address = student.upload("free", RIGHT).request.path
    stranger = Visitor(term.app)
    assert stranger.get(address).status_code == 401
    assert stranger.post("/sign-in", link=term.links[student.id]).request.path == address


def test_a_page_that_is_left_open_follows_the_clock(browser, term):
    student, ahead = term.student(), 0

    def app(environ, start_response):
        return term.app({**environ, RECEIVED_KEY: time.time() + ahead}, start_response)

    def let_pass(minutes):
        nonlocal ahead
        ahead += 60 * minutes
        tab.clock.fast_forward(60_000 * minutes)

    with listening(app) as address, browser.new_context(timezone_id="Asia/Kolkata") as context:
        tab, link = context.new_page(), term.links[student.id].replace("http://localhost", address)
        tab.clock.install()
        tab.goto(link[:-30])
        expect(tab.get_by_role("alert")).to_contain_text("That link is incomplete")
        sign_in(tab, link)
        tab.goto(f"{address}/assignments/this_hour/quiz")
        expect(tab.get_by_role("timer")).to_have_text(re.compile(r"^[2-4]\d:\d\d$"))
        expect(tab.locator("time").first).to_contain_text("your time")
        tab.set_viewport_size({"width": 390, "height": 400})
        field = tab.get_by_label("Give a number")
        field.fill("3")
        field.press("Enter")
        expect(tab.locator(".saved")).to_contain_text("Saved.")
        expect(field).to_be_in_viewport()
        let_pass(minutes=50)
        expect(tab.locator("#cost")).to_contain_text("It loses 10% of its points")
        let_pass(minutes=50)
        expect(tab.get_by_text("This assignment has closed.")).to_be_visible()
        expect(field).to_be_disabled()
        expect(tab.locator(".saved")).to_have_count(0)
