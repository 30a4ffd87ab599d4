"""What running `grader grade` again costs, beside the first run. Each is a cold command.

Run it from the repository: python -m benchmarks.regrade
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click

from benchmarks.workload import ASSIGNMENT, COURSE, write_class

# The judges are other processes, so this counts only storage, outputs and talking to the judges.
_MEASURED = """
import resource, sys, time
from grader.cli import main
main(sys.argv[1:], standalone_mode=False)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time(), peak / (2**20 if sys.platform == "darwin" else 2**10))
"""


def timed(words: list[str], expected: str) -> tuple[float, float, float]:
    """Seconds in all, then the main process's CPU seconds and peak megabytes."""
    start = perf_counter()
    said = subprocess.check_output([sys.executable, "-c", _MEASURED, *words], text=True)
    seconds = perf_counter() - start
    if expected not in said:
        raise click.ClickException(f"Expected {expected!r}, but the command said:\n{said}")
    cpu, megabytes = map(float, said.splitlines()[-1].split())
    return seconds, cpu, megabytes


@click.command()
@click.option("--students", default=500, show_default=True, type=click.IntRange(min=5))
@click.option("--notebook-kb", default=0, help="Hand in notebooks with this much saved output, not scripts.")
def main(students: int, notebook_kb: int) -> None:
    with TemporaryDirectory() as scratch:
        course, work, out = (Path(scratch, name) for name in ("course", "class", "graded"))
        shutil.copytree(COURSE, course)
        paths = write_class(work, students, notebooks=bool(notebook_kb), padding_bytes=notebook_kb * 1000)
        where = ["--course", str(course), "--out", str(out)]
        grade = ["grade", ASSIGNMENT, str(work), *where]

        runs = {"First run": timed(grade, f"{students:,} new work")}
        runs["Nothing changed"] = timed(grade, "Nothing needed grading")
        runs["One override"] = timed(
            ["adjust", "override", ASSIGNMENT, paths[1].stem, "0", "--reason", "Benchmark", *where], "-> 0"
        )
        for path in paths[:5]:
            path.write_bytes(path.read_bytes() + b"\n")
        runs["Five new attempts"] = timed(grade, "5 new work")
        with (course / "reference" / ASSIGNMENT / "checks.py").open("a") as checks:
            checks.write("# Edited.\n")
        runs["Checks edited"] = timed(grade, f"{students + 5:,} checks changed")

    click.echo(f"{students:,} students{'':8}seconds  of first   main process: CPU ms a student   peak MB")
    for name, (seconds, cpu, megabytes) in runs.items():
        share = seconds / runs["First run"][0]
        click.echo(f"{name:<20}{seconds:7.2f}{share:10.0%}{1000 * cpu / students:33.2f}{megabytes:10.0f}")


if __name__ == "__main__":
    main()
