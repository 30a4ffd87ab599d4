"""Time for each submission, and peak memory, as a class grows. Linux only.

Run it from the repository: python -m benchmarks.growth
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import click
import psutil

from benchmarks.timing import machine, print_table, timed_grader
from benchmarks.workload import ASSIGNMENT, copy_course, write_class

SAMPLE_SECONDS = 0.5
MEGABYTE = 2**20
# By the module that the process was started with.
ROLES = {
    "grader.engine.worker": "Largest judge, MB",
    "grader.sandbox.child.fork_server": "Largest fork server, MB",
}
WHOLE_RUN = "Whole run, MB of PSS"


@contextmanager
def peak_memory() -> Iterator[dict[str, float]]:
    """Samples all that this process starts. PSS divides a shared page among its sharers, so it can be added up."""
    peaks: dict[str, float] = defaultdict(float)
    done = Event()

    def sample() -> None:
        seen: set[int] = set()
        while not done.wait(SAMPLE_SECONDS):
            family, total = psutil.Process().children(recursive=True), 0
            for process in family:
                with suppress(psutil.Error):
                    memory, command = process.memory_full_info(), " ".join(process.cmdline())
                    total += memory.pss
                    # A student's child has its fork server's command line, but is gone by the next sample.
                    for module, role in ROLES.items() if process.pid in seen else ():
                        if module in command:
                            peaks[role] = max(peaks[role], memory.rss / MEGABYTE)
            peaks[WHOLE_RUN] = max(peaks[WHOLE_RUN], total / MEGABYTE)
            seen = {process.pid for process in family}

    sampler = Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        done.set()
        sampler.join()


def measure(size: int, *, notebooks: bool, unique_answers: bool) -> dict[str, float]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_class(folder / "class", size, notebooks=notebooks, unique_answers=unique_answers)
        where = ["--course", str(copy_course(folder)), "--out", str(folder / "graded")]
        with peak_memory() as peaks:
            timing = timed_grader(
                ["grade", ASSIGNMENT, folder / "class", *where], expect=f"Students: {size:,} graded."
            )
    return {
        "Seconds": timing.seconds,
        "ms a submission": 1000 * timing.seconds / size,
        "CPU ms a submission": 1000 * timing.cpu_seconds / size,
        "Main process, CPU ms a submission": 1000 * timing.main_cpu_seconds / size,
        "Main process, MB": timing.main_megabytes,
        **{name: peaks[name] for name in (*ROLES.values(), WHOLE_RUN)},
    }


@click.command()
@click.option("--students", nargs=2, default=(1000, 10_000), show_default=True, type=click.IntRange(min=100))
@click.option("--notebooks", is_flag=True, help="Hand in notebooks, not scripts.")
@click.option("--unique-answers", is_flag=True, help="No two students' results agree to the last digit.")
def main(students: tuple[int, int], notebooks: bool, unique_answers: bool) -> None:
    click.echo(f"{machine()}\n")
    small, large = (measure(size, notebooks=notebooks, unique_answers=unique_answers) for size in students)
    print_table(
        ["Submissions", *(f"{size:,}" for size in students), "change"],
        (
            [name, f"{small[name]:.1f}", f"{large[name]:.1f}", f"{large[name] / small[name] - 1:+.0%}"]
            for name in small
        ),
    )


if __name__ == "__main__":
    main()
