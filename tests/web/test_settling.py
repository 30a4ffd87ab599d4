"""Grades that wait for staff, the sheets that take grades away, and links after a restore."""

import re
from datetime import UTC, datetime
from io import BytesIO

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.intake.roster import parse_roster
from grader.web import invitations
from grader.web.backup import back_up
from grader.web.sign_in import Links
from grader.web.site import Site
from tests.web.helpers import HALF, RIGHT, served, words

CLASS_PAGE = "/staff/assignments/hw"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("settling")) as running:
        yield running


def row_of(server, student):
    rows = server.staff.get(f"{CLASS_PAGE}/grades.csv").text.splitlines()
    return next(row for row in rows if row.startswith(f"{student.id},")).split(",")[2:4]


def test_a_held_grade_is_shown_and_settled_on_the_site(server):
    first, second = server.student(), server.student()
    for student in (first, second):
        student.upload("hw", HALF.replace("    centre =", "    import no_such_library\n    centre ="))
    server.settle("hw")
    assert row_of(server, first) == ["held", ""]
    review = words(server.staff.get(f"{CLASS_PAGE}/grades.csv", review=""))
    assert f"press Settle on the class page: Sample 0 ({first.id}), Sample 1 ({second.id})" in review
    assert "no total until" in words(server.staff.get("/staff/term.csv", review=""))
    assert "This grade is held" in words(server.staff.get(f"{CLASS_PAGE}/student", student=first.id))
    server.staff.post(f"{CLASS_PAGE}/settle?student={first.id}", heading="missing-library")
    assert (row_of(server, first), row_of(server, second)) == (["graded", "1"], ["held", ""])
    assert 'value="missing-library"' in server.staff.get(CLASS_PAGE).text
    page = server.staff.post(f"{CLASS_PAGE}/settle", heading="missing-library")
    assert row_of(server, second) == ["graded", "1"]
    server.staff.post(f"{CLASS_PAGE}/settle", undo=re.search(r'name="undo" value="(\d+)"', page.text)[1])
    assert row_of(server, second) == ["held", ""]


def test_staff_are_warned_when_an_extension_follows_a_release(server):
    student = server.student()
    server.staff.post("/staff/assignments/both/release", released="yes")
    server.staff.post(f"{CLASS_PAGE}/release", released="yes")
    page = server.staff.post(f"{CLASS_PAGE}/student/extend?student={student.id}", until="2100-02-01T09:00")
    server.staff.post(f"{CLASS_PAGE}/release", released="no")
    assert f"Answers have been shown while an extension runs for {student.id}" in words(page)


def test_an_absurd_extension_is_refused_and_a_stored_one_breaks_no_page(server):
    student = server.student()
    report = student.upload("hw", RIGHT).request.path
    server.settle("hw")
    for until in ("9999-12-31T23:59", "0001-01-01T00:00"):
        page = server.staff.post(f"{CLASS_PAGE}/student/extend?student={student.id}", until=until)
        assert "Nothing was changed" in words(page)
    never = datetime.max.replace(tzinfo=UTC)
    server.book.record(Change(kind="extension", assignment="hw", who="old", student=student.id, time=never))
    pages = [student.get(path) for path in ("/assignments", "/assignments/hw", report)]
    for path in ("", "/grades.csv", "/grades.xlsx", "/student"):
        pages.append(server.staff.get(CLASS_PAGE + path, student=student.id))
    assert [page.status_code for page in pages] == [200] * 7
    assert "Undo extension" in words(pages[-1])


def worksheet(participant):
    return (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments\n"
        f"Participant {participant},Ada Okafor,ada@example.edu,No submission,,30.00,Yes,-,-,\n"
    ).encode()


def test_each_assignment_asks_for_its_own_moodle_worksheet(tmp_path):
    with served(tmp_path) as server:
        roster = parse_roster("Grades-hw.csv", worksheet(11))
        invitations.enrol(server.book, roster, "test")
        (ada,) = server.book.roster()
        server.links[ada] = invitations.reissue(server.book, "student", ada, "test")[1]
        for name in ("hw", "both"):
            server.student(ada).upload(name, RIGHT)
            server.settle(name)

        def fill(name, content):
            return server.staff.post(f"/staff/assignments/{name}/sheet", sheet=(BytesIO(content), "w.csv"))

        refusal = server.staff.post("/staff/assignments/both/sheet")
        assert (refusal.status_code, "grading worksheet of Homework 2" in refusal.text) == (422, True)
        assert fill("hw", b"id\nada\n").status_code == fill("hw", b"").status_code == 422
        fill("hw", worksheet(11))
        assert "also filled in for: Homework 1" in words(fill("both", worksheet(11)))
        assert "also filled in" not in words(fill("both", worksheet(57)))
        filled = server.staff.get("/staff/assignments/both/sheet.csv").text
        assert "Participant 57,Ada Okafor,ada@example.edu,No submission,15," in filled


def test_a_restored_backup_revives_no_link(server, tmp_path):
    course = server.site.catalogue.edition().course
    students = revoked, replaced, _ = server.student(), server.student(), server.student()
    with Gradebook(server.site.folder) as book:
        back_up(course, book, tmp_path / "backup")
    invitations.revoke(server.book, "student", revoked.id, "test")
    invitations.reissue(server.book, "student", replaced.id, "test")
    with Site(course, tmp_path / "backup", server.site.address) as restored:
        links = Links(restored.book)
        assert [bool(links.owner(each.token)) for each in students] == [False, False, True]
        assert sorted(restored.ended_again) == sorted([revoked.id, replaced.id])


def test_unmatched_work_is_given_or_dismissed_on_the_site(tmp_path):
    with served(tmp_path) as server:
        (tmp_path / "work").mkdir()
        for name, code in (("ann", HALF), ("stranger", RIGHT), ("passer", HALF + "# Not mine\n")):
            (tmp_path / "work" / f"{name}.py").write_text(code)
        options = ["--course", tmp_path / "course", "--out", server.site.folder, "--jobs", 1]
        graded = CliRunner().invoke(main, map(str, ["grade", "hw", tmp_path / "work", *options]))
        page = server.staff.get(CLASS_PAGE).text
        numbers = {
            label: number for number, label in re.findall(r'"owner-(\d+)">Whose is <bdi>([a-z]+)', page)
        }
        assert numbers.keys() == {"stranger", "passer"}, graded.output
        server.staff.post(f"{CLASS_PAGE}/settle", give=numbers["stranger"], owner="bob")
        assert "Whose is" not in server.staff.post(f"{CLASS_PAGE}/settle", dismiss=numbers["passer"]).text
        server.settle("hw")
        assert "3 of 3" in words(server.student("bob").get("/assignments/hw"))
