"""The pages for marking and for regrade requests, through their forms, and who may reach them."""

import re
from io import BytesIO

import pytest
from flask import url_for

from tests.web.helpers import words
from tests.web.marking_class import HOW, WHY, class_site, fields, items, key_of, open_answer, points, submit

MARKERS = {"desk", "marking", "replying"}


@pytest.fixture
def site(links, tmp_path):
    with class_site(tmp_path, links) as site:
        site.points = lambda part=WHY: points(site.book, tmp_path, part)
        yield site


def give(visitor, answer, *numbers, **more):
    page = open_answer(visitor, answer)
    return submit(visitor, page, action="save", item=[items(page)[each] for each in numbers], **more)


def release(site, released="yes"):
    return site.visit("Lecturer").post("/staff/marking/hw/release", released=released)


def test_every_route_as_every_role(site):
    sam = site.visit("Sam")
    give(sam, "It is the rain", 0)
    release(site)
    site.visit("s0").post("/assignments/hw/regrades", part=WHY, reason="Look again")
    query = {"q": WHY, "a": key_of(open_answer(sam, "It is the rain")), "number": 1}
    # Each argument takes its usual value here, or else any that its converter allows.
    usual = {"name": "hw", "topic": "bikes"}
    visitors = {name: site.visit(name) for name in (None, "s8", "Sam", "Lecturer")}
    tried = set()
    for rule in site.app.url_map.iter_rules():
        blueprint = rule.endpoint.partition(".")[0]
        if blueprint in ("entrance", "lti"):  # These are public.
            continue
        values = {
            name: usual.get(name) or min(getattr(converter, "items", [1]))
            for name, converter in rule._converters.items()
        }
        with site.app.test_request_context():
            path = url_for(rule.endpoint, **query | values)
        allowed = {"Sam", "Lecturer"} if blueprint in MARKERS else {"Lecturer"} if "/staff" in path else None
        for method in rule.methods & {"GET", "POST"}:
            for name, visitor in visitors.items():
                if allowed is None and name not in (None, "Sam"):
                    continue  # What students and instructors share is in test_access.py.
                if name in (allowed or ()) and blueprint not in {*MARKERS, "managing"}:
                    continue
                form = {"csrf_token": visitor.csrf, "released": "yes"} if method == "POST" else None
                headers = {"Authorization": f"Bearer {visitor.token}"} if name else {}
                status = visitor.client.open(path, method=method, data=form, headers=headers).status_code
                if name in (allowed or ()):
                    assert status in ((200, 303) if method == "GET" else (200, 303, 409, 422)), (path, name)
                else:
                    assert status == (403 if name else 401), (path, name)
                tried.add(blueprint)
    assert tried > {*MARKERS, "managing", "asking", "staff", "people"}
    assert site.visit("Kit").get("/marking/hw/request", number=1).status_code == 404
    assert "Look again" not in site.visit("s1").get("/assignments/hw/regrades").text


def test_names_are_hidden_until_asked_for_and_one_student_can_have_their_own_mark(site):
    sam = site.visit("Sam")
    page = open_answer(sam, "It is the rain")
    assert "The answer of 2 students" in words(page) and "Person" not in page.text
    assert "Person" not in sam.get("/marking/hw/question", q=WHY).text
    page = submit(sam, page, action="names", item=items(page)[0])
    assert "Person 1" in page.text
    submit(sam, page, action="save")  # The item is still ticked.
    own = sam.get("/marking/hw/answer", q=WHY, a=key_of(page), student="s1")
    submit(sam, own, action="save", adjustment="0,5")
    assert site.points() == {"s0": 1, "s1": 1.5}


@pytest.mark.parametrize(
    ("typed", "problem"),
    [({}, "Nothing is chosen"), ({"adjustment": "two"}, "not a number"), ({"adjustment": "9"}, "worth 4")],
)
def test_a_refused_mark_stores_nothing_and_keeps_the_comment(site, typed, problem):
    page = give(site.visit("Sam"), "Holidays", comment="A long comment", **typed)
    assert page.status_code == 409
    assert problem in words(page) and "A long comment</textarea>" in page.text
    assert site.points() == {}


def test_a_colleagues_mark_survives_even_a_second_press(site):
    sam, kit = site.visit("Sam"), site.visit("Kit")
    late = open_answer(kit, "Both")
    give(sam, "Both", 0, 1)
    refusal = submit(kit, late, action="save", item=items(late)[0], comment="Mine")
    assert "Sam has marked this answer" in words(refusal) and "Names rain; Mine" in words(refusal)
    submit(kit, refusal, action="save")
    assert site.points() == {"s3": 3}


def test_like_answers_get_one_mark_together_or_not_at_all(site):
    sam, kit = site.visit("Sam"), site.visit("Kit")
    page = open_answer(sam, "It is the rain")
    assert "It is all the rain" not in page.text
    page = submit(sam, page, action="like", item=items(page)[0], comment="Which season?")
    [like] = re.findall(r'name="also" value="(\w+)"', page.text)
    assert "It is all the rain" in page.text and "also" not in fields(page)
    assert "for 2 answers" in words(submit(sam, page, action="save", also=like))
    assert site.points() == {"s0": 1, "s1": 1, "s5": 1}
    sam.post(f"/marking/hw/undo?q={WHY}")
    assert site.points() == {}

    give(kit, "It is all", 1)
    refusal = submit(sam, page, action="save", also=like)
    assert "Kit has marked one of these answers" in words(refusal) and site.points() == {"s5": 2}
    submit(sam, refusal, action="save")
    assert site.points() == {"s0": 1, "s1": 1, "s5": 2}


def test_no_page_of_a_students_changes_with_their_marks_until_release(site):
    student, attempt = site.visit("s2"), site.book.attempts("hw", "s2")[0].id
    paths = [
        "/",
        "/assignments/hw",
        f"/assignments/hw/attempts/{attempt}",
        "/assignments/hw/regrades",
        "/grades",
    ]

    def seen():
        pages = [student.get(path) for path in paths]
        assert [page.status_code for page in pages] == [200] * len(paths)
        return [words(page) for page in pages]

    before, sam = seen(), site.visit("Sam")
    give(sam, "Strong wind", 1, adjustment="0.25", comment="Which season?")
    submit(sam, open_answer(sam, "On two", HOW), action="save", adjustment="1.5")
    assert seen() == before
    release(site)
    assert all("4.75" in page for page in seen()[:3])
    # Another student's second answer is marked, and their first is not.
    assert "4 points await marking" in words(site.visit("s8").get(f"/assignments/hw/attempts/{attempt + 6}"))
    assert " of 7" not in words(site.visit("s8").get("/"))
    release(site, "no")
    assert seen() == before


def test_a_rubric_edit_leaves_a_colleagues_edit_of_another_item(site):
    sam, kit = site.visit("Sam"), site.visit("Kit")
    give(sam, "Both", 0, 1)
    sams, kits = open_answer(sam, "Holidays"), open_answer(kit, "Holidays")
    rain, wind = items(sams)
    submit(sam, sams, **{f"rubric.points.{rain}": "0.5"})
    submit(kit, kits, **{f"rubric.points.{wind}": "3"})
    assert site.points() == {"s3": 3.5}
    assert "Someone else has changed" in words(submit(kit, kits, **{f"rubric.points.{rain}": "2"}))
    page = submit(sam, sams, **{"rubric.text.new": "Names holidays", "rubric.points.new": "0.25"})
    submit(sam, page, action="save")
    submit(sam, open_answer(sam, "Holidays"), delete=wind)
    assert site.points() == {"s3": 0.5, "s8": 0.25}
    lecturer = site.visit("Lecturer")
    assert "Written to bikes/rubric.toml" in words(lecturer.post("/staff/marking/hw/rubrics"))
    written = (site.folder.parent / "course/reference/bikes/rubric.toml").read_text()
    assert "Names holidays" in written and "wind" not in written


def test_points_typed_for_adding_are_not_saved_once_the_rubric_deducts(site):
    sam, kit = site.visit("Sam"), site.visit("Kit")
    page = sam.get("/marking/hw/next", q=HOW)
    submit(kit, open_answer(kit, "On two", HOW), **{"rubric.text.new": "Vague", "rubric.points.new": "-1"})
    assert "between adding and deducting" in words(submit(sam, page, action="save", adjustment="1"))
    assert site.points(HOW) == {}


def test_a_share_and_a_flag_decide_who_is_given_an_answer(site):
    lecturer, sam, kit = map(site.visit, ("Lecturer", "Sam", "Kit"))
    lecturer.post("/staff/marking/hw/share", marker="Sam", part=WHY, section="A")
    page = sam.get("/marking/hw/next", q=WHY)
    flagged = key_of(page)
    page = submit(sam, page, action="flag", colleague="Kit", note="Is this enough?")
    while key_of(page):
        assert key_of(page) != flagged
        page = submit(sam, page, action="save", adjustment="1")
    assert "Nothing is left for you here" in words(page)
    assert set() < site.points().keys() < {"s0", "s1", "s2", "s3", "s4"}
    assert "Is this enough?" in words(kit.get("/marking/hw"))
    assert "Mean by marker: Sam 1 on 3 answers" in words(lecturer.get("/marking/hw"))
    assert "Mean by marker" not in words(sam.get("/marking/hw"))


def test_a_sheet_goes_out_comes_in_whole_and_is_undone(site):
    lecturer = site.visit("Lecturer")

    def send(text):
        return words(lecturer.post("/staff/marking/hw/sheet", sheet=(BytesIO(text.encode()), "m.csv")))

    sheet = lecturer.get("/staff/marking/hw/marks.csv").text.replace("s8,q2,,", "s8,q2,2.5,")
    assert "No mark was stored" in send(sheet.replace("s2,q2,,", "s2,q2,50,"))
    assert site.points() == {}
    assert "Stored 1 row from m.csv" in send(sheet)
    assert site.points() == {"s8": 2.5}
    lecturer.post("/staff/marking/hw/sheet", undo="")
    assert site.points() == {}


def test_marks_show_after_release_and_a_request_reaches_its_marker(site):
    sam, student = site.visit("Sam"), site.visit("s2")
    give(sam, "Strong wind", 0, comment="Which season?")
    report = f"/assignments/hw/attempts/{site.book.attempts('hw', 's2')[0].id}"
    assert "Which season?" not in student.get(report).text
    assert student.post("/assignments/hw/regrades", part=WHY, reason="Early").status_code == 409
    release(site)
    page = student.get(report)
    assert all(each in page.text for each in ("Which season?", "Names rain", "<math", "/hw/regrades"))
    student.post("/assignments/hw/regrades", part=WHY, reason="I wrote <b>wind</b>")
    student.post("/assignments/hw/regrades", part="bikes/q1", reason="About the check")
    queue = words(sam.get("/marking/hw/requests"))
    assert "I wrote <b>wind</b>" in queue and "About the check" not in queue
    page = sam.get("/marking/hw/request", number=1)
    assert submit(sam, page, item=items(page)[1], reply=" ").status_code == 409
    submit(sam, page, item=items(page)[1], reply="So you did.")
    assert site.points() == {"s2": 2}
    lecturer = site.visit("Lecturer")
    page = lecturer.get("/marking/hw/request", number=2)
    assert fields(page)["points"] == ["1"]
    submit(lecturer, page, reply="It has full points.")
    told = words(student.get("/assignments/hw/regrades"))
    assert all(each in told for each in ("Changed from 1 to 2", "So you did.", "Kept at 1"))
    assert "Sam" not in told
    release(site, "no")
    assert "Changed" not in words(student.get("/assignments/hw/regrades"))
