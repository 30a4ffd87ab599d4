"""The term on the site: totals, sections, accommodations and teams, with no unreleased mark in a student's view."""

import csv
from io import BytesIO, StringIO

import pytest

from grader.gradebook.stored import WHOLE_COURSE
from grader.intake.roster import parse_roster
from grader.web.site import Site
from tests.marking.helpers import HOW, WHY, Room
from tests.web.helpers import HALF, NAMES, RIGHT, Served, served
from tests.web.term_helpers import ONE_NUMBER, from_now, handed_in, text


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    homework = 'topics = ["spread"]\ncategory = "homework"\npoints = 12\nlate_percent_per_day = 25\n'
    settings = f"""
        term = {{ slip_days = 1, letters = {{ A = 90, B = 50, F = 0 }} }}
        categories.homework = {{ weight = 40, drop_lowest = 1 }}
        categories.quizzes = {{ weight = 60 }}
        [assignments.one]
        {homework}deadline = {from_now(days=-9)}
        [assignments.two]
        {homework}deadline = {from_now(days=-1.5)}
        sections.Evening.deadline = {from_now(days=1)}
        [assignments.project]
        {homework}deadline = {from_now(days=-0.5)}
        teams = "roster"
        [assignments.quiz]
        {ONE_NUMBER}
        category = "quizzes"
        deadline = {from_now(days=1)}
        [assignments.once]
        {ONE_NUMBER}
        weight = 0
        max_attempts = 1
    """
    with served(tmp_path_factory.mktemp("term"), settings) as server:
        places = {"ann": "Evening,", "s38": "Day,Red", "s39": "Day,Red"}
        rows = "".join(f"{each},{name},{places.get(each, 'Day,')}\n" for each, name in NAMES.items())
        roster = parse_roster("class.csv", f"id,name,section,group\n{rows}".encode())
        server.book.set_roster(WHOLE_COURSE, roster, "test")
        for name in ("one", "two", "project"):
            handed_in(server, name, server.student("bob"), RIGHT, days=-10)
        yield server


def row_of(term, path, student):
    rows = csv.DictReader(StringIO(term.staff.get(path).text))
    return next(row for row in rows if row["student"] == student)


def test_a_student_staff_and_the_export_have_one_total(term):
    student = term.student()
    handed_in(term, "one", student, HALF, days=-10)
    handed_in(term, "two", student, RIGHT)
    own = text(student.get("/grades"))
    assert "54.17% B so far" in own and "0 of 1 left" in own
    assert (
        "one 4 of 12 two 1 slip day 25% off for lateness 9 of 12 project Dropped Not handed in 0 of 12" in own
    )
    assert f"{NAMES[student.id]} 54.17 B {student.id} Day" in text(term.staff.get("/staff/term"))
    assert "54.17% B" in text(term.staff.get("/staff/term/student", student=student.id))
    row = row_of(term, "/staff/term.csv", student.id)
    wanted = {
        "percent": "54.17",
        "letter": "B",
        "section": "Day",
        "dropped": "project",
        "slip_days_left": "0",
    }
    assert wanted.items() <= row.items()
    row = list(row_of(term, "/staff/assignments/two/grades.csv", student.id).items())
    assert row[-4:-2] == [("section", "Day"), ("slip_days", "1")]
    assert [points for _, points in row[-2:]] == ["4", "8"]


def test_a_section_has_its_own_deadline(term):
    ann = term.student("ann")
    assert "two Not due yet" in text(ann.get("/grades"))
    assert "late" not in text(ann.get("/assignments/two")).partition("What to do")[2]


def test_each_member_of_a_team_has_their_own_slip_days_and_decisions(term):
    thrifty, spent = term.student("s38"), term.student("s39")
    handed_in(term, "one", spent, RIGHT, days=-8.5)
    thrifty.upload("project", RIGHT)
    term.settle("project")
    assert "project 1 slip day 12 of 12" in text(thrifty.get("/grades"))
    assert "project 25% off for lateness 9 of 12" in text(spent.get("/grades"))
    term.staff.post("/staff/term/accommodate?student=s39", days="1")
    assert "1 of 1 left" in text(spent.get("/grades")) and "0 of 1 left" in text(thrifty.get("/grades"))
    assert row_of(term, "/staff/assignments/project/grades.csv", "s39")["score"] == "12"


def test_more_attempts_are_for_one_student_and_can_be_undone(term):
    student, other = term.student(), term.student()
    address = f"/staff/term/accommodate?student={student.id}"
    assert "Nothing was changed" in text(term.staff.post(address, attempts="1.5"))
    term.staff.post(address, attempts="2", reason="A private matter")
    page = text(student.get("/assignments/once"))
    assert "3 of 3 left" in page and "private" not in page + text(student.get("/grades"))
    assert "1 of 1 left" in text(other.get("/assignments/once"))
    (given,) = term.book.decisions(WHOLE_COURSE, student.id)
    term.staff.post(f"/staff/term/undo?student={student.id}", number=given.id)
    assert "1 of 1 left" in text(student.get("/assignments/once"))


def test_the_total_tells_no_hidden_quiz_mark(term):
    right, wrong = term.student(), term.student()
    right.post("/assignments/quiz/quiz", hand_in="", **term.answers("quiz", right.id))
    answers = term.answers("quiz", wrong.id)
    wrong.post("/assignments/quiz/quiz", hand_in="", **answers | {answers["question"][0]: "-1"})
    term.settle("quiz")
    one, other = (text(each.get("/grades")).partition("Sign out")[2] for each in (right, wrong))
    assert one == other and "quiz Handed in" in one
    assert [row_of(term, "/staff/term.csv", each.id)["percent"] for each in (right, wrong)] == ["60", "0"]


def test_a_written_answer_is_no_zero_and_its_mark_waits_for_release(tmp_path):
    (tmp_path / "class.csv").write_text("id,name\nann,Ann Lee\n")
    course = Room(None, tmp_path / "course").course
    with Site(course, tmp_path / "graded", "http://localhost", jobs=1) as site:
        server, room = Served(site, tmp_path), Room(site.book, tmp_path / "same course")
        ann = server.student("ann")
        room.hand_in("ann", why="Because", how="So")
        unmarked = text(ann.get("/grades"))
        assert "No total yet" in unmarked and "Ann Lee Unsettled" in text(server.staff.get("/staff/term"))
        room.mark(WHY, "Because", "Names the cause")
        room.mark(HOW, "So")
        assert text(ann.get("/grades")) == unmarked
        assert "Ann Lee 90" in text(server.staff.get("/staff/term"))
        site.book.release("hw", "test")
        assert "90% so far" in text(ann.get("/grades"))


def test_a_paper_exams_scores_are_uploaded_and_shown(tmp_path):
    settings = """
        term.other_weights = [{ early = 0 }]
        categories = { early.weight = 40, late.weight = 60 }
        assignments.midterm = { offline = true, points = 50, category = "early" }
        assignments.final = { offline = true, points = 80, category = "late" }
    """
    with served(tmp_path, settings) as server:
        student, staff = server.student(), server.staff

        def upload(name, score):
            sheet = BytesIO(f"id,score\n{student.id},{score}\n".encode())
            return text(staff.post(f"/staff/assignments/{name}/scores", scores=(sheet, "exam.csv")))

        page = text(student.get("/assignments/final"))
        assert "Graded offline, for 80 points" in page and "No score" in page and "Hand in" not in page
        student.upload("final", RIGHT)
        assert not server.book.attempts("final")
        assert "Nothing was changed" in upload("final", 81)
        assert "Stored 1 new score" in upload("final", 60) and "Stored 1" in upload("midterm", 10)
        page = text(student.get("/grades"))
        assert "75% so far" in page and "late 100% of the course" in page and "10 of 50" in page
        assert "60 of 80" in text(staff.get("/staff/assignments/final/student", student=student.id))
