"""A small course, a server on it in this process or in its own, and visitors."""

import csv
import html
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from grader.course.folder import Course
from grader.intake.roster import read_roster
from grader.web import invitations
from grader.web.answer_form import field_name
from grader.web.app import create_app
from grader.web.site import Site

SETTINGS = """
title = "Statistics 1"
timezone = "Europe/London"

[assignments.hw]
title = "Homework 1"
topics = ["spread"]
deadline = 2100-01-15T23:59:00
late_percent_per_day = 10

[assignments.quiz]
title = "Quiz 1"
quizzes = ["spread"]
max_attempts = 2

[assignments.both]
title = "Homework 2"
topics = ["spread"]
quizzes = ["spread/variance_by_hand", "spread/never_negative"]

[assignments.shut]
title = "Warm-up"
topics = ["spread"]
deadline = 2020-01-10T12:00:00
closes = 2020-01-12T12:00:00
late_percent_per_day = 10

[assignments.later]
title = "Final project"
topics = ["future"]
opens = 2100-03-01T09:00:00
"""
ODD_ID = "CAMPUS\\kim/<b>007"
NAMES = {"ann": "Ann Example", "bob": "Bob <script>alert(1)</script>", ODD_ID: "Zoë Ångström"} | {
    f"s{number}": f"Sample {number}" for number in range(40)
}
RIGHT = """def average(values):
    return sum(values) / len(values)


def variance(values):
    centre = average(values)
    return average([(value - centre) ** 2 for value in values])
"""
HALF = RIGHT.replace("** 2", "** 4")
ENDLESS = "def average(values):\n    while True:\n        pass\n"


def write_course(folder, settings=SETTINGS):
    root = folder / "course"
    source = Path(__file__).parents[1] / "quiz" / "course"
    shutil.copytree(source, root, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    shutil.copytree(root / "reference" / "spread", root / "reference" / "future")
    (root / "course.toml").write_text(settings)
    with (folder / "class.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [
            (student, name, f"{number}@example.edu") for number, (student, name) in enumerate(NAMES.items())
        ]
        csv.writer(file).writerows([("id", "name", "email"), *rows])
    return Course(root)


def read_links(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row["link"] for row in csv.DictReader(file)}


def until(condition, seconds=60):
    """It asks ever less often, since a condition that fetches a page counts against the site's rate limit."""
    start = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "it never happened"
        time.sleep(max(0.02, waited / 50))
    return found


def close_while_offline(tab):
    """Chromium stops playing offline as a tab closes, so its last request would sometimes get through."""
    tab.evaluate("() => { window.fetch = () => Promise.reject(); }")
    tab.close()
    tab.context.set_offline(False)


@contextmanager
def before_its_scripts(tab, address):
    """Opens a page as on a slow line: its scripts arrive only when the block ends."""
    held = []
    tab.route("**/site.js*", lambda route: held.append(route), times=1)  # The others run after this one.
    with tab.expect_request("**/site.js*"):
        tab.goto(address, wait_until="commit")
    yield
    until(lambda: tab.evaluate("true") and held)[0].continue_()  # A call lets Playwright run the handler.
    tab.wait_for_load_state()


def words(response):
    """A page's text."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


class Visitor:
    def __init__(self, app, link=None):
        self.client = app.test_client()
        self.token = link and link.partition("#")[2]
        self.csrf = self._csrf()
        if link:
            assert self.post("/sign-in", link=link).status_code == 200
            self.csrf = self._csrf()

    def _csrf(self):
        return re.search(r'name="csrf_token" value="(.+?)"', self.client.get("/sign-in").text)[1]

    def get(self, path, **query):
        return self.client.get(path, query_string=query or None, follow_redirects=True, buffered=True)

    def post(self, path, **form):
        return self.client.post(path, data={"csrf_token": self.csrf, **form}, follow_redirects=True)

    def upload(self, assignment, code, name="spread.py", **form):
        content = code.encode() if isinstance(code, str) else code
        return self.post(f"/assignments/{assignment}/attempts", work=(BytesIO(content), name), **form)


class Served:
    """The application in this process, with real judges."""

    def __init__(self, site, folder):
        self.site, self.book, self.folder = site, site.book, folder
        self.links = read_links(invitations.enrol(site.book, read_roster(folder / "class.csv"), "test")[1])
        self.app = create_app(site)
        self.staff = Visitor(self.app, invitations.reissue(site.book, "staff", "Lecturer", "test")[1])
        self._unused = iter(student for student in NAMES if student.startswith("s"))

    def student(self, student=None):
        """By default, one who has done nothing yet."""
        student = student or next(self._unused)
        visitor = Visitor(self.app, self.links[student])
        visitor.id = student
        return visitor

    def settle(self, assignment):
        until(lambda: not self.site.queue.pending(assignment))

    def answers(self, assignment, student):
        """The right answers, as the quiz's form posts them."""
        form = {}
        for variant in self.site.catalogue.edition().paper(assignment, student).questions:
            key = variant.question.typed_key
            form[field_name(variant)] = re.split(",? ", key) if variant.question.options else key
        return {"question": list(form), **form}


@contextmanager
def served(folder, settings=SETTINGS, address="http://localhost"):
    with Site(write_course(folder, settings), folder / "graded", address, jobs=3) as site:
        site.queue.start()
        yield Served(site, folder)


@contextmanager
def server_process(folder, *options):
    """`grader serve` on the course that `write_course` wrote. Its `address` is set once it is ready."""
    command = [sys.executable, "-m", "grader", "serve", "--course", "course", "--roster", "class.csv"]
    with subprocess.Popen(
        [*command, "--jobs", "3", *(options or ("--port", "0"))],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            process.said = ""
            for line in process.stdout:
                process.said += line
                if line.startswith("Serving"):
                    break
            assert "Serving" in process.said, process.said
            process.address = re.search(r"http://[\d.]+:\d+", process.said)[0]
            yield process
        finally:
            process.terminate()
            process.said += process.stdout.read()
