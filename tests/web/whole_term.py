"""A course in the middle of its term, with something on every page, and the addresses of those pages."""

from contextlib import contextmanager
from io import BytesIO

from grader.course.folder import Course
from grader.web import invitations
from grader.web.site import Site
from tests.engine.bikes import cells_of
from tests.engine.helpers import notebook
from tests.web.exercise_course import write_exercises
from tests.web.helpers import HALF, RIGHT, Served, Visitor
from tests.web.marking_class import items, key_of, open_answer, submit
from tests.web.term_helpers import ONE_NUMBER, from_now, handed_in

SETTINGS = """
title = "Statistics 1: Describing data"
timezone = "Europe/London"
libraries = ["numpy"]
term = {{ slip_days = 1, letters = {{ A = 90, B = 50, F = 0 }} }}
categories.homework = {{ title = "Homework", weight = 60 }}
categories.exams = {{ title = "Exams", weight = 40 }}

[assignments.lab]
title = "Lab 1: Sums"
topics = ["sums"]
category = "homework"

[assignments.hw]
title = "Homework 1: Spread"
topics = ["spread"]
category = "homework"
deadline = {past}
late_percent_per_day = 10
max_attempts = 5

[assignments.quiz]
title = "Quiz 1"
quizzes = ["spread"]
category = "homework"
deadline = {soon}

[assignments.project]
title = "Project: House prices"
topics = ["houses"]
category = "homework"
teams = "students"
team_size = 3
deadline = {soon}

[assignments.exam]
title = "Midterm"
{one_number}
category = "exams"
minutes = 50
max_attempts = 1

[assignments.talk]
title = "Presentation"
offline = true
points = 10
category = "exams"

[assignments.later]
title = "Homework 2"
topics = ["future"]
category = "homework"
opens = 2100-03-01T09:00:00
"""
ROSTER = """id,name,email,section
ann,Ann Example,ann@example.edu,Morning
s0,Sample Student,s0@example.edu,Morning
s1,Zoë Ångström,s1@example.edu,Evening
a.very.long.address@students.northern-polytechnic.example.edu,Long Address,,Evening
"""
HOUSES = '''"""House prices"""
from grader import task

@task(points=5)
def prices(sizes):
    """A price for each size."""
    return sizes
'''
HOUSE_CHECKS = """
def test_prices(student, leaderboard):
    sizes = list(range(20))
    error = leaderboard(lambda a, b: abs(a - b).mean(), sizes, student.prices(sizes), better="lower")
    assert error < 2
"""
WHY = "sums/q2"
REASONS = {
    "ann": "Each number is added once, so the total is $\\sum x_i$.",
    "s0": "It adds up.\n\n```python\ntotal = " + " + ".join(["numbers[0]"] * 14) + "\n```",
    "s1": "I do not know.",
}


def write_term(folder):
    root = write_exercises(folder)
    settings = SETTINGS.format(past=from_now(days=-2.5), soon=from_now(days=3), one_number=ONE_NUMBER)
    (root / "course.toml").write_text(settings)
    (folder / "class.csv").write_text(ROSTER)
    houses = root / "reference" / "houses"
    houses.mkdir()
    (houses / "solution.py").write_text(HOUSES)
    (houses / "checks.py").write_text(HOUSE_CHECKS)
    rubric = '[q2]\nitems = [{ points = 1, text = "Says that each number is added" }]\n'
    (root / "reference" / "sums" / "rubric.toml").write_text(rubric)
    return Course(root)


@contextmanager
def whole_term(folder):
    """A server, whose `pages` are the addresses for each role, and whose `visitors` are signed in."""
    course = write_term(folder)
    with Site(course, folder / "graded", "http://localhost", jobs=1) as site:
        site.queue.start()
        server = Served(site, folder)
        students = {name: server.student(name) for name in REASONS}
        ann, staff = students["ann"], server.staff
        marker = Visitor(server.app, invitations.reissue(site.book, "assistant", "Marker", "test")[1])
        for name, reason in REASONS.items():
            own = {"total = ": "total = sum(numbers)", "answer here": reason}
            cells = [
                (kind, next((new for old, new in own.items() if old in text), text))
                for kind, text in cells_of(course, solved=False, topic="sums")
            ]
            students[name].upload("lab", notebook(*cells), "sums.ipynb")
        handed_in(server, "hw", students["s0"], RIGHT, days=-3)
        attempt = handed_in(server, "hw", ann, HALF)
        ann.post("/assignments/project/team/invite", who="s0")
        ann.upload("project", "def prices(sizes):\n    return [size + 1 for size in sizes]\n", "houses.py")
        students["s0"].post("/assignments/exam/start")
        staff.post("/staff/assignments/talk/scores", scores=(BytesIO(b"id,score\nann,8\ns0,9\n"), "talk.csv"))
        server.settle("lab")
        server.settle("project")

        for start in ("Each number", "It adds up"):
            desk = open_answer(marker, start, WHY, "lab")
            answer = f"q={WHY}&a={key_of(desk)}"
            submit(marker, desk, action="save", item=items(desk), comment="Clearly put.")
        staff.post("/staff/marking/lab/release", released="yes")
        ann.post("/assignments/lab/regrades", part=WHY, reason="Please look at my formula again.")
        offer = staff.post(
            "/staff/rosters", roster=(BytesIO(f"{ROSTER}new,Newcomer,,\n".encode()), "new.csv")
        )

        marking = [
            *("/marking", "/marking/lab", f"/marking/lab/question?q={WHY}", f"/marking/lab/finished?q={WHY}"),
            *(f"/marking/lab/answer?{answer}", f"/marking/lab/notebook?{answer}"),
            *("/marking/lab/requests", "/marking/lab/request?number=1"),
        ]
        server.visitors = {"student": ann, "assistant": marker, "staff": staff}
        server.pages = {
            "nobody": ["/", "/sign-in", "/nowhere"],
            "student": [
                *("/assignments", "/grades", "/assignments/hw", f"/assignments/hw/attempts/{attempt.id}"),
                *("/assignments/hw/exercises/spread", "/assignments/quiz/quiz", "/assignments/exam"),
                *(
                    "/assignments/project/team",
                    "/assignments/project/leaderboard",
                    "/assignments/lab/regrades",
                ),
                *("/practice", "/lessons/free", "/exercises/sums", "/practice/free/variance_by_hand/1"),
                "/exercises/free/solution?given_up=variance",
            ],
            "assistant": marking,
            "staff": [
                *marking,
                *("/staff/assignments", "/staff/assignments/hw", "/staff/assignments/hw/student?student=ann"),
                *(
                    "/staff/assignments/talk",
                    "/staff/assignments/talk/log",
                    "/staff/assignments/exam/sittings",
                ),
                *("/staff/assignments/project/teams", "/staff/assignments/project/leaderboard"),
                *(
                    "/staff/assignments/lab/grades.csv?review",
                    "/staff/term",
                    "/staff/term/student?student=ann",
                ),
                *("/staff/people", "/staff/rosters", offer.request.path, "/staff/lms", "/lessons/free"),
            ],
        }
        yield server
