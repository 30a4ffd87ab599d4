"""Otter at its fastest: no Docker and no PDF, through `otter.api` in one lasting process for each core."""

import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.peers.common import CHECKS, Verdicts, activated, on_every_core, shares, write_cases
from benchmarks.timing import run
from benchmarks.workload import SIGNATURES

DISTRIBUTION = "otter-grader"
REQUIREMENTS: tuple[str, ...] = ("otter-grader", "ipykernel")
SUFFIXES: tuple[str, ...] = (".py", ".ipynb")

_TEST_FILE = "from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {task!r}\n"
_TEST = """

@test_case(points=1)
def test_{number}({task}):
    from stored_cases import check_case

    check_case({task}, {task!r}, {number})
"""
_GRADE = """
import json, sys
from otter.api import grade_submission

for path in sys.argv[1:]:
    tests = grade_submission(path, "autograder.zip", quiet=True).results
    print(json.dumps([name for name, test in tests.items() if test.passed_all]))
"""


def prepare(python: Path, folder: Path, files: list[Path]) -> Callable[[], Verdicts]:
    (folder / "stored_cases.py").write_text(write_cases(folder))
    (folder / "tests").mkdir()
    for task in SIGNATURES:
        tests = [_TEST.format(task=task, number=number) for own, number in CHECKS if own == task]
        (folder / "tests" / f"{task}.py").write_text(_TEST_FILE.format(task=task) + "".join(tests))
    run([python.with_name("otter"), "generate"], cwd=folder)

    def grade(share: list[Path]) -> Verdicts:
        # In the zip, Otter would take the helper for a second script.
        settings = {**activated(python), "PYTHONPATH": str(folder)}
        lines = run([python, "-c", _GRADE, *share], cwd=folder, codes=(0,), **settings).splitlines()
        return {file.stem: set(json.loads(line)) for file, line in zip(share, lines, strict=True)}

    return lambda: {
        student: tasks for part in on_every_core(grade, shares(files)) for student, tasks in part.items()
    }
