"""Marks follow the answer, and grades follow the rubric."""

from fractions import Fraction

import pytest

from grader.errors import GraderError
from grader.marking.log import full_log
from grader.marking.rubrics import file_notices
from grader.marking.typed import Stale
from tests.gradebook.helpers import at
from tests.marking.helpers import HOW, RUBRIC, WHY, key_of

CAUSE, EXAMPLE = "Names the cause", "Gives an example"


def test_blank_and_identical_answers_are_marked_once_and_a_blank_is_no_zero_before_that(room):
    for student, why in {"ann": "rain", "bo": "rain", "cy": "", "di": ""}.items():
        room.hand_in(student, why)
    assert room.marking().progress(WHY)[1:5] == (2, 2, 4, 4)
    room.mark(WHY, "rain", CAUSE)
    room.mark(HOW, "", "No units", "Wrong method")
    assert room.scores() == {"ann": 7, "bo": 7, "cy": None, "di": None}
    room.mark(WHY, "")
    assert room.scores() == {"ann": 7, "bo": 7, "cy": 4, "di": 4}


def test_an_unchanged_answer_keeps_its_mark_in_a_regrade_and_a_later_attempt(room):
    attempt = room.hand_in("ann", "rain", "walk", checked=1)
    room.mark(WHY, "rain", CAUSE)
    room.mark(HOW, "walk")
    room.grade(attempt, "rain", "walk", checked=2)
    assert room.scores() == {"ann": 7}
    room.hand_in("ann", "rain", "run")
    assert (room.scores(), room.points(WHY)) == ({"ann": None}, {"ann": 3})
    assert [room.marking().next(part) for part in (WHY, HOW)] == [None, key_of("run")]


def test_marks_keep_their_share_when_the_assignment_is_worth_more(room):
    attempt = room.hand_in("ann", "rain", "walk")
    room.mark(WHY, "rain", CAUSE, adjustment="-1/2")
    room.sheet("ann,how,1,")
    room.set_rules("points = 100")
    room.grade(attempt, "rain", "walk")
    assert room.scores() == {"ann": 75}


def test_an_attempt_that_marks_may_make_the_best_is_marked_too(room):
    room.set_rules('attempt = "best"')
    room.hand_in("ann", "good", checked=3)
    room.hand_in("ann", "poor", checked=4)
    room.mark(HOW, "")
    room.mark(WHY, "poor")
    assert (room.scores(), room.marking().next(WHY)) == ({"ann": None}, key_of("good"))
    room.mark(WHY, "good", CAUSE)
    assert room.scores() == {"ann": 8}
    hidden = room.shown("ann")
    assert (hidden.attempt_number, hidden.score, hidden.score_so_far, hidden.marks) == (2, None, 4, {})
    room.book.release("hw", "head")
    assert (room.shown("ann").attempt_number, room.shown("ann").score) == (1, 8)


def test_marks_wait_for_the_end_of_a_students_extension(room):
    room.set_rules("deadline = 2020-01-01T00:00:00")
    for student in ("ann", "bo"):
        room.hand_in(student, "rain")
    room.mark(WHY, "rain", CAUSE)
    room.decide("extend", "bo", at("2999-01-01T00:00:00+00:00"), "Ill")
    room.book.release("hw", "head")
    assert [room.shown(each).part_scores for each in ("ann", "bo")] == [{WHY: 3}, {}]


def test_every_grade_follows_an_edit_of_the_rubric(room):
    room.hand_in("ann", "rain")
    room.hand_in("bo", "wind")
    room.mark(WHY, "rain", CAUSE, EXAMPLE)
    room.mark(WHY, "wind", CAUSE)
    editor, cause = room.marking().rubric(WHY), room.items(WHY)[CAUSE]
    editor.edit(cause.id, CAUSE, Fraction(2), cause.version)
    assert room.points(WHY) == {"ann": 3, "bo": 2}
    with pytest.raises(Stale, match="Someone else"):
        room.marking("noa").rubric(WHY).edit(cause.id, CAUSE, Fraction(1), cause.version)
    editor.delete(cause.id)
    assert room.points(WHY) == {"ann": 1, "bo": 0}
    with pytest.raises(Stale, match="no longer in the rubric"):
        room.mark(WHY, "wind", CAUSE, EXAMPLE)
    editor.restore(cause.id)
    assert room.points(WHY) == {"ann": 3, "bo": 2}
    with pytest.raises(GraderError, match="marked already"):
        editor.start_from(full=True)
    told = [each.reason for each in full_log(room.ledger(), every_mark=True) if each.kind == "rubric"]
    assert [each.split()[0] for each in told] == ["changed", "deleted", "restored"]


def test_a_mark_that_is_given_while_an_item_is_deleted_stays_as_its_marker_saw_it(room):
    room.hand_in("ann", "rain")
    room.mark(WHY, "rain", CAUSE)
    editor, cause = room.marking().rubric(WHY), room.items(WHY)[CAUSE]
    editor.delete(cause.id)
    room.mark(WHY, "rain", EXAMPLE)
    editor.restore(cause.id)
    assert room.points(WHY) == {"ann": 1}


def test_the_authors_file_counts_until_the_first_mark_and_then_only_when_it_is_read(room):
    room.hand_in("ann", "rain")
    room.mark(WHY, "rain", CAUSE)
    room.rubric_file.write_text(RUBRIC.replace("points = 3", "points = 2"))
    [notice] = file_notices(room.book, room.course, room.assignment)
    assert room.points(WHY) == {"ann": 3} and "--read" in notice
    editor = room.marking().rubric(WHY)
    with pytest.raises(GraderError, match="--overwrite"):
        editor.write_file()
    assert editor.read_file() and room.points(WHY) == {"ann": 2}
    editor.add("Too long", Fraction(-1, 2))
    assert 'points = -0.5, text = "Too long"' in editor.write_file().read_text()
    assert file_notices(room.book, room.course, room.assignment) == []


def test_undo_goes_back_through_ones_own_marks_but_not_over_a_colleagues(room):
    room.hand_in("ann", "rain")
    room.hand_in("bo", "wind")
    room.mark(WHY, "wind", CAUSE)
    room.mark(WHY, "rain", CAUSE)
    room.mark(WHY, "rain", EXAMPLE)
    room.mark(WHY, "wind", who="noa")
    for left in (3, None):
        assert room.marking().undo(WHY) == key_of("rain")
        assert room.points(WHY) == {"ann": left, "bo": 0}
    with pytest.raises(Stale, match="noa has changed"):
        room.marking().undo(WHY)


def test_an_override_beats_a_mark_and_leaves_nothing_to_mark(room):
    room.hand_in("ann", "rain")
    room.decide("override", "ann", Fraction(1), "On paper", part="why")
    assert room.marking().next(WHY) is None
    room.mark(WHY, "rain", CAUSE)
    assert room.points(WHY) == {"ann": 1}


def test_a_team_shares_a_mark_of_its_own(room):
    for student, team in {"ann": "Reds", "bo": "Reds", "cy": "Blues", "di": ""}.items():
        room.hand_in(student, "rain", team=team)
    room.mark(WHY, "rain", CAUSE)
    room.mark(WHY, "rain", EXAMPLE, student="bo")
    assert room.points(WHY) == {"ann": 1, "bo": 1, "cy": 3, "di": 3}
    room.sheet("ann,why,2,")
    assert room.points(WHY) == {"ann": 2, "bo": 2, "cy": 3, "di": 3}
