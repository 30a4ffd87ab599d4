"""Teams on the server: from the roster, and formed by students."""

import csv
import re
from io import StringIO

import pytest

from grader.intake.roster import parse_roster
from tests.web.helpers import HALF, NAMES, RIGHT, served, words

SETTINGS = """
timezone = "Europe/London"

[assignments.set]
topics = ["spread"]
teams = "roster"
deadline = 2100-01-15T23:59:00

[assignments.free]
topics = ["spread"]
teams = "students"
team_size = 3
max_attempts = 2

[assignments.past]
topics = ["spread"]
teams = "students"
team_size = 3
deadline = 2020-01-10T12:00:00

[assignments.both]
topics = ["spread"]
quizzes = ["spread/variance_by_hand", "spread/never_negative"]
teams = "roster"
max_attempts = 5
"""
GROUPS = {
    "s30": "Red",
    "s31": "Red",
    "s32": "red",
    "s33": "Blue",
    "s34": "Blue",
    "s35": "Gold",
    "s36": "Gold",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("teams"), SETTINGS) as running:
        sheet = StringIO()
        rows = [(student, name, GROUPS.get(student, "")) for student, name in NAMES.items()]
        csv.writer(sheet).writerows([("id", "name", "team"), *rows])
        running.book.set_roster("", parse_roster("class.csv", sheet.getvalue().encode()), "test")
        yield running


def scores(server, name, *students):
    server.settle(name)
    text = server.staff.get(f"/staff/assignments/{name}/grades.csv").data.decode("utf-8-sig")
    found = {row["student"]: row["score"] or row["status"] for row in csv.DictReader(StringIO(text))}
    return [found[getattr(each, "id", each)] for each in students]


def decide(server, name, student, action, **form):
    return server.staff.post(f"/staff/assignments/{name}/student/{action}?student={student}", **form)


def step(student, action, who="", name="free"):
    return words(student.post(f"/assignments/{name}/team/{action}", who=who))


def invited(founder, *others):
    for other in others:
        page = step(founder, "invite", other.id)
    return re.search(r"Team \d+", page)[0]


def test_one_hand_in_serves_the_team_and_a_members_own_decision_wins(server):
    red = ("s30", "s31", "s32")
    server.student("s30").upload("set", HALF)
    assert scores(server, "set", *red, "s33") == ["1", "1", "1", "missing"]
    [attempt] = server.book.attempts("set", "s31")
    assert "from Sample 30 for the team" in words(
        server.student("s31").get(f"/assignments/set/attempts/{attempt.id}")
    )
    assert server.student("s33").get(f"/assignments/set/attempts/{attempt.id}").status_code == 404

    decide(server, "set", "s32", "override", score="0", reason="Took no part")
    page = decide(server, "set", "s30", "override", score="2.5", reason="Appeal", **{"for": "team"})
    assert "For s32: It has no effect while" in words(page)
    assert scores(server, "set", *red) == ["2.5", "2.5", "0"]
    term = server.staff.get("/staff/term.csv").text.splitlines()
    assert [",2.5," in row for row in term if row.startswith(red)] == [True, True, False]

    [number] = [each.id for each in server.book.decisions("set", "s31")]
    decide(server, "set", "s31", "undo", number=number)
    assert scores(server, "set", *red) == ["1", "1", "0"]
    assert "Sample 31 (s31)" in words(server.staff.get("/staff/assignments/set/teams"))


def test_staff_move_a_student_and_can_undo_it(server):
    server.student("s33").upload("set", RIGHT)
    server.student("s37").upload("set", HALF)
    decide(server, "set", "s37", "move", team=" blue")
    assert scores(server, "set", "s34", "s37") == ["3", "3"]
    number = server.book.log("set", "s37")[-1].id
    server.staff.post("/staff/assignments/set/undo", number=number)
    assert scores(server, "set", "s34", "s37") == ["3", "1"]


def test_work_that_was_handed_in_alone_can_become_the_teams(server):
    server.student("s38").upload("set", RIGHT)
    decide(server, "set", "s38", "move", team="Gold")
    assert scores(server, "set", "s35", "s36", "s38") == ["3", "3", "3"]


def test_nobody_is_in_a_team_without_accepting_and_its_size_is_kept(server):
    founder, friend, unwilling, extra = (server.student() for _ in range(4))
    team = invited(founder, friend, unwilling)
    assert ["Invited to a team" in each.get("/assignments").text for each in (friend, extra)] == [True, False]
    assert "at most 3 members" in step(founder, "invite", extra.id)
    assert "withdrawn" in step(extra, "accept", team)
    assert "No student of this class goes by Sampel" in step(extra, "invite", "Sampel")
    step(friend, "accept", team)
    friend.upload("free", RIGHT)
    assert scores(server, "free", founder, friend, unwilling, extra) == ["3", "3", "missing", "missing"]
    step(unwilling, "decline", team)
    assert "withdrawn" in step(unwilling, "accept", team)


def test_changing_teams_gains_no_attempt(server):
    founder, friend, late, loner = (server.student() for _ in range(4))
    founder.upload("free", HALF)
    loner.upload("free", HALF)
    team = invited(founder, friend, loner)
    assert "You have a hand-in already" in step(loner, "accept", team)
    step(friend, "accept", team)
    assert "only the course staff can move you" in step(friend, "leave")
    friend.upload("free", HALF + "# Again\n")
    step(founder, "cancel", loner.id)
    step(late, "accept", invited(founder, late))
    for member in (founder, friend, late):
        assert "No attempts are left" in words(member.upload("free", RIGHT))
    assert scores(server, "free", founder, friend, late) == ["1", "1", "1"]
    decide(server, "free", late.id, "move", team="")
    assert "another team's hand-in" in step(late, "invite", "ann")


def test_an_invitation_ends_when_its_sender_leaves(server):
    founder, friend, third = (server.student() for _ in range(3))
    team = invited(founder, friend, third)
    step(friend, "accept", team)
    step(founder, "leave")
    assert "withdrawn" in step(third, "accept", team)


def test_teams_are_fixed_after_the_deadline_also_with_an_extension(server):
    late, other = server.student(), server.student()
    decide(server, "past", late.id, "extend", until="2100-01-01T09:00")
    assert "too late to change teams" in step(late, "invite", other.id, "past")
    assert "staff choose the teams" in step(late, "invite", other.id, "set")


def test_one_members_code_joins_anothers_quiz_answers(server):
    one, other = server.student("s33"), server.student("s34")
    one.post("/assignments/both/quiz", **server.answers("both", "s33"), hand_in="1")
    quiz, same = scores(server, "both", one, other)
    assert quiz == same and float(quiz) > 0
    other.upload("both", RIGHT)
    assert [float(each) for each in scores(server, "both", one, other)] == [float(quiz) + 3] * 2
