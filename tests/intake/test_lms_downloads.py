"""Each LMS's bulk download, known by its names alone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from grader.errors import GraderError
from tests.intake.helpers import (
    BLACKBOARD_SHEET,
    BRIGHTSPACE_SHEET,
    CANVAS_SHEET,
    CODE,
    MOODLE_SHEET,
    gradescope_metadata,
    read_class,
    receipt,
    unpacked,
    zipped,
)


def september(day, *clock):
    return datetime(2026, 9, day, *clock, tzinfo=ZoneInfo("America/New_York"))


def names(work):
    return {student: sorted(submission.files) for student, submission in work.items()}


def files_called(*entries):
    return dict.fromkeys(entries, CODE)


@pytest.mark.parametrize("wrapper", ["", "Downloads/submissions/"])
@pytest.mark.parametrize("roster", [None, CANVAS_SHEET])
def test_canvas(make_class, wrapper, roster):
    entries = [
        "okafornadia_48211_9031170_hw1.ipynb",
        "okafornadia_48211_9031171_20260914_123456789_wave-2.csv",
        "okafornadia_48211_9031172_helper-1.py",
        "ruizpeñatomás_LATE_48307_9034402_hw1-0b6f2c1e-52aa-4c1d-9e0f-7a3b5c9d1e2f.py",
        "weilin_48455_text.html",
        "notes.txt",
    ]
    download, work = read_class(make_class(files_called(*(wrapper + name for name in entries))), roster)
    assert download.source == "canvas"
    assert names(work) == {
        "48211": ["20260914_123456789_wave-2.csv", "20260914_123456789_wave.csv", "helper.py", "hw1.ipynb"],
        "48307": ["hw1.py"],
        "48455": ["text.html"],
    }
    assert [student for student, each in work.items() if each.marked_late] == ["48307"]
    assert ([each.label for each in download.unmatched], download.notices) == (["notes.txt"], [])


def test_a_download_left_zipped_in_a_folder_is_found(tmp_path):
    unpacked(tmp_path, {"submissions.zip": zipped(files_called("weilin_48455_9031170_hw1.py"))})
    assert names(read_class(tmp_path)[1]) == {"48455": ["hw1.py"]}


def test_numbered_parts_are_not_taken_for_canvass_counter(tmp_path):
    files = files_called("weilin_48455_9031170_part-1.py", "weilin_48455_9031171_part-2.py")
    assert names(read_class(unpacked(tmp_path, files))[1]) == {"48455": ["part-1.py", "part-2.py"]}


def test_dates_in_names_do_not_make_a_class_canvass(tmp_path):
    download, work = read_class(
        unpacked(tmp_path, files_called("kim_2026_0914_hw.py", "wei_2026_0915_hw.py"))
    )
    assert (download.source, len(work)) == ("plain", 2)


def test_canvas_anonymous_marking(tmp_path):
    unpacked(tmp_path, files_called("anon_k7Qp2_9036120_hw1.py", "LATE_anon_12345_9036188_hw1.py"))
    _, work = read_class(tmp_path)
    assert {student: each.marked_late for student, each in work.items()} == {
        "anon_k7Qp2": False,
        "anon_12345": True,
    }
    download, with_roster = read_class(tmp_path, CANVAS_SHEET)
    assert (with_roster, download.anonymous, download.unmatched) == (work, True, [])


def test_a_canvas_groups_work_reaches_the_members_that_the_roster_names(tmp_path):
    unpacked(tmp_path, files_called("team_3_48307_9035001_hw1.py"))
    download, work = read_class(tmp_path, CANVAS_SHEET)
    assert list(work) == ["48307"]
    assert "add a Group column" in download.notices[0]
    roster = "Student,ID,Section,Group\nOkafor,48211,A,Team_3\nRuiz,48307,A,Team_3\nWei,3,A,Team 4\n"
    assert names(read_class(tmp_path, roster)[1]) == {"48211": ["hw1.py"], "48307": ["hw1.py"]}


def test_canvas_numbers_are_not_trusted_against_another_systems(tmp_path):
    unpacked(tmp_path, files_called("okafornadia_48211_9031170_hw1.py"))
    assert list(read_class(tmp_path, "id,name\n48211,Lin Wei\n99,Nadia Okafor\n")[1]) == ["99"]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(make_class, joint):
    files = files_called(
        f"Nadia Okafor_70412_assignsubmission_file{joint}hw1.py",
        f"Nadia Okafor_70412_assignsubmission_file{joint}my_helper.py",
        f"Tomás Ruiz-Peña_70413_assignsubmission_file{joint}hw1.py",
    )
    download, work = read_class(make_class(files), MOODLE_SHEET)
    assert (download.source, download.unmatched, download.notices) == ("moodle", [], [])
    assert names(work) == {"nokafor@example.edu": ["hw1.py", "my_helper.py"], "truiz@example.edu": ["hw1.py"]}
    assert [each.submitted_at for each in work.values()] == [september(14, 21, 7), september(15, 1, 20)]


def test_moodle_blind_marking_and_drafts(tmp_path):
    roster = (
        "Identifier,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        "Participant 70412,Draft (not submitted),,10,2026-09-14 21:07,-\n"
    )
    download, work = read_class(
        unpacked(tmp_path, files_called("Participant_70412_assignsubmission_file/hw1.py")), roster
    )
    assert (list(work), download.notices) == (["70412"], ["Graded, but still a draft in Moodle: 70412."])


GROUPS = """\
Identifier,Full name,Email address,Group,Grade,Last modified (grade)
Participant 311,Lin Wei,lwei@example.edu,Team Blue,,-
Participant 312,Nadia Okafor,nokafor@example.edu,Team Red,,-
Participant 313,Kim Lee,kim@example.edu,Team Red,,-
"""


@pytest.mark.parametrize("authors", [["Team Red_311"], ["Team Red-Nadia Okafor_312", "Team Red-Kim Lee_313"]])
def test_a_moodle_groups_number_is_not_taken_for_a_participants(tmp_path, authors):
    unpacked(tmp_path, files_called(*(f"{author}_assignsubmission_file/hw1.py" for author in authors)))
    assert list(read_class(tmp_path, GROUPS)[1]) == ["kim@example.edu", "nokafor@example.edu"]


def test_another_assignments_worksheet_is_refused(tmp_path):
    unpacked(tmp_path, files_called("Nadia Okafor_80001_assignsubmission_file/hw1.py"))
    with pytest.raises(GraderError, match="own grading worksheet"):
        read_class(tmp_path, MOODLE_SHEET)


def test_a_worksheet_in_another_language_matches_but_gives_no_guessed_time(tmp_path):
    roster = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in70412,Nadia Okafor,n@example.edu,Abgegeben,,"10,00","Montag, 4. Mai 2026, 21:07",-\n'
    )
    unpacked(tmp_path, files_called("Nadia Okafor_70412_assignsubmission_file/hw1.py"))
    download, work = read_class(tmp_path, roster)
    assert work["n@example.edu"].submitted_at is None
    assert "No submission times" in download.notices[0]


@pytest.mark.parametrize("receipts", [True, False])
@pytest.mark.parametrize("roster", [None, BLACKBOARD_SHEET])
def test_blackboard(make_class, receipts, roster):
    files = {}
    for username, time, code in [
        ("nokafor", "14-21-07-33", CODE),
        ("nokafor", "13-09-00-00", b"first"),
        ("t_ruiz", "15-01-20-00", CODE),
    ]:
        stem = f"Homework_1_{username}_attempt_2026-09-{time}"
        files[f"{stem}_hw231.py"] = code
        if receipts:
            forged = f"Name: Lin Wei (lwei)\nFiles:\n\tOriginal filename: x.py\n\tFilename: {stem}_hw231.py"
            files[f"{stem}.txt"] = receipt("A Name", username, [("hw#1.py", f"{stem}_hw231.py")], forged)
    download, work = read_class(make_class(files), roster)
    assert (download.source, download.unmatched, download.notices) == ("blackboard", [], [])
    assert [(entry.student, entry.submitted_at) for entry in download.entries] == [
        ("nokafor", september(13, 9)),
        ("nokafor", september(14, 21, 7, 33)),
        ("t_ruiz", september(15, 1, 20)),
    ]
    assert work["nokafor"].files == {"hw#1.py" if receipts else "hw231.py": CODE}


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(make_class, joint):
    files = files_called(
        f"152044-88710 - Nadia Okafor - Sep 14, 2026 120 PM{joint}hw1 - final.py",
        f"152044-88710 - Nadia Okafor - Sep 14, 2026 105 AM{joint}hw1 - final.py",
        f"152101-88710 - lwei Lin Wei - Sep 15, 2026 1201\u202fAM{joint}hw1.py",
        f"152377-88710 - Tomás Ruiz-Peña - 14 September, 2026 2359{joint}hw1.py",
        "index.html",
    )
    download, work = read_class(make_class(files), BRIGHTSPACE_SHEET)
    assert (download.source, download.unmatched, download.notices) == ("brightspace", [], [])
    assert [(entry.student, entry.submitted_at) for entry in download.entries] == [
        ("lwei", september(15, 0, 1)),
        ("nokafor", september(14, 1, 5)),
        ("nokafor", september(14, 13, 20)),
        ("truiz", september(14, 23, 59)),
    ]
    assert list(work["nokafor"].files) == ["hw1 - final.py"]


@pytest.mark.parametrize("enrolled", ["#1,#lwei,Wei,Lin\n", "#1,#lwei,Wei,Lin\n#2,#lwei2,Wei,Lin\n"])
def test_brightspace_namesakes_are_never_guessed(tmp_path, enrolled):
    unpacked(tmp_path, files_called(*(f"{n}-9 - Lin Wei - Sep 14, 2026 907 PM/hw1.py" for n in (1, 2))))
    download, work = read_class(tmp_path, f"OrgDefinedId,Username,Last Name,First Name\n{enrolled}")
    assert (work, len(download.unmatched)) == ({}, 2)
    assert 'Put 1 beside its author in a roster column "Submitted as"' in str(download.unmatched[0])


def test_a_last_attempt_that_only_adds_a_file_is_pointed_out(tmp_path):
    start = "1-9 - Lin Wei - Sep 14, 2026"
    download, _ = read_class(
        unpacked(tmp_path, files_called(f"{start} 907 PM/hw1.py", f"{start} 909 PM/extra.py"))
    )
    assert "lacks hw1.py" in download.notices[0]


@pytest.mark.parametrize(
    ("roster", "students"),
    [
        (None, ["0123", "kim@example.edu"]),
        ("netid,email\nn,nokafor@example.edu\nk,KIM@example.edu\n", ["k", "n"]),
    ],
)
def test_gradescope(make_class, roster, students):
    authors = [("Nadia Okafor", "0123", "nokafor@example.edu"), ("Kim Lee", "", "kim@example.edu")]
    metadata = gradescope_metadata({"submission_31877001": ("2026-09-15 01:07:33.120000000 Z", authors)})
    files = {"export/submission_metadata.yml": metadata, "export/submission_31877001/hw1.py": CODE}
    download, work = read_class(make_class(files), roster)
    assert download.source == "gradescope"
    assert names(work) == {student: ["hw1.py"] for student in students}
    assert work[students[0]].submitted_at == datetime(2026, 9, 15, 1, 7, 33, 120000, tzinfo=UTC)


@pytest.mark.parametrize("metadata", ["", "a: [", "- a", "a: b"])
def test_damaged_gradescope_metadata_is_named(tmp_path, metadata):
    with pytest.raises(GraderError, match=r"submission_metadata\.yml is damaged"):
        read_class(unpacked(tmp_path, {"submission_metadata.yml": metadata}))


def test_two_who_gave_gradescope_the_same_number_stay_two(tmp_path):
    time = "2026-09-15 01:07:33 Z"
    metadata = gradescope_metadata(
        {"a": (time, [("A", "1", "a@x.edu")]), "b": (time, [("B", "1", "b@x.edu")])}
    )
    unpacked(tmp_path, {"submission_metadata.yml": metadata, "a/hw1.py": CODE, "b/hw1.py": CODE})
    assert list(read_class(tmp_path)[1]) == ["a@x.edu", "b@x.edu"]


def test_a_worksheet_older_than_the_work_is_pointed_out(tmp_path):
    unpacked(tmp_path, files_called("Lin Wei_70415_assignsubmission_file/hw1.py"))
    assert "no submission time for lwei@example.edu" in read_class(tmp_path, MOODLE_SHEET)[0].notices[0]


@pytest.mark.parametrize(
    "entry",
    ["HW_Team 1_attempt_2026-09-14-21-07-33_hw1.py", "5-9 - Team 1 - Kim Lee - Sep 14, 2026 907 PM/hw1.py"],
)
def test_a_group_named_in_the_roster_is_known_in_other_lmss(tmp_path, entry):
    roster = "username,name,group\nkim,Kim Lee,Team 1\nlwei,Lin Wei,Team 1\ntruiz,Tomás Ruiz,Team 2\n"
    assert list(read_class(unpacked(tmp_path, files_called(entry)), roster)[1]) == ["kim", "lwei"]


@pytest.mark.parametrize("joint", ["/", " - "])
def test_an_attempt_without_code_adds_to_the_one_before(make_class, joint):
    files = {
        f"1-8 - Kim Park - Sep 14, 2026 900 PM{joint}hw1.py": "x = 1",
        f"1-8 - Kim Park - Sep 14, 2026 900 PM{joint}data.csv": "old",
        f"1-8 - Kim Park - Sep 14, 2026 905 PM{joint}data.csv": "new",
        f"2-8 - Lin Wei - Sep 14, 2026 910 PM{joint}notes.pdf": "%PDF",
    }
    download, work = read_class(make_class(files))
    assert (work["1"].files, list(work["2"].files)) == (
        {"data.csv": b"new", "hw1.py": b"x = 1"},
        ["notes.pdf"],
    )
    assert download.notices == []
