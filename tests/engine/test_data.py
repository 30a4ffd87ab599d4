"""What is handed out, what students' code can open and what a grade depends on follow from what code opens."""

import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.authoring.release import handout_files
from grader.cli import main
from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.engine import data_use
from grader.engine.conditions import conditions
from grader.errors import GraderError
from grader.export.gradescope import write_autograder
from grader.files import BUNDLE, write_file
from tests.engine.helpers import grading, scores

SOLUTION = '''"""Basics

The answers are in labels.csv, and last year's are in data/exam/sales.csv.
"""
import sqlite3
from pathlib import Path
from grader import task

BASE = int(Path("data", "hw" + "1", "sales" + ".csv").read_text())

@task(inputs=lambda rng: (int(open("data/drawn/start.csv").read()) + int(rng.integers(3)),))
def yearly(year):
    """A year's number."""
    return BASE + int(open(f"data/years/{year}.csv").read())

@task()
def load(path):
    """A file's number."""
    return int(open(path).read())

@task()
def stock():
    """The stock."""
    return sqlite3.connect("file:data/shop.db?mode=ro", uri=True).execute("select n from stock").fetchone()[0]
'''
CHECKS = """from pathlib import Path

def test_load(student):
    assert student.load("data/hidden/test.csv") == int(open("data/keys/labels.csv").read())
    assert student.load(str(Path(__file__).parents[2] / "data/hidden/other.csv")) == 7

def test_stock(student):
    if student.stock() == 99:
        open("data/exam/sales.csv")
    assert student.stock() == int(open("private/stock.txt").read())
"""
QUIZ = """from grader.quiz import Numeric, question

@question
def asked():
    return Numeric("How many?", answer=int(open("data/quiz/key.csv").read()), explanation="Count.")
"""
RELEASED = [
    "data/hw1/sales.csv",
    "data/notes.txt",
    "data/shop.db",
    *(f"data/years/{n}.csv" for n in (7, 8, 9)),
]
UNRELEASED = ["drawn/start", "hidden/test", "hidden/other", "keys/labels", "quiz/key", "exam/sales"]
CONFIG = '[assignments.hw]\ntopics = ["basics"]\nquizzes = ["basics"]\ndata = ["notes.txt"]\n'


def make(root, files):
    for name, text in files.items():
        write_file(root / name, text)
    course_secret(Course(root))
    return Course(root)


def shop(root):
    code = {"solution": SOLUTION, "checks": CHECKS, "quiz": QUIZ}
    files = {f"reference/basics/{part}.py": text for part, text in code.items()}
    files |= dict.fromkeys(
        [*RELEASED, *(f"data/{name}.csv" for name in UNRELEASED), "private/stock.txt"], "7"
    )
    del files["data/shop.db"]
    course = make(root, files | {"course.toml": 'server = "https://example.edu"\n' + CONFIG})
    with closing(sqlite3.connect(root / "data/shop.db")) as database:
        database.executescript("create table stock(n); insert into stock values (7);")
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop"))


def release(course, out):
    outcome = CliRunner().invoke(main, ["--course", str(course.root), "release", "hw", "--out", str(out)])
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


def test_a_handout_has_what_the_reference_opens_or_the_author_lists(course, tmp_path):
    assert release(course, tmp_path).split("It holds this data:")[1].split() == RELEASED
    wider = replace(course.assignment("hw"), data=["notes.txt", "exam"])
    for name, content in handout_files(course, wider).items():
        write_file(tmp_path / name, content)
    assert "no longer released:\n  data/exam/sales.csv" in release(course, tmp_path)
    held = [path.relative_to(tmp_path).as_posix() for path in (tmp_path / "data").rglob("*.*")]
    assert sorted(held) == RELEASED
    assert not (tmp_path / "data/exam").exists()


def test_students_open_what_checks_pass_but_not_what_checks_read(course):
    with grading(course, "hw") as grade:
        assert scores(grade(SOLUTION)) == {"yearly": 1, "load": 1, "stock": 1}
        for path in ("data/keys/labels.csv", "data/quiz/key.csv", course.root / "data/keys/labels.csv"):
            prying = SOLUTION.replace("open(path)", f"open({str(path)!r})")
            assert scores(grade(prying))["load"] == 0, path


def test_a_file_that_a_check_opens_only_for_some_answers_is_no_students_fault(course):
    with grading(course, "hw") as grade, pytest.raises(GraderError, match=r"opened data/exam/sales\.csv"):
        grade("def stock():\n    return 99\n")


def test_an_autograder_has_what_only_checks_read(course, tmp_path):
    (tmp_path / "class.csv").write_text("id\nann\n")
    written = write_autograder(course, course.assignment("hw"), tmp_path, tmp_path / "class.csv")
    with ZipFile(written.path) as archive:
        names = {name.removeprefix("course/") for name in archive.namelist()}
    assert names >= {*RELEASED, "private/stock.txt", *(f"data/{name}.csv" for name in UNRELEASED[:-1])}
    assert "data/exam/sales.csv" not in names


def test_a_grade_depends_on_what_checks_read_and_the_answer_is_remembered(tmp_path, monkeypatch):
    course = shop(tmp_path)
    assignment = course.assignment("hw")
    before = conditions(course, assignment)
    (tmp_path / "data/keys/labels.csv").write_text("7\n")
    after = conditions(course, assignment)
    assert [key for key in before if before[key] != after[key]] == ["data"]
    monkeypatch.delattr(data_use, "_survey")
    (tmp_path / "data/exam/sales.csv").write_text("8")
    assert conditions(course, assignment) == after


def test_the_built_in_course_is_never_run_to_find_its_data(monkeypatch):
    monkeypatch.delattr(data_use, "_survey")
    course = Course(BUNDLE)
    assert data_use.released_files(course, course.assignment("pca")) == {}
    assert all(
        name.startswith("reference/") for name in data_use.graded_files(course, course.assignment("pca"))
    )


def test_a_listed_file_that_is_absent_stops_a_release(tmp_path):
    course = make(tmp_path, {"course.toml": CONFIG, "reference/basics/solution.py": SOLUTION})
    make(tmp_path, {"reference/basics/quiz.py": QUIZ})
    with pytest.raises(GraderError, match=r"hw lists data/notes\.txt, which is not there"):
        data_use.released_files(course, course.assignment("hw"))


def test_a_students_own_file_in_a_handout_is_not_course_data(course, tmp_path):
    release(course, tmp_path)
    write_file(tmp_path / "data/mine.json", "{}")
    handout = Course(tmp_path)
    assert list(data_use.released_files(handout, handout.assignment("hw"))) == RELEASED


COMPILED = '''"""Basics"""
import ctypes
from grader import task

@task()
def exists(path):
    """Whether C can open a file."""
    return ctypes.CDLL(None).open(path.encode(), 0) >= 0

@task()
def ready():
    """Whether C can open the table."""
    return exists("data/table.bin")
'''
COMPILED_CHECKS = """import ctypes

def test_exists(student):
    assert ctypes.CDLL(None).open(b"data/key.bin", 0) >= 0
    assert student.exists("data/passed.bin")

def test_ready(student):
    assert student.ready()
"""


def test_a_file_that_compiled_code_opens_is_found_without_fork_too(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_SPAWN", "1")
    files = {f"data/{name}.bin": "1" for name in ("table", "other")}
    checks = "def test_exists(student):\n    assert student.ready()\ntest_ready = test_exists\n"
    files |= {"reference/basics/solution.py": COMPILED, "reference/basics/checks.py": checks}
    course = make(tmp_path, files | {"course.toml": ""})
    with pytest.raises(GraderError, match=r"needs data/table\.bin, but"):
        data_use.released_files(course, course.assignment("basics"))


def test_a_file_that_compiled_code_opens_is_named_to_the_author(tmp_path):
    config = '[assignments.hw]\ntopics = ["basics"]\n'
    files = {f"data/{name}.bin": "1" for name in ("table", "passed", "key", "other")}
    files |= {"reference/basics/solution.py": COMPILED, "reference/basics/checks.py": COMPILED_CHECKS}
    course = make(tmp_path, files | {"course.toml": config})
    with grading(course, "hw") as grade, pytest.raises(GraderError) as refusal:
        grade(COMPILED)
    assert str(refusal.value).startswith(
        f"{tmp_path}/course.toml: the reference for hw needs data/table.bin,"
    )
    course = make(tmp_path, {"course.toml": config + 'data = ["table.bin"]\n'})
    for name in ("hw", "basics"):
        assert list(data_use.released_files(course, course.assignment(name))) == ["data/table.bin"]
    with grading(course, "hw") as grade:
        assert scores(grade(COMPILED)) == {"exists": 1, "ready": 1}
