"""Staff's decisions on the site: their effect, what the pages say of it, and the log."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest

from tests.web.helpers import HALF, RIGHT, served, words

HW = "/staff/assignments/hw"
ONLY_AVERAGE = RIGHT.partition("\n\n")[0]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("deciding")) as running:
        yield running


def graded(server, code, name="hw"):
    student = server.student()
    student.report = student.upload(name, code).request.path
    server.settle(name)
    return student


def decide(server, student, action, name="hw", **form):
    path = f"/staff/assignments/{name}/student/{action}?student={student.id}"
    return words(server.staff.post(path, **{"reason": "Asked", **form}))


def row_of(server, student, name="hw"):
    rows = server.staff.get(f"/staff/assignments/{name}/grades.csv").text.splitlines()
    return next((row for row in rows if row.startswith(f"{student.id},")), "")


def test_the_page_says_which_decision_wins(server):
    student = graded(server, HALF)
    assert "in force now" in decide(server, student, "override", score=2)
    page = decide(server, student, "override", score=0, part="average")
    assert re.search(r"no effect while change \d+ \(override of the whole grade\) stands", page)
    assert "in force now" not in page
    assert re.search(r"wins over change \d+ \(override of the whole", decide(server, student, "excuse"))
    assert re.search(r"no effect while change \d+ \(excuse\)", decide(server, student, "override", score=3))
    decide(server, student, "extend", until="2100-03-01T09:00")
    page = decide(server, student, "extend", until="2100-02-01T09:00")
    assert re.search(r"1 Mar 2100, 09:00 GMT No effect while change \d+ \(extension\)", page)
    assert "Handed in" in page and "UTC" not in page


def test_what_staff_set_is_shown_while_quiz_marks_wait_or_they_are_told(server):
    student = graded(server, HALF, "both")
    decide(server, student, "override", "both", score=1.5, part="variance")
    assert "2.5 of 3 points" in words(student.get(student.report))
    assert "only with their quiz marks" in decide(
        server, student, "comment", "both", comment="Hm", part="never_negative"
    )
    decide(server, student, "override", "both", score=4)
    assert "4 of 6" in words(student.get(student.report))
    assert "4 of 6" in words(student.get("/assignments/both"))


def test_a_task_that_is_overridden_to_full_points_is_lost_nowhere(server):
    student = graded(server, ONLY_AVERAGE)
    decide(server, student, "override", score=2, part="variance")
    assert "Not attempted" not in words(student.get(student.report))
    [row] = [row for row in server.staff.get(HW).text.split("<tr") if f">{student.id}</a></td>" in row]
    assert "variance" not in row.partition("</tr>")[0]


def test_grades_by_override_alone_are_counted(server):
    student = server.student()
    decide(server, student, "override", "shut", score=3)
    assert ",graded,3," in row_of(server, student, "shut")
    assert "shut" in server.staff.get("/staff/term.csv").text.splitlines()[0]


def test_a_double_click_decides_once(server):
    student, tabs = server.student(), [copy(server.staff), copy(server.staff)]
    once = re.search(
        r'name="once" value="(\w+)"', server.staff.get(f"{HW}/student", student=student.id).text
    )[1]
    path = f"{HW}/student/comment?student={student.id}"
    with ThreadPoolExecutor(2) as both:
        list(both.map(lambda tab: tab.post(path, comment="Well done", once=once), tabs))
    assert "That is recorded" in words(server.staff.post(path, comment="Well done", once=once))
    assert len(server.book.decisions("hw", student.id)) == 1


def test_a_time_is_set_and_a_student_dropped_and_both_are_undone_from_the_log(server):
    student = graded(server, RIGHT)
    decide(server, student, "time", when="2100-01-16T10:00", number=1)
    assert ",graded,2.7," in row_of(server, student)
    decide(server, student, "drop")
    assert row_of(server, student) == ""
    assert "Left out of this assignment: 1 student" in words(server.staff.get(HW))
    log = server.staff.get(f"{HW}/log", student=student.id)
    assert re.search(r"Time of handing in to \D*16 Jan\w* 2100, 10:00", words(log))
    for number in re.findall(r'name="number" value="(\d+)"', log.text):
        assert "Undone" in words(server.staff.post(f"{HW}/undo", number=number))
    assert ",graded,3," in row_of(server, student)


def test_a_groups_comment_is_undone_from_the_log(server):
    first, _ = (graded(server, RIGHT.replace("** 2", "** 6")) for _ in range(2))
    task = server.book.result(server.book.attempts("hw", first.id)[0].id).tasks[1]
    server.staff.post(f"{HW}/comments", part=task.id, behaviour=task.behaviour, comment="Square it")
    assert "Square it" in words(first.get(first.report))
    number = re.search(r'name="number" value="(\d+)"', server.staff.get(f"{HW}/log").text)[1]
    server.staff.post(f"{HW}/undo", number=number)
    assert "Square it" not in words(first.get(first.report))


def test_a_colleagues_decision_moves_the_live_pages_that_it_concerns(server):
    student, other = server.student(), server.student()

    def states():
        return [server.staff.get(f"{HW}/state", **query).json["state"] for query in queries]

    queries = [{}, {"student": student.id}, {"student": other.id}]
    before = states()
    decide(server, student, "override", score=1)
    assert [old != new for old, new in zip(before, states(), strict=True)] == [True, True, False]


def test_a_regrade_says_whose_score_moved_and_why(tmp_path):
    with served(tmp_path) as server:
        moves, stays = graded(server, HALF), graded(server, RIGHT)
        solution = tmp_path / "course/reference/spread/solution.py"
        solution.write_text(
            solution.read_text().replace("points=2,", "points=1.0,").replace("points=1,", "points=2,")
        )
        server.staff.post(f"{HW}/regrade")
        server.settle("hw")
        page = words(server.staff.get(HW))
        assert f"Scores that regrading moved: 1 Sample 0 ({moves.id}): 1 to 2 (checks changed)" in page
        assert "1 to 2 (checks changed)" in words(server.staff.get(f"{HW}/log"))
        assert "to 2" not in words(server.staff.get(f"{HW}/log", student=stays.id))
