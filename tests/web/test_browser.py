"""A student's and an instructor's whole path, against `grader serve`, by keyboard, at the width of a phone.

Set GRADER_SCREENSHOTS to a folder to keep a picture of each page.
"""

import os
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from grader.course.secret import course_secret
from grader.quiz.lettered import Choice, Match, Multiple, Order, TrueFalse
from grader.quiz.paper import Paper
from grader.web.answer_form import field_name
from tests.web.helpers import HALF, RIGHT, read_links, server_process, write_course

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    course = write_course(folder)
    with server_process(folder) as process:
        process.course, process.folder = course, folder
        process.links = read_links(folder / "graded" / "links.csv")
        process.staff_link = (folder / "graded" / "staff-link.txt").read_text().strip()
        yield process
    assert process.returncode == 0
    assert "Traceback" not in process.said, process.said
    assert not [link for link in (process.staff_link, *process.links.values()) if link[-64:] in process.said]


def reach(page, target):
    """Moves to a control with the Tab key alone."""
    element = target.element_handle()
    page.wait_for_load_state()  # A control is there before the page's scripts are.
    for _ in range(150):
        if element.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def press(page, role, name):
    """Returns once the next page has loaded, so that no later step acts on this one."""
    reach(page, page.get_by_role(role, name=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def download(page, name):
    reach(page, page.get_by_role("link", name=name).first)
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    return started.value.path()


def unfold(page, name):
    reach(page, page.locator("summary", has_text=name))
    page.keyboard.press("Enter")


def enter(page, field, text):
    reach(page, field)
    page.keyboard.type(text)


def inspect(page, name, text):
    expect(page.locator("main")).to_contain_text(text)
    page.wait_for_load_state()
    faults = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == [], name
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
    if folder := os.environ.get("GRADER_SCREENSHOTS"):
        for kind, size in (("desktop", DESKTOP), ("phone", PHONE)):
            page.set_viewport_size(size)
            page.screenshot(path=Path(folder, f"{name}-{kind}.png"), full_page=True)


def answer(page, variant):
    question, controls = variant.question, page.locator(f"[name={field_name(variant)}]")
    if isinstance(question, Choice | TrueFalse):
        reach(page, controls.first)
        page.keyboard.press("Space")
        for _ in range(question.places[0] if isinstance(question, Choice) else not question.answer):
            page.keyboard.press("ArrowDown")
    elif isinstance(question, Multiple):
        for place in question.places:
            enter(page, controls.nth(place), " ")
    elif isinstance(question, Order | Match):
        for number, place in enumerate(question.places):
            enter(page, controls.nth(number), "abcdefg"[place])
    else:
        enter(page, controls, question.typed_key)


def hand_in(page, code):
    with page.expect_file_chooser() as chooser:
        enter(page, page.get_by_label("Your scripts"), " ")
    chooser.value.set_files({"name": "spread.py", "mimeType": "text/plain", "buffer": code.encode()})
    press(page, "button", "Hand in")


def test_a_students_path(live, page):
    page.set_viewport_size(PHONE)
    sent = []
    page.on("request", lambda request: sent.append(request.url + request.headers.get("referer", "")))
    page.goto(live.address)
    inspect(page, "sign-in", "There is no password")
    page.goto(live.links["ann"])
    expect(page.get_by_role("heading", level=1)).to_have_text("Assignments")
    assert live.links["ann"][-64:] not in "".join(sent) + page.url + page.evaluate("document.cookie")

    press(page, "link", "Homework 1")
    press(page, "link", "Read the lesson")
    inspect(page, "lesson", "How far numbers lie")
    page.go_back()
    with ZipFile(download(page, "Download the handout")) as handout:
        stub = handout.read("hw/spread.py").decode()
        assert live.address in handout.read("hw/course.toml").decode()
    hand_in(page, stub)
    expect(page.get_by_role("alert")).to_contain_text("No task has been started in spread.py")
    hand_in(page, HALF)
    inspect(page, "report", "1 of 3 points")
    press(page, "link", "Homework 1")
    hand_in(page, RIGHT)
    expect(page.locator(".score")).to_have_text("3 of 3 points")
    press(page, "link", "Homework 1")
    inspect(page, "assignment", "Your attempts")
    press(page, "link", "Attempt 1")
    expect(page.locator(".notice")).to_contain_text("does not count")

    press(page, "link", "Assignments")
    press(page, "link", "Quiz 1")
    press(page, "link", "Open the quiz")
    paper = Paper(live.course, live.course.assignment("quiz"), course_secret(live.course), "ann")
    enter(page, page.get_by_label("Give a number"), "two-ish")
    expect(page.locator(".difficulty").first).not_to_be_empty()
    page.keyboard.press("Control+A")
    for variant in paper.questions:
        answer(page, variant)
    expect(page.locator(".saved")).to_contain_text("Saved.")
    page.goto(page.url)  # What is handed in must come from the server's copy.
    inspect(page, "quiz", "Question 7")
    press(page, "button", "Hand in")
    expect(page.locator(".score")).to_have_text("8 of 8 points")
    expect(page.locator("main")).not_to_contain_text("Right answer")
    press(page, "link", "Assignments")
    inspect(page, "assignments", "Not open yet")
    page.goto(f"{live.address}/staff/people")
    inspect(page, "refusal", "for staff only")
    press(page, "button", "Sign out")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_an_instructors_path(live, page, browser):
    page.set_viewport_size(PHONE)
    page.goto(live.staff_link)
    inspect(page, "staff-assignments", "handed in")
    page.goto(f"{live.address}/staff/assignments/hw")
    expect(page.locator(".roll")).to_contain_text("No work found")

    with browser.new_context(viewport=PHONE) as other:
        student = other.new_page()
        student.goto(live.links["bob"])
        press(student, "link", "Homework 1")
        hand_in(student, HALF + "# <img src=x onerror=alert(1)>\n")
        expect(page.locator(".roll tr", has_text="Bob")).to_contain_text("variance")  # It came by itself.
        # Until a key is pressed, a page in view reloads itself as grading moves on, and would under a step.
        expect(page.locator("[data-watch]")).to_have_attribute("data-state", re.compile(" 0$"))
        page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
        unfold(page, "Download")
        inspect(page, "staff-class", "Bob <script>")
        assert "bob,Bob <script>alert(1)</script>,graded,1,3" in download(page, "CSV").read_text()

        press(page, "link", "bob")
        unfold(page, "Comment")
        enter(page, page.get_by_label("Words for the student"), "Look at the power.")
        press(page, "button", "Add the comment")
        expect(page.locator(".comment")).to_contain_text("Look at the power.")
        unfold(page, "Override points")
        enter(page, page.get_by_label("Points", exact=True), "2.5")
        enter(page, page.locator("#override-reason"), "Appeal\n")
        expect(page.locator(".score")).to_have_text("2.5 of 3 points")
        unfold(page, "Extend the deadline")
        reach(page, page.get_by_label("Until"))
        page.keyboard.press("ArrowUp")
        press(page, "button", "Grant the extension")
        expect(page.locator(".facts")).to_contain_text("(extended)")
        unfold(page, "spread.py")
        unfold(page, "Override points")
        inspect(page, "staff-student", "# <img src=x onerror=alert(1)>")
        press(page, "button", "Undo extension")
        expect(page.locator(".facts")).not_to_contain_text("(extended)")
        press(page, "button", "Regrade this student")
        expect(page.locator("main")).to_contain_text("Regrading 1 attempt")

        for name in ("quiz", "both", "hw"):
            page.goto(f"{live.address}/staff/assignments/{name}")
            unfold(page, "Release")
            press(page, "button", "Release full feedback")
            expect(page.locator("main")).to_contain_text("Full feedback is released")
        student.reload()
        expect(student.locator("main")).to_contain_text("The scored input")
        expect(student.locator(".score")).to_have_text("2.5 of 3 points")

        press(student, "link", "Practice")
        press(student, "link", "Questions only")
        press(student, "link", "Practise the questions")
        enter(student, student.get_by_label("Give a number"), "-1\n")
        inspect(student, "practice-question", "Not right")
        press(student, "link", "Go on")
        expect(student.locator("main")).to_contain_text("What is the mean of")
        press(student, "link", "Practice")
        inspect(student, "practice", "0 of 7 questions right")

        press(page, "link", "People")
        inspect(page, "staff-people", "43 students")
        unfold(page, "New link: bob")
        press(page, "button", "Make the link")
        inspect(page, "staff-link", "shown only now")
        student.reload()
        expect(student.get_by_role("heading", level=1)).to_have_text("Sign in")
        student.goto(page.get_by_label("Personal link").input_value())
        expect(student.get_by_role("heading", level=1)).to_have_text("Practice")  # Where they were.
