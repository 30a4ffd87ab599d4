"""What taking an upload costs the course server as it grows, and a burst of them with few open files.

Run it from the repository, on Linux: python -m benchmarks.uploads
"""

import random
import resource
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from csv import DictReader
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from shutil import copytree, ignore_patterns
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks.workload import ASSIGNMENT, COURSE
from grader.gradebook.store import Gradebook
from grader.workflow.upload_protocol import zipped

CODE = (COURSE / "reference" / "workload" / "solution.py").read_bytes()
REPEATS = 10
# The server as `grader serve` runs it, but with no grading, so that only the taking is measured.
WITHOUT_GRADING = (
    "from grader.web.site import Site; Site.start_grading = lambda self: None; "
    "from grader.web.queue import Queue; Queue.stop = lambda self: None; from grader.cli import main; main()"
)


@contextmanager
def serving(
    students: int, open_files: int | None = None
) -> Iterator[tuple[psutil.Process, str, list[str], Path]]:
    """The process, its host and port, each student's token, and the gradebook's folder."""

    def limit() -> None:
        if open_files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))

    with TemporaryDirectory() as name:
        folder = Path(name)
        copytree(COURSE, folder / "course", ignore=ignore_patterns(".*", "__pycache__"))
        (folder / "class.csv").write_text("\n".join(["id", *(f"s{number}" for number in range(students))]))
        start = ["-m", "grader"] if open_files else ["-c", WITHOUT_GRADING]
        command = [
            sys.executable,
            *start,
            "serve",
            "--course",
            "course",
            "--roster",
            "class.csv",
            "--port",
            "0",
        ]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, text=True, preexec_fn=limit
        ) as server:
            try:
                next(line for line in server.stdout or () if line.startswith("Serving"))
                with (folder / "graded" / "links.csv").open(encoding="utf-8-sig") as file:
                    links = [row["link"] for row in DictReader(file)]
                tokens = [link.partition("#")[2] for link in links]
                yield psutil.Process(server.pid), links[0].split("/")[2], tokens, folder / "graded"
            finally:
                server.terminate()


def send(host: str, token: str, body: bytes, together: threading.Barrier | None = None) -> str:
    connection = HTTPConnection(host, timeout=600)
    try:
        if together:
            together.wait()
        connection.request("POST", f"/api/{ASSIGNMENT}/attempts", body, {"Authorization": f"Bearer {token}"})
        return str(connection.getresponse().status)
    except (OSError, HTTPException) as error:
        return type(error).__name__
    finally:
        connection.close()


def cost(server: psutil.Process) -> tuple[float, float]:
    """CPU seconds and peak megabytes so far, with the readers."""
    family = [server, *server.children()]
    statuses = [Path(f"/proc/{each.pid}/status").read_text() for each in family]
    peak = sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses)
    return sum(sum(each.cpu_times()[:2]) for each in family), peak / 1000


def growth() -> None:
    chance = random.Random(0)
    cases = {
        f"{size} KB of code": {"work.py": CODE + b"total = sum([1, 2]) + 10\n" * (40 * size)}
        for size in (20, 200)
    } | {
        f"{size} MB of data": {"work.py": CODE, "data.bin": chance.randbytes(size * 10**6)}
        for size in (1, 10)
    }
    for name, files in cases.items():
        with serving(REPEATS + 1) as (server, host, tokens, _):
            body = zipped(files)
            assert send(host, tokens[0], zipped({"work.py": CODE})) == "201"
            seconds, memory = cost(server)
            assert {send(host, token, body) for token in tokens[1:]} == {"201"}
            later, peak = cost(server)
        click.echo(
            f"{name}: {(later - seconds) / REPEATS:.3f} CPU s each, peak memory up {peak - memory:.0f} MB"
        )


def burst(size: int, open_files: int) -> bool:
    body = zipped({"work.py": CODE, "data.bin": random.Random(0).randbytes(10**6)})
    together = threading.Barrier(size)
    with serving(size, open_files) as (_, host, tokens, folder), ThreadPoolExecutor(size) as threads:
        start = time.time()
        replies = Counter(threads.map(lambda token: send(host, token, body, together), tokens))
        took = time.time() - start
        with Gradebook(folder) as book:
            times = [each.submitted_at.timestamp() for each in book.attempts(ASSIGNMENT) if each.submitted_at]
    click.echo(
        f"{size} uploads of 1 MB at once with {open_files} open files: {dict(replies)}, {len(times)} stored in "
        f"{took:.0f} s. The last arrival was noted after {max(times) - start:.1f} s."
    )
    return replies["201"] == len(times) == size


@click.command()
@click.option("--students", default=600, show_default=True)
def main(students: int) -> None:
    """Exits with 1 if an upload of a burst is not stored."""
    growth()
    sys.exit(not all([burst(students, 1024), burst(students, 4096)]))


if __name__ == "__main__":
    main()
