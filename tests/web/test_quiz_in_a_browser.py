"""No quiz answer is lost to a second device, a new sign-in, a closed tab or a lost connection."""

import re
from contextlib import ExitStack
from itertools import count

import pytest
from playwright.sync_api import expect

from grader.gradebook.drafts import Drafts
from grader.gradebook.store import Gradebook
from grader.web.invitations import reissue
from tests.web.helpers import (
    RIGHT,
    before_its_scripts,
    close_while_offline,
    read_links,
    server_process,
    until,
    write_course,
)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    write_course(folder)
    with server_process(folder) as process, Gradebook(folder / "graded") as book:
        process.book, process.links = book, read_links(folder / "graded" / "links.csv")
        process.unused = (f"s{number}" for number in count())
        yield process
    assert "Traceback" not in process.said, process.said


class Student:
    def __init__(self, live, browser, stack):
        self.live, self.browser, self.stack = live, browser, stack
        self.id, self.faults = next(live.unused), []

    def device(self, **options):
        context = self.stack.enter_context(self.browser.new_context(**options))
        # The context's own requests share its cookies, and cost far less than pages do.
        address = f"{self.live.address}/sign-in"
        token = re.search(r'name="csrf_token" value="(.+?)"', context.request.get(address).text())[1]
        assert context.request.post(address, form={"csrf_token": token, "link": self.live.links[self.id]}).ok
        return self.quiz(context)

    def sign_in(self, context, link=None):
        tab = context.new_page()
        tab.goto(f"{self.live.address}/sign-in")
        tab.get_by_label("Your personal link").fill(link or self.live.links[self.id])
        press(tab, "Sign in")
        expect(tab.get_by_role("heading", level=1)).to_have_text("Assignments")
        return tab

    def quiz(self, context):
        tab = context.new_page()
        tab.on("pageerror", lambda error: self.faults.append(error))
        tab.goto(f"{self.live.address}/assignments/quiz/quiz")
        return tab

    def saved(self):
        return sorted(filter(None, Drafts(self.live.book, "quiz").answers(self.id).values()))

    def attempts(self):
        return self.live.book.attempts("quiz", self.id)


@pytest.fixture
def student(live, browser):
    with ExitStack() as stack:
        student = Student(live, browser, stack)
        yield student
    assert student.faults == []


def number(tab):
    return tab.get_by_label("Give a number").first


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def says(tab, text):
    expect(tab.locator(".saved")).to_contain_text(text)


def test_answers_given_before_the_script_arrives_are_saved(student):
    tab = student.device()
    with before_its_scripts(tab, tab.url):
        number(tab).fill("41")
        tab.get_by_label("False").check()
    says(tab, "Saved.")
    assert len(student.saved()) == 2 and "41" in student.saved()
    tab.reload()
    says(tab, "Answers count once")
    assert "Sav" not in tab.inner_text(".saved")


@pytest.mark.parametrize("has_script", [True, False])
def test_an_older_device_erases_nothing(student, has_script):
    older, newer = student.device(java_script_enabled=has_script), student.device()
    if not has_script:
        student.sign_in(older.context).close()  # The form needs no script either.
    for action, typed in (("Save", "41"), ("Enter", "42"), ("Hand in", "43")):
        number(newer).fill(typed)
        newer.get_by_label("False").check()
        says(newer, "Saved.")
        number(older).press("Enter") if action == "Enter" else press(older, action)
        expect(older.locator("main")).to_contain_text("as “43”" if action == "Hand in" else "aved.")
        assert student.saved() == [typed, "false"]
    press(older, "Hand in anyway")
    (attempt,) = until(student.attempts)
    assert b"Answer 1: 43" in student.live.book.submission(attempt).files["quiz-online-answers.txt"]


def test_two_answers_to_one_question_are_put_to_the_student(student):
    older, newer, plain = student.device(), student.device(), student.device(java_script_enabled=False)
    number(newer).fill("41")
    says(newer, "Saved.")
    number(plain).fill("40")
    press(plain, "Hand in")
    expect(plain.locator("main")).to_contain_text("You entered “40” on an older page")
    expect(number(plain)).to_have_value("41")
    number(older).fill("42")
    press(older, "Hand in")
    says(older, "Choose which answer to keep in question 1")
    assert (student.saved(), student.attempts()) == (["41"], [])
    press(older, "Use this page's")
    says(older, "Saved.")
    number(newer).fill("")
    press(newer, "Keep that answer")
    says(newer, "Saved.")
    expect(number(newer)).to_have_value("42")
    assert student.saved() == ["42"]


def test_handing_in_with_blanks_asks_first(student):
    tab = student.device()
    number(tab).fill("41")
    press(tab, "Hand in")
    expect(tab.locator("main")).to_contain_text("You have not answered questions 2, 3, 4, 5, 6 and 7")
    assert (student.saved(), student.attempts()) == (["41"], [])
    press(tab, "Hand in anyway")
    expect(tab.locator("main")).to_contain_text("Receipt")
    assert len(student.attempts()) == 1


def test_signing_in_again_keeps_an_open_quiz(student):
    tab = student.device()
    other = student.sign_in(tab.context)
    number(tab).fill("41")
    says(tab, "Saved.")
    press(other, "Sign out")
    expect(other.get_by_role("heading", level=1)).to_have_text("Sign in")
    student.sign_in(tab.context, student.live.links["ann"])
    number(tab).fill("42")
    press(tab, "Save")
    says(tab, "Open your personal link")
    assert Drafts(student.live.book, "quiz").answers("ann") == {}
    student.sign_in(tab.context, reissue(student.live.book, "student", student.id, "test")[1])
    says(tab, "Saved.")
    assert student.saved() == ["42"]


def test_a_tab_that_is_closed_at_once_has_saved(student):
    tab = student.device()
    number(tab).fill("41")
    tab.close()
    until(lambda: student.saved() == ["41"], 20)


def test_answers_of_every_kind_outlast_a_lost_connection_and_the_tab(student):
    tab = student.device()
    context = tab.context
    context.route("**/quiz/answers", lambda route: route.abort())
    context.set_offline(True)
    number(tab).fill("41")
    tab.get_by_label("False").check()
    tab.get_by_role("checkbox").nth(1).check()
    tab.get_by_label("Place 2").select_option("a")
    tab.locator(".pair select").nth(1).select_option("2b")
    for button in ("Save", "Hand in"):
        press(tab, button)
        says(tab, "Not saved")
    expect(number(tab)).to_have_value("41")
    entered = "[...new FormData(document.querySelector('[data-save]'))].filter(([name]) => name.length == 17)"
    before = tab.evaluate(entered)
    close_while_offline(tab)
    context.unroute("**/quiz/answers")
    tab = student.quiz(context)
    press(tab, "Save")
    says(tab, "Saved.")
    assert tab.evaluate("localStorage.length") == 0
    assert student.device().evaluate(entered) == before
    assert len(student.saved()) == 5


def test_an_upload_waits_for_answers_that_the_browser_still_keeps(student):
    tab, page = student.device(), f"{student.live.address}/assignments/both"
    context = tab.context
    upload = context.new_page()
    upload.goto(page)
    tab.goto(f"{page}/quiz")
    context.route("**/quiz/answers", lambda route: route.abort())
    context.set_offline(True)
    number(tab).fill("41")
    says(tab, "Not saved")
    close_while_offline(tab)
    context.unroute("**/quiz/answers")
    work = {"name": "spread.py", "mimeType": "text/plain", "buffer": RIGHT.encode()}
    upload.locator("#work").set_input_files(work)
    press(upload, "Hand in")
    expect(upload.get_by_role("alert")).to_contain_text("have not reached the server")
    assert student.live.book.attempts("both", student.id) == []
    upload.get_by_role("alert").get_by_role("link").click()
    says(upload, "Saved.")
    # What a tab leaves behind when it is closed before the server's reply.
    upload.evaluate(
        """(name) => {
        const { save, student } = document.querySelector("[data-save]").dataset;
        const key = [save, student, name];
        localStorage.setItem(JSON.stringify(key), JSON.stringify({ answer: "41", seen: [""] }));
    }""",
        number(upload).get_attribute("name"),
    )
    upload.goto(page)
    upload.locator("#work").set_input_files(work)
    press(upload, "Hand in")
    (attempt,) = until(lambda: student.live.book.attempts("both", student.id))
    assert b"Answer 1: 41" in student.live.book.submission(attempt).files["both-online-answers.txt"]
