from fractions import Fraction

import pytest

from grader.errors import GraderError
from grader.gradebook.ledger import Ledger
from grader.intake.roster import parse_roster
from grader.records import Result
from tests.gradebook.helpers import CONDITIONS, LATE_RULES, at, marked, term_totals, work

# The deadline is 23:59:59 on 24 October in London, at +01:00. The clocks go back that night.
ON_TIME = "2026-10-20T12:00Z"
DAY_LATE = "2026-10-25T12:00Z"


def enrol(room, **names):
    rows = "".join(f"{student},{name},{student}@example.edu\n" for student, name in names.items())
    room.book.set_roster("", parse_roster("class.csv", f"id,name,email\n{rows}".encode()), "staff")


def unreadable(student):
    return Result(student=student, status="unreadable", score=None, max_score=Fraction(10), problem="A PDF.")


@pytest.mark.parametrize(
    ("rules", "time", "score"),
    [
        ("", "2026-10-24T23:59:59.900+01:00", 10),
        ("", "2026-10-24T18:59:59-04:00", 10),
        ("", "2026-10-24T23:00:00Z", 9),
        ("", "2026-10-25T22:59:59Z", 9),
        ("", "2026-10-25T23:00:00Z", 8),
        ("", "2026-12-25T00:00:00Z", 0),
        ("grace_minutes = 15", "2026-10-24T23:14:59Z", 10),
        ("grace_minutes = 15", "2026-10-24T23:15:00Z", 9),
        ("late_percent_max = 25", "2026-10-30T00:00:00Z", Fraction(15, 2)),
        ("late_percent_max = 250", "2026-12-25T00:00:00Z", 0),
    ],
)
def test_late_penalties(room, rules, time, score):
    room.set_rules(LATE_RULES + rules)
    room.hand_in("ann", time)
    standing = room.standing("ann")
    assert (standing.score, standing.raw_score, standing.penalty) == (score, 10, 10 - score)


def test_penalties_are_exact(room):
    room.set_rules("deadline = 2026-10-24T23:59:59\nlate_percent_per_day = 0.1")
    room.hand_in("ann", "2026-10-27T12:00Z", double=Fraction(1, 3), square=0)
    assert room.standing("ann").score == Fraction(997, 3000)


def test_zero_is_a_score_and_missing_is_not(room):
    enrol(room, ann="Ann", bo="Bo", cy="Cy")
    room.hand_in("ann", DAY_LATE, double=0, square=0)
    room.hand_in("cy")
    room.decide("override", "cy", Fraction(0), "Copied")
    assert [(each.status, each.score, each.max_score) for each in room.ledger().standings()] == [
        ("graded", 0, 10),
        ("missing", None, 10),
        ("graded", 0, 10),
    ]


def test_moving_the_deadline_after_grading_removes_the_penalty(room):
    room.hand_in("ann", DAY_LATE)
    room.set_rules(LATE_RULES.replace("10-24", "10-26"))
    assert room.standing("ann").score == 10


def test_an_extension_is_for_one_student_and_can_be_undone(room):
    room.hand_in("ann", DAY_LATE)
    room.hand_in("bo", DAY_LATE)
    number = room.decide("extend", "ann", at("2026-10-26T00:00Z"))
    assert [(each.score, each.extended) for each in room.ledger().standings()] == [(10, True), (9, False)]
    room.decide("undo", number)
    assert room.standing("ann").score == 9
    assert [change.kind for change in room.book.log("hw", "ann")] == ["extension", "undo"]
    with pytest.raises(GraderError, match="no change"):
        room.decide("undo", number)


def test_an_extension_never_shortens_a_deadline(room):
    room.decide("extend", "ann", at("2026-10-25T06:00Z"))
    room.hand_in("ann", DAY_LATE)
    room.set_rules(LATE_RULES.replace("10-24", "10-30"))
    assert (room.standing("ann").score, room.standing("ann").extended) == (10, False)


def test_work_after_closing_counts_only_with_an_extension(room):
    room.set_rules(LATE_RULES + "closes = 2026-10-26T23:59:59")
    room.hand_in("ann", ON_TIME, square=0)
    room.hand_in("ann", "2026-10-28T12:00Z")
    room.hand_in("bo", "2026-10-28T12:00Z")
    ann, bo = room.ledger().standings()
    assert (ann.score, bo.score) == (4, 0)
    assert "closed" in ann.attention[0] and "closed" in bo.attention[0]
    room.decide("extend", "bo", at("2026-10-28T00:00Z"))
    assert (room.standing("bo").score, room.standing("bo").attention) == (9, [])


def test_a_late_marker_without_a_time_is_flagged_until_staff_give_one(room):
    room.hand_in("ann", marked_late=True)
    assert room.standing("ann").score == 10
    assert "no time" in room.standing("ann").attention[0]
    room.decide("set_time", "ann", at(DAY_LATE))
    assert (room.standing("ann").score, room.standing("ann").attention) == (9, [])


@pytest.mark.parametrize(("rule", "number", "score"), [("last", 3, 0), ("best", 1, Fraction(19, 2))])
def test_last_or_best_after_penalties(room, rule, number, score):
    room.set_rules(LATE_RULES + f'attempt = "{rule}"')
    room.hand_in("ann", ON_TIME, square=Fraction(11, 2))
    room.hand_in("ann", DAY_LATE)
    room.hand_in("ann", "2026-10-25T13:00Z", double=0, square=0)
    standing = room.standing("ann")
    assert (standing.attempt_number, standing.attempts, standing.score) == (number, 3, score)


@pytest.mark.parametrize("rule", ["last", "best"])
def test_no_grade_is_given_while_an_attempt_that_may_count_has_no_verdict(room, rule):
    room.set_rules(f'attempt = "{rule}"')
    room.hand_in("ann", square=0)
    attempt = room.book.add_attempt("hw", work("ann"))
    assert (room.standing("ann").status, room.standing("ann").score) == ("waiting", None)
    room.book.store_result(attempt, marked("ann", square=None), CONDITIONS)
    assert (room.standing("ann").status, room.standing("ann").score) == ("grader_error", None)


def test_an_unreadable_last_attempt_points_to_the_earlier_one(room):
    room.set_rules("")
    room.hand_in("ann", square=0)
    room.hand_in("ann", result=unreadable("ann"))
    assert room.standing("ann").status == "unreadable"
    assert "attempt 1 scored 4" in room.standing("ann").attention[0]
    room.decide("count", "ann", 1)
    assert (room.standing("ann").score, room.standing("ann").attention) == (4, [])


def test_an_override_is_the_final_grade_and_outlives_a_regrade(room):
    attempt = room.hand_in("ann", DAY_LATE, square=0)
    room.decide("override", "ann", Fraction(5), "First thought", comment="Withdrawn")
    room.decide("override", "ann", Fraction(8), "Appeal", comment="Right idea")
    room.decide("comment", "ann", "See me")
    room.book.store_result(attempt, marked("ann", double=0, square=0), {"checks": "2"})
    standing = room.standing("ann")
    assert (standing.score, standing.raw_score, standing.penalty) == (8, 0, 0)
    assert standing.comments == ["Right idea", "See me"]
    assert "Appeal" not in repr(standing)


def test_a_tasks_override_comes_before_the_penalty(room):
    room.hand_in("ann", DAY_LATE, square=0)
    room.decide("override", "ann", Fraction(3), "Appeal", part="square", comment="Half")
    standing = room.standing("ann")
    assert standing.score == Fraction(63, 10)
    assert (standing.part_scores, standing.part_comments) == ({"sums/square": 3}, {"sums/square": ["Half"]})


def test_overriding_the_task_that_the_grader_failed_on_gives_a_grade(room):
    room.hand_in("ann", square=None)
    room.decide("override", "ann", Fraction(1), "By eye", part="double")
    assert room.standing("ann").score is None
    room.decide("override", "ann", Fraction(6), "By eye", part="square")
    assert (room.standing("ann").status, room.standing("ann").score) == ("graded", 7)


def test_new_work_under_an_override_is_flagged(room):
    room.hand_in("ann", ON_TIME, square=0)
    number = room.decide("override", "ann", Fraction(5), "Appeal")
    assert room.standing("ann").attention == []
    room.hand_in("ann")
    assert f"new work after change {number}" in room.standing("ann").attention[0]


def test_a_group_comment_reaches_those_who_are_wrong_alike(room):
    room.hand_in("ann", square=0, behaviour="abc123")
    room.hand_in("bo", square=0, behaviour="def456")
    room.decide("comment_on_group", "square", "abc", "That doubles it")
    room.hand_in("cy", double=0, square=0, behaviour="abc123")
    told = {"sums/square": ["That doubles it"]}
    assert [each.part_comments for each in room.ledger().standings()] == [told, {}, told]
    alone = Ledger(room.book, room.course, room.course.assignment("hw"), "cy")
    assert list(alone.standings()) == [room.standing("cy")]


def test_a_group_comment_outlives_new_checks_while_the_answer_is_still_wrong(room):
    ann, bo = (room.hand_in(student, square=0, behaviour="abc123") for student in ("ann", "bo"))
    room.decide("comment_on_group", "square", "abc123", "That doubles it")
    room.book.store_result(ann, marked("ann", square=0, behaviour="fed321"), {"checks": "2"})
    room.book.store_result(bo, marked("bo"), {"checks": "2"})
    assert [each.part_comments for each in room.ledger().standings()] == [
        {"sums/square": ["That doubles it"]},
        {},
    ]


def test_a_dropped_student_leaves_the_class_but_not_the_gradebook(room):
    room.hand_in("test student")
    number = room.decide("drop", "test student")
    assert room.ledger().students() == []
    room.decide("undo", number)
    assert room.standing("test student").score == 10


@pytest.mark.parametrize(
    ("action", "arguments", "options", "message"),
    [
        ("excuse", ["anne"], {}, r"no student anne. Did you mean ann \(Ann Lee\)"),
        ("excuse", ["Sam Wu"], {}, r"more than one student Sam Wu. Did you mean s1 \(Sam Wu\) or s2"),
        ("override", ["ann", Fraction(11), "Why"], {}, "worth 10"),
        ("override", ["ann", Fraction(-1), "Why"], {}, "worth 10"),
        ("override", ["ann", Fraction(5), "Why"], {"part": "double"}, "worth 4"),
        ("override", ["ann", Fraction(1), "Why"], {"part": "sqare"}, "Did you mean square"),
        ("override", ["s1", Fraction(1), "Why"], {"part": "square"}, "s1 has no graded work"),
        ("override", ["ann", Fraction(1), " "], {}, "needs a reason"),
        ("extend", ["ann", at(ON_TIME)], {}, "later time"),
        ("count", ["ann", 2], {}, "no attempt 2"),
        ("set_time", ["s1", at(ON_TIME)], {}, "handed nothing in"),
        ("comment", ["ann", ""], {}, "empty"),
        ("comment_on_group", ["square", "abc", "Text"], {}, "no single group"),
    ],
)
def test_a_mistaken_decision_is_refused(room, action, arguments, options, message):
    enrol(room, ann="Ann Lee", s1="Sam Wu", s2="Sam Wu")
    room.hand_in("ann")
    with pytest.raises(GraderError, match=message):
        room.decide(action, *arguments, **options)
    assert room.book.decisions("hw") == []


@pytest.mark.parametrize("typed", ["ann", "Lee, Ann", "ann@example.edu"])
def test_a_student_may_be_named_in_any_way_that_the_roster_knows(room, typed):
    enrol(room, ann="Ann Lee", bo="Bo Li")
    room.decide("excuse", typed)
    assert [each.student for each in room.book.decisions("hw")] == ["ann"]


def test_work_under_another_kind_of_id_is_not_a_zero_in_the_term(room):
    room.set_rules('[assignments.exam]\ntopics = ["sums"]')
    room.hand_in("ann")
    room.hand_in("48211", assignment="exam")
    totals = term_totals(room.book, room.course)
    assert [(total.percent, total.unsettled) for total in totals] == [(None, ["hw"]), (None, ["exam"])]


def test_term_totals(room):
    room.set_rules(
        LATE_RULES + '[assignments.exam]\ntopics = ["sums"]\nweight = 2\ndeadline = 2026-12-01T09:00:00'
    )
    for student in ("both", "excused", "missing", "unreadable"):
        room.hand_in(student, square=0)
    room.hand_in("both", assignment="exam")
    room.hand_in("excused", assignment="exam", double=0, square=0)
    room.decide("excuse", "excused", assignment="exam")
    room.hand_in("unreadable", assignment="exam", result=unreadable("unreadable"))

    totals = term_totals(room.book, room.course, at("2026-12-24T00:00Z"))
    assert [total.percent for total in totals] == [80, 40, Fraction(40, 3), None]
    assert totals[3].unsettled == ["exam"]
    assert term_totals(room.book, room.course, at("2026-11-01T00:00Z"))[2].percent == 40
