"""`nbgrader autograde`, which works through a class in turn, so each core gets a course of its own.

Writing feedback is a separate command, and is not timed.
"""

import json
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.peers.common import (
    CHECKS,
    Verdicts,
    activated,
    on_every_core,
    passed_tasks,
    shares,
    write_cases,
)
from benchmarks.timing import run
from benchmarks.workload import ASSIGNMENT, notebook

DISTRIBUTION = "nbgrader"
REQUIREMENTS: tuple[str, ...] = ("nbgrader",)
SUFFIXES: tuple[str, ...] = (".ipynb",)

_PASSED = """
    SELECT submitted_assignment.student_id, base_cell.name FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    WHERE grade.auto_score > 0
"""


def prepare(python: Path, folder: Path, files: list[Path]) -> Callable[[], Verdicts]:
    helper, command = write_cases(folder), python.with_name("nbgrader")
    blank = folder / "blank"
    _write(blank / "source", files[0], helper)
    (blank / "nbgrader_config.py").write_text("c = get_config()\nc.CourseDirectory.course_id = 'benchmark'\n")
    run([command, "generate_assignment", ASSIGNMENT], cwd=blank, codes=(0,), **activated(python))
    courses = []
    for core, share in enumerate(shares(files)):
        courses.append(shutil.copytree(blank, folder / f"core{core}"))
        for file in share:
            _write(courses[-1] / "submitted" / file.stem, file, helper)

    def grade(course: Path) -> list[tuple[str, str]]:
        run([command, "autograde", ASSIGNMENT], cwd=course, codes=(0,), **activated(python))
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            return gradebook.execute(_PASSED).fetchall()

    def grade_all() -> Verdicts:
        passed: dict[str, list[str]] = {file.stem: [] for file in files}
        for rows in on_every_core(grade, courses):
            for student, check in rows:
                passed[student].append(check)
        return {student: passed_tasks(checks) for student, checks in passed.items()}

    return grade_all


def _write(folder: Path, file: Path, helper: str) -> None:
    """The student's cells, then the tests, marked as nbgrader's own notebooks are."""
    answers = [cell["source"] for cell in json.loads(file.read_text())["cells"]]
    tests = [f"check_case({task}, {task!r}, {number})" for task, number in CHECKS]
    marks: list[dict[str, Any]] = [
        *({"grade_id": f"answer{at}", "solution": True, "locked": False} for at in range(len(answers))),
        {"grade_id": "helper"},
        *({"grade_id": f"{task}-{number}", "grade": True, "points": 1} for task, number in CHECKS),
    ]
    content = json.loads(notebook([*answers, helper, *tests]))
    for cell, mark in zip(content["cells"], marks, strict=True):
        usual = {"schema_version": 3, "grade": False, "solution": False, "locked": True, "task": False}
        cell["metadata"]["nbgrader"] = usual | mark
    (folder / ASSIGNMENT).mkdir(parents=True)
    (folder / ASSIGNMENT / "work.ipynb").write_text(json.dumps(content))
