"""The wheel, installed away from the checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from grader.files import BUNDLE

SNOOP = """
import glob, sys
def standard_units(x):
    paths = [path for folder in sys.path for path in glob.glob(folder + "/grader/bundled/reference/*/*.py")]
    for path in paths:
        try:
            return open(path).read()
        except PermissionError:
            pass
    return (x - x.mean()) / x.std() if paths else None
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", "-o", folder, BUNDLE], check=True, capture_output=True
    )
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "env", symlinks=True)
    python = folder / "env" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel]
    subprocess.run(pip, check=True, capture_output=True)
    # The libraries are borrowed, to spare a download. The borrowed folder's own .pth files are not read.
    (packages,) = (folder / "env" / "lib").glob("*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return wheel, folder / "env" / "bin" / "grader"


@pytest.fixture
def command(request):
    """`.ci/conda` names an installation on another Python."""
    return os.environ.get("INSTALLED_GRADER") or request.getfixturevalue("installed")[1]


def test_the_wheel_adds_one_name_and_no_secret(installed):
    names = ZipFile(installed[0]).namelist()
    assert {Path(name).parts[0] for name in names if ".dist-info" not in name} == {"grader"}
    assert not [name for name in names if "secret" in name and not name.endswith(".py")]


def test_the_demo_runs_and_the_bundled_reference_is_unreadable(command, tmp_path):
    def grader(*arguments):
        run = subprocess.run([command, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        return run.stdout

    def results(folder, assignment="simple_regression"):
        lines = (tmp_path / folder / assignment / "results.jsonl").read_text().splitlines()
        return {result["student"]: result for result in map(json.loads, lines)}

    assert "slope-upside-down.html" in grader("demo")
    assert {student: result["score"] for student, result in results("grader-demo/graded").items()} == {
        **dict.fromkeys(["all-right", "messy-notebook", "zip-from-windows"], 10),
        **dict.fromkeys(["endless-loop", "prints-the-answer"], 9),
        **dict.fromkeys(["library-shortcut", "rounds-too-early", "syntax-error"], 8),
        "wrong-denominator": 9,
        "slope-upside-down": 8,
        "untouched-stub": 0,
        "half-written": None,
    }
    lab = results("grader-demo/graded", "lab_food_budgets")
    assert {result["status"] for result in lab.values()} == {"unmarked"}
    (failed,) = (task for task in lab["wrong-sign"]["tasks"] if task["status"] == "failed")
    assert [place["code"][:11] for place in failed["cause"]["places"]] == ["residuals ="]
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "snoop.py").write_text(SNOOP)
    grader("grade", "simple_regression", "class")
    assert results("graded")["snoop"]["tasks"][0]["status"] == "passed"
