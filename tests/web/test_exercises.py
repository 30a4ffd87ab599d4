"""The exercise page and practice: by requests, in Chromium and in Firefox. All share one server."""

import json
import os
import re
import shutil
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from grader.course.folder import Course
from grader.practice.progress import Progress
from grader.practice.worksheet import worksheet
from grader.submission.page_files import PAGE_LIST
from grader.web.rate_limits import RateLimit
from grader.web.site import Site
from tests.web.exercise_course import write_exercises
from tests.web.helpers import (
    ENDLESS,
    HALF,
    RIGHT,
    Served,
    before_its_scripts,
    close_while_offline,
    until,
    words,
)
from tests.web.test_browser import PHONE, inspect

SCRIPT, NOTEBOOK = "/assignments/hw/exercises/spread", "/assignments/hw/exercises/sums"
FREE = "/exercises/free"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exercises")
    with Site(Course(write_exercises(folder)), folder / "graded", "http://localhost", jobs=2) as site:
        site.queue.start()
        served = Served(site, folder)
        http = make_server("127.0.0.1", 0, served.app, threaded=True)
        threading.Thread(target=http.serve_forever, daemon=True).start()
        served.address = f"http://127.0.0.1:{http.port}"
        served.code, served.prose = worksheet(site.catalogue.edition().course, "sums").starters
        yield served
        http.shutdown()


def press(student, address, action, code, cell="script", **more):
    return student.post(f"{address}/try", action=action, **{f"cell:{cell}": code}, **more)


def save(student, address, text, seen, cell="script"):
    return student.post(f"{address}/draft", **{f"cell:{cell}": text, f"seen:{cell}": seen}).json


def handed_in(server, student):
    return server.book.submission(server.book.attempts("hw", student.id)[-1]).files


def link_for(server, student):
    return server.links[student.id].replace("http://localhost", server.address)


def test_an_assignment_has_only_public_checks_and_no_solution_until_release(server):
    student = server.student()
    assert student.get("/exercises/spread").request.path == SCRIPT
    for address in (SCRIPT, "/exercises/spread"):
        wrong, right = (press(student, address, "check", code).json for code in (HALF, RIGHT))
        assert wrong == right and "Not checked" in right["panel"]
        for _ in range(2):
            assert "Last hint" not in press(student, address, "hint", HALF, task="variance").json["hints"]
    assert server.book.attempts("hw", student.id) == []
    for path in (
        "spread/solution?given_up=average",
        "sums/solution?given_up=q2",
        "future/solution",
        "future",
    ):
        assert student.get(f"/exercises/{path}").status_code == 403
    assert press(student, "/exercises/future", "run", "print(1)").status_code == 403
    try:
        for name, status in (("hw", 403), ("quiz", 200)):
            server.staff.post(f"/staff/assignments/{name}/release", released="yes")
            assert student.get("/exercises/spread/solution").status_code == status
        assert student.post(f"{SCRIPT}/draft", **{"cell:script": RIGHT}).status_code == 409
        assert not re.search(r"sum\(numbers|adds up", words(student.get("/exercises/sums/solution")))
        reply = student.post("/exercises/sums/solution?given_up=q1", task="q2", item="0")
        assert 'name="item" value="0" checked' in reply.text
        marked = words(reply)
        assert "sum(numbers)" in marked and "It adds up" in marked and "Your mark: 1 of 1" in marked
    finally:
        for name in ("hw", "quiz"):
            server.staff.post(f"/staff/assignments/{name}/release", released="no")


def test_run_is_confined_and_its_output_stays_text(server):
    solution = server.folder / "course" / "reference" / "free" / "solution.py"
    code = f"print('<img src=x>')\nprint('é' * 50_000)\nprint(open({str(solution)!r}).read())\n"
    reply = press(server.student(), FREE, "run", code).json
    assert "&lt;img src=x&gt;" in reply["panel"] and "<img" not in reply["panel"]
    assert "more output" in reply["panel"] and len(reply["panel"]) < 25_000
    assert "PermissionError" in reply["summary"]
    assert [mark["line"] for mark in reply["marks"]] == [3]


def test_check_marks_a_line_that_is_not_python(server):
    reply = press(
        server.student(), FREE, "check", RIGHT.replace("average(values)\n", "average(values\n")
    ).json
    assert not reply["passed"]
    assert ("error", 6) in [(mark["type"], mark["line"]) for mark in reply["marks"]]


def test_an_endless_loop_gives_way_and_a_student_has_one_run_at_a_time(server):
    def idle_child():
        sessions = {judge.pid for judge in psutil.Process().children()}
        for pid in psutil.pids():
            with suppress(OSError):
                if os.getsid(pid) in sessions and os.sched_getscheduler(pid) == os.SCHED_IDLE:
                    return pid
        return None

    student, other = server.student(), server.student()
    twin = server.student(student.id)
    with ThreadPoolExecutor(1) as threads:
        looping = threads.submit(press, student, FREE, "run", "print('begun')\nwhile True: pass")
        looper = until(idle_child)
        assert psutil.Process(looper).nice() > psutil.Process().nice()
        assert press(twin, FREE, "check", RIGHT).status_code == 429
        assert press(other, FREE, "check", RIGHT).json["passed"]
        os.kill(looper, signal.SIGABRT)  # Beside other tests, it might wait long for its share of spare time.
        assert "begun" in looping.result().json["panel"]
    counting = "def average(values):\n    n = 1\n    while n:\n        n += 1\n"
    reply = press(student, FREE, "check", counting).json
    assert "endless loop" in reply["panel"] and reply["search"] is None
    # One that is proved endless has reached no limit, so a search of it is quick.
    assert press(student, FREE, "check", ENDLESS).json["search"] == "average"


def test_each_student_has_a_rate_limit_which_leaves_drafts_alone(server, monkeypatch):
    monkeypatch.setattr(server.site.practice, "_rate", RateLimit(1, 60, "runs a minute"))
    student = server.student()
    assert [press(student, FREE, "run", "").status_code for _ in range(2)] == [200, 429]
    assert press(server.student(), FREE, "run", "").status_code == 200
    assert save(student, FREE, "x = 1", [])["saved"] == {"script": "x = 1"}
    assert press(student, FREE, "run", "#" * 100_001).status_code == 400


def test_a_notebook_keeps_its_given_cells_and_drafts_go_in_together(server):
    student = server.student()
    drawing = "import matplotlib.pyplot as plt\nplt.plot(numbers)\ntotal = 6\ntotal"
    given, answer = press(student, NOTEBOOK, "run", drawing, server.code).json["outputs"].items()
    given, answer = (given, answer) if answer[0] == server.code else (answer, given)
    assert "given" in given[1] and "data:image/png" in answer[1] and "\n6\n" in answer[1]
    assert save(student, NOTEBOOK, "numbers = []", [], given[0])["saved"] == {}
    save(student, NOTEBOOK, "total = 6", [], server.code)
    save(student, NOTEBOOK, "It is <b>so</b>.\r\nÉ", [], server.prose)
    assert "Saved, but not handed in" in words(student.get("/assignments/hw"))
    assert "# It is <b>so</b>.\n# É" in student.post(f"{NOTEBOOK}/download", ending="py").text

    student.post(f"{SCRIPT}/attempts", **{"cell:script": HALF})
    student.post(f"{SCRIPT}/attempts", **{"cell:script": RIGHT, "seen:script": HALF})
    files = handed_in(server, student)
    assert files["spread.py"] == RIGHT.encode()
    assert files["sums.ipynb"] == student.post(f"{NOTEBOOK}/download", ending="ipynb").data
    assert "It is <b>so</b>.\nÉ" in [cell["source"] for cell in json.loads(files["sums.ipynb"])["cells"]]
    assert "Saved, but not handed in" not in words(student.get("/assignments/hw"))
    server.settle("hw")
    result = server.book.result(server.book.attempts("hw", student.id)[-1].id)
    assert [part.status for part in result.parts] == ["passed", "passed", "passed", "unmarked"]

    asked = student.post(f"{SCRIPT}/attempts", **{"cell:script": ENDLESS, "seen:script": RIGHT})
    assert asked.status_code == 409 and "no answer to variance" in words(asked)
    assert len(server.book.attempts("hw", student.id)) == 2


@pytest.mark.parametrize("is_graded", [False, True])
def test_an_earlier_upload_serves_the_other_topics_and_never_the_page(server, is_graded):
    student, sheet = server.student(), worksheet(server.site.catalogue.edition().course, "sums")
    both = sheet.text({server.code: f"total = 6\n{RIGHT}", server.prose: "The old reason."}, "ipynb")
    student.upload("hw", both, "all.ipynb")
    if is_graded:
        server.settle("hw")

    def graded():
        server.settle("hw")
        result = server.book.result(server.book.attempts("hw", student.id)[-1].id)
        assert not [note for note in result.notes if note.kind == "attention"]
        return result.files, [part.status == "passed" for part in result.parts[:3]], result.parts[3]

    for _ in range(2):  # A double click uses one attempt.
        receipt = student.post(f"{SCRIPT}/attempts", **{"cell:script": HALF})
    assert len(server.book.attempts("hw", student.id)) == 2 and PAGE_LIST not in receipt.text
    assert graded()[:2] == ({"spread": "spread.py", "sums": "all.ipynb"}, [True, False, True])

    student.upload("hw", both, "all.ipynb")
    student.post(f"{NOTEBOOK}/attempts", **{f"cell:{server.code}": "total = 5"}, despite_dropped="on")
    files, passed, written = graded()
    assert (files, passed) == ({"spread": "all.ipynb", "sums": "sums.ipynb"}, [True, True, False])
    assert written.written.blank


def test_practice_leads_through_tasks_to_questions_and_counts_an_answer_once(server):
    student = server.student()
    assert student.get("/practice/next", only="free").request.path == FREE
    assert student.post("/practice/skip/free").request.path == FREE
    asked = student.post("/practice/skip/free")
    assert "variance will be back tomorrow" in words(asked)
    address, field = asked.request.path, asked.text.partition('name="question" value="')[2].partition('"')[0]
    blank = student.post(address, check="")
    assert "Give an answer first" in blank.text and "Right answer" not in blank.text
    first = student.post(address, check="", **{field: "-12345"})
    assert first.request.method == "GET" and "Right answer" in first.text
    assert "-12345" in student.post(address, check="", **{field: "7"}).text
    progress = server.site.folder / "progress.sqlite"
    history = Progress(server.site.catalogue.edition().course, progress, student.id).history()
    assert [len(answers) for answers in history.answers.values()] == [1]
    assert 'href="/lessons/free"' in first.text
    assert 'href="/lessons/spread"' in student.get("/assignments/quiz/quiz").text
    assert "Practise the questions" in student.get("/lessons/free").text
    assert "Practise the questions" not in student.get("/lessons/spread").text


def test_a_topics_questions_come_round_in_turn_and_say_so(server):
    student, names, told = server.student(), [], []
    while sum(told) < 2 * len(set(names)) or not told:
        asked = student.get("/practice/next", only="free", questions="1")
        names.append(asked.request.path.split("/")[-2])
        told.append("is a repeat" in asked.text)
        student.post(asked.request.path, show="")
        assert len(names) < 50
    assert names == 3 * names[: told.index(True)]


def open_page(page, server, student, address):
    page.goto(link_for(server, student))
    page.wait_for_url("**/assignments")
    page.goto(server.address + address)


def write(page, code):
    page.locator(".ace_content").first.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def test_an_exercise_is_failed_hinted_passed_and_compared(server, page):
    page.set_viewport_size(PHONE)
    open_page(page, server, server.student(), FREE)
    write(page, RIGHT.replace("** 2", "** 3"))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("7")
    page.get_by_role("button", name="Hint").click()
    inspect(page, "exercise", "Hint 1 of 1 for variance")
    page.get_by_role("button", name="Next hint").click()
    expect(page.locator("#hints")).to_contain_text("Last hint")

    page.get_by_role("link", name="Compare with").click()
    expect(page.locator("#task-average .compared > :last-child")).to_contain_text("sum(values)")
    assert "** 2" not in page.inner_text("main") and "** 3" in page.inner_text("main")
    page.get_by_role("link", name="Give up").click()
    inspect(page, "solution", "** 2")
    page.get_by_role("link", name="Back to the exercise").click()
    write(page, RIGHT)
    page.get_by_role("button", name="Check").click()
    page.get_by_role("link", name="Go on").click()
    expect(page.get_by_role("button", name="Show the answer")).to_be_visible()


def test_a_draft_survives_a_lost_connection_a_closed_tab_and_a_second_device(server, page):
    student, context = server.student(), page.context
    tab = context.new_page()
    open_page(tab, server, student, NOTEBOOK)
    context.set_offline(True)
    write(tab, "total = 6")
    tab.get_by_label("Your answer").fill("Typed on a train.")
    tab.get_by_role("button", name="Run").click()
    expect(tab.locator("#unsaved")).to_contain_text("This browser keeps it")
    close_while_offline(tab)
    saved = save(student, NOTEBOOK, "Typed on a phone.", [], server.prose)["saved"]
    assert saved == {server.prose: "Typed on a phone."}

    page.set_viewport_size(PHONE)
    page.goto(server.address + NOTEBOOK)
    expect(page.locator(".ace_content")).to_have_text("total = 6")
    inspect(page, "notebook", "Another tab or device has a different version")
    page.get_by_role("button", name="Use the other").click()
    expect(page.locator("#saving")).to_have_text("Saved")
    both = {server.code: "total = 6", server.prose: "Typed on a train."}
    assert student.post(f"{NOTEBOOK}/draft").json["saved"] == both

    save(student, NOTEBOOK, "total = 7", ["total = 6"], server.code)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".ace_content")).to_have_text("total = 7")
    write(page, "total = 8")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the script").click()
    assert "total = 8" in download.value.path().read_text()
    page.get_by_role("button", name="Hand in").click()
    page.wait_for_url("**/attempts/*")
    assert b"total = 8" in handed_in(server, student)["sums.ipynb"]


def test_what_is_typed_before_the_script_arrives_is_saved(server, page):
    student = server.student()
    open_page(page, server, student, "/assignments")
    with before_its_scripts(page, server.address + NOTEBOOK):
        page.get_by_label("Your answer").fill("Typed at once.")
    until(lambda: student.post(f"{NOTEBOOK}/draft").json["saved"] == {server.prose: "Typed at once."})


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox, so Mozilla's driver is used."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("needs firefox on PATH")
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"headless": True, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "log")}
    driver = Marionette(bin=program, port=port, prefs={"fission.autostart": False}, **options)
    try:
        driver.start_session()
        driver.timeout.implicit = 60
        yield driver
    finally:
        profile = driver.instance.profile
        driver.cleanup()
        profile.cleanup()  # Else it tries as Python shuts down, and complains.


def test_formulas_the_editor_and_handing_in_work_in_firefox(server, firefox):
    from marionette_driver.keys import Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    student = server.student()
    firefox.navigate(link_for(server, student))
    find("nav")
    firefox.navigate(server.address + SCRIPT)
    above, below = (find(f"mfrac > :nth-child({at})").rect for at in (1, 2))
    assert below["y"] - above["y"] > above["height"] / 2
    find(".ace_content").click()
    find(".ace_text-input").send_keys(Keys.CONTROL, "a")
    find(".ace_text-input").send_keys("def average(values):", Keys.ENTER, "return sum(valus)")
    find("[data-action=check]").click()
    assert find(".ace_gutter-cell.ace_error").text.strip() == "2"
    find("#hand-in button").click()
    find(".receipt")
    assert handed_in(server, student)["spread.py"] == b"def average(values):\n    return sum(valus)"
