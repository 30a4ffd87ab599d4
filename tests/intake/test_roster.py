"""Rosters, tables and times, however they were saved."""

from datetime import UTC, datetime
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest
import xlsxwriter

from grader.errors import GraderError
from grader.intake.roster import parse_roster
from grader.intake.times import parse_time
from tests.intake.helpers import BLACKBOARD_SHEET, BRIGHTSPACE_SHEET, CANVAS_SHEET, MOODLE_SHEET, roster_of

CLEAN = "id,name\n007,Zoë Ångström\nNA,Lin Wei\n"
STUDENTS = [("007", "Zoë Ångström"), ("NA", "Lin Wei")]


def listed(roster):
    return [(student.id, student.name) for student in roster.students]


def workbook(*sheets):
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return content.getvalue()


SAVED = {
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252 with semicolons": CLEAN.replace(",", ";").encode("cp1252"),
    "separator hint": ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
    "title": ("Class list, autumn, 2026\n\n" + CLEAN.replace(",", ";")).encode(),
    "empty rows": CLEAN.replace("\n", "\n,\n\n").encode(),
    "spaces": CLEAN.replace(",", " ,\u00a0").replace("id", "Student_ID").encode(),
    "decomposed": CLEAN.replace("ë", "e\u0308").encode(),
    "pasted twice": (CLEAN * 2).encode(),
    "two sections": "id,name,section\n007,Zoë Ångström,A\nNA,Lin Wei,A\nNA,Lin Wei,B\n".encode(),
    "a total underneath": (CLEAN + "Total,2\n").encode(),
    "zeros kept by a formula": CLEAN.replace("007", '="007"').encode(),
    "names in two columns": "Surname,First name,ID\nÅngström,Zoë,007\nWei,Lin,NA\n".encode(),
    "xlsx": workbook([["Notes"]], [["Class list"], [], ["id", "name"], *STUDENTS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(content):
    assert listed(parse_roster("roster", content)) == STUDENTS


def test_a_workbooks_numbers_are_whole_ids():
    assert listed(parse_roster("a.xlsx", workbook([["ID"], [20260048211]]))) == [("20260048211", "")]


@pytest.mark.parametrize(
    ("sheet", "kind", "ids"),
    [
        (CANVAS_SHEET, "canvas", ["48211", "48307", "48455"]),
        (MOODLE_SHEET, "moodle", ["nokafor@example.edu", "truiz@example.edu", "lwei@example.edu"]),
        (BLACKBOARD_SHEET, "blackboard", ["nokafor", "t_ruiz", "lwei"]),
        (BRIGHTSPACE_SHEET, "brightspace", ["nokafor", "truiz", "lwei"]),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_lmss_sheet_is_recognised(sheet, kind, ids):
    roster = roster_of(sheet, "utf-16")
    assert (roster.kind, [student.id for student in roster.students]) == (kind, ids)
    assert roster.find("nokafor") == roster.find("Nadia Okafor") == roster.students[:1]


def test_a_translated_blackboard_sheet_is_known_by_its_column_ids():
    roster = roster_of("Nachname;Vorname;Benutzername;Blatt 1 [Gesamtpunkte: 10,5] |77\nWei;Lin;lwei;8,5\n")
    assert (roster.kind, listed(roster)) == ("blackboard", [("lwei", "Lin Wei")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"id,name\n", "lists no students"),
        (b"kim\nlwei\n", "Head one of them ID"),
        (b"id,name\n1,Kim\n\n1,Lin\n", "line 4: 1 is also on line 2"),
        (b"id,submitted at\n1,2026-09-14 10:00\n1,2026-09-19 10:00\n", "line 3: 1 is also on line 2"),
        (b"name\nLin Wei\nLin Wei\n", "line 3: Lin Wei is also on line 2"),
        (b"id,name\n1,Kim\n,Lin\n", "line 3: Lin has no id"),
        (b"id,name\n2.026E+11,Kim\n", "line 2: a spreadsheet has rounded"),
        (b"name,id\nWei, Lin,1\n", "line 2: it has more cells"),
        (b'id,name\n1,"Kim\n2,Lin\n', "line 2: a quotation mark"),
        (b"%PDF-1.7\0\0\x81\x8d", "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (workbook([["id"], ["a"]], [["id"], ["b"]]), "2 sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_roster_names_the_cause(content, cause):
    with pytest.raises(GraderError, match=cause):
        parse_roster("roster.csv", content)


@pytest.mark.parametrize(
    "text",
    [
        "2026-10-02 21:07",
        "2026-10-03T01:07:00Z",
        "2026-10-02 18:07:00 -0700",
        "2026/10/02 9:07 pm",
        "Friday, 2 October 2026, 9:07 PM",
        "Oct 2, 2026 9:07:00 PM EDT",
        "3 Oct 2026 03:07 GMT+2",
    ],
)
def test_times_in_the_forms_that_people_write(text):
    assert parse_time(text, ZoneInfo("America/New_York")) == datetime(2026, 10, 3, 1, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10/02/2026 21:07", "which number is the day"),
        ("26-10-14 21:07", "which number is the day"),
        ("2026-10-02", "time of day"),
        ("Oct 2 21:07", "needs a year"),
        ("2026-10-02 21:07 PST", "not in the course's time zone"),
        ("soon", "not a date"),
    ],
)
def test_a_time_that_could_mean_two_things_is_refused(text, cause):
    with pytest.raises(GraderError, match=cause):
        parse_time(text, ZoneInfo("America/New_York"))
