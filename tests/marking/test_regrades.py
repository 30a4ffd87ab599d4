from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest

from grader.errors import GraderError
from grader.marking import regrades
from grader.marking.desk import NotFound
from grader.marking.log import full_log
from grader.marking.typed import Stale
from tests.marking.helpers import HOW, WHY, key_of

CAUSE, EXAMPLE, SUM = "Names the cause", "Gives an example", "essay/sum"


@pytest.fixture
def room(room):
    """Three gave one answer, and two of them are a team. Only that question is marked."""
    for student, team in {"ann": "Reds", "bo": "Reds", "cy": ""}.items():
        room.hand_in(student, "rain", checked=3, team=team)
    room.mark(WHY, "rain", CAUSE)
    room.book.release("hw", "head")
    return room


def ask(room, student="ann", part=WHY, reason="I gave an example.", days=0):
    regrades.ask(room.ledger(), student, part, reason, datetime.now(UTC) + timedelta(days=days))
    return regrades.requests(room.book, "hw")[-1]


def reply(room, request, *items, who="mia", **options):
    answer = room.marking().answer(WHY, key_of("rain"))
    seen = answer.own.get(request.student, answer).version
    options = {"mark": room.form(WHY, *items) if items else None, "seen": seen} | options
    regrades.reply(room.marking(who), request.id, "Looked again.", is_instructor=who == "head", **options)


def test_a_request_needs_a_release_an_open_window_a_mark_and_a_reason(room):
    for wrong in ({"days": 8}, {"part": HOW}, {"part": "essay/none"}, {"reason": " "}):
        with pytest.raises(GraderError):
            ask(room, **wrong)
    room.book.release("hw", "head", released=False)
    with pytest.raises(GraderError, match="cannot ask"):
        ask(room)
    room.book.release("hw", "head")
    assert ask(room, days=6).points_before == 3
    room.set_rules("regrade_days = 0")
    with pytest.raises(GraderError, match="cannot ask"):
        ask(room, "cy")


def test_it_reaches_the_parts_marker_who_may_keep_the_mark(room):
    request = ask(room)
    assert regrades.requests(room.book, "hw", marker="mia") == [request]
    with pytest.raises(NotFound):
        reply(room, request, who="noa")
    reply(room, request)
    with pytest.raises(Stale, match="mia has replied"):
        reply(room, request, CAUSE, EXAMPLE, who="head")
    assert room.points(WHY) == {"ann": 3, "bo": 3, "cy": 3}
    assert [
        (each.kind, each.who, each.reason, each.comment) for each in full_log(room.ledger(), "ann")[-2:]
    ] == [
        ("request", "ann", "I gave an example.", ""),
        ("reply", "mia", "kept 3", "Looked again."),
    ]


def test_a_part_is_asked_about_once_until_its_points_change(room):
    request = ask(room)
    with pytest.raises(GraderError, match="cannot ask"):
        ask(room)
    reply(room, request)
    with pytest.raises(GraderError, match="cannot ask"):
        ask(room)
    room.mark(WHY, "rain", EXAMPLE, who="noa")
    assert ask(room).marker == "noa"


@pytest.mark.parametrize(("items", "points"), [((CAUSE, EXAMPLE), 4), ((EXAMPLE,), 1)])
def test_a_change_is_for_the_team_that_asked_and_no_other(room, items, points):
    reply(room, ask(room), *items)
    assert room.points(WHY) == {"ann": points, "bo": points, "cy": 3}


def test_identical_answers_rise_only_if_the_marker_says_so_and_never_fall(room):
    request = ask(room)
    assert regrades.others_with_answer(room.marking(), request, key_of("rain")) == 1
    with pytest.raises(GraderError, match="did not ask"):
        reply(room, request, EXAMPLE, for_all=True)
    reply(room, request, CAUSE, EXAMPLE, for_all=True)
    assert room.points(WHY) == {"ann": 4, "bo": 4, "cy": 4}
    assert room.book.log("hw")[-1].reason == "3 to 4, also for 1 with the same answer"


def test_a_reply_does_not_write_over_a_mark_that_changed_meanwhile(room):
    request, seen = ask(room), room.marking().answer(WHY, key_of("rain")).version
    room.mark(WHY, "rain", EXAMPLE, who="noa")
    with pytest.raises(Stale, match="noa has marked"):
        reply(room, request, CAUSE, EXAMPLE, seen=seen)
    assert regrades.requests(room.book, "hw") == [request]


def test_checked_points_go_to_the_instructor(room):
    request = ask(room, "cy", SUM)
    assert request.marker is None
    reply(room, request, who="head", points=Fraction(4))
    assert room.points(SUM)["cy"] == regrades.requests(room.book, "hw")[0].points_after == 4
    with pytest.raises(GraderError, match="Only the instructor"):
        reply(room, ask(room), points=Fraction(4))
