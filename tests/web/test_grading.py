"""The queue and its judges: fairness, edits to the course, and a server that is killed."""

import os
import re
import socket
import time
from urllib.request import Request, urlopen

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.intake.roster import parse_roster
from grader.practice.submit_remote import Server
from grader.web import invitations
from grader.web.sign_in import Links
from grader.web.site import Site
from grader.workflow.explaining import waiting_for_causes
from grader.workflow.upload_protocol import zipped
from tests.web.helpers import (
    HALF,
    RIGHT,
    SETTINGS,
    read_links,
    served,
    server_process,
    until,
    words,
    write_course,
)

PATIENT = SETTINGS + "\n[limits]\ncpu_seconds = 60\n"  # Code may sleep for as long, too.
# It holds a judge as an endless loop does, but leaves the processor to other tests.
STUCK = "import time\n\n\ndef average(values):\n    while True:\n        time.sleep(1)\n"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, (later := time.time() + 5, later))  # Python trusts compiled files to the second.


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with served(tmp_path_factory.mktemp("own"), PATIENT) as server:
        yield server


def test_edited_checks_count_on_regrading_and_decisions_stay(own):
    first, second = own.student(), own.student()
    for student in (first, second):
        student.upload("hw", HALF)
    own.settle("hw")
    # While only one of the two has its cause, they are in different groups.
    until(lambda: not waiting_for_causes(own.book.attempts("hw")))
    page = own.staff.get("/staff/assignments/hw").text
    group = dict(re.findall(r'name="(part|behaviour)" value="(.+?)"', page))
    own.staff.post("/staff/assignments/hw/comments", **group, comment="Square it.")
    own.staff.post(
        f"/staff/assignments/hw/student/override?student={second.id}", score="0.5", reason="Copied"
    )
    assert "Square it." in own.staff.get("/staff/assignments/hw/student", student=first.id).text
    assert "current checks already" in words(own.staff.post("/staff/assignments/hw/regrade"))

    checks = own.folder / "course/reference/spread/checks.py"
    edit(
        checks,
        "student.variance(values) == close_to(reference.variance(values))",
        "student.variance(values) > 0",
    )
    own.site.catalogue.edition(look=True)
    assert "2 attempts (checks changed)" in words(own.staff.get("/staff/assignments/hw"))
    assert "Regrading 2 attempts" in words(own.staff.post("/staff/assignments/hw/regrade"))
    own.settle("hw")
    assert "3 of 3" in words(first.get("/assignments/hw"))
    assert "0.5 of 3" in words(second.get("/assignments/hw"))

    edit(checks, "def test_average", "def broken(:\ndef test_average")
    own.site.catalogue.edition(look=True)
    late = own.student()
    report = late.upload("hw", RIGHT).request.path
    own.settle("hw")
    assert "not your fault" in words(late.get(report))
    assert "checks.py" not in late.get(report).text
    assert "checks.py" in own.staff.get("/staff/assignments/hw").text
    edit(checks, "def broken(:\n", "")
    assert "Regrading 1 attempt" in words(own.staff.post("/staff/assignments/hw/regrade"))
    own.settle("hw")
    assert "3 of 3 points" in words(late.get(report))


def test_edits_to_settings_and_questions_need_no_restart_and_a_typo_stops_nothing(own):
    student, settings = own.student(), own.folder / "course/course.toml"
    assert "Divide by n." in student.get("/assignments/quiz/quiz").text
    edit(own.folder / "course/reference/spread/quiz.py", "Divide by n.", "Divide by the count.")
    edit(settings, "2100-01-15", "2100-01-16")
    own.site.catalogue.edition(look=True)
    assert "Divide by the count." in student.get("/assignments/quiz/quiz").text
    edit(settings, "max_attempts", "max_atempts")
    own.site.catalogue.edition(look=True)
    assert "Due 16 Jan 2100" in words(student.get("/assignments"))
    assert "max_atempts" not in student.get("/assignments").text
    assert "Did you mean max_attempts?" in own.staff.get("/").text
    edit(settings, "max_atempts", "max_attempts")


def test_an_lms_sheet_is_filled_in(own):
    student = own.student()
    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (7)\n    Points Possible,,,,,30\n"
    sheet += f"Sample,1,,{student.id},A,\n"
    roster = parse_roster("canvas.csv", sheet.encode())
    whole = own.book.sheet()
    own.staff.post("/staff/assignments/hw/regrade")  # Other tests have edited the course.
    student.upload("hw", RIGHT)
    own.settle("hw")
    try:
        invitations.enrol(own.book, roster, "test")
        page = own.staff.post("/staff/assignments/hw/sheet")
        assert page.status_code == 200, words(page)
        link = re.search(r'class="button" href="(.+?)"', page.text)[1]
        assert f"{student.id},A,30" in own.staff.get(link).text
        refusal = own.staff.post("/staff/assignments/hw/sheet", column="Exam").text
        assert "Choose with the box “Column”" in refusal
    finally:
        invitations.enrol(own.book, parse_roster(whole.file_name, whole.content), "test")


def test_a_second_server_is_refused(own):
    second = Site(own.site.catalogue.edition().course, own.site.folder, "http://localhost")
    with pytest.raises(GraderError, match="Another server"), second:
        pass


def test_one_students_endless_loops_hold_up_nobody(own):
    looper, other = own.student(), own.student()
    for number in range(2 * own.site.pools.jobs):
        receipt = looper.upload("hw", f"{STUCK}# {number}\n")
    assert "safely stored" in words(receipt)
    report = other.upload("hw", RIGHT).request.path
    until(lambda: other.get(f"{report}/state").json["state"] == "graded")
    assert "3 of 3 points" in words(other.get(report))
    assert [attempt.outcome for attempt in own.book.attempts("hw", looper.id)] == [None] * 6


def test_a_killed_server_grades_what_was_waiting_once_and_a_backup_serves(tmp_path, monkeypatch):
    course, hold = write_course(tmp_path, PATIENT), tmp_path / "hold"
    hold.touch()
    # The later attempts wait behind the first, which is still asleep when the server is killed.
    wait = f"    while os.path.exists({str(hold)!r}):\n        time.sleep(0.02)\n"
    slow = "import os, time\n" + RIGHT.replace("    return sum", f"{wait}    return sum", 1)
    with server_process(tmp_path) as process, Gradebook(tmp_path / "graded") as book:
        links, client = read_links(tmp_path / "graded/links.csv"), Server(process.address)
        client.use(links["ann"])
        done = client.send("hw", {"spread.py": RIGHT.encode()})
        client.verdict("hw", done)
        sent = [client.send("hw", {"spread.py": code.encode()}).attempt for code in (slow, HALF, RIGHT)]
        process.kill()
        process.wait()
        hold.unlink()
        assert sent[-1] in [attempt.id for attempt in book.waiting()]
        before = graded_times(book)

    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["serve", "backup", "copy", "--course", "course"]).exit_code == 0
    assert "not empty" in CliRunner().invoke(main, ["serve", "backup", "copy", "--course", "course"]).output
    assert (tmp_path / "copy/.grader-secret").read_text() == (course.root / ".grader-secret").read_text()
    port = process.address.rpartition(":")[2]
    with (
        server_process(tmp_path, "--port", port, "--out", "copy") as process,
        Gradebook(tmp_path / "copy") as book,
    ):
        assert "Issued" not in process.said
        until(lambda: not book.waiting())
        assert [attempt.outcome.score for attempt in book.attempts("hw")] == [3, 3, 1, 3]
        assert before.items() <= graded_times(book).items()

        # No header can set the time of receipt.
        headers = {"Authorization": f"Bearer {client.token}", "received": "1578657600"}
        request = Request(
            f"{process.address}/api/shut/attempts", zipped({"spread.py": RIGHT.encode()}), headers
        )
        with pytest.raises(OSError, match="422"):
            urlopen(request)
        with socket.create_connection(("127.0.0.1", int(port))) as connection:
            connection.sendall(
                b"POST /api/hw/attempts HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 900000000\r\n\r\n"
            )
            assert b" 413 " in connection.recv(100)

        link = CliRunner().invoke(main, ["serve", "link", "Ann Example", "--out", "copy"]).output.strip()
        assert link.startswith(f"{process.address}/sign-in#")
        assert (Links(book).owner(link[-64:]).id, Links(book).owner(client.token)) == ("ann", None)
        assert CliRunner().invoke(main, ["serve", "revoke", "ann", "--out", "copy"]).exit_code == 0
        assert Links(book).owner(link[-64:]) is None
        assert (
            "Did you mean ann?" in CliRunner().invoke(main, ["serve", "link", "anne", "--out", "copy"]).output
        )


def graded_times(book):
    with book.database.reading() as connection:
        return dict(connection.exec_driver_sql("SELECT attempt, graded_at FROM results").all())
