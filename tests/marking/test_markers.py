"""Several markers at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from grader.marking import sharing
from grader.marking.consistency import marker_means
from grader.marking.desk import UNMARKED
from grader.marking.sharing import Share
from grader.marking.typed import Stale
from tests.marking.helpers import HOW, WHY, key_of

CAUSE = "Names the cause"


def test_markers_at_once_are_never_given_the_same_answer(room):
    for number in range(18):
        room.hand_in(f"s{number}", f"answer {number}")

    def work(who):
        done = []
        while key := room.marking(who).next(WHY):
            room.marking(who).save(WHY, {key: UNMARKED}, room.form(WHY, CAUSE, comment=who))
            done.append(key)
        return done

    with ThreadPoolExecutor() as pool:
        keys = [key for done in pool.map(work, ["mia", "noa", "oli"]) for key in done]
    assert len(keys) == len(set(keys)) == 18
    assert set(room.points(WHY).values()) == {3}


def test_a_mark_that_its_writer_has_not_seen_is_not_written_over(room):
    room.hand_in("ann", "rain")
    room.hand_in("bo", "wind")
    room.mark(WHY, "rain", CAUSE)
    with pytest.raises(Stale, match="mia has marked"):
        room.marking("noa").save(WHY, {key_of("wind"): UNMARKED, key_of("rain"): UNMARKED}, room.form(WHY))
    assert room.points(WHY) == {"ann": 3, "bo": None}
    room.marking().save(WHY, {key_of("rain"): UNMARKED}, room.form(WHY, CAUSE))  # The reply was lost.
    room.marking().undo(WHY)
    assert room.points(WHY) == {"ann": None, "bo": None}


def test_an_answer_that_is_left_open_goes_to_another_in_time(room, monkeypatch):
    room.hand_in("ann", "rain")
    assert [room.marking(who).next(WHY) for who in ("mia", "noa")] == [key_of("rain"), None]
    monkeypatch.setattr(sharing, "CLAIM_LIFE", timedelta(0))
    assert room.marking("noa").next(WHY) == key_of("rain")


def test_a_marker_who_stops_gives_up_their_own_open_answers(room):
    room.hand_in("ann", "rain")
    room.hand_in("bo", "wind")
    mias, _ = (room.marking(who).next(WHY) for who in ("mia", "noa"))
    room.marking("mia").sharing.close_answers()
    assert [room.marking(who).next(WHY) for who in ("oli", "pia")] == [mias, None]


def test_work_is_shared_by_question_or_section(room):
    room.enrol("id,name,section\nann,Ann,A\nbo,Bo,B\n")
    room.hand_in("ann", "rain", "walk")
    room.hand_in("bo", "wind", "run")
    room.marking("head").sharing.set_share("mia", Share([WHY], ["B"]))
    assert [each.mine_left for each in room.marking().overview()] == [1, 0]
    assert [room.marking().next(part) for part in (WHY, HOW)] == [key_of("wind"), None]
    room.mark(WHY, "wind")
    assert room.marking().next(WHY) is None
    assert room.marking().next(WHY, beyond_share=True) == key_of("rain")


def test_a_flag_sends_the_answer_to_a_colleague_whose_mark_answers_it(room):
    room.hand_in("ann", "rain")
    room.marking().sharing.flag(WHY, room.marking().next(WHY), "Is this a cause?", "noa")
    assert [room.marking(who).next(WHY) for who in ("mia", "oli", "noa")] == [None, None, key_of("rain")]
    room.mark(WHY, "rain", who="noa")
    assert room.marking().sharing.flags() == []


def test_the_bank_has_saved_comments_and_then_those_most_used(room):
    for text, comment in {"a": "Rare", "b": "Common", "c": "Common"}.items():
        room.hand_in(text, text)
        room.mark(WHY, text, comment=comment)
    bank = room.marking("noa").sharing
    bank.save_comment(WHY, "Saved")
    assert bank.comment_bank(WHY) == [("Saved", 0, True), ("Common", 2, False), ("Rare", 1, False)]
    bank.forget_comment(WHY, "Saved")
    assert len(bank.comment_bank(WHY)) == 2


def test_markers_are_compared_by_their_means_and_by_like_answers(room):
    wet = "Fewer people ride on wet days because the rain keeps them at home"
    answers = [wet, wet.lower(), "Prices rose in the spring", ""]
    for number, text in enumerate(answers):
        room.hand_in(f"s{number}", text)
    room.mark(WHY, answers[0], CAUSE)
    room.mark(WHY, answers[1], who="noa")
    room.mark(WHY, answers[2], adjustment=2)
    room.mark(WHY, "")
    assert marker_means(room.marking(), WHY) == [("mia", 2, 2.5), ("noa", 1, 0)]
    assert list(map(set, room.marking().unlike_marks(WHY))) == [set(map(key_of, answers[:2]))]
