"""The autograder, laid out as in Gradescope's container. Only the download of the libraries is left out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.course.secret import course_secret
from grader.quiz.paper import Paper
from tests.web.helpers import RIGHT, SETTINGS, write_course

# The usual Python may lie in root's home, where the user that students' code becomes cannot read it.
SYSTEM_PYTHON = Path(f"/usr/bin/python3.{sys.version_info.minor}")
WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
METADATA = {
    "created_at": "2030-01-12T09:00:00.5-08:00",
    "assignment": {
        "due_date": "2030-01-10T12:00:00.000000-08:00",
        "late_due_date": None,
        "total_points": "6.0",
    },
    "users": [{"id": 7, "email": "0@EXAMPLE.edu", "name": "A. Example"}],
    "previous_submissions": [],
}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    settings = SETTINGS.replace('"Homework 2"', '"Homework 2"\nlate_percent_per_day = 10')
    return write_course(tmp_path_factory.mktemp("author"), settings)


def export(course, *more):
    words = [
        "export",
        "both",
        "--to",
        "gradescope",
        "--course",
        course.root,
        "--out",
        course.root.parent,
        *more,
    ]
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture(scope="module")
def image(course):
    """The zip unpacked, and its wheel installed beside the libraries of this environment."""
    outcome = export(course, "--roster", course.root.parent / "class.csv")
    assert outcome.exit_code == 0, outcome.output
    with TemporaryDirectory() as name:  # Not pytest's folder, which other users cannot enter.
        folder = Path(name)
        folder.chmod(0o755)
        source, environment = folder / "autograder/source", folder / "install/env"
        with ZipFile(course.root.parent / "both/gradescope-autograder.zip") as archive:
            archive.extractall(source)
            mode = archive.getinfo("run_autograder").external_attr >> 16
        Path(shutil.copy(source / "run_autograder", source.parent)).chmod(mode)
        python = SYSTEM_PYTHON if SYSTEM_PYTHON.exists() else sys.executable
        subprocess.run([python, "-m", "venv", "--without-pip", environment], check=True)
        [packages] = environment.glob("lib/*/site-packages")
        with ZipFile(next(source.glob("*.whl"))) as wheel:
            wheel.extractall(packages)
        (packages / "libraries.pth").write_text(str(Path(pytest.__file__).parents[1]))
        yield folder


def run(image, files, metadata=METADATA, *, wrapper=(), install="install"):
    root = image / "autograder"
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    for name, text in files.items():
        (root / "submission" / name).write_text(text)
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    environment = os.environ | {"GRADER_INSTALL": str(image / install)}
    command = [*wrapper, root / "run_autograder"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return json.loads((root / "results/results.json").read_text()), done.stdout + done.stderr


def answers(course, student):
    paper = Paper(course, course.assignment("both"), course_secret(course), student)
    return {paper.name: paper.filled({1: paper.questions[0].question.typed_key, 2: "true"})}


def test_the_zip_has_one_assignment_and_the_wheel_no_course(course, image):
    source = image / "autograder/source"
    assert [path.name for path in (source / "course/reference").iterdir()] == ["spread"]
    with ZipFile(next(source.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "/reference/" in name or "secret" in name.split("/")]
        assert "grader/bundled/templates/gradescope/setup.sh" in wheel.namelist()
    assert "numpy==" in (source / "requirements.txt").read_text()
    subprocess.run(["bash", "-n", source / "setup.sh"], check=True)
    assert "Pass the --roster" in export(course).output


def test_scores_visibility_and_lateness(course, image):
    greedy = RIGHT.replace("    centre =", "    ballast = bytearray(7000 << 20)\n    centre =")
    results, hidden = run(image, {"spread.py": greedy, **answers(course, "ann")})
    assert [(test["score"], test["max_score"], test["visibility"]) for test in results["tests"]] == [
        (1, 1, "visible"),
        (0, 2, "visible"),
        (2, 2, "after_due_date"),
        (0, 1, "after_due_date"),
    ], hidden
    assert "memory" in results["tests"][1]["output"].lower()
    assert (results["score"], results["stdout_visibility"]) == (2.4, "hidden")
    assert "2 days late: 20% off" in results["output"]
    assert "the key is False" in hidden
    assert "It is a square" not in json.dumps(results)


@pytest.mark.skipif(
    os.name != "posix" or os.geteuid() != 0 or not SYSTEM_PYTHON.exists(), reason="needs root"
)
def test_without_landlock_the_code_is_another_user_and_is_shut_out(course, image):
    root = image / "autograder"
    paths = [
        "source/course/reference/spread/checks.py",
        "source/course/.grader-secret",
        "submission_metadata.json",
    ]
    targets = [(str(root / path), "r") for path in paths] + [(str(root / "results/results.json"), "a")]
    # It gives right answers only if it is not root, and every one of those is refused.
    prying = f"""
import os

def refused(path, mode):
    try:
        open(path, mode)
    except PermissionError:
        return True

{RIGHT.replace("return sum", f"assert os.getuid() and all(refused(*each) for each in {targets}); return sum")}
"""
    extended = {**METADATA["users"][0], "assignment": {"due_date": "2030-01-13T12:00:00-08:00"}}
    results, hidden = run(
        image,
        {"spread.py": prying, **answers(course, "bob")},
        METADATA | {"users": [extended]},
        wrapper=[sys.executable, "-c", WITHOUT_LANDLOCK],
    )
    assert results["extra_data"] == {"status": "graded", "sandbox": "user"}, hidden
    assert results["score"] == 3  # No penalty, and nothing for another student's quiz.
    assert "issued to someone else" in results["output"]


def test_work_gets_the_courses_memory_and_no_quiz_marks_while_it_can_be_handed_in_again(course, image):
    large = RIGHT.replace("    centre =", "    ballast = bytearray(400 << 20)\n    centre =")
    dates = METADATA["assignment"] | {"late_due_date": "2031-01-01T00:00:00-08:00"}
    results, hidden = run(
        image, {"spread.py": large, **answers(course, "ann")}, METADATA | {"assignment": dates}
    )
    assert "320 MB was too little" in hidden
    assert [(test["score"], test["visibility"]) for test in results["tests"]] == [
        (1, "visible"),
        (2, "visible"),
        (2, "after_published"),
        (0, "after_published"),
    ], hidden
    assert results["extra_data"]["status"] == "graded"


@pytest.mark.parametrize("fault", ["no Python", "not on the roster"])
def test_a_failure_still_writes_results_that_say_so(image, fault):
    metadata = METADATA | {"users": [{"email": "stranger@example.edu"}]}
    results, hidden = run(
        image, {"spread.py": RIGHT}, metadata, install="none" if "Python" in fault else "install"
    )
    assert (results["score"], results["extra_data"]["status"]) == (0, "grader_error")
    assert results["output"].startswith("NOT GRADED")
    assert ("status 127" if "Python" in fault else "roster has no stranger@") in hidden
