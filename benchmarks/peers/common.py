"""What all peers are given: the same 20 checks, with inputs and expected values worked out beforehand."""

import os
import pickle
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypeVar

from benchmarks.course.reference.workload import solution
from benchmarks.course.reference.workload.cases import SIZES, arguments
from benchmarks.workload import SIGNATURES
from grader import Draws
from grader.processes import REPEATABLE, usable_cores

Verdicts = dict[str, set[str]]  # The tasks that passed all their checks, by student.
Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

CHECKS = [(task, number) for task in SIGNATURES for number in range(len(SIZES))]
_HELPER = """\
import pickle

import numpy as np

with open({path!r}, "rb") as file:
    CASES = pickle.load(file)


def check_case(function, task, number):
    arguments, expected = CASES[task, number]
    got = function(*arguments)
    assert np.shape(got) == np.shape(expected)
    assert np.allclose(got, expected, rtol=1e-8, atol=1e-9)
    if task == "group_means":
        assert list(got.index) == list(expected.index)
"""


class Peer(Protocol):
    DISTRIBUTION: str
    REQUIREMENTS: tuple[str, ...]
    SUFFIXES: tuple[str, ...]  # Of the files that it can grade.

    def prepare(self, python: Path, folder: Path, files: list[Path]) -> Callable[[], Verdicts]:
        """Does an instructor's setting up in an empty folder. Only the function that it returns is timed."""


def activated(python: Path) -> dict[str, str]:
    """The settings of a peer's environment. Its numerical libraries run on one thread, as ours do."""
    threads = {name: value for name, value in REPEATABLE.items() if name.endswith("_THREADS")}
    return {**threads, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}


def write_cases(folder: Path) -> str:
    """Stores the cases, and returns source code that defines `check_case(function, task, number)`."""
    cases = {}
    for seed, (task, number) in enumerate(CHECKS):
        drawn = arguments(task, Draws(seed), SIZES[number])
        cases[task, number] = drawn, getattr(solution, task)(*drawn)
    path = folder / "cases.pickle"
    path.write_bytes(pickle.dumps(cases))
    return _HELPER.format(path=str(path))


def passed_tasks(passed_checks: Iterable[str]) -> set[str]:
    """From the names of the checks that passed, each `<task>-<number>`."""
    passed = set(passed_checks)
    return set(SIGNATURES) - {task for task, number in CHECKS if f"{task}-{number}" not in passed}


def on_every_core(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> list[Outcome]:
    with ThreadPoolExecutor(usable_cores()) as threads:
        return list(threads.map(work, jobs))


def shares(files: list[Path]) -> list[list[Path]]:
    """The class, dealt out to the cores."""
    return [files[core :: usable_cores()] for core in range(min(usable_cores(), len(files)))]
