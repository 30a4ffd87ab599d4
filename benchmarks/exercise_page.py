"""Check on the exercise page: a class presses it at a steady rate, and a few of them loop for ever.

Each press makes the page's requests: the draft, the check, and then the search for the line if the reply asks for one.
Meanwhile others hand in, to show what practice costs them. The students' side shares the machine.
Run it from the repository: python -m benchmarks.exercise_page
"""

import random
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from csv import DictReader
from itertools import count
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

import click
import psutil
import requests

from benchmarks import workload
from benchmarks.deadline_rush import ByCommand, show_cost, start_server, visit
from benchmarks.workload import ASSIGNMENT

PRACTICE = "practice"  # A copy of the workload's topic that no assignment has, so all of its checks are used.
SECONDS_BETWEEN_HAND_INS = 2

Times = dict[str, list[float]]


class Student:
    def __init__(self, address: str, link: str, page: str, times: Times) -> None:
        self._session, self._page, self._times = requests.Session(), address + page, times
        self._session.trust_env = False
        self._session.post(f"{address}/sign-in", {"link": link, **self._token(f"{address}/sign-in")})
        self._form, self._saved = self._token(self._page), ""

    def work(self, numbers: "count[int]", start: float, end: float, every: float, *, loops: bool) -> None:
        """No two presses send the same code. One that comes due while the last is going is left out."""
        with ThreadPoolExecutor(2) as behind:
            while start < end:
                time.sleep(max(0, start - time.monotonic()))
                code = workload.script(workload.cells(next(numbers), endless=loops, unique_answers=True))
                behind.submit(self._save, code)
                reply = self.press("check with an endless loop" if loops else "check", code)
                if task := reply.get("search"):
                    behind.submit(self.press, "search", code, task=task)
                start += every * (1 + (time.monotonic() - start) // every)

    def press(self, kind: str, code: str, **more: object) -> dict[str, object]:
        return self._post(kind, "try", {"action": kind.split()[0], "cell:script": code, **more})

    def _save(self, code: str) -> None:
        self._post("draft", "draft", {"cell:script": code, "seen:script": self._saved})
        self._saved = code

    def _post(self, kind: str, path: str, form: dict[str, object]) -> dict[str, object]:
        start = time.monotonic()
        # A browser opens another connection when an idle one has been closed.
        headers = {"Accept": "application/json", "Connection": "close"}
        reply = self._session.post(f"{self._page}/{path}", self._form | form, headers=headers)
        self._times[kind if reply.ok else f"{kind}, refused with {reply.status_code}"].append(
            time.monotonic() - start
        )
        return dict(reply.json()) if reply.ok else {}

    def _token(self, address: str) -> dict[str, object]:
        return {
            "csrf_token": re.findall(r'name="csrf_token" value="(.+?)"', self._session.get(address).text)[0]
        }


def write_course(folder: Path, size: int) -> None:
    root = workload.copy_course(folder)
    copytree(root / "reference" / ASSIGNMENT, root / "reference" / PRACTICE)
    with (root / "course.toml").open("a") as file:
        file.write(f'[assignments.{ASSIGNMENT}]\ntopics = ["{ASSIGNMENT}"]\n')
    (folder / "class.csv").write_text("\n".join(["id", *(f"s{number}" for number in range(size))]))


def measure(folder: Path, students: int, loopers: int, seconds: float, every: float, page: str) -> Times:
    hand_ins = int(seconds / SECONDS_BETWEEN_HAND_INS)
    times: Times = defaultdict(list)
    write_course(folder, students + 2 * hand_ins)
    server, address = start_server(folder, "0")
    try:
        with (folder / "graded" / "links.csv").open(encoding="utf-8-sig") as file:
            links = [row["link"] for row in DictReader(file)]
        numbers, chance = count(), random.Random(0)
        pressing = [Student(address, links.pop(), page, times) for _ in range(students)]
        pressing[0].press("check that starts the judges", workload.script(workload.cells(1)))

        def hand_in(kind: str, at: float) -> None:
            code = workload.script(workload.cells(next(numbers), unique_answers=True)).encode()
            times[kind].append(visit(ByCommand(address, links.pop()), code, at).report_seconds)

        for _ in range(hand_ins):
            hand_in("report of a hand-in, alone", time.monotonic())
        start = time.monotonic() + 1
        psutil.cpu_percent()  # The next call gives the mean since this one.
        with ThreadPoolExecutor(students) as threads:
            working = [
                threads.submit(
                    each.work,
                    numbers,
                    start + chance.uniform(0, every),
                    start + seconds,
                    every,
                    loops=at < loopers,
                )
                for at, each in enumerate(pressing)
            ]
            for number in range(hand_ins):
                hand_in("report of a hand-in, meanwhile", start + number * SECONDS_BETWEEN_HAND_INS)
            busy = psutil.cpu_percent()
            for each in working:
                each.result()
        show_cost(server.pid, busy)
    finally:
        server.terminate()
        server.communicate()
    return times


@click.command()
@click.option("--students", default=200, show_default=True)
@click.option(
    "--loopers", default=4, show_default=True, help="Of those, how many loop for ever at each press."
)
@click.option("--seconds", default=120.0, show_default=True)
@click.option("--every", default=20.0, show_default=True, help="Seconds between one student's presses.")
@click.option("--graded", is_flag=True, help="Use an assignment's page, which has only the public checks.")
def main(students: int, loopers: int, seconds: float, every: float, graded: bool) -> None:
    """Exits with 1 if a check is refused, or unless half are answered in 200 ms and 95% in 1 s."""
    page = f"/assignments/{ASSIGNMENT}/exercises/{ASSIGNMENT}" if graded else f"/exercises/{PRACTICE}"
    with TemporaryDirectory() as folder:
        times = measure(Path(folder), students, loopers, seconds, every, page)
    figures = {}
    for kind, values in sorted(times.items()):
        values.sort()
        median, most = figures[kind] = values[len(values) // 2], values[-(-95 * len(values) // 100) - 1]
        click.echo(
            f"{kind:44} {len(values):5}: median {median:.3f} s, 95% within {most:.3f} s, slowest {values[-1]:.2f} s"
        )
    median, most = figures["check"]
    sys.exit(median > 0.2 or most > 1 or any(kind.startswith("check, refused") for kind in times))


if __name__ == "__main__":
    main()
