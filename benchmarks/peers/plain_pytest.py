"""One pytest process for each submission, with no plugins, tracebacks, cache or reports."""

import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from benchmarks.peers.common import Verdicts, activated, on_every_core, passed_tasks, write_cases
from benchmarks.timing import run

DISTRIBUTION = "pytest"
REQUIREMENTS: tuple[str, ...] = (f"pytest=={version('pytest')}",)
SUFFIXES: tuple[str, ...] = (".py", ".ipynb")

_TESTS = """
import json
import os

import pytest


@pytest.fixture(scope="session")
def student():
    path = os.environ["SUBMISSION"]
    with open(path) as file:
        blocks = [cell["source"] for cell in json.load(file)["cells"]] if path.endswith("nb") else [file.read()]
    names = {}
    for block in blocks:
        exec(block, names)
    return names


@pytest.mark.parametrize(("task", "number"), list(CASES))
def test_case(student, task, number):
    check_case(student[task], task, number)
"""


def prepare(python: Path, folder: Path, files: list[Path]) -> Callable[[], Verdicts]:
    (folder / "test_work.py").write_text(write_cases(folder) + _TESTS)
    (folder / "pytest.ini").write_text("[pytest]\naddopts = -q -rp --tb=no -p no:cacheprovider\n")

    def grade(file: Path) -> tuple[str, set[str]]:
        settings = {**activated(python), "SUBMISSION": str(file), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        said = run([python.with_name("pytest"), "test_work.py"], cwd=folder, codes=(0, 1), **settings)
        return file.stem, passed_tasks(re.findall(r"^PASSED .*\[(.+)\]", said, re.MULTILINE))

    return lambda: dict(on_every_core(grade, files))
