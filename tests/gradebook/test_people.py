"""People across rosters, teams, and downloads that correct earlier ones."""

from fractions import Fraction
from zipfile import ZipFile

import pytest

from grader.intake.roster import parse_roster
from tests.gradebook.helpers import LATE_RULES, at
from tests.workflow.helpers import RIGHT, WRONG, Desk

ANN, BO = "Ann Lee,ann@example.edu", "Bo Li,bo@example.edu"


def enrol(room, *rows, scope=""):
    room.book.set_roster(
        scope, parse_roster("class.csv", "\n".join(["id,name,email", *rows]).encode()), "staff"
    )


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        ([f"7,{ANN}", f"8,{BO}"], {"7": 9, "8": 4}),
        ([f"2,{ANN}", f"1,{BO}"], {"2": 9, "1": 4}),
        (["1,Al Fox,al@example.edu", f"2,{ANN}", f"3,{BO}"], {"1": None, "2": 9, "3": 4}),
        (["1,Ann Ray,ray@example.edu", f"2,{BO}"], {"1": 9, "2": 4}),
        (["7,Al Lee,ann@example.edu", f"2,{BO}"], {"1": 9, "2": 4, "7": None}),
        ([f"2,{ANN}"], {"2": 9, "2 (former 2)": 4}),
    ],
    ids=["new ids", "swapped", "renumbered", "new name", "address reused", "id reused"],
)
def test_work_and_decisions_follow_the_person(room, rows, scores):
    enrol(room, f"1,{ANN}", f"2,{BO}")
    room.hand_in("1", "2026-10-01T10:00Z")
    room.hand_in("2", "2026-10-01T10:00Z", square=0)
    room.decide("override", "1", Fraction(9), "Appeal")
    enrol(room, *rows)
    assert {each.student: each.score for each in room.ledger().standings()} == scores


def test_an_assignments_own_sheet_is_read_with_the_courses_ids(room):
    enrol(room, f"1,{ANN}")
    room.hand_in("1")
    enrol(room, f"alee,{ANN}", scope="hw")
    assert [(each.student, each.attempts) for each in room.ledger().standings()] == [("1", 1)]
    assert [each.id for each in room.book.read_roster("hw").find("alee")] == ["1"]
    assert room.book.roster() == {"1": "Ann Lee"}


def test_a_ledger_is_a_snapshot(room):
    room.hand_in("ann", square=0)
    ledger = room.ledger()
    room.hand_in("ann")
    assert ledger.standing("ann").score == 4


def from_moodle(desk, times, *, group=""):
    """Everyone hands in wrong work. `times` are on 1 October, by first name."""
    desk.work = desk.folder / "moodle.zip"
    sheet = "Identifier,Full name,Email address,Group,Grade,Maximum grade,"
    sheet += "Last modified (submission),Last modified (grade)\n"
    with ZipFile(desk.work, "w") as archive:
        for number, (name, time) in enumerate(times.items(), 1):
            sheet += f'Participant {number},{name} Lee,{name}@x.edu,{group},,10,"1 October 2026, {time}",-\n'
            if number == 1 or not group:
                archive.writestr(f"{group or f'{name} Lee'}_{number}_assignsubmission_file/sums.py", WRONG)
    desk.grade(roster=desk.sheet(sheet))


def by_email(desk, name):
    desk.work = desk.folder / "email"
    desk.work.mkdir()
    (desk.work / f"{name}@x.edu.py").write_text(RIGHT)
    desk.grade()
    desk.run("adjust", "settle", "hw", "to-decide")


def feedback(desk):
    desk.run("export", "hw")
    with ZipFile(desk.hw / "moodle-feedback.zip") as archive:
        return {name.partition("_")[0]: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("names", [["ann"], ["ann", "bo"]])
def test_a_worksheet_in_another_zone_corrects_the_times(tmp_path, names):
    desk = Desk(tmp_path, LATE_RULES)
    from_moodle(desk, dict.fromkeys(names, "6:30 PM"))
    by_email(desk, "ann")
    from_moodle(desk, dict.fromkeys(names, "11:30 PM"))
    corrected = at("2026-10-01T23:30+01:00")
    assert [each.submitted_at for each in desk.attempts()] == [corrected] * (len(names) + 1)
    assert desk.scores()["ann@x.edu"] == "10"
    assert "ann Lee" in feedback(desk)


def test_one_student_who_hands_the_same_in_an_hour_later_has_a_new_attempt(tmp_path):
    desk = Desk(tmp_path, LATE_RULES)
    from_moodle(desk, {"ann": "6:30 PM", "bo": "6:30 PM"})
    from_moodle(desk, {"ann": "7:30 PM", "bo": "6:30 PM"})
    assert len(desk.attempts()) == 3


def test_a_team_owns_its_work_and_is_not_sent_one_members_own(tmp_path):
    desk = Desk(tmp_path, LATE_RULES)
    from_moodle(desk, {"ann": "6:30 PM", "bo": "6:30 PM"}, group="Red")
    ann, bo = desk.attempts()
    assert ann.team == bo.team is not None
    by_email(desk, "ann")
    assert desk.attempts()[-1].team is None
    [report] = feedback(desk).values()
    assert "bo@x.edu" in report
    assert "ann@x.edu" not in report


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        # The same class, with ids of another kind and nothing else in common.
        (
            ["a@x.edu,Ann Lee,", "b@x.edu,Bo Li,", "c@x.edu,Cy Ng,"],
            {"a@x.edu": 10, "b@x.edu": None, "c@x.edu": None},
        ),
        # A login that is the start of an address.
        (["alee@x.edu,Ann Lee,", "2,Bo Li,", "3,Cy Ng,"], {"alee@x.edu": 10, "2": None, "3": None}),
        # A newcomer who merely has the name of someone who left.
        (["9,Ann Lee,", "2,Bo Li,", "3,Cy Ng,"], {"alee": 10, "9": None, "2": None, "3": None}),
    ],
)
def test_a_name_alone_joins_people_only_when_the_whole_class_has_new_ids(room, rows, scores):
    enrol(room, "alee,Ann Lee,", "2,Bo Li,", "3,Cy Ng,")
    room.hand_in("alee")
    enrol(room, *rows)
    assert {each.student: each.score for each in room.ledger().standings()} == scores
