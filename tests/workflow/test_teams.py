"""Teams in plain folders and LMS downloads, through to the exports."""

from zipfile import ZipFile

import pytest

from tests.workflow.helpers import RIGHT, WRONG, Desk

ROSTER = """ID,Name,Section,Team
ann,Ann Lee,A,Team 1
bo,Bo Li,B,team1
cy,Cy Ng,A,Team 2
di,Di Oh,A,Team ２
ed,Ed Po,A,n/a
"""


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, 'teams = "roster"\n')


@pytest.mark.parametrize("name", ["ann", "Team 1", "team_1", "ann+bo", "bo_ann"])
def test_one_file_serves_the_team_whatever_it_is_called(desk, name):
    desk.hand_in(**{name: RIGHT}, di=WRONG)
    desk.grade(roster=desk.sheet(ROSTER))
    assert desk.scores() == {"ann": "10", "bo": "10", "cy": "4", "di": "4", "ed": "missing"}
    desk.grade()
    assert len(desk.attempts()) == 4


def test_different_work_with_no_times_waits_for_staff_to_choose(desk):
    desk.hand_in(ann=RIGHT, bo=WRONG, ed=WRONG)
    assert len(desk.grade(roster=desk.sheet(ROSTER)).unmatched) == 2
    desk.run("adjust", "give", "hw", "ann.py", "ann")
    desk.run("adjust", "dismiss", "hw", "bo.py")
    assert desk.grade().unmatched == []
    assert [desk.scores()[each] for each in ("ann", "bo")] == ["10", "10"]


def test_a_corrected_roster_takes_the_work_from_someone_who_was_not_in_the_team(desk):
    desk.hand_in(ann=RIGHT, di=WRONG)
    desk.grade(roster=desk.sheet(ROSTER))
    desk.grade(roster=desk.sheet(ROSTER.replace("team1", "Team 2")))
    assert desk.scores() == {"ann": "10", "bo": "4", "cy": "4", "di": "4", "ed": "missing"}


def test_decisions_for_the_team_and_for_a_member(desk):
    desk.hand_in(ann=WRONG)
    desk.grade(roster=desk.sheet(ROSTER))
    desk.run("adjust", "override", "hw", "bo", 1, "--reason", "Absent")
    desk.run("adjust", "override", "hw", "ann", 8, "--reason", "Appeal", "--team")
    desk.run("adjust", "move", "hw", "ed", "team 1")
    desk.grade()
    assert [desk.scores()[each] for each in ("ann", "bo", "ed", "cy")] == ["8", "1", "8", "missing"]
    desk.run("adjust", "move", "hw", "cy", "--alone")
    assert "in no team" in desk.run("adjust", "excuse", "hw", "cy", "--team", exit_code=2)


def test_without_a_roster_students_name_their_teams_up_to_the_size(tmp_path):
    desk = Desk(tmp_path, 'teams = "students"\nteam_size = 2\n')
    desk.hand_in(**{"ann+bo": RIGHT, "cy+di+ed": RIGHT})
    [refused] = desk.grade().unmatched
    assert "a team has at most 2" in refused
    assert desk.scores() == {"ann": "10", "bo": "10"}


def test_every_member_of_a_moodle_group_is_in_the_filled_worksheet(desk):
    rows = [(1, "Ann Lee", "Red"), (2, "Bo Li", "Red"), (3, "Cy Ng", "Default group")]
    sheet = desk.sheet(
        "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments\n"
        + "".join(f"Participant {n},{name},{n}@x.edu,,{group},,100.00,Yes,-,-,\n" for n, name, group in rows)
    )
    desk.work = desk.folder / "download.zip"
    with ZipFile(desk.work, "w") as download:
        download.writestr("Red_7_assignsubmission_file/sums.py", WRONG)
    desk.grade(roster=sheet)
    desk.run("export", "hw", "--to", "moodle")
    filled = (desk.hw / "moodle-grades.csv").read_text(encoding="utf-8-sig")
    assert filled.count(",Red,40,") == 2 and "Default group,40" not in filled
