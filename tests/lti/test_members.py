"""The roster and the staff follow the LMS, and nobody is taken for another."""

from flask import request

from grader.intake.roster import parse_roster
from grader.lti import tool
from grader.web import invitations
from tests.lti.helpers import PAGE
from tests.lti.peer import ASSISTANT, CLAIM, INSTRUCTOR, LEARNER
from tests.web.helpers import Visitor, read_links, until, words


def test_choosing_an_assignment_at_once_does_not_put_off_the_first_roster(unregistered, monkeypatch):
    monkeypatch.setattr(tool, "SECONDS_BETWEEN_LOOKS", 1)
    monkeypatch.setattr(tool, "_SECONDS_BETWEEN_EAGER_READS", 1000)
    unregistered.connect("hw")
    assert "ann@lms.example" in unregistered.book.roster()


def test_the_roster_follows_every_page_of_the_list_and_never_part_of_it(lms, peer):
    ann = lms.launch("ann").client
    lms.override("ann", 2)
    del peer.members["ann"]
    peer.members["bob"]["status"] = "Inactive"
    for number in range(5):
        peer.add(f"new{number}", f"New {number}")
    before = lms.book.roster()
    assert set(before) == {"ann@lms.example", "bob@lms.example", "signal@lms.example"}

    elsewhere = {"Link": f'<{peer.address.replace("127.0.0.1", "localhost")}/members>; rel="next"'}
    for reason, trouble in {
        "500": lambda: ("", 500) if request.args.get("start") == "4" else None,
        "lists nobody": lambda: {"members": []},
        "do not end": lambda: ({"members": []}, {"Link": '</members>; rel="next"'}),
        "another host": lambda: ({"members": []}, elsewhere),
        "reply could not be read": lambda: "<html>",
    }.items():
        peer.trouble["members"] = trouble
        lms.staff.post(f"{PAGE}/hurry")
        until(lambda reason=reason: reason in (lms.site.lti.registry.courses()[0].problem or ""))
        assert reason in words(lms.staff.get(PAGE))
        assert lms.book.roster() == before

    peer.trouble.clear()
    lms.update()
    assert set(lms.book.roster()) == {"signal@lms.example", *(f"new{n}@lms.example" for n in range(5))}
    assert lms.signed_in(ann) is None
    peer.add("ann", "Ann Married", email="changed@lms.example")
    assert lms.launch("ann").user == ("student", "ann@lms.example")
    assert lms.ledger().standing("ann@lms.example").score == 2


def test_personal_links_go_on_working_and_a_namesake_waits_for_staff(unregistered, peer):
    lms = unregistered
    sheet = b"id,name,email,group\n1,Ann E.,ANN@lms.example,Owls\n2,Cy Twin,cy@home.example,\n3,Di Guest,,\n"
    links = read_links(invitations.enrol(lms.book, parse_roster("class.csv", sheet), "test")[1])
    peer.add("cy", "Cy Twin", email="twin1@lms.example")
    peer.add("cy2", "Cy Twin", email="twin2@lms.example")
    lms.connect("hw")
    assert lms.launch("ann").user == lms.signed_in(Visitor(lms.app, links["1"]).client) == ("student", "1")
    assert (lms.book.placements()["1"].group, lms.book.roster()["3"]) == ("Owls", "Di Guest")

    assert "confirm who you are" in words(lms.launch("cy"))
    assert "twin2@lms.example" in words(lms.staff.get(PAGE))
    lms.staff.post(f"{PAGE}/identify", account=f"{peer.address} cy2", student="2")
    assert [lms.launch(user).user[1] for user in ("cy", "cy2")] == ["twin1@lms.example", "2"]
    stale = lms.staff.post(f"{PAGE}/identify", account=f"{peer.address} cy", student="2")
    assert stale.status_code == 422

    invitations.revoke(lms.book, "student", "1", "test")
    assert "revoked" in words(lms.launch("ann"))


def test_a_number_alone_hands_nobody_anothers_work(unregistered, peer):
    sheet = b"id,name\n1,Cy Real\n2,Di Real\n3,\n"
    invitations.enrol(unregistered.book, parse_roster("class.csv", sheet), "test")
    for user, name, number in [
        ("cy", "Cy M. Real", "1"),
        ("eve", "Eve Other", "2"),
        ("fay", "Fay Other", "3"),
    ]:
        peer.add(user, name, lis_person_sourcedid=number)
    unregistered.connect("hw")
    assert [unregistered.launch(user).user for user in ("cy", "eve", "fay")] == [("student", "1"), None, None]
    unregistered.staff.post(f"{PAGE}/identify", account=f"{peer.address} eve", student="")
    assert unregistered.launch("eve").user == ("student", "eve@lms.example")


def test_staff_have_their_rights_for_as_long_as_the_lms_says(lms, peer):
    peer.add("hal", "lecturer", ASSISTANT)
    hal = lms.launch("hal").client
    assert lms.signed_in(hal) == ("assistant", "lecturer (LMS)")
    for roles, expected in [(INSTRUCTOR, ("staff", "lecturer (LMS)")), (LEARNER, None)]:
        peer.members["hal"]["roles"] = roles
        lms.update()
        assert lms.signed_in(hal) == expected
    assert lms.launch("hal").user == ("student", "hal@lms.example")

    # Moodle lists a teacher who may not edit as a learner, and launches them as an instructor.
    assert lms.launch("bob", claims={CLAIM + "roles": INSTRUCTOR}).user[0] == "assistant"
    assert "bob@lms.example" not in lms.book.roster()
    assert "switch back" in words(lms.launch("tess", claims={CLAIM + "roles": LEARNER}))

    tess = lms.launch("tess").client
    lms.staff.post(f"{PAGE}/disconnect", id=lms.site.lti.registry.courses()[0].id)
    assert (lms.signed_in(tess), lms.launch("ann").user) == (None, None)
    assert lms.site.links.staff() == {"Lecturer": "staff"}
    assert "ann@lms.example" in lms.book.roster()


def test_sections_come_from_canvas(lms):
    custom = {"assignment": "hw", "sections": '["Lab A", "Lab B"]', "login": "$User.username"}
    lms.launch("ann", claims={CLAIM + "custom": custom})
    lms.update()
    assert lms.book.placements()["ann@lms.example"].section == "Lab A, Lab B"
