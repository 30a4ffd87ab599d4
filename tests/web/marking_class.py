"""A class that has handed in a notebook with two written answers, and what a marker does with the pages."""

import html
import re
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from grader.course.folder import Course
from grader.gradebook.ledger import Ledger
from grader.web import invitations
from grader.web.app import create_app
from grader.web.site import Site
from tests.engine.bikes import cells_of, question, write_bikes
from tests.engine.helpers import notebook
from tests.web.helpers import Served, Visitor

WHY, HOW = "bikes/q2", "bikes/q3"
CELLS = [
    *question("q1", "## Question 1: Sum", "answer = 1 + 1 # SOLUTION"),
    *question("q2", "## Question 2: Why?", ("markdown", "**SOLUTION:** The weather."), manual=True, points=4),
    *question("q3", "## Question 3: How?", ("markdown", "**SOLUTION:** By bike."), manual=True, points=2),
]
RUBRIC = '[q2]\nitems = [{ points = 1, text = "Names rain" }, { points = 2, text = "Names wind" }]\n'
ATTACK = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
ANSWERS = {
    "s0": "It is the rain.",
    "s1": "It is the rain.",
    "s2": "Strong wind, where $v^2 > 4$.",
    "s3": "Both rain and wind keep riders at home.",
    "s4": f"Nobody knows. {ATTACK}",
    "s5": "It is all the rain.",
    "s6": "A wind from the north.",
    "s7": "First wind, then rain.",
    "s8": "Holidays.",
    "s9": None,
}


def write_class(folder):
    """Leaves the course, the roster and a gradebook in which everyone's work is graded."""
    root = folder / "course"
    course = write_bikes(root, CELLS, "def test_q1(student):\n    assert student.answer == 2\n", "")
    (root / "course.toml").write_text(
        'title = "Bikes"\n[assignments.hw]\ntitle = "Homework"\ntopics = ["bikes"]\n'
    )
    (root / "reference" / "bikes" / "rubric.toml").write_text(RUBRIC)
    rows = [f"{student},Person {student[1]},{'AB'[student > 's4']}\n" for student in ANSWERS]
    (folder / "class.csv").write_text("id,name,section\n" + "".join(rows))
    stub = cells_of(course, solved=False)
    code, why, how = (at for at, (_, text) in enumerate(stub) if re.search(r"answer = |answer here", text))
    with Site(Course(root), folder / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        server = Served(site, folder)
        for student, answer in ANSWERS.items():
            own = {code: ("code", "answer = 2"), how: ("markdown", "On two wheels.")}
            own |= {why: ("markdown", answer)} if answer else {}
            cells = [own.get(at, cell) for at, cell in enumerate(stub)]
            server.student(student).upload("hw", notebook(*cells), "bikes.ipynb")
        server.settle("hw")
        links = {
            name: invitations.reissue(site.book, "assistant", name, "test")[1] for name in ("Sam", "Kit")
        }
        return server.links | links | {"Lecturer": f"http://localhost/sign-in#{server.staff.token}"}


@contextmanager
def class_site(folder, links):
    """Yields the site, with `visit` to sign someone in by name."""
    with Site(Course(folder / "course"), folder / "graded", "http://localhost", jobs=1) as site:
        site.app = create_app(site)
        site.visit = lambda name: Visitor(site.app, links.get(name))
        yield site


def points(book, folder, part=WHY):
    """Each student's, for those whose answer is marked."""
    course = Course(folder / "course")
    standings = Ledger(book, course, course.assignment("hw")).standings()
    return {each.student: each.marks[part].points for each in standings if part in each.marks}


def fields(page):
    """What the last form on a page would post, untouched."""
    form = {}
    for tag in re.findall(r"<input[^>]*>", page.text.rpartition("<form")[2]):
        found = {name: html.unescape(value) for name, value in re.findall(r'([\w-]+)="([^"]*)"', tag)}
        if found.get("type") != "checkbox" or " checked" in tag:
            form.setdefault(found["name"], []).append(found.get("value", "on"))
    return form


def items(page):
    return re.findall(r'name="item" value="(\w+)"', page.text)


def submit(visitor, page, **changes):
    return visitor.post(page.request.full_path, **fields(page) | changes)


def key_of(page):
    return parse_qs(urlsplit(page.request.url).query).get("a", [None])[0]


def open_answer(visitor, words, part=WHY, name="hw"):
    listed = visitor.get(f"/marking/{name}/question", q=part).text
    return visitor.get(html.unescape(re.search(rf'href="([^"]*/answer[^"]*)">{words}', listed)[1]))
