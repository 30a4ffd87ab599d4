"""Rosters that are uploaded to a running server."""

import html
import re
from io import BytesIO

import pytest

from grader.gradebook.rosters import start_with
from grader.intake.roster import parse_roster
from tests.web.helpers import RIGHT, read_links, served, words

PLAIN = "id,name,email\nann,Ann Example,0@example.edu\ns1,Sample 1,4@example.edu\n"
MOODLE = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
    "Participant {0}1,Ann Example,0@example.edu,No submission,,30.00,Yes,-,-,\n"
    "Participant {0}2,Sample 1,4@example.edu,No submission,,30.00,Yes,-,-,\n"
)


@pytest.fixture
def server(tmp_path):
    with served(tmp_path) as running:
        yield running


def offer(server, text, name=""):
    return server.staff.post("/staff/rosters", name=name, roster=(BytesIO(text.encode()), "new.csv"))


def confirm(server, page, **corrections):
    """Sends the page's form as a browser would, where the first of two fields with one name counts."""
    fields = re.findall(r'name="(same:[^"]*|digest)" value="([^"]*)"', page.text)
    form = {html.unescape(name): html.unescape(value) for name, value in reversed(fields)}
    return server.staff.post(
        page.request.path, **form | {f"same:{row}": to for row, to in corrections.items()}
    )


def test_nothing_changes_until_it_is_confirmed_and_then_at_once(server):
    leaver = server.student("s2")
    leaver.upload("hw", RIGHT)
    page = offer(server, PLAIN + "new,Nia Newcomer,nia@example.edu\n")
    assert "Added1 Dropped41 Joined0 Moved0 Unchanged2" in words(page)
    assert re.search(r"Sample 2 s2 ?Has handed in work", words(page))
    assert leaver.get("/assignments").status_code == 200
    assert "links-2.csv" in words(confirm(server, page))
    assert leaver.get("/assignments").status_code == 401
    assert confirm(server, page).status_code == 404
    assert "nia@example.edu" in server.staff.get("/staff/rosters/links/links-2.csv").text
    server.links |= read_links(server.site.folder / "links-2.csv")
    assert server.student("new").get("/assignments/hw").status_code == 200
    server.staff.post("/staff/rosters/links/links-2.csv")
    assert not (server.site.folder / "links-2.csv").exists()

    # Whoever has left keeps their name, and is counted apart.
    server.settle("hw")
    assert "0 of 3 handed in and 1 not on the roster" in words(server.staff.get("/staff/assignments"))
    assert "Sample 2 (s2)" in words(server.staff.get("/staff/assignments/hw"))


def test_the_lms_sheet_of_the_same_students_keeps_their_work_and_links(server):
    ann = server.student("ann")
    ann.upload("hw", RIGHT)
    server.settle("hw")
    page = offer(server, MOODLE.format(1))
    assert "Known as Ann Example ann, with work" in words(page)
    confirm(server, page)
    assert "3 of 3" in words(ann.get("/assignments/hw"))
    rows = server.staff.get("/staff/term.csv").text.splitlines()
    assert [row.split(",")[0] for row in rows[1:]] == ["0@example.edu", "4@example.edu"]


def test_staff_say_who_a_row_is_and_see_the_result_before_it_holds(server):
    ann = server.student("ann")
    page = offer(server, "id,name\n77,Anna Married\ns1,Sample 1\n")
    assert "Nobody has the id anne" in words(confirm(server, page, **{"77": "anne"}))
    again = confirm(server, page, **{"77": "ann"})
    assert "Confirm them again" in words(again) and "ann" in server.book.roster()
    confirm(server, again)
    assert "Anna Married" in words(ann.get("/assignments"))


def test_each_assignment_is_filled_into_its_own_sheet(server):
    for number, name in enumerate(("hw", "both"), 1):
        server.student("ann").upload(name, RIGHT)
        server.settle(name)
        assert "is in force" in words(confirm(server, offer(server, MOODLE.format(number), name)))
    for name, row in (("hw", "11,Ann Example,0@example.edu,No submission,30,"), ("both", "21,Ann Example")):
        server.staff.post(f"/staff/assignments/{name}/sheet")
        assert f"Participant {row}" in server.staff.get(f"/staff/assignments/{name}/sheet.csv").text
    assert "3 of 3" in words(server.student("ann").get("/assignments/hw"))
    server.staff.post("/staff/rosters/remove", name="hw")
    assert server.book.roster("hw") == server.book.roster()


def test_a_restart_with_the_old_file_undoes_no_upload(server):
    first = parse_roster("class.csv", PLAIN.encode())
    assert start_with(server.book, first, "test")
    assert "Nothing was changed" in words(offer(server, "colour\nred\n"))
    confirm(server, offer(server, PLAIN + "new,Nia Newcomer,nia@example.edu\n"))
    assert not start_with(server.book, first, "test")
    assert "new" in server.book.roster()


def test_a_canvas_login_that_is_an_address_is_where_the_link_goes(server):
    sheet = 'Student,ID,SIS User ID,SIS Login ID,Section\n"Wei, Lin",71,s2400261,lin@example.edu,A\n'
    confirm(server, offer(server, sheet))
    assert ",lin@example.edu,http" in server.staff.get("/staff/rosters/links/links-2.csv").text
