"""A whole term by the instructor's and the marker's tutorials, on a real `grader serve` with an LMS beside it.

Every expected figure is worked out by hand, in the comment beside it.
"""

import csv
import html
import json
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from flask import Flask
from werkzeug.middleware.http_proxy import ProxyMiddleware

from tests.importing.old_courses import grader
from tests.lti.helpers import field
from tests.lti.peer import running_peer
from tests.test_docs import blocks, shell
from tests.test_tutorials_for_students import Reader
from tests.web.helpers import Visitor, read_links, until, words
from tests.web.marking_class import fields, items, open_answer, submit

ADVICE = "cafe/q3"
EXERCISE = "/assignments/hw1/exercises/cafe"
TOTAL = 'total = (sales["price"] * sales["sold"]).sum()'


class Server:
    """`grader serve` in a process of its own, which visitors reach over HTTP."""

    def __init__(self, arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._command = [sys.executable, "-m", "grader", *arguments, "--port", str(port), "--jobs", "1"]
        self.app = Flask(__name__)
        self.app.config["SERVER_NAME"] = f"127.0.0.1:{port}"
        proxy = self.app.wsgi_app = ProxyMiddleware(
            None, {"/": {"target": f"http://127.0.0.1:{port}"}}, timeout=60
        )
        proxy.targets["/"] = proxy.targets.popitem()[
            1
        ]  # It stores the prefix "/" as "//", which nothing has.

    @contextmanager
    def running(self):
        with subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert any(line.startswith("Serving") for line in process.stdout)
                yield
            finally:
                process.terminate()

    def launch(self, lms, user, activity=0):
        """Opens an activity in the LMS or, with None, its page for choosing some."""
        visitor = Visitor(self.app)
        sent_on = visitor.client.post("/lti/login", data=lms.login_fields(user, activity))
        visitor.landing = visitor.client.post("/lti/launch", data=lms.answer(sent_on.location))
        visitor.csrf = field(visitor.get("/sign-in"), "csrf_token")
        return visitor

    def connect(self, lms, *assignments):
        client = self.app.test_client()
        assert (
            client.get(grader("serve", "lms", "invite").strip(), query_string=lms.invited).status_code == 200
        )
        lms.get_registration().set_tool_key_set(client.get("/lti/keys").json)
        assert self.launch(lms, "tess", None).landing.status_code == 403
        grader("serve", "lms", "connect", "1")
        form = {
            "choosing": field(self.launch(lms, "tess", None).landing, "choosing"),
            "assignment": [*assignments],
        }
        lms.take_choice(field(client.post("/lti/choose", data=form), "JWT"))


def answered(total, advice):
    notebook = json.loads(Path("exercises/cafe.ipynb").read_text("utf-8"))
    for cell in notebook["cells"]:
        source = "".join(cell["source"]).replace("total = ...", total)
        source = source.replace("    ...", "    return 100 * amount / total")
        cell["source"] = re.sub("_Type your answer.*", advice, source)
    return json.dumps(notebook)


def follow(visitor, page, label):
    links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', page.text, re.DOTALL)
    return visitor.get(next(html.unescape(address) for address, text in links if label in text))


def term_rows():
    with Path("graded/term.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: (row["percent"], row["slip_days_left"]) for row in csv.DictReader(file)}


def statuses(staff):
    sheet = staff.get("/staff/assignments/hw1/grades.csv").text
    return [row.get("status") for row in csv.DictReader(sheet.splitlines())]


def cells(lms, activity=0):
    return [lms.grade(user, activity) for user in ("nokafor", "lwei", "truiz")]


def write_course(instructor, monkeypatch):
    instructor.run("grader new")
    monkeypatch.chdir(instructor.next_command("cd ")[0])
    due = datetime.now(ZoneInfo("Europe/London")) - timedelta(hours=36)  # So all work is two days late.
    (syllabus,) = instructor.blocks("toml")
    with Path("course.toml").open("a", encoding="utf-8") as settings:
        settings.write(re.sub(r"2030\S+", f"{due:%Y-%m-%dT%H:%M:%S}", syllabus))
    instructor.run("grader verify")
    for name, rows in zip(("class.csv", "final.csv"), instructor.blocks("csv"), strict=True):
        Path(name).write_text(rows)


def hand_in(ngozi, lin, teo):
    """Ngozi hands in for her team, while her mate Lin leaves a draft. Teo rounds his total, which its check refuses."""
    lin.post(
        f"{EXERCISE}/draft", **{"cell:q1-answer": "total = 'a first try'", "seen:q1-answer": "total = ..."}
    )
    assert "uses 2 slip days" in words(ngozi.get("/assignments/hw1"))
    assert "at most 4.5 of 5" in words(lin.get("/assignments/hw1"))
    ngozi.upload("hw1", answered(TOTAL, "No, we do not know the costs."), "cafe.ipynb")
    teo.upload("hw1", answered(f"{TOTAL}.round(-1)", "Costs are missing, and it is one day."), "cafe.ipynb")


def mark(sam, marker):
    overview = follow(sam, follow(sam, sam.get("/"), "Marking"), "Homework 1")
    marker.seen += words(follow(sam, overview, "Start marking"))
    page = open_answer(sam, "No, we do", ADVICE, "hw1")
    submit(sam, page, action="save", item=items(page)[0], comment="Is one day enough?")
    page = open_answer(sam, "Costs are", ADVICE, "hw1")
    assert "Every answer is marked" in words(submit(sam, page, action="save", item=items(page)[:2]))
    page = open_answer(sam, "Costs are", ADVICE, "hw1")
    submit(sam, page, action="rubric", **{f"rubric.points.{items(page)[0]}": "1.5"})


def ask_for_a_regrade(lin, sam):
    lin.post("/assignments/hw1/regrades", part=ADVICE, reason="We meant one day's costs.")
    page = follow(sam, follow(sam, sam.get("/marking/hw1"), "Regrade requests"), "Question 3")
    submit(sam, page, item=items(page)[:2], reply="Agreed.")


def accept_rounding(staff):
    checks = Path("reference/cafe/checks.py")
    checks.write_text(re.sub(r"(close_to\(reference.*)\)", r"\1, rtol=0.01)", checks.read_text()))
    until(lambda: "Regrading" in words(staff.post("/staff/assignments/hw1/regrade")))


def restore():
    (commands,) = (block for block in blocks("docs/server.md", "sh") if "cp -a" in block)
    Path(".grader-secret").unlink()
    shell(commands.replace("/backups/2026-10-05", "../backup").replace("grader serve", ""), Path.cwd())


def test_a_term(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    instructor, marker = Reader("instructor"), Reader("marker")
    write_course(instructor, monkeypatch)
    server = Server(instructor.next_command("grader serve --roster"))

    with running_peer() as lms:
        for row in csv.DictReader(instructor.blocks("csv")[0].splitlines()):
            lms.add(row["ID"], row["Name"], email=row["Email"])

        with server.running():
            staff = Visitor(server.app, Path("graded/staff-link.txt").read_text().split()[-1])
            lin = Visitor(server.app, read_links(Path("graded/links.csv"))["lwei"])
            server.connect(lms, "hw1", "final")
            grader("adjust", "accommodate", "nokafor", "--slip-days", "1")
            hand_in(server.launch(lms, "nokafor"), lin, server.launch(lms, "truiz"))
            until(lambda: statuses(staff) == ["unmarked"] * 3)

            instructor.run("grader serve link")
            sam = Visitor(server.app, instructor.seen.split()[-1])
            mark(sam, marker)
            assert "2.7 of 3 points so far" in words(lin.get("/assignments/hw1"))  # 3, less 10%.
            assert "Is one day enough?" not in follow(lin, lin.get("/assignments/hw1"), "Attempt 1").text
            assert cells(lms) == [None, None, None]

            # The team has 1 + 2 + 1.5. Ngozi has two slip days, but Lin has one and loses 10%.
            # Teo has 0.25 + 2 + 2, since his mark of 2.5 is capped, and he loses 10% too.
            instructor.run("grader adjust release")
            until(lambda: cells(lms) == [4.5, 4.05, 3.825])
            assert "Is one day enough?" in follow(lin, lin.get("/assignments/hw1"), "Attempt 1").text

            ask_for_a_regrade(lin, sam)
            until(lambda: cells(lms) == [5, 4.5, 3.825])  # The team's mark is now 2.
            accept_rounding(staff)
            until(lambda: cells(lms) == [5, 4.5, 4.5])  # Teo now has 5, less 10%.

            # (100 + 3 × 90) / 4, (90 + 3 × 75) / 4 and (90 + 3 × 55) / 4.
            totals = {"nokafor": ("92.5", "0"), "lwei": ("78.75", "0"), "truiz": ("63.75", "0")}
            instructor.run("grader adjust scores", "grader export --term", "grader serve backup")
            assert term_rows() == totals
            assert "78.75%" in words(lin.get("/grades"))
            until(lambda: cells(lms, activity=1) == [72, 60, 44])

            # The outputs were last written at the release, when Ngozi also had 4.5.
            moved = " ".join(grader("adjust", "accommodate", "nokafor", "--slip-days", "0").split())
            assert "nokafor 5 -> 4.5 (late penalty 0% to 10%) lwei 4.05 -> 4.5 (earlier: " in moved
            until(lambda: cells(lms) == [4.5, 4.5, 4.5])

        restore()
        with server.running():
            grader("export", "--term")
            assert term_rows() == totals
            assert "a first try" in lin.get(EXERCISE).text
            assert "Agreed." in server.launch(lms, "lwei").get("/assignments/hw1/regrades").text
            page = open_answer(sam, "Costs are", ADVICE, "hw1")
            assert fields(page)[f"rubric.points.{items(page)[0]}"] == ["1.5"]
            assert fields(page)["item"] == items(page)[:2]
            assert "Send all again" in staff.get("/staff/lms").text
            staff.post("/staff/lms/send-again", id=1)
            until(lambda: cells(lms) == [5, 4.5, 4.5])

    # The restored folder has no outputs yet, and a decision still says what it moved.
    assert "4.5 -> 5" in grader("adjust", "extend", "hw1", "truiz", "2100-01-01 12:00")
    marker.run("grader adjust rubric", "grader adjust log")
    instructor.assert_finished()
    marker.assert_finished()
