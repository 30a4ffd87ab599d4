"""Marking by keyboard in a real browser: two markers on `grader serve`, and one through `grader mark`."""

import csv
import re
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from grader.cli import main
from grader.gradebook.store import Gradebook
from grader.lti.tool import Tool
from grader.web.local import LocalServer
from tests.web.helpers import server_process
from tests.web.marking_class import ANSWERS, HOW, WHY, points
from tests.web.test_browser import PHONE, inspect, press


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)
        expect(page.locator("#desk[aria-busy]")).to_have_count(0)


def choose(page):
    """As a marker would, from what the answer says."""
    text = page.locator("#answer > :is(.answer-cells, .blank)").inner_text()
    keys(page, *([key for key, word in (("1", "rain"), ("2", "wind")) if word in text] or ["0"]))
    assert page.title() != "run"
    return text


def mark_one(page):
    text = choose(page)
    keys(page, "Enter")
    expect(page.locator("main")).to_contain_text("Saved")
    return text


def signed_in(browser, address, link):
    page = browser.new_page(viewport=PHONE)
    page.goto(f"{address}/sign-in#{link[-64:]}")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def test_two_markers_a_changed_rubric_and_a_killed_server(links, tmp_path, browser):
    with server_process(tmp_path) as first:
        sam, kit = (signed_in(browser, first.address, links[name]) for name in ("Sam", "Kit"))
        inspect(sam, "marking-assignments", "2 questions to mark")
        for page in (sam, kit):
            press(page, "link", "Homework")
            expect(page.get_by_role("link", name="Start marking")).to_be_focused()
            page.keyboard.press("Enter")
            expect(page.locator("#answer")).to_be_focused()
        inspect(sam, "marking-desk", "The weather.")
        keys(sam, "Enter")
        expect(sam.locator("#status")).to_contain_text("Nothing is chosen")
        read = [mark_one(page) for page in (sam, kit, sam, kit)]

        # Kit has ticked items under the old rubric when Sam changes it.
        read.append(choose(kit))
        keys(sam, "m", "Tab", "Tab", "Tab")
        sam.keyboard.type("1.5")
        keys(sam, "Enter")
        expect(sam.locator(".item").first).to_contain_text("+1.5")
        keys(kit, "c")
        kit.keyboard.type("Typed before the crash")
        first.kill()
        first.wait()
        keys(kit, "Control+Enter")
        expect(kit.locator("#status")).to_contain_text("did not answer")

    with server_process(tmp_path, "--port", first.address.rpartition(":")[2]) as second:
        keys(kit, "Control+Enter")
        expect(kit.locator("#status")).to_contain_text("Saved")
        keys(sam, "a")
        sam.keyboard.type("4")
        keys(sam, "Enter", "z")  # A slip, taken back.
        expect(sam.locator("#adjustment")).to_have_value("")
        while busy := [page for page in (sam, kit) if page.locator("#answer").count()]:
            read += map(mark_one, busy)
        assert len(read) == len(set(read)) == len(set(ANSWERS.values()))
        inspect(sam, "marking-finished", "answers marked")

        keys(sam, "Enter", "2", "Enter")  # The next question has no rubric, so a digit is the points.
        lecturer = signed_in(browser, second.address, links["Lecturer"])
        lecturer.goto(f"{second.address}/marking/hw")
        inspect(lecturer, "marking-overview", "0 of 10 answers left")
        sheet = lecturer.request.get(f"{second.address}/staff/assignments/hw/grades.csv").text()
        totals = {
            row["student"]: float(row["score"]) for row in csv.DictReader(sheet.lstrip("\ufeff").splitlines())
        }
        assert totals == {
            student: 1 + 2 + 1.5 * ("rain" in (text or "")) + 2 * ("wind" in (text or ""))
            for student, text in ANSWERS.items()
        }
        assert (
            "Typed before the crash"
            in lecturer.request.get(f"{second.address}/staff/marking/hw/marks.csv").text()
        )

        lecturer.get_by_text("Release", exact=True).click()
        lecturer.get_by_role("button", name="Release marks").click()
        expect(lecturer.locator("main")).to_contain_text("are released")
        student = signed_in(browser, second.address, links["s2"])
        student.goto(f"{second.address}/assignments/hw/attempts/3")
        inspect(student, "marking-report", "Names wind")
        press(student, "link", "regrade requests")
        student.get_by_label("Question").select_option(WHY)
        student.get_by_label("Your reason").fill("Wind brings rain.")
        press(student, "button", "Send the request")
        inspect(student, "regrades", "Awaits a reply")
        lecturer.goto(f"{second.address}/marking/hw/requests")
        inspect(lecturer, "regrade-queue", "Wind brings rain.")
        press(lecturer, "link", "Question 2")
        inspect(lecturer, "regrade-request", "It has 2 of 4 now")
        keys(lecturer, "1", "m")
        lecturer.keyboard.type("Agreed.")
        lecturer.keyboard.press("Control+Enter")
        expect(lecturer.locator("main")).to_contain_text("2 to 3.5")
    assert "Traceback" not in first.said + second.said


def test_grader_mark_sends_nothing_to_an_lms(links, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(Tool, "start", started.append)
    monkeypatch.setattr(LocalServer, "serve", lambda *_, **__: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    ran = CliRunner().invoke(main, ["mark", "hw", "--course", "course", "--out", str(tmp_path / "graded")])
    assert ran.exit_code == 0 and "Marking" in ran.output and not started


def test_grader_mark_serves_only_its_own_user_and_writes_the_grades(links, tmp_path, page):
    command = [
        sys.executable,
        "-m",
        "grader",
        "mark",
        "hw",
        "--course",
        "course",
        "--no-browser",
        "--as",
        "Jo",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            address, origin = re.search(r"((http://127\.0\.0\.1:\d+)\S+)", process.stdout.readline()).groups()
            page.set_viewport_size(PHONE)
            page.goto(f"{address}marking/hw/next?q={WHY}")
            keys(page, "c")
            page.keyboard.type("Say why.")
            keys(page, "Escape", "1", "s")  # The blank answer is first, and 0 is suggested for it.
            expect(page.locator("#total")).to_have_text("0")
            keys(page, "2")
            expect(page.locator("#total")).to_have_text("2")
            keys(page, "Enter", "b", "1")
            expect(page.locator("#comment")).to_have_value("Say why.")
            keys(page, "l")
            expect(page.locator("#status")).to_contain_text("not saved")
            keys(page, "f")
            page.keyboard.type("Ask Sam")
            keys(page, "Enter", "b", "f", "Escape", "m")
            inspect(page, "marking-tools", "Flagged for the instructor")
            page.goto(f"{address}marking/hw/question?q={WHY}")
            inspect(page, "marking-question", "marked by Jo")
            page.get_by_role("link", name="It is the rain").click()
            expect(page.locator("#answer")).to_be_focused()
            keys(page, "2", "g", "1", "1", "2", "0")
            expect(page.get_by_label("Like answer 1")).to_be_checked()
            inspect(page, "marking-like", "It is all the rain")
            keys(page, "Escape", "1", "Enter")
            expect(page.locator("#status")).to_contain_text("Saved 3 of 4 for 2 answers")
            page.goto(f"{address}marking/hw/next?q={HOW}")
            page.keyboard.type("1.5")
            keys(page, "Enter")

            # A browser sends a cookie to any port of the host, if the path fits.
            assert [cookie["path"] + "/" for cookie in page.context.cookies()] == [
                address.removeprefix(origin)
            ]
            for request, status in (
                (Request(f"{origin}/marking/hw"), 403),
                (Request(f"{origin}/{'0' * 32}/marking/hw"), 403),
                (Request(f"{address}staff/marking/hw/release", b"released=yes"), 400),
                (Request(f"{address}staff/people"), 404),
            ):
                with pytest.raises(HTTPError, match=str(status)) as refusal:
                    urlopen(request)
                refusal.value.close()
        finally:
            process.terminate()
        assert "Still to mark: 6 answers" in process.stdout.read()
    with Gradebook(tmp_path / "graded") as book:
        assert points(book, tmp_path, HOW) == dict.fromkeys(ANSWERS, 1.5)
    assert "1.5" in (tmp_path / "graded" / "hw" / "grades.csv").read_text()
