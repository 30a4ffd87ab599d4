"""`check` and `submit` take the same files: all that the work uses, and nothing else."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from grader.authoring.release import handout_files
from grader.cli import main
from grader.course.folder import Course
from grader.files import write_file
from grader.practice.work import find_work
from tests.practice.helpers import AVERAGE, VARIANCE
from tests.quiz.helpers import COURSE

PRIVATE = {"diary.txt": "Private", "letters/bank.txt": "Private", ".env": "KEY=1", "other.py": "x = 1"}


def write(files):
    for name, text in files.items():
        write_file(Path(name), text if isinstance(text, bytes) else text.encode())


def packed(run):
    assert run.exit_code == 0, run.output
    with ZipFile("spread-submission.zip") as archive:
        assert all(name in run.output for name in archive.namelist())
        return set(archive.namelist())


def starting_from(zero):
    return f"{VARIANCE}def average(values):\n    return sum(values, {zero}) / len(values)\n"


@pytest.fixture
def handout():
    course = Course(COURSE)
    write(handout_files(course, course.assignment("spread")))
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize(
    ("code", "own"),
    [
        (starting_from("int(open('.'.join(['zero', 'json'])).read())"), {"zero.json": "0"}),
        ("import glob\n" + starting_from("int(open(*glob.glob('*/*.cfg')).read())"), {"my/zero.cfg": "0"}),
        ("import os\n" + starting_from("os.path.getsize('zero.bin') - 1"), {"zero.bin": "0"}),
        (
            "import sys\nsys.path.append('src')\nimport tools\n" + starting_from("tools.ZERO"),
            {"src/tools.py": "ZERO = int(open('zero.json').read())", "zero.json": "0"},
        ),
        (
            "from importlib import import_module\n" + starting_from("import_module('tools').ZERO"),
            {"tools.py": "ZERO = 0"},
        ),
    ],
    ids=["built name", "pattern", "never opened", "module's data", "import by string"],
)
def test_what_the_code_uses_is_checked_and_packed(grader, code, own):
    write({**PRIVATE, **own, "spread.py": f'# Not "diary.txt".\n{code}'})
    assert grader("check", "spread.py").exit_code == 0
    run = grader("submit", "spread.py")
    assert packed(run) == {"spread.py", *own}
    assert "3 of 3 points" in run.output and "Left out: diary.txt, other.py, letters/bank.txt." in run.output


def test_work_in_two_parts_is_whole_and_an_old_copy_stays_out(grader):
    write({"old.txt": AVERAGE + VARIANCE, "part1.py": AVERAGE})
    write({"part2.py": "from statistics import pvariance\ndef variance(v):\n    return pvariance(v)\n"})
    assert json.loads(grader("check", "--json").stdout)["score"] == 3
    assert packed(grader("submit")) == {"part1.py", "part2.py"}


def test_a_handout_sends_both_parts_and_what_only_hidden_checks_would_open(handout):
    rare = "if len(values) > 999:\n        open(f'{len(values)}.json'), open('data/mine.csv')\n    return"
    own = {"part1.py": AVERAGE, "part2.py": VARIANCE.replace("return", rare)}
    own |= {"1000.json": '["more.dat"]', "more.dat": "0", "data/mine.csv": "0"}
    write(PRIVATE | own)
    assert packed(handout("submit")) == set(own)


def test_a_handout_unpacked_at_home_sends_no_file_for_its_ending(handout, desk, monkeypatch):
    monkeypatch.setenv("HOME", str(desk))
    write({**PRIVATE, "spread.py": AVERAGE + VARIANCE + "def save(name):\n    open(name + '.txt')\n"})
    run = handout("submit")
    assert packed(run) == {"spread.py"}
    assert "Left out: diary.txt, other.py." in run.output


def test_data_in_the_folder_above_keeps_its_place(grader, desk, monkeypatch):
    write({**PRIVATE, "tables/zero.txt": "0"})
    write({"code/spread.py": starting_from("int(open('../tables/zero.txt').read())")})
    monkeypatch.chdir(desk / "code")
    run = grader("submit")
    assert packed(run) == {"code/spread.py", "tables/zero.txt"}
    assert "3 of 3 points" in run.output


def test_a_need_that_cannot_be_traced_is_refused_until_the_file_is_named(grader):
    write({"my/mark": "0", "spread.py": "import glob\n" + starting_from("len(glob.glob('m?/m*')) - 1")})
    run = grader("submit", "spread.py")
    assert run.exit_code == 2 and "needs one of these files, but which is unclear: my/mark" in run.output
    assert packed(grader("submit", "spread.py", "my/mark")) == {"spread.py", "my/mark"}


def test_a_crowded_folder_does_not_crowd_out_what_is_named():
    write({f"{number}.txt": "" for number in range(300)} | {"film.mp4": bytes(11_000_000)})
    write({"zero.json": "0", "spread.py": starting_from("int(open('zero.json').read())")})
    files = find_work(Course(COURSE)).read()
    assert "zero.json" in files and "film.mp4" not in files and len(files) == 202


def test_watching_notices_a_named_file_but_not_a_log():
    write({"log.txt": "", "zero.json": "0", "spread.py": starting_from("int(open('zero.json').read())")})
    work = find_work(Course(COURSE))
    seen = work.read()
    write({"log.txt": "Checked."})
    assert not work.differs_from(seen)
    write({"zero.json": "1"})
    assert work.differs_from(seen)


def test_the_notebooks_check_has_the_files_beside_it():
    write({"zero.json": "0"})
    cells = [
        starting_from("int(open('zero.json').read())"),
        f"import grader\ngrader.check(course={str(COURSE)!r})",
    ]
    notebook = new_notebook(cells=list(map(new_code_cell, cells)))
    NotebookClient(notebook, timeout=60).execute()
    assert "3 of 3 points" in notebook.cells[1].outputs[0].data["text/plain"]


@pytest.mark.parametrize("first", ["spread.py", "q1/part1.py"])
def test_work_in_a_subfolder_is_handed_in_with_what_it_uses(handout, first):
    second = "from tools import mean\ndef variance(v):\n    return mean([(x - mean(v)) ** 2 for x in v])\n"
    work = {first: AVERAGE, "q2/part2.py": second, "q2/tools.py": "from statistics import fmean as mean"}
    write({**work, "q2/other.py": "x = 1", ".old/part2.py": VARIANCE})
    starters = {"spread.py", "spread.ipynb"} - {first}
    assert packed(handout("submit")) - starters == work.keys()


def test_an_old_copy_in_a_subfolder_stays_at_home(handout):
    write({"spread.py": AVERAGE + VARIANCE, "old/spread.py": AVERAGE})
    assert packed(handout("submit")) == {"spread.py"}
