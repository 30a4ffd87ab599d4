"""From each LMS's download to its upload, through the real `grader grade` and `grader export`."""

import csv
from contextlib import nullcontext
from io import BytesIO, StringIO
from zipfile import ZipFile

import nbformat
import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.gradebook.helpers import write_course
from tests.intake.helpers import (
    BLACKBOARD_SHEET,
    BRIGHTSPACE_SHEET,
    CANVAS_SHEET,
    MOODLE_SHEET,
    gradescope_metadata,
    receipt,
    zipped,
)
from tests.workflow.helpers import ScriptedPool

# double is worth 4 and square 6. Nadia is right and on time; Tomás gets 4, 80 minutes late; Lin is absent.
RULES = 'title = "Homework 1"\ndeadline = 2026-09-14T23:59:59\nlate_percent_per_day = 10\n'
RIGHT = "def double(x):\n    return 2 * x\n\ndef square(x):\n    return x ** 2\n"
WRONG = RIGHT.replace("x ** 2", "x + x")
NOTEBOOK = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(RIGHT)]))


class Desk:
    """An instructor's folder."""

    def __init__(self, folder):
        self.folder = folder
        write_course(folder / "course", RULES)

    def run(self, *words, code=0):
        common = ["--course", self.folder / "course", "--out", self.folder / "graded"]
        outcome = CliRunner().invoke(main, [str(word) for word in (*words, *common)], catch_exceptions=False)
        assert outcome.exit_code == code, outcome.output
        return outcome.output

    def put(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def grade(self, files, sheet=None):
        roster = ["--roster", self.put("sheet.csv", sheet)] if sheet else []
        return self.run("grade", "hw", self.put("download.zip", zipped(files)), "--jobs", 1, *roster)

    def read(self, name):
        return (self.folder / "graded/hw" / name).read_bytes()

    def unzip(self, name):
        with ZipFile(BytesIO(self.read(name))) as archive:
            return {entry: archive.read(entry) for entry in archive.namelist()}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def scripted(monkeypatch):
    """For tests of the rules around a grade, which need no judge to be started."""
    monkeypatch.setattr("grader.workflow.grading.Pool", lambda *_, **__: nullcontext(ScriptedPool()))


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("canvas"))
    files = {
        "okafornadia_48211_9031170_notes.pdf": "%PDF",
        "okafornadia_48211_9031171_sums-1.ipynb": NOTEBOOK,
        "ruizpeñatomás_LATE_48307_9034402_linked sums.py": WRONG,
        "nobodyknown_50000_9034500_sums.py": RIGHT,
    }
    desk.grade(files, CANVAS_SHEET.encode("utf-8-sig"))
    desk.run("adjust", "settle", "hw", "to-decide")  # Tomás is late, but Canvas gives no time.
    return desk


def test_canvas(canvas):
    said = canvas.run("export", "hw")
    assert canvas.read("canvas-grades.csv").decode("utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (771204)",
        '"Okafor, Nadia",48211,0048211,nokafor,DATA 101,10',
        '"Ruiz-Peña, Tomás",48307,0048307,truiz,DATA 101,4',
    ]
    assert "nobodyknown_50000_9034500_sums.py was not graded" in said
    feedback = canvas.unzip("canvas-feedback.zip")
    notebook = nbformat.reads(feedback.pop("okafornadia_48211_9031171_sums-1.ipynb"), 4)
    nbformat.validate(notebook)
    assert "Your grade is 10 of 10" in notebook.cells[0].source
    script = feedback.pop("ruizpeñatomás_LATE_48307_9034402_re-linked sums.py").decode()
    assert "square: " in script
    assert all(line.startswith("#") for line in script.splitlines())
    assert feedback == {}


def test_nobody_gets_zero_while_work_is_unclaimed(canvas):
    assert "matched nobody" in canvas.run("export", "hw", "--zero-missing", code=2)


def test_a_fresh_sheet_worth_other_points_is_scaled_to(canvas):
    fresh = canvas.put("fresh.csv", CANVAS_SHEET.replace("5.00,10.00", "5.00,25.00").encode())
    assert "scaled from 10 to 25 points" in canvas.run("export", "hw", "--roster", fresh)
    assert [row[-1] for row in csv.reader(StringIO(canvas.read("canvas-grades.csv").decode()))][1:] == [
        "25",
        "10",
    ]


def test_term_totals(canvas):
    canvas.run("export", "--term")
    assert (canvas.folder / "graded/term.csv").read_text("utf-8-sig").splitlines() == [
        "student,name,hw (out of 10),percent,unsettled",
        '48211,"Okafor, Nadia",10,100,',
        '48307,"Ruiz-Peña, Tomás",4,40,',
        '48455,"Wei, Lin",missing,,hw',  # The unmatched work could be hers.
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["hw", "--to", "moodle"], "Download the grading worksheet"),
        (["sums"], "Run grader grade first"),
        ([], "Name one assignment"),
        (["hw", "--to", "csv", "--zero-missing"], "--zero-missing goes with --to canvas"),
        (["--term", "--to", "canvas"], "--term goes with --to csv or xlsx"),
        (["hw", "--to", "qti"], "no quiz questions"),
    ],
)
def test_what_cannot_be_exported_says_why(canvas, words, cause):
    assert cause in " ".join(canvas.run("export", *words, code=2).split())


def test_moodle(desk):
    files = {
        "Nadia Okafor_70412_assignsubmission_file/sums.ipynb": NOTEBOOK,
        "Tomás Ruiz-Peña_70413_assignsubmission_file/work.zip": zipped({"work/sums.py": WRONG}),
    }
    desk.grade(files, MOODLE_SHEET.encode())
    desk.run("export", "hw", "--zero-missing")
    expected = list(csv.DictReader(StringIO(MOODLE_SHEET)))
    for row, grade in zip(expected, ["10", "3.6", "0"], strict=True):
        row["Grade"] = grade
        del row["Feedback comments"]
    assert list(csv.DictReader(StringIO(desk.read("moodle-grades.csv").decode()))) == expected
    feedback = desk.unzip("moodle-feedback.zip")
    assert feedback == {
        "Nadia Okafor_70412_assignsubmission_file_/feedback.html": desk.read(
            "reports/nokafor@example.edu.html"
        ),
        "Tomás Ruiz-Peña_70413_assignsubmission_file_/feedback.html": desk.read(
            "reports/truiz@example.edu.html"
        ),
    }


def moodle_grades(desk, name="moodle-grades.csv", column="Grade"):
    return [row[column] for row in csv.DictReader(StringIO(desk.read(name).decode()))]


def with_status(status):
    """The worksheet, with more in the Status of Tomás, whose time is 80 minutes after the deadline."""
    start = "truiz@example.edu,"
    return MOODLE_SHEET.replace(
        f"{start}Submitted for grading", f'{start}"Submitted for grading - {status} -  - "'
    ).encode()


LATE_IN_MOODLE = {"Tomás Ruiz-Peña_70413_assignsubmission_file/sums.py": RIGHT}


def test_an_extension_in_moodle_counts_also_from_the_stored_worksheet(desk, scripted):
    desk.grade(LATE_IN_MOODLE, with_status("Extension granted until: Friday, 18 September 2026, 12:00 PM"))
    desk.grade(LATE_IN_MOODLE)
    desk.run("adjust", "comment", "hw", "truiz@example.edu", "a < b")
    assert "moodle-comments.csv" in desk.run("export", "hw")
    assert moodle_grades(desk) == ["10"]
    assert moodle_grades(desk, "moodle-comments.csv", "Feedback comments") == ["<p>a &lt; b</p>"]


def test_a_worksheet_from_another_time_zone_gives_no_grade_until_it_is_replaced(desk, scripted):
    sheet = with_status("1 hour 21 mins late")
    west = sheet.replace(b"Tuesday, 15 September 2026, 1:20 AM", b"Monday, 14 September 2026, 8:20 PM")
    assert "time zone" in " ".join(desk.grade(LATE_IN_MOODLE, west).split())
    desk.run("export", "hw")
    assert moodle_grades(desk) == []
    desk.grade(LATE_IN_MOODLE, sheet)
    desk.run("export", "hw")
    assert moodle_grades(desk) == ["9"]


def test_blackboard(desk):
    files = {}
    for username, time, code in [
        ("nokafor", "13-09-00-00", WRONG),
        ("nokafor", "14-21-07-33", RIGHT),
        ("t_ruiz", "15-01-20-00", WRONG),
    ]:
        stem = f"Homework_1_{username}_attempt_2026-09-{time}"
        files[f"{stem}_sums.py"] = code
        files[f"{stem}.txt"] = receipt("A Name", username, [("sums.py", f"{stem}_sums.py")])
    desk.grade(files, BLACKBOARD_SHEET.encode("utf-16"))
    desk.run("export", "hw")
    assert desk.read("blackboard-grades.xls").decode("utf-16").splitlines() == [
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Homework 1 [Total Pts: 10 Score] |1281893"',
        '"Okafor"\t"Nadia"\t"nokafor"\t"0048211"\t"10"',
        '"Ruiz-Peña"\t"Tomás"\t"t_ruiz"\t"0048307"\t"3.6"',
    ]


def test_brightspace(desk):
    folders = [
        "152044-88710 - Nadia Okafor - Sep 14, 2026 120 PM",
        "152377-88710 - Tomás Ruiz-Peña - Sep 15, 2026 120 AM",
    ]
    files = {
        "152044-88710 - Nadia Okafor - Sep 14, 2026 1230 PM/sums.py": WRONG,
        f"{folders[0]}/sums.py": RIGHT,
        f"{folders[1]} - sums.py": WRONG,
        "index.html": "<html>",
    }
    desk.grade(files, BRIGHTSPACE_SHEET.encode())
    desk.run("export", "hw")
    assert desk.read("brightspace-grades.csv").decode().splitlines() == [
        "OrgDefinedId,Username,Homework 1 Points Grade <Numeric MaxPoints:10 Weight:20>,End-of-Line Indicator",
        "#0048211,#nokafor,10,#",
        "#0048307,#truiz,3.6,#",
    ]
    assert list(desk.unzip("brightspace-feedback.zip")) == [f"{folder}/feedback.html" for folder in folders]


def test_gradescope_into_canvas(desk):
    pair = [
        ("Nadia Okafor", "'0048211'", "nokafor@example.edu"),
        ("Lin Wei", "'0048455'", "lwei@example.edu"),
    ]
    metadata = gradescope_metadata(
        {
            "submission_1": ("2026-09-14 22:59:59.900000000 Z", pair),
            "submission_2": ("2026-09-14 23:00:00.000000000 Z", [("T R", "'0048307'", "truiz@example.edu")]),
        }
    )
    files = {
        "submission_metadata.yml": metadata,
        "submission_1/sums.py": RIGHT,
        "submission_2/sums.py": WRONG,
    }
    desk.grade({f"assignment_5_export/{name}": content for name, content in files.items()})
    desk.run("export", "hw", "--roster", desk.put("canvas.csv", CANVAS_SHEET.encode()))
    rows = list(csv.reader(StringIO(desk.read("canvas-grades.csv").decode())))
    assert [(row[1], row[-1]) for row in rows[1:]] == [("48211", "10"), ("48307", "3.6"), ("48455", "10")]


def test_a_groups_feedback_holds_no_members_own_comment(desk, scripted):
    sheet = "Student,ID,Section,HW (7),Group\nOkafor,48211,A,,Team 3\nRuiz,48307,A,,Team 3\n"
    desk.grade({"team3_48211_9035001_project.zip": zipped({"sums.py": RIGHT})}, sheet.encode())
    desk.run("adjust", "comment", "hw", "48211", "Get well soon")
    desk.run("export", "hw")
    assert desk.read("canvas-grades.csv").decode().splitlines()[1:] == [
        "Okafor,48211,A,10",
        "Ruiz,48307,A,10",
    ]
    (inner,) = desk.unzip("canvas-feedback.zip").values()
    page = ZipFile(BytesIO(inner)).read("feedback.html")
    assert (b"square" in page, b"Get well soon" in page) == (True, False)


@pytest.mark.parametrize(
    ("to", "name", "start"), [("qti", "quiz-qti.zip", b"PK"), ("moodle-xml", "quiz-moodle.xml", b"<?xml")]
)
def test_a_quiz_bank_needs_no_gradebook(tmp_path, to, name, start):
    words = ["export", "simple_regression", "--to", to, "--variants", "1", "--out", str(tmp_path)]
    assert CliRunner().invoke(main, words, catch_exceptions=False).exit_code == 0
    assert (tmp_path / "simple_regression" / name).read_bytes().startswith(start)


def test_anonymous_work_is_graded_despite_a_roster_and_later_gets_its_names(desk, scripted):
    assert "is anonymous" in desk.grade({"anon_k7Qp2_9036120_sums.py": WRONG}, CANVAS_SHEET.encode())
    desk.run("adjust", "override", "hw", "anon_k7Qp2", 5, "--reason", "Appeal")
    assert "Students: 1 graded." in desk.grade({"anon_k7Qp2_9036120_sums.py": WRONG})
    assert "canvas-feedback.zip" in desk.run("export", "hw")
    assert "anonymous" in desk.run("export", "hw", "--to", "canvas", "--zero-missing", code=2)

    assert "2 missing, 1 graded." in desk.grade({"okafornadia_48211_9036120_sums.py": WRONG})
    desk.run("export", "hw")
    assert desk.read("canvas-grades.csv").splitlines()[-1].endswith(b"nokafor,DATA 101,5")


def test_a_grade_that_hangs_on_a_missing_library_is_held(desk):
    work = RIGHT.replace("return x ** 2", "import plotkit; return x ** 2")
    desk.grade({"okafornadia_48211_9036120_sums.py": work}, CANVAS_SHEET.encode())
    said = desk.run("export", "hw")
    assert "The library plotkit is missing" in said
    assert "0 grades" in said
    assert desk.unzip("canvas-feedback.zip") == {}
