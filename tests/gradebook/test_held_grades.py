"""Grades that wait for staff, and decisions that must outlast a change around them."""

from fractions import Fraction

import pytest
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.stored import Arrival, Change, DownloadRecord
from grader.intake.roster import parse_roster
from grader.records import Note, PartResult
from tests.gradebook.helpers import CONDITIONS, LATE_RULES, at, download, marked, term_totals, work

ON_TIME = "2026-10-20T12:00Z"
PLOTKIT = Note("missing_library", "plotkit")


def noted(student, *notes, square=0):
    return replace(marked(student, square=square), notes=list(notes))


def scaled(result, factor):
    tasks = [replace(t, score=t.score * factor, max_score=t.max_score * factor) for t in result.tasks]
    return replace(result, parts=tasks, score=result.score * factor, max_score=result.max_score * factor)


def held(room):
    return [each.student for each in room.ledger().standings() if each.held]


def grade_all(room):
    for attempt in room.book.waiting():
        room.book.store_result(attempt, marked(attempt.student), CONDITIONS)


@pytest.mark.parametrize(
    ("note", "square", "holds"),
    [
        (Note("attention", "Two files tie."), 0, True),
        (PLOTKIT, 0, True),
        (PLOTKIT, 6, False),
        (Note("missing_file", "sales.csv"), 0, False),
        (Note("refused", "a new process"), 0, False),
        (Note("missing_download", "A download from a.example."), 0, True),
        (Note("limit", "2 s"), 0, False),
    ],
)
def test_which_notes_hold_a_grade(room, note, square, holds):
    room.hand_in("ann", ON_TIME, result=noted("ann", note, square=square))
    [total] = term_totals(room.book, room.course)
    assert (room.standing("ann").held, total.percent is None) == (holds, holds)


def test_one_decision_settles_a_heading_and_can_be_undone(room):
    for student in ("ann", "bo"):
        room.hand_in(student, ON_TIME, result=noted(student, PLOTKIT))
    room.hand_in("cy", ON_TIME, result=noted("cy", PLOTKIT, Note("attention", "Two files tie.")))
    number = room.decide("settle", "Missing library")
    assert held(room) == ["cy"]
    with pytest.raises(GraderError, match="nothing open"):
        room.decide("settle", "missing-library")
    room.decide("undo", number)
    room.decide("settle", "missing-library", "bo")
    assert held(room) == ["ann", "cy"]


def test_a_new_cause_or_new_work_opens_it_again_but_a_regrade_does_not(room):
    ann, _, cy = (room.hand_in(each, ON_TIME, result=noted(each, PLOTKIT)) for each in ("ann", "bo", "cy"))
    room.decide("settle", "missing-library")
    room.book.store_result(ann, noted("ann", Note("missing_library", "other")), CONDITIONS)
    room.hand_in("bo", "2026-10-21T12:00Z", result=noted("bo", PLOTKIT))
    room.book.store_result(cy, noted("cy", PLOTKIT, square=1), CONDITIONS)
    assert held(room) == ["ann", "bo"]


def test_an_override_or_an_excuse_settles_it(room):
    for student in ("ann", "bo", "cy"):
        room.hand_in(student, ON_TIME, result=noted(student, PLOTKIT))
    room.decide("override", "ann", Fraction(7), "By eye")
    room.decide("override", "bo", Fraction(6), "By eye", part="square")
    room.decide("excuse", "cy")
    assert held(room) == []


def test_work_without_a_time_is_held_only_where_other_work_has_one(room):
    room.hand_in("ann")
    assert (held(room), len(room.standing("ann").remarks)) == ([], 1)
    room.hand_in("bo", ON_TIME)
    assert held(room) == ["ann"]


def test_what_the_rules_decide_holds_nothing(room):
    room.set_rules("closes = 2026-10-24T23:59:59")
    room.hand_in("ann", "2026-10-28T12:00Z")
    assert (room.standing("ann").score, held(room)) == (0, [])


@pytest.mark.parametrize("factor", [Fraction(1, 2), 3])
@pytest.mark.parametrize(("part", "given", "total"), [(None, 9, 9), ("square", 3, 7)])
def test_an_override_keeps_its_share_of_new_points(room, factor, part, given, total):
    attempt = room.hand_in("ann", ON_TIME, square=0)
    room.decide("override", "ann", Fraction(given), "Appeal", part=part)
    room.book.store_result(attempt, scaled(marked("ann", square=0), factor), CONDITIONS)
    standing = room.standing("ann")
    assert (standing.score, standing.max_score, standing.held) == (total * factor, 10 * factor, False)
    assert f"gave {given} of" in standing.remarks[0]


def test_an_override_without_work_keeps_its_share_too(room):
    room.book.record(
        Change(
            kind="override",
            assignment="hw",
            who="staff",
            student="ann",
            score=Fraction(9),
            out_of=Fraction(10),
        )
    )
    room.set_rules("points = 5")
    assert room.standing("ann").score == Fraction(9, 2)


@pytest.mark.parametrize("rules", [LATE_RULES, "closes = 2026-10-24T23:59:59"])
def test_new_work_with_the_time_of_earlier_work_is_held(room, rules):
    room.set_rules(rules)
    download(room.book, work("ann", "old", ON_TIME))
    download(room.book, work("ann", "new", ON_TIME))
    grade_all(room)
    assert held(room) == ["ann"]
    room.decide("set_time", "ann", at("2026-10-21T12:00Z"))
    assert held(room) == []


def test_an_old_time_does_not_silently_put_new_work_behind_other_work(room):
    room.set_rules("")
    download(room.book, work("ann", "first", ON_TIME))
    download(room.book, work("ann", "second", "2026-10-21T12:00Z"))
    download(room.book, work("ann", "third", ON_TIME))
    grade_all(room)
    assert held(room) == ["ann"]


@pytest.mark.parametrize(
    "rules", [LATE_RULES, "closes = 2026-10-24T23:59:59", LATE_RULES + "closes = 2026-10-24T23:59:59"]
)
def test_an_extension_lasts_to_the_end_of_its_minute(room, rules):
    room.set_rules(rules)
    for student, time in (("ann", "2026-10-27T23:59:59Z"), ("bo", "2026-10-28T00:00:00Z")):
        room.hand_in(student, time)
    for student in ("ann", "bo"):
        room.decide("extend", student, at("2026-10-27T23:59Z"))
    assert [each.score == 10 for each in room.ledger().standings()] == [True, False]


@pytest.mark.parametrize("action", ["extend", "set_time"])
@pytest.mark.parametrize("time", ["9999-12-31T23:59-05:00", "0001-01-01T00:00+05:00"])
def test_an_absurd_time_is_refused_and_a_stored_one_does_no_harm(room, action, time):
    room.set_rules(LATE_RULES + "closes = 2026-12-24T23:59:59")
    attempt = room.hand_in("ann", ON_TIME)
    with pytest.raises(GraderError, match="cannot be right"):
        room.decide(action, "ann", at(time))
    kind = "extension" if action == "extend" else "time"
    line = Change(kind=kind, assignment="hw", who="staff", student="ann", attempt=attempt.id, time=at(time))
    [number] = room.book.record(line)
    assert room.standing("ann").score == (0 if (kind, time[0]) == ("time", "9") else 10)
    room.decide("undo", number)
    assert room.standing("ann").score == 10


def from_canvas(book, text, upload, late=False):
    label = f"leeann_{'LATE_' * late}48211_{upload}_sums.py"
    arrival = Arrival(work("ann", text, marked_late=late), address=f"canvas:{label}", label=label)
    book.add_download("hw", DownloadRecord("canvas", students=1), [[arrival]])


def test_going_back_to_an_old_file_in_canvas_is_a_new_attempt(room):
    for text, upload in (("a", 9001), ("b", 9002), ("a", 9003), ("b", 9002)):
        from_canvas(room.book, text, upload)
    assert [each.label.split("_")[2] for each in room.ledger().attempts("ann")] == ["9001", "9002", "9003"]


def test_an_emailed_file_leaves_what_canvas_said_alone(room):
    from_canvas(room.book, "a", 9001, late=True)
    emailed = [[Arrival(work(student, "a"), label=f"{student}.py")] for student in ("ann", "bo")]
    room.book.add_download("hw", DownloadRecord("plain", students=2), emailed)
    grade_all(room)
    assert (room.ledger().download.source, room.standing("ann").marked_late) == ("canvas", True)
    assert held(room) == ["ann", "bo"]


def draw_of_upload(book, student):
    return book.submission(book.add_attempt("hw", work(student))).draw


def test_work_after_a_release_gets_inputs_that_nobody_has_been_shown(book):
    assert draw_of_upload(book, "ann") == 0
    book.release("hw", "staff")
    assert [draw_of_upload(book, student) for student in ("bo", "cy")] == [1, 2]
    book.release("hw", "staff", released=False)
    assert [draw_of_upload(book, student) for student in ("di", "ed")] == [3, 3]


def test_a_release_before_any_work_shows_nothing(book):
    book.release("hw", "staff")
    download(book, work("ann"), work("bo"))
    download(book, work("ann"), work("cy"))
    assert [each.draw for each in book.attempts("hw")] == [0, 0, 1]


def test_quiz_points_gained_after_the_keys_were_shown_are_held(room):
    def with_quiz(student, points):
        question = PartResult(
            kind="question",
            title="Question 1",
            topic="sums",
            name="half",
            status="partial",
            score=Fraction(points),
            max_score=Fraction(2),
        )
        return replace(marked(student), parts=[*marked(student).parts, question])

    room.set_rules("")
    for student in ("ann", "bo"):
        room.hand_in(student, result=with_quiz(student, 1))
    room.book.release("hw", "staff")
    room.hand_in("ann", result=with_quiz("ann", 2))
    room.hand_in("bo", result=with_quiz("bo", 1))
    room.hand_in("cy", "2001-01-01T00:00Z", result=with_quiz("cy", 2))
    assert held(room) == ["ann"]


def test_grades_that_staff_alone_set_count_in_the_term(room):
    room.book.set_roster("", parse_roster("class.csv", b"id,name\nann,Ann\n"), "staff")
    number = room.decide("override", "ann", Fraction(8), "Oral exam")
    assert [total.percent for total in term_totals(room.book, room.course)] == [80]
    room.decide("undo", number)
    assert term_totals(room.book, room.course) == []


@pytest.mark.parametrize("source", ["plain", "moodle"])
def test_an_old_download_under_a_newer_sheet_of_times_changes_nothing(room, source):
    later = "2026-10-26T12:00Z"
    for text, time in (("old", ON_TIME), ("new", later), ("old", later)):
        room.book.add_download("hw", DownloadRecord(source), [[Arrival(work("ann", text, time))]])
    grade_all(room)
    assert [each.submitted_at for each in room.ledger().attempts("ann")] == [at(ON_TIME), at(later)]
    assert held(room) == []


@pytest.mark.parametrize(("disputed", "waiting"), [(ON_TIME, ["ann"]), ("2026-10-20T07:00Z", [])])
def test_a_stored_time_is_dropped_once_it_is_disputed(room, disputed, waiting):
    download(room.book, work("ann", time=ON_TIME))
    room.book.add_download(
        "hw", DownloadRecord("moodle"), [[Arrival(work("ann"), disputed_time=at(disputed))]]
    )
    grade_all(room)
    assert held(room) == waiting
