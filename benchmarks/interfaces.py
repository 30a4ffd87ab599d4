"""Inputs and commands that the headline benchmark does not reach, each beside something to judge it by.

Run it from the repository: python -m benchmarks.interfaces [PART]...
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple, TypeVar

import click
from msgspec.structs import replace

from benchmarks.mixed_class import write_mixed_class
from benchmarks.notebook_courses import write_source
from benchmarks.peers.kernel import plain_run
from benchmarks.timing import (
    GRADER,
    Command,
    Timing,
    machine,
    print_table,
    run,
    timed,
    timed_grader,
    timed_submissions,
    typical,
)
from benchmarks.workload import ASSIGNMENT, SIGNATURES, cells, copy_course, script, write_class
from grader.course.folder import Course
from grader.files import BUNDLE
from grader.processes import usable_cores
from grader.records import Result, Submission
from grader.workflow.grading import grade_class
from grader.workflow.judges import GradingOptions

COMMAND_RUNS = 9
STUDENTS = 100
LARGE_CLASS = 5000
TRYING_OUT = b"print(np.arange(3).sum())\n"
NOTEBOOK = "weather"
VERIFIED = ("simple_regression", "knn", "trees", "pca")
Key = TypeVar("Key")


class Row(NamedTuple):
    what: str
    seconds: float
    beside: str = ""
    beside_seconds: float = 0.0


def commands(folder: Path) -> Iterator[Row]:
    def seconds(command: Command, expect: str = "") -> float:
        runs = [
            timed(command, expect=expect, cwd=folder, GRADER_HOME=str(folder)) for _ in range(COMMAND_RUNS)
        ]
        return typical(runs).seconds

    bare = seconds([sys.executable, "-c", "import click"])
    for what, words, expect in [
        ("grader --help", ["--help"], "Instructors"),
        ("grader list", ["list"], "simple_regression"),
        ("First quiz question", ["quiz", "simple_regression", "--seed", "1"], "1 of"),  # It stops at once.
    ]:
        yield Row(what, seconds([*GRADER, *words], expect), "import click", bare)


def notebooks(folder: Path) -> Iterator[Row]:
    small, large = (_grade(folder / str(size), notebooks=True, padding_bytes=size) for size in (0, 2_000_000))
    yield Row(f"{STUDENTS} notebooks of 2 MB", large.seconds, "without saved plots", small.seconds)
    yield Row("  CPU of all processes", large.cpu_seconds, "without saved plots", small.cpu_seconds)
    yield Row(
        "  CPU of the main process", large.main_cpu_seconds, "without saved plots", small.main_cpu_seconds
    )


def frame(folder: Path) -> Iterator[Row]:
    course = Course(copy_course(folder, Path(__file__).with_name("frame_course")))
    code = "def with_totals(sales):\n    return sales.assign(total=sales.price * sales.quantity * {})\n"
    right = [code.format(1 + number * 1e-14) for number in range(4)]  # No two answers are the same.
    *passing, failing = timed_submissions(course, "frame", [*right, code.format(2)])
    if any(result.score != 1 for result, _ in passing) or failing[0].score != 0:
        raise click.ClickException("The million-row frame was graded wrongly.")
    pytest = timed(
        [sys.executable, "-m", "pytest", "-q", "reference"], expect="1 passed", cwd=course.root
    ).seconds
    beside = "pytest on the same check"
    yield Row("Million-row frame, first submission", passing[0][1].seconds, beside, pytest)
    yield Row("  each further one", median(timing.seconds for _, timing in passing[1:]), beside, pytest)
    yield Row("  a wrong one", failing[1].seconds, beside, pytest)


def loops(folder: Path) -> Iterator[Row]:
    """As in real files, a top-level statement tries something out, so a failure has the whole file run."""
    usual = _grade(folder / "usual", ending=TRYING_OUT)
    endless = _grade(folder / "endless", ending=TRYING_OUT, endless_every=10)
    limit = Course(folder / "usual" / "course").config.limits.cpu_seconds
    spent, beside = STUDENTS / 10 * limit, "none, plus one limit each"
    what = f"{STUDENTS} students, a tenth loop for ever"
    yield Row(what, endless.seconds, beside, usual.seconds + spent / usable_cores())
    yield Row("  CPU of all processes", endless.cpu_seconds, beside, usual.cpu_seconds + spent)


def authoring(folder: Path) -> Iterator[Row]:
    (folder / "plain").mkdir()
    imported, course = timed(write_source(folder, NOTEBOOK)), Course(folder / "course")
    verified = timed([*GRADER, "verify", "--write-stubs", "--course", course.root], expect="Problems: 0")
    plain = plain_run(course, NOTEBOOK, folder / "plain", [folder / "solution.ipynb"])
    yield from _with_cpu("Import of a notebook", imported, "one run in a kernel", plain)
    yield from _with_cpu("verify of that notebook", verified, "one run in a kernel", plain)


def verify(folder: Path) -> Iterator[Row]:
    together = timed([*GRADER, "verify", *VERIFIED, "--course", BUNDLE], expect="Problems: 0")
    yield from _with_cpu(f"verify of {len(VERIFIED)} built-in topics", together)


def cluster(folder: Path) -> Iterator[Row]:
    """One worker on this machine, so the difference is what the cluster itself costs."""
    from distributed import LocalCluster

    run(write_source(folder, NOTEBOOK))
    write_mixed_class(folder / "students", STUDENTS, folder / "class")
    grade: Command = [*GRADER, "grade", NOTEBOOK, folder / "class", "--course", folder / "course", "--out"]
    graded = f"Students: {STUDENTS}"
    local = timed([*grade, folder / "local"], expect=graded)
    workers: Any = LocalCluster(
        n_workers=1,
        threads_per_worker=usable_cores(),
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder / "dask"),
    )
    with workers:
        before = process_time()
        remote = timed([*grade, folder / "remote", "--scheduler", workers.scheduler_address], expect=graded)
        remote.cpu_seconds += process_time() - before  # The scheduler and the worker are threads of ours.
    if len({(folder / out / NOTEBOOK / "grades.csv").read_bytes() for out in ("local", "remote")}) > 1:
        raise click.ClickException("The cluster gave other grades.")
    yield from _with_cpu(f"{STUDENTS} notebooks on a cluster", remote, "without one", local)


def _with_cpu(what: str, ours: Timing, beside: str = "", theirs: Timing | None = None) -> Iterator[Row]:
    theirs = theirs or Timing()
    yield Row(what, ours.seconds, beside, theirs.seconds)
    yield Row("  CPU of all processes", ours.cpu_seconds, beside, theirs.cpu_seconds)


def outputs(folder: Path) -> Iterator[Row]:
    """On a large gradebook, filled with the real results of a few students over and over."""
    course, out = Course(copy_course(folder)), folder / "graded"
    assignment = course.assignment(ASSIGNMENT)
    paths = write_class(folder / "class", LARGE_CLASS)
    for number, path in enumerate(paths, 1):  # As Canvas names them.
        path.rename(path.with_name(f"lastfirst_{number}_9{number}_work.py"))
    roster = folder / "roster.csv"
    rows = (f'"Last, First{number}",{number},{path.stem},A,' for number, path in enumerate(paths, 1))
    header = f"Student,ID,SIS Login ID,Section,{assignment.title} (77)"
    roster.write_text("\n".join([header, f"Points Possible,,,,{len(SIGNATURES)}", *rows]), "utf-8")
    real = timed_submissions(course, ASSIGNMENT, [script(cells(number)) for number in range(30)])
    replay = _Replay([result for result, _ in real])
    grade_class(course, assignment, folder / "class", out, GradingOptions(roster=roster), pool=replay)

    where: Command = ["--course", course.root, "--out", out]
    again: Command = [*GRADER, "grade", ASSIGNMENT, folder / "class", *where]
    run(again)
    unchanged = timed(again, expect="Nothing needed grading").seconds
    (out / ASSIGNMENT / "index.html").unlink()
    rebuilt = timed(again, expect="Nothing needed grading").seconds
    yield Row(
        f"{LARGE_CLASS:,} students: class page and results.jsonl", rebuilt, "nothing to write", unchanged
    )
    for kind in ("csv", "xlsx", "canvas", "feedback"):
        yield Row(
            f"  export --to {kind}", timed([*GRADER, "export", ASSIGNMENT, "--to", kind, *where]).seconds
        )


class _Replay(NamedTuple):
    results: list[Result]

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]:
        for number, (key, submission) in enumerate(pairs):
            result = self.results[number % len(self.results)]
            yield key, replace(result, student=submission.student, files={ASSIGNMENT: min(submission.files)})


def _grade(folder: Path, ending: bytes = b"", **kind: Any) -> Timing:
    for path in write_class(folder / "class", STUDENTS, **kind):
        path.write_bytes(path.read_bytes() + ending)
    where: Command = ["--course", copy_course(folder), "--out", folder / "graded"]
    return timed_grader(
        ["grade", ASSIGNMENT, folder / "class", *where], expect=f"Students: {STUDENTS} graded."
    )


PARTS: dict[str, Callable[[Path], Iterator[Row]]] = {
    part.__name__: part for part in (commands, notebooks, frame, loops, authoring, verify, cluster, outputs)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    rows: list[Row] = []
    for part in parts or PARTS:
        with TemporaryDirectory() as scratch:
            rows += PARTS[part](Path(scratch))
    click.echo(f"{machine()}\n")
    print_table(
        ["What", "seconds", "beside", "seconds", "ratio"],
        (
            [
                what,
                f"{ours:.3f}",
                beside,
                *([f"{theirs:.3f}", f"{ours / theirs:.1f}x"] if beside else ["", ""]),
            ]
            for what, ours, beside, theirs in rows
        ),
    )


if __name__ == "__main__":
    main()
