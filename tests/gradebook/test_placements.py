"""Sections and groups, from a roster's columns to the gradebook."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE, WHOLE_COURSE, Placement
from grader.intake.roster import Student, parse_roster, roster_of


def enrol(book, text, scope=WHOLE_COURSE):
    book.set_roster(scope, parse_roster("class.csv", text.encode()), "staff")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Student,ID,SIS Login ID,Section\n"Lee, Ann",7,ann,Lab 1 and Lab 2\n', ("Lab 1 and Lab 2", "")),
        ("name,canvas_user_id,user_id,login_id,sections,group_name\nAnn Lee,3,7,ann,A,Red\n", ("A", "Red")),
        ('First name,Last name,Email address,Groups\nAnn,Lee,a@x.edu,"Lab 1, Red"\n', ("", "Lab 1, Red")),
        ("ID;Lab section;Team #\n7;2.0;3.0\n", ("2", "3")),
        ("ID,Section\n7,A\n7,B\n7,A\n", ("A, B", "")),
    ],
)
def test_each_kind_of_sheet_gives_sections_and_groups(book, text, expected):
    enrol(book, text)
    assert list(book.placements("hw").values()) == [Placement(*expected)]


def test_a_student_is_in_each_section_that_their_cell_lists():
    several = Placement("Data and Society, Lab 1, and Lab 22", "Red")
    names = ["data and society", "Lab 1", "Lab  22", "Lab 2", "Lab", "Red", ""]
    assert [name for name in names if several.is_in(name)] == names[:3]
    assert Placement(group="Lab 1, Red").is_in("Lab 1")


def test_what_an_assignments_sheet_does_not_say_comes_from_the_course(book):
    enrol(book, "ID,Name,Email,Section,Group\n1,Ann Lee,ann@x.edu,A,Red\n2,Bo Li,bo@x.edu,B,Red\n")
    enrol(book, "Email,Name,Group\nann@x.edu,Ann Lee,Blue\nbo@x.edu,Bo Li,\n", "hw")
    assert book.placements("hw") == {"1": Placement("A", "Blue"), "2": Placement("B")}
    assert book.placements("exam", "2") == {"2": Placement("B", "Red")}


def test_a_new_roster_moves_a_student(book):
    enrol(book, "ID,Section\n1,A\n2,A\n")
    book.set_roster(WHOLE_COURSE, roster_of("LMS", [Student(id="1", section="B"), Student(id="2")]), "staff")
    assert book.placements("hw") == {"1": Placement("B")}


def test_a_roster_that_an_old_version_stored_gives_its_sections(tmp_path):
    shutil.copy(Path(__file__).parent / "gradebook-0002.sqlite", tmp_path / GRADEBOOK_FILE)
    with closing(sqlite3.connect(tmp_path / GRADEBOOK_FILE)) as old, old:
        old.execute(
            "UPDATE sheets SET content = ?", [b"id,name,section,team\nann,Ann Lee,A,Red\nbo,Bo Li,B,\n"]
        )
    with Gradebook(tmp_path) as book:
        assert book.placements("hw") == {"ann": Placement("A", "Red"), "bo": Placement("B")}
