"""A deadline on the course server: a class hands in within a minute, half by form and half as `grader submit` does.

Staff have the class page open. It runs twice, the second time with the server killed half-way and started again.
The students' side shares the machine. Run it from the repository: python -m benchmarks.deadline_rush
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from csv import DictReader
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from shutil import copytree, ignore_patterns
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import HTTPCookieProcessor, Request, build_opener

import click
import psutil
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks import workload
from benchmarks.workload import ASSIGNMENT, COURSE
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.practice.submit_remote import Server

FILE_NAME = "work.py"
TIMEOUT_SECONDS = 120
AWAY = (GraderError, OSError, HTTPException)


class Visit(NamedTuple):
    attempt: int
    receipt_seconds: float  # Both from the first press of the button.
    report_seconds: float


class ByCommand:
    def __init__(self, address: str, link: str) -> None:
        self._server = Server(address)
        self._server.use(link)

    def hand_in(self, code: bytes) -> int:
        self._receipt = self._server.send(ASSIGNMENT, {FILE_NAME: code})
        return self._receipt.attempt

    def read_report(self) -> None:
        assert self._server.verdict(ASSIGNMENT, self._receipt, TIMEOUT_SECONDS).result


class ByForm:
    """Makes the requests of a browser that is signed in, and polls as the page's script does."""

    def __init__(self, address: str, link: str) -> None:
        self._address = address
        self._open = build_opener(HTTPCookieProcessor()).open
        self._read(f"{address}/sign-in")
        self._post("/sign-in", link=link)

    def hand_in(self, code: bytes) -> int:
        self._read(f"{self._address}/assignments/{ASSIGNMENT}")
        self._page = self._post(
            f"/assignments/{ASSIGNMENT}/attempts", work=FileStorage(BytesIO(code), FILE_NAME)
        )
        return int(self._page.rpartition("/")[2])

    def read_report(self) -> None:
        delay = 0.2
        while 'class="score"' not in self._text:
            assert "data-watch" in self._text, "the work was not graded"
            time.sleep(delay)
            delay = min(1.3 * delay, 5)
            with self._open(f"{self._page}/state") as response:
                if json.load(response)["state"] == "graded":
                    self._read(self._page)

    def watch_class_page(self, until: float) -> None:
        """Reloads as the page's script does for staff who leave it open."""
        while (start := time.monotonic()) < until:
            with suppress(*AWAY):
                self._read(f"{self._address}/staff/assignments/{ASSIGNMENT}")
            time.sleep(max(0, min(1.2 + 10 * (time.monotonic() - start), until - time.monotonic())))

    def _post(self, path: str, **fields: object) -> str:
        token = re.findall(r'name="csrf_token" value="(.+?)"', self._text)[0]
        boundary, body = encode_multipart({"csrf_token": token, **fields})
        kind = f"multipart/form-data; boundary={boundary}"
        return self._read(Request(self._address + path, body, {"Content-Type": kind}))

    def _read(self, request: Request | str) -> str:
        with self._open(request) as response:
            self._text: str = response.read().decode()
            return str(response.url)


def visit(student: ByCommand | ByForm, code: bytes, at: float) -> Visit:
    """Tries again for as long as the server is away, but never hands in again once there is a receipt."""
    time.sleep(max(0, at - time.monotonic()))
    attempt, receipt_seconds = 0, 0.0
    while time.monotonic() < at + TIMEOUT_SECONDS:
        with suppress(*AWAY):
            if not attempt:
                attempt, receipt_seconds = student.hand_in(code), time.monotonic() - at
            student.read_report()
            return Visit(attempt, receipt_seconds, time.monotonic() - at)
        time.sleep(1)
    raise click.ClickException("A student gave up.")


def start_server(folder: Path, port: str) -> tuple[subprocess.Popen[str], str]:
    words = ["serve", "--course", "course", "--roster", "class.csv", "--port", port]
    server = subprocess.Popen(
        [sys.executable, "-m", "grader", *words], cwd=folder, stdout=subprocess.PIPE, text=True
    )
    for line in server.stdout or ():
        if found := re.search(r"^Serving .* at (http://[\d.]+:\d+)", line):
            return server, found[1]
    raise click.ClickException("The server did not start.")


def rush(folder: Path, size: int, seconds: float, endless_every: int, *, kill: bool) -> bool:
    copytree(COURSE, folder / "course", ignore=ignore_patterns(".*", "__pycache__"))
    paths = workload.write_class(folder / "class", size, endless_every=endless_every)
    work = {path.stem: path.read_bytes() for path in paths}
    (folder / "class.csv").write_text("\n".join(["id", *work]))
    server, address = start_server(folder, "0")
    try:
        with (folder / "graded" / "links.csv").open(encoding="utf-8-sig") as file:
            links = {row["student"]: row["link"] for row in DictReader(file)}
        students = {
            name: (ByForm if at % 2 else ByCommand)(address, links[name]) for at, name in enumerate(work)
        }
        staff = ByForm(address, (folder / "graded" / "staff-link.txt").read_text())
        chance, start = random.Random(0), time.monotonic() + 1
        psutil.cpu_percent()  # The next call gives the mean since this one.
        with ThreadPoolExecutor(size + 1) as threads:
            threads.submit(staff.watch_class_page, start + seconds)
            pending = {
                name: threads.submit(visit, student, work[name], start + chance.uniform(0, seconds))
                for name, student in students.items()
            }
            if kill:
                time.sleep(start + seconds / 2 - time.monotonic())
                with Gradebook(folder / "graded") as book:
                    while not book.waiting() and not all(each.done() for each in pending.values()):
                        time.sleep(0.005)  # A kill proves little unless work is waiting.
                    server.kill()
                    server.communicate()
                    click.echo(
                        f"Killed with {len(book.waiting())} acknowledged or stored, and not yet graded."
                    )
                server, _ = start_server(folder, address.rpartition(":")[2])
            visits = {name: each.result() for name, each in pending.items()}
        if not kill:
            show_cost(server.pid, psutil.cpu_percent())
    finally:
        server.terminate()
        server.communicate()
    return report(folder, work, visits, timed=not kill)


def show_cost(pid: int, machine_percent: float) -> None:
    """A machine that is near 100% busy, when these figures are small, is busy with something else."""
    server = psutil.Process(pid)
    leaders = {child.pid for child in server.children()}
    judges = []
    for process in psutil.process_iter():
        with suppress(OSError):
            judges += [process] * (os.getsid(process.pid) in leaders)  # Fork servers are nobody's children.
    memory = sum(member.memory_full_info().pss for member in (server, *judges)) / 1e6
    grading = sum(sum(judge.cpu_times()[:4]) for judge in judges)
    click.echo(
        f"CPU: server {sum(server.cpu_times()[:2]):.0f} s, judges {grading:.0f} s, students "
        f"{time.process_time():.0f} s; the machine was {machine_percent:.0f}% busy. Memory: {memory:.0f} MB."
    )


def report(folder: Path, work: dict[str, bytes], visits: dict[str, Visit], *, timed: bool) -> bool:
    with Gradebook(folder / "graded") as book:
        attempts = book.attempts(ASSIGNMENT)
        kept = {
            (attempt.student, attempt.id)
            for attempt in attempts
            if attempt.outcome
            and attempt.outcome.status == "graded"
            and book.submission(attempt).files == {FILE_NAME: work[attempt.student]}
        }
    lost = sum((name, each.attempt) not in kept for name, each in visits.items())
    doubled = sum(number > 1 for number in Counter(attempt.student for attempt in attempts).values())
    click.echo(f"{len(visits)} students: {lost} lost, {doubled} stored twice.")
    for what in ("receipt", "report"):
        times = sorted(getattr(each, f"{what}_seconds") for each in visits.values())
        median, most = times[len(times) // 2], times[-(-95 * len(times) // 100) - 1]
        click.echo(f"  {what:8} median {median:.2f} s, 95% within {most:.2f} s, slowest {times[-1]:.2f} s")
    return not lost and not doubled and (most <= 2 or not timed)


@click.command()
@click.option("--students", default=500, show_default=True)
@click.option("--seconds", default=60.0, show_default=True)
@click.option("--endless-every", default=100, show_default=True, help="One in this many has an endless loop.")
def main(students: int, seconds: float, endless_every: int) -> None:
    """Exits with 1 if work is lost or doubled, or if, with no kill, 95% do not have their report in 2 s."""
    passed = []
    for kill in (False, True):
        click.secho("Killed half-way" if kill else "Undisturbed", bold=True)
        with TemporaryDirectory() as folder:
            passed.append(rush(Path(folder), students, seconds, endless_every, kill=kill))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
