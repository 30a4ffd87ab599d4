"""A notebook topic at a student's desk: the checker that comes with it, and the commands."""

import json
import shutil
import signal
import subprocess
import sys
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.authoring.release import release
from grader.cli import main
from grader.course.stubs import solution_notebook
from grader.files import write_file
from tests.engine.bikes import CHECKS, write_bikes

RIGHT, WRONG = "rides['km'].sum()", "-len(rides)"


@pytest.fixture
def course(tmp_path):
    return write_bikes(tmp_path / "course")


@pytest.fixture
def handout(course, desk):
    release(course, course.assignment("bikes"), desk)
    return desk


def run(*words):
    return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)


def answer(course, folder, first=RIGHT):
    """In one step, so that a watcher never finds the file empty."""
    write_file(folder / "bikes.ipynb", solution_notebook(course, "bikes").replace(RIGHT, first))


def statuses(checked):
    return [task["status"] for task in json.loads(checked)["tasks"]]


def test_the_wheel_checks_a_handout_and_nothing_handed_out_is_secret(course, handout, tmp_path):
    (wheel,) = handout.glob("*.whl")
    assert f"%pip install ./{wheel.name}" in (handout / "README.md").read_text()
    with ZipFile(wheel) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path / "site")
    private = ("/solution.py", "/solution.ipynb", "/mistakes.py")
    assert not [name for name in names if "/reference/" in name or name.endswith(private)]
    copy = (handout / "checks.grader").read_bytes()
    assert b"test_q1_is_positive" in copy and b"1554" not in copy and RIGHT.encode() not in copy
    answer(course, handout)
    code = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); import grader.cli; "
    code += "assert 'site' in grader.__file__; grader.cli.main(['check', '--json'])"
    assert statuses(subprocess.run([sys.executable, "-c", code], capture_output=True).stdout)[0] == "passed"


def test_without_the_checker_the_notebook_runs_and_says_how_to_install_it(course, handout):
    cells = json.loads(solution_notebook(course, "bikes"))["cells"]
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    code = "import sys; sys.modules['grader'] = None\n" + code.replace("%matplotlib inline", "")
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout.count(f"%pip install ./{next(handout.glob('*.whl')).name}") == 6


def test_a_dropped_or_outdated_hidden_folder_is_restored(course, handout, tmp_path):
    shutil.rmtree(handout / ".grader")
    (handout / "course.toml").unlink()
    answer(course, handout)
    assert statuses(run("check", "--json").stdout)[0] == "passed"
    (course.reference / "bikes" / "checks.py").write_text(CHECKS.replace("@pytest.mark.public\n", ""))
    release(course, course.assignment("bikes"), tmp_path / "corrected")
    shutil.copy(tmp_path / "corrected" / "checks.grader", handout)
    checked = run("check", "--json")
    assert (statuses(checked.stdout)[0], checked.exit_code) == ("not_checked", 2)
    (handout / "checks.grader").write_text("<html>Sign in</html>")
    assert "checks.grader is damaged" in run("check").output


@pytest.mark.parametrize("in_handout", [True, False])
def test_start_check_hint_and_submit(course, desk, in_handout):
    if in_handout:
        release(course, course.assignment("bikes"), desk)
        (desk / "bikes.ipynb").unlink()
    root = ("--course", desk if in_handout else course.root)
    assert "Wrote bikes.ipynb" in run(*root, "start", "bikes").output and (desk / "rides.csv").is_file()
    answer(course, desk, WRONG)
    checked = run(*root, "check")
    assert checked.exit_code == 1 and "A distance is never negative" in checked.output
    # Only a learner who has the solutions is told the change that mends the code.
    assert ("no hints for q1" if in_handout else "+ answer = rides['km'].sum()") in run(*root, "hint").output
    answer(course, desk)
    checked = run(*root, "check", "--json")
    others = ["not_checked" if in_handout else "passed"] * 5
    assert (statuses(checked.stdout), checked.exit_code) == (["passed", *others, "unmarked"], 0)
    assert run(*root, "submit").exit_code == 0
    with ZipFile(desk / "bikes-submission.zip") as archive:
        names = set(archive.namelist())
    assert "bikes.ipynb" in names and not (in_handout and "rides.csv" in names)


def test_watching_follows_a_notebooks_saves(course, handout):
    answer(course, handout, WRONG)
    command = [sys.executable, "-m", "grader", "check", "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        try:
            first = statuses(watcher.stdout.readline())[0]
            answer(course, handout)
            second = statuses(watcher.stdout.readline())[0]
        finally:
            watcher.send_signal(signal.SIGINT)
    assert (first, second, watcher.returncode) == ("failed", "passed", 0)
