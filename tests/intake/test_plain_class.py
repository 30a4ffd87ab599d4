"""A class with one file, folder or zip for each student."""

import os
import re
from datetime import UTC, datetime

import pytest

from grader.errors import GraderError
from grader.intake.download import open_class
from tests.intake.helpers import CODE, read_class, unpacked, zipped

HELPER = b"def tidy(x):\n    return x\n"
ROSTER = "id,name\nkim,Kim Lee\nnokafor,Nadia Okafor\n007,Lin Wei\nlwei2,Lin Wei\n"


def names(work):
    return {student: sorted(submission.files) for student, submission in work.items()}


def test_a_file_a_folder_or_a_zip_is_a_student(make_class):
    files = {
        "kim.py": CODE,
        "n.okafor.py.txt": CODE,
        "lwei@example.edu/hw1.py": CODE,
        "truiz.zip": zipped({"hw/hw1.py": CODE}),
        "ab.ipynb": b"{}",
        "ab.pdf": b"%PDF",
        "absent/": b"",
        "README.md": b"x",
        ".grader/handout": b"x",
        "__MACOSX/._kim.py": b"x",
    }
    download, work = read_class(make_class(files))
    assert (download.source, download.unmatched, download.notices) == ("plain", [], [])
    assert names(work) == {
        "ab": ["ab.ipynb", "ab.pdf"],
        "absent": [],
        "kim": ["kim.py"],
        "lwei@example.edu": ["hw1.py"],
        "n.okafor": ["n.okafor.py.txt"],
        "truiz": ["hw1.py"],
    }
    assert {submission.submitted_at for submission in work.values()} == {None}


def test_ids_are_opaque_text(make_class):
    ids = [
        "Zoë Ångström",
        "Zoe\u0308 A\u030angstro\u0308m",
        r"CAMPUS\kim",
        "007",
        "7",
        "NA",
        "=1+1",
        "<b>",
        "Kim",
        "kim",
    ]
    _, work = read_class(make_class({f"{student}.py": student for student in ids}))
    assert {student: [*each.files.values()] for student, each in work.items()} == {
        student: [student.encode()] for student in ids
    }


def test_a_name_from_a_mac_is_the_same_student_as_from_anywhere_else(make_class):
    assert set(read_class(make_class({"Zoe\u0308.py": CODE, "kim.py": CODE}))[1]) == {"Zoë", "kim"}


def test_names_that_are_not_text_stay_apart(tmp_path):
    unpacked(tmp_path, {os.fsdecode(b"Zo\xeb.py"): CODE, os.fsdecode(b"Zo\xe9.py"): CODE})
    assert set(read_class(tmp_path)[1]) == {r"Zo\xeb", r"Zo\xe9"}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"hw1/kim.py": CODE, "hw1/lwei.py": CODE}, ["kim", "lwei"]),
        ({"a/b/kim/hw1.py": CODE, "a/b/lwei.zip": zipped({"hw1.py": CODE})}, ["kim", "lwei"]),
        ({"hw1/kim.py": CODE, "hw1/lwei.py": CODE, "list.csv": b"id"}, ["kim", "lwei"]),
        ({"kim/hw1.py": CODE}, ["kim"]),
        ({"kim/hw1/hw1.py": CODE, "kim/hw1/data/sales.csv": b"a"}, ["kim"]),
        ({"kim/sampling.py": CODE, "kim/helper.py": HELPER}, ["kim"]),
        ({"kim/sampling.py": CODE, "kim/sampling (2).py": CODE}, ["kim"]),
        ({"kim/hw1.py": CODE, "kim/helper.py": HELPER}, ["kim"]),
    ],
)
def test_a_wrapper_is_told_from_the_only_student(make_class, files, students):
    assert list(read_class(make_class(files), topics=["sampling"])[1]) == students


def test_a_roster_settles_what_a_lone_folder_is(make_class):
    download, work = read_class(make_class({"hw1/kim.py": CODE}), ROSTER)
    assert (list(work), download.notices) == (["kim"], [])


def test_an_unclear_lone_folder_is_put_before_staff(make_class):
    download, _ = read_class(make_class({"x/a.py": b"a = 1", "x/b.py": b"b = 1"}))
    assert "The folder x was taken for" in download.notices[0]


def test_one_students_fault_is_theirs_alone(tmp_path):
    files = {"kim/hw1.py": CODE, "kim/../../x": b"x", "cut.zip": b"PK", "lwei/hw1.py": CODE, "../y.py": b"y"}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    download, work = read_class(tmp_path / "class.zip")
    assert {student: bool(each.problem) for student, each in work.items()} == {
        "cut": True,
        "kim": True,
        "lwei": False,
    }
    assert "points outside" in str(download.unmatched[0])
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_work_is_read_only_when_asked_for(tmp_path):
    unpacked(tmp_path, {"kim/hw1.py": b"old", "lwei/hw1.py": CODE})
    with open_class(tmp_path) as download:
        (tmp_path / "kim/hw1.py").write_bytes(CODE)
        assert download.entries[0].load().files == {"hw1.py": CODE}


def test_staffs_own_files_among_the_work_are_no_students(tmp_path):
    unpacked(tmp_path, {"kim.py": CODE, "roster.csv": ROSTER, "graded/gradebook.sqlite": b"x"})
    download, work = read_class(tmp_path, ROSTER, ignore=[tmp_path / "graded"])
    assert (list(work), download.unmatched) == (["kim"], [])


@pytest.mark.parametrize(
    ("name", "student"),
    [("KIM", "kim"), ("Okafor, Nadia", "nokafor"), ("nadia_okafor", "nokafor"), ("7", "007")],
)
def test_a_roster_knows_other_spellings(tmp_path, name, student):
    assert list(read_class(unpacked(tmp_path, {f"{name}.py": CODE}), ROSTER)[1]) == [student]


def test_what_classmates_also_add_to_their_ids_is_ignored(tmp_path):
    files = dict.fromkeys(["kim_hw1.py", "nokafor_HW1.py", "hw1-007/a.py", "hw1-lwei2/a.py"], CODE)
    assert list(read_class(unpacked(tmp_path, files), ROSTER)[1]) == ["007", "kim", "lwei2", "nokafor"]


def offered_ids(unmatched):
    return tuple(re.findall(r"\((\w+)\)", unmatched.reason))


@pytest.mark.parametrize(
    ("name", "candidates"),
    [("Lin Wei", ("007", "lwei2")), ("kim_park", ("kim",)), ("stranger", ()), ("NOKAFOR", ("nokafor",))],
)
def test_a_doubt_is_never_a_match(tmp_path, name, candidates):
    download, work = read_class(unpacked(tmp_path, {f"{name}.py": b"x", "nokafor.py": CODE}), ROSTER)
    assert names(work) == {"nokafor": ["nokafor.py"]}
    [unmatched] = download.unmatched
    assert (unmatched.label, offered_ids(unmatched)) == (f"{name}.py", candidates)


def test_a_number_that_two_students_have_in_different_columns_is_a_doubt(tmp_path):
    roster = "ID,SIS User ID,Name\n11,22,Kim Lee\n22,33,Lin Wei\n"
    download, work = read_class(unpacked(tmp_path, {"22.py": CODE, "33.py": CODE}), roster)
    assert (names(work), offered_ids(download.unmatched[0])) == ({"22": ["33.py"]}, ("11", "22"))


def test_staff_settle_a_doubt_in_the_roster(tmp_path):
    roster = "id,name,Submitted as\n007,Lin Wei,\nlwei2,Lin Wei,Lin Wei\n"
    assert list(read_class(unpacked(tmp_path, {"Lin Wei.py": CODE}), roster)[1]) == ["lwei2"]


def test_another_classs_roster_stops_the_run(tmp_path):
    with pytest.raises(GraderError, match="None of the work"):
        read_class(unpacked(tmp_path, dict.fromkeys(["a.py", "b.py", "c.py"], CODE)), ROSTER)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped({}), "no submissions"),
        ("a.zip", b"<html>", "not a zip"),
        ("a.py", CODE, "not a folder"),
    ],
)
def test_what_is_no_class_is_refused(tmp_path, name, content, cause):
    with pytest.raises(GraderError, match=cause):
        read_class(unpacked(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("roster", [None, ROSTER])
def test_times_come_from_a_sheet(tmp_path, roster):
    sheet = "Username;Submitted at\nkim;14.09.2026 21:07\nnokafor;\nstranger;2026-09-14 10:00\n"
    unpacked(tmp_path, {"kim.py": CODE, "nokafor.py": CODE, "times.csv": sheet})
    download, work = read_class(tmp_path, roster, times=tmp_path / "times.csv")
    assert {student: each.submitted_at for student, each in work.items()} == {
        "kim": datetime(2026, 9, 15, 1, 7, tzinfo=UTC),
        "nokafor": None,
    }
    assert download.notices == ["times.csv, line 4: stranger is not in the class; the time is unused."]


def test_an_ambiguous_time_names_its_line(tmp_path):
    with pytest.raises(GraderError, match=r"line 2.*01/02/2026.*which number is the day"):
        read_class(unpacked(tmp_path, {"kim.py": CODE}), "id,submitted at\nkim,01/02/2026 10:00\n")


@pytest.mark.parametrize(("other", "month"), [("14/02/2026", 2), ("2/14/2026", 1)])
def test_the_rest_of_its_column_settles_which_number_is_the_day(tmp_path, other, month):
    roster = f"id,submitted at\nkim,01/02/2026 10:00\nlwei,{other} 10:00\n"
    assert read_class(unpacked(tmp_path, {"kim.py": CODE}), roster)[1]["kim"].submitted_at.month == month


@pytest.mark.parametrize(
    ("name", "inside", "students"),
    [("hw1.zip", ["hw1/kim.py", "hw1/lwei.py"], ["kim", "lwei"]), ("kim.zip", ["hw/hw1.py"], ["kim"])],
)
def test_a_lone_zip_may_be_the_class_or_a_student(tmp_path, name, inside, students):
    unpacked(tmp_path, {name: zipped(dict.fromkeys(inside, CODE))})
    assert list(read_class(tmp_path)[1]) == students


def test_one_students_folder_given_as_the_class_is_pointed_out(tmp_path):
    download, _ = read_class(unpacked(tmp_path, {"sampling.py": CODE}), topics=["sampling"])
    assert "sampling.py is named after a topic" in download.notices[0]
