"""Extensions, time zones and groups' names, as Moodle writes them in a grading worksheet."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.intake.helpers import CODE, read_class, unpacked

ZONE = ZoneInfo("America/New_York")
DEADLINE = datetime(2026, 9, 14, 23, 59, 59, tzinfo=ZONE)
HEADER = "Identifier,Full name,Email address,Status,Group,Last modified (submission),Last modified (grade)\n"
UNTIL = "Extension granted until: Friday, 18 September 2026, 12:00 PM"


def worksheet(status, time):
    return (
        f'{HEADER}Participant 1,Kim Park,kim@x.edu,"Submitted for grading - {status} -  - ",,"{time}",-\n'
        f'Participant 2,Lin Wei,lin@x.edu,"No submission - {UNTIL} -  - ",,-,-\n'
    )


@pytest.fixture
def work(tmp_path):
    return unpacked(tmp_path / "class", {"Kim Park_1_assignsubmission_file/a.py": CODE})


def test_extensions_are_read_also_for_those_with_no_work_yet(work):
    download, _ = read_class(work, worksheet(f"Graded - {UNTIL}", "15 Sep 2026, 3:00 AM"), deadline=DEADLINE)
    noon = datetime(2026, 9, 18, 12, tzinfo=ZONE)
    assert (download.extensions, download.notices) == ({"kim@x.edu": noon, "lin@x.edu": noon}, [])


@pytest.mark.parametrize(
    ("status", "time", "agreed"),
    [
        ("3 hours 1 min late", "15 September 2026, 3:00 AM", True),
        ("3 hours late", "15 September 2026, 2:59 AM", True),
        ("30 secs late", "14 September 2026, 11:59 PM", True),
        ("2 days 5 hours late", "17 September 2026, 5:58 AM", True),
        ("Graded", "14 September 2026, 11:59 PM", True),
        (f"1 hour late - {UNTIL}", "18 September 2026, 1:00 PM", True),
        ("3 hours 1 min late", "14 September 2026, 10:00 PM", False),  # Downloaded further west.
        ("3 hours 1 min late", "15 September 2026, 3:30 AM", False),
        ("2 days 5 hours late", "17 September 2026, 6:30 AM", False),
        ("Graded", "15 September 2026, 8:30 AM", False),  # Further east, or the student's own due date.
    ],
)
@pytest.mark.parametrize("as_times", [False, True])
def test_a_time_counts_only_if_moodles_own_reckoning_agrees(work, tmp_path, status, time, agreed, as_times):
    sheet = worksheet(status, time)
    (tmp_path / "times.csv").write_text(sheet)
    roster, times = ("Email,Name\nkim@x.edu,Kim Park\nlin@x.edu,Lin Wei", tmp_path / "times.csv")
    download, _ = read_class(
        work, roster if as_times else sheet, times=times if as_times else None, deadline=DEADLINE
    )
    (entry,) = download.entries
    assert (entry.submitted_at is not None, entry.disputed_time is None) == (agreed, agreed)
    assert ["time zone" in notice and "kim@x.edu" in notice for notice in download.notices] == [True] * (
        not agreed
    )


def test_a_sheet_of_times_settles_a_disputed_one(work, tmp_path):
    (tmp_path / "times.csv").write_text("Email,Time\nkim@x.edu,2026-09-15 03:00\n")
    sheet = worksheet("3 hours 1 min late", "14 September 2026, 10:00 PM")
    (entry,) = read_class(work, sheet, times=tmp_path / "times.csv", deadline=DEADLINE)[0].entries
    assert entry.submitted_at == datetime(2026, 9, 15, 3, tzinfo=ZONE)


def groups(*names):
    return HEADER + "".join(
        f"Participant {n},Kim {n},s{n}@x.edu,,{name},-,-\n" for n, name in enumerate(names)
    )


@pytest.mark.parametrize(
    ("group", "folder", "other"),
    [
        ("R&D", "Ramp;D", "RD"),
        ("R&amp;D", "Ramp;D", "RD"),
        ("a < b", "a lt; b", "a > b"),
        ("O'Neil_A/B", "ONeil AB", "ONeil"),
        ("C++", "C++", "C#"),
        ("Team 1.1", "Team 1.1", "Team 11"),
        ("🐍", "🐍", "🦀"),
        ("Friends of Kim 1", "Friends of Kim 1", "Others"),
    ],
)
def test_a_groups_work_goes_to_that_group_alone(tmp_path, group, folder, other):
    unpacked(tmp_path, {f"{folder}_1_assignsubmission_file/a.py": CODE})
    assert list(read_class(tmp_path, groups(group, other, group))[1]) == ["s0@x.edu", "s2@x.edu"]


def test_groups_that_a_download_spells_alike_are_not_guessed_between(tmp_path):
    unpacked(tmp_path, {f"{name}_assignsubmission_file/a.py": CODE for name in ("12_7", "other_8")})
    download, work = read_class(tmp_path, groups("1/2", "12", "other"))
    assert list(work) == ["s2@x.edu"]
    assert "the group 1/2 or 12" in str(download.unmatched[0])


def test_a_canvas_groups_work_goes_to_the_group_of_whoever_handed_it_in(tmp_path):
    unpacked(tmp_path, {"team11_101_9001_a.py": CODE})
    sheet = "Student,ID,Section,Group\nA,101,x,Team 1.1\nB,102,x,Team 11\nC,103,x,Team 1.1\n"
    assert list(read_class(tmp_path, sheet)[1]) == ["101", "103"]
