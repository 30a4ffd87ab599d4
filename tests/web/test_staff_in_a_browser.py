"""Rosters, teams and the class's list in a real browser, at the width of a phone."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.web.helpers import HALF, SETTINGS, read_links, server_process, write_course
from tests.web.test_browser import PHONE, hand_in, inspect, press

PROJECT = '[assignments.project]\ntitle = "Project"\ntopics = ["spread"]\nteams = "students"\nteam_size = 3\n'
LONG_ID = "maximiliana.wolfeschlegelsteinhausen@students.northern-polytechnic.example.edu"
ROSTER = (
    "id,name,email,section\nann,Ann Example,0@example.edu,Lab 1\ns1,Sample 1,4@example.edu,Lab 1\n"
    f"{LONG_ID},Ada Okafor,,Lab 2\n2400261,Łukasz O'Neil,5@example.edu,Lab 2\nb17,Bob,1@example.edu,Lab 2\n"
    + "".join(f"z{number},Newcomer {number},,\n" for number in range(55))
)


@pytest.fixture
def live(tmp_path):
    write_course(tmp_path, SETTINGS + PROJECT)
    with server_process(tmp_path) as process:
        process.links = read_links(tmp_path / "graded" / "links.csv")
        process.staff_link = (tmp_path / "graded" / "staff-link.txt").read_text().strip()
        yield process
    assert "Traceback" not in process.said, process.said


@pytest.fixture
def signed_in(browser):
    with ExitStack() as contexts:

        def open_link(link):
            page = contexts.enter_context(browser.new_context(viewport=PHONE)).new_page()
            page.goto(link)
            expect(page.get_by_role("heading", level=1)).to_have_text("Assignments")
            return page

        yield open_link


def test_a_roster_a_team_and_the_list_of_the_class(live, signed_in):
    staff, ann, mate = (signed_in(each) for each in (live.staff_link, live.links["ann"], live.links["s1"]))
    staff.goto(f"{live.address}/staff/rosters")
    staff.get_by_label("A class list").set_input_files(
        {"name": "term.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    )
    staff.get_by_role("button", name="See what would change").click()
    inspect(staff, "roster-review", "Joined to an existing person")
    staff.get_by_role("button", name="Confirm the roster").click()
    inspect(staff, "rosters", "term.csv is in force")

    ann.goto(f"{live.address}/assignments/project/team")
    ann.get_by_label("Their id").fill("4@example.edu")
    press(ann, "button", "Invite")
    inspect(ann, "team", "Invited")
    mate.goto(ann.url)
    inspect(mate, "team-invited", "Ann Example")
    press(mate, "button", "Join")
    press(mate, "link", "Project")
    hand_in(mate, HALF)
    expect(mate.locator(".score")).to_have_text("1 of 3 points")

    class_page = f"{live.address}/staff/assignments/project"
    staff.goto(f"{class_page}/student?student=ann")
    staff.get_by_text("Override points").click()
    staff.get_by_label("Points", exact=True).fill("2")
    staff.locator("#override-reason").fill("Appeal")
    staff.get_by_role("button", name="Set the points").dblclick()
    inspect(staff, "staff-member", "recorded for ann and s1")
    expect(staff.get_by_role("button", name="Undo override")).to_have_count(1)
    for name, text in (("teams", "Team 1"), ("log", "for all of Team 1")):
        staff.goto(f"{class_page}/{name}")
        inspect(staff, f"staff-{name}", text)

    staff.goto(class_page)
    inspect(staff, "staff-class", "Ada Okafor")
    rows, search = staff.locator(".roll tbody tr"), staff.get_by_label("Search")
    for media, width in (("print", 680), ("screen", PHONE["width"])):
        staff.emulate_media(media=media)
        staff.set_viewport_size({"width": width, "height": 800})
        score = rows.filter(has_text=LONG_ID).locator(".right").bounding_box()
        assert score["x"] + score["width"] < width - 20
    staff.get_by_role("button", name="Show more").press("Enter")
    expect(rows.nth(50).get_by_role("link")).to_be_focused()
    for typed, name in (("lukasz", "Łukasz"), ("o’neil", "Łukasz"), ("Okafor, Ada", "Ada")):
        search.fill(typed)
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(name)
    staff.get_by_role("button", name="Score").click()
    rows.get_by_role("link").click()
    expect(staff.get_by_role("heading", name="Decide")).to_be_visible()
    staff.go_back()
    expect(search).to_have_value("Okafor, Ada")
    expect(rows).to_have_count(1)
    expect(staff.locator("th[aria-sort]")).to_have_text("Score")

    live.terminate()
    expect(staff.locator(".live")).to_contain_text("The server does not answer")
