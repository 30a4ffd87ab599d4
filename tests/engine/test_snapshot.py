"""A run works from one state of the course."""

import errno
import json
import shutil

import pytest

from grader.course.secret import course_secret
from grader.engine import failures
from grader.engine.pool import Pool
from grader.errors import GraderError
from grader.files import write_file
from grader.workflow.grading import grade_class
from grader.workflow.judges import GradingOptions
from grader.workflow.staff import ProgressListener
from tests.engine.helpers import grading, scores, submission
from tests.engine.test_data import make

SOLUTION = '''"""Basics"""
from grader import task

@task()
def total():
    """The total."""
    return int(open("data/sales.csv").read())
'''
CHECKS = 'def test_total(student):\n    assert student.total() == int(open("data/key.csv").read())\n'


def shop(root, checks=CHECKS):
    files = {"course.toml": "", "data/sales.csv": "7", "data/key.csv": "7"}
    return make(
        root, files | {"reference/basics/solution.py": SOLUTION, "reference/basics/checks.py": checks}
    )


def test_files_that_vanish_or_change_in_a_run_change_no_grade(tmp_path):
    course = shop(tmp_path / "course")
    for number in range(6):
        write_file(tmp_path / "class" / f"s{number}.py", SOLUTION)

    class Meddler(ProgressListener):
        def start(self, total):
            (course.root / "data/sales.csv").unlink()
            (course.root / "data/key.csv").write_text("8")

    def grade(**options):
        grade_class(
            course,
            course.assignment("basics"),
            tmp_path / "class",
            tmp_path / "out",
            GradingOptions(jobs=1),
            **options,
        )
        lines = (tmp_path / "out/basics/results.jsonl").read_text().splitlines()
        return [json.loads(line)["score"] for line in lines]

    class Counter(ProgressListener):
        total = 0

        def start(self, total):
            self.total = total

    assert grade(progress=Meddler()) == [1] * 6
    shop(course.root)
    grade(progress=(counter := Counter()))
    assert counter.total == 0
    (course.root / "data/key.csv").write_text("7\n")
    grade(progress=counter)
    assert counter.total == 6


def test_a_pool_keeps_its_copy_from_students_and_removes_it(tmp_path):
    course = shop(tmp_path)
    with Pool(course, course.assignment("basics"), course_secret(course), jobs=1) as pool:
        copy = pool.course.root
        shutil.rmtree(course.root / "data")
        assert scores(pool.submit(submission(SOLUTION)).result()) == {"total": 1}
        for path in (
            copy / "data/key.csv",
            copy / "reference/basics/checks.py",
            course.reference / "basics/checks.py",
        ):
            prying = f"def total():\n    open({str(path)!r})\n    return 7\n"
            assert scores(pool.submit(submission(prying)).result()) == {"total": 0}, path
    assert not copy.exists()


def test_a_faulty_check_is_reported_with_the_authors_paths(tmp_path):
    course = shop(tmp_path, "def test_total(student):\n    assert student.total() == 0, __file__\n")
    with grading(course) as grade:
        result = grade(SOLUTION)
    assert result.status == "grader_error"
    assert f"{course.reference}/basics/checks.py" in repr(result)


@pytest.mark.parametrize("step", [(failures, "mkdtemp"), (shutil, "copyfile")])
def test_a_full_temporary_disk_is_named(tmp_path, monkeypatch, step):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    course = shop(tmp_path)
    monkeypatch.setattr(*step, full)
    with pytest.raises(GraderError, match=r"temporary disk is full.*TMPDIR"), grading(course):
        pass
