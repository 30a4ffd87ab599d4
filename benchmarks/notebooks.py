"""Whole notebook assignments, graded beside a plain run in a Jupyter kernel and beside Otter.

Run it from the repository: python -m benchmarks.notebooks [FOLDER...]
"""

import json
import shutil
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import click

from benchmarks.environments import environments_option, installed
from benchmarks.mixed_class import write_mixed_class
from benchmarks.notebook_courses import write_assignments
from benchmarks.peers.kernel import otter_run, plain_run
from benchmarks.timing import GRADER, Timing, machine, print_table, timed
from grader.course.folder import open_course
from grader.course.secret import course_secret
from grader.processes import usable_cores

OTTERS_LIBRARIES = ("matplotlib", "seaborn", "statsmodels")
Verdicts = dict[str, dict[str, Any]]  # By student and question.


def ours(
    course: Path, topic: str, files: list[Path], scratch: Path, *options: str
) -> tuple[Timing, Verdicts]:
    """The whole command, with its own course, home and temporary folder: nothing is kept from a run before."""
    folder = Path(mkdtemp(dir=scratch))
    shutil.copytree(course, folder / "course")
    (folder / "class").mkdir()
    for file in files:
        (folder / "class" / file.name).hardlink_to(file)
    command = [*GRADER, "grade", topic, "class", "--course", "course", "--out", "graded", *options]
    timing = timed(command, cwd=folder, GRADER_HOME=str(folder / "home"), TMPDIR=mkdtemp(dir=folder))
    outputs = folder / "graded" / topic
    results = [json.loads(line) for line in (outputs / "results.jsonl").read_bytes().splitlines()]
    if any(result["sandbox"] in (None, "none") for result in results):
        raise click.ClickException("Some submissions were not graded under confinement.")
    if any(task["status"] == "grader_error" for result in results for task in result["tasks"]):
        raise click.ClickException(f"A check of {topic} could not be run. Run `grader verify` on its course.")
    if len(list((outputs / "reports").iterdir())) != len(files):
        raise click.ClickException("Some reports were not written.")
    shutil.rmtree(folder)
    return timing, {
        result["student"]: {task["name"]: (task["status"], task["score"]) for task in result["tasks"]}
        for result in results
    }


def compare(
    folder: Path, scratch: Path, size: int, sample: int, unhurried: int, otter: Path | None
) -> tuple[list[str], float]:
    """A row of the table, and how many times the kernel's throughput ours is."""
    course = open_course(Path(shutil.copytree(folder / "course", scratch / "course")))
    (topic,) = (path.parent.name for path in course.reference.glob("*/solution.ipynb"))
    course_secret(course)  # Both of our runs draw the same inputs.
    files = write_mixed_class(folder / "students", size, scratch / "class")
    timing, verdicts = ours(course.root, topic, files, scratch)
    slow_verdicts = ours(course.root, topic, files[:unhurried], scratch, "--no-shortcuts")[1]
    for student, own in slow_verdicts.items():
        if own != verdicts[student]:
            raise click.ClickException(f"{topic}, {student}: {verdicts[student]}, but unhurried {own}")
    statuses = [status for own in verdicts.values() for status, _ in own.values() if status != "unmarked"]

    def beside(time_peer: Callable[[Path, list[Path]], Timing]) -> tuple[str, float]:
        peer, scale = time_peer(Path(mkdtemp(dir=scratch)), files[:sample]), size / len(files[:sample])
        times, by_cpu = scale * peer.seconds / timing.seconds, scale * peer.cpu_seconds / timing.cpu_seconds
        return f"{scale * peer.seconds:.0f} s ({times:.1f}x; CPU {by_cpu:.1f}x)", times

    kernel, times = beside(partial(plain_run, course, topic))
    source = folder / "source"
    has_tests = (source / "tests").is_dir()
    return [
        topic,
        f"{timing.seconds:.1f} s (CPU {timing.cpu_seconds:.1f} s)",
        kernel,
        beside(partial(otter_run, otter, source, course, topic))[0] if otter and has_tests else "",
        f"{statuses.count('passed') / len(statuses):.0%}",
        f"{len(slow_verdicts)} of {len(slow_verdicts)}",
    ], times


@click.command()
@click.argument(
    "folders", nargs=-1, type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.option("--students", default=100, show_default=True, type=click.IntRange(min=1))
@click.option(
    "--sample", default=2, show_default=True, help="Peers are timed on this many notebooks for each core."
)
@click.option(
    "--unhurried",
    type=click.IntRange(min=1),
    help="So many are graded again without shortcuts. [default: all]",
)
@click.option("--otter/--no-otter", default=True, help="Whether Otter is installed and timed too.")
@click.option("--library", "libraries", multiple=True, help="Another package that Otter's kernels need.")
@environments_option
def main(
    folders: tuple[Path, ...],
    students: int,
    sample: int,
    unhurried: int | None,
    otter: bool,
    libraries: tuple[str, ...],
    environments: Path,
) -> None:
    """Each FOLDER holds `course`, as `grader import` made it from one notebook, and a few notebooks in `students`.

    Otter is timed where it also holds `source`, the assignment with its `tests`. Without a FOLDER, three
    assignments are made up.
    """
    needs = [f"{name}=={version(name)}" for name in (*OTTERS_LIBRARIES, *libraries)]
    python = (
        installed(environments / "otter-notebooks", "otter-grader", "ipykernel", *needs) if otter else None
    )
    click.echo(machine())
    rows = []
    with TemporaryDirectory() as temporary:
        for folder in folders or write_assignments(Path(temporary)):
            with TemporaryDirectory() as scratch:
                rows.append(
                    compare(
                        folder,
                        Path(scratch),
                        students,
                        sample * usable_cores(),
                        unhurried or students,
                        python,
                    )
                )
            click.echo(" | ".join(rows[-1][0]), err=True)
    header = [f"{students} notebooks", "grader", "Plain kernel", "Otter", "Passed", "Agree with unhurried"]
    print_table(header, (row for row, _ in rows))
    click.echo(f"Geometric mean: {geometric_mean(times for _, times in rows):.1f} times the plain kernel")


if __name__ == "__main__":
    main()
