"""How long a marker waits for the next answer: from Enter in Chromium to the frame that shows it.

Each student has a notebook of 120 cells and ten figures, with a text and a figure of their own. The class is graded,
and then marked by keyboard through `grader mark`. Run it from the repository: python -m benchmarks.marking
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median, quantiles
from time import perf_counter, sleep

import click
import psutil
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from grader.course.folder import Course
from grader.course.stubs import stub_notebook
from grader.workflow.grading import grade_class

WORDS = re.findall(
    r"\w+",
    "riders casual registered weather rain wind peak morning evening commute weekend holiday more fewer because "
    "the of and is are when while temperature rises falls spread median outlier hour season trend",
)
ITEMS = '[{ points = 1, text = "Names the pattern" }, { points = 1, text = "Gives a cause" }]'
# Resolves after the frame that follows the swap has been drawn.
TIMED_ENTER = """() => new Promise((done) => {
  const started = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
  }).observe(document.body, { childList: true });
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


@click.command()
@click.option("--students", default=500, show_default=True)
@click.option(
    "--reading", default=0.2, show_default=True, help="Seconds that the marker spends on an answer."
)
def main(students: int, reading: float) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        course = write_course(folder / "course")
        write_class(course, folder / "work", students)
        grade_class(course, course.assignment("hw"), folder / "work", folder / "graded")
        command = [sys.executable, "-m", "grader", "mark", "hw", "--course", "course", "--no-browser"]
        with (
            subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
            sync_playwright() as playwright,
        ):
            try:
                assert server.stdout
                address = server.stdout.readline().split()[-1]
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                for question in ("text", "figure"):
                    measure(page, f"{address}marking/hw/next?q=hw/{question}", question, reading)
            finally:
                server.terminate()
                server.communicate()


def measure(page: Page, address: str, name: str, reading: float) -> None:
    started, before = perf_counter(), children_cpu()
    page.goto(address)
    first, waits = perf_counter() - started, list[float]()
    spent = children_cpu()
    while page.locator("#answer").count():
        sleep(reading)
        page.keyboard.press("12"[len(waits) % 2])
        waits.append(page.evaluate(TIMED_ENTER))
    click.echo(
        f"{name}: first answer in {first:.1f} s (CPU {spent - before:.1f} s); "
        f"the next of {len(waits)} in {median(waits):.0f} ms (median), "
        f"{quantiles(waits, n=20)[-1]:.0f} ms (95th percentile); "
        f"{(children_cpu() - spent) / len(waits) * 1000:.0f} ms of CPU each, with the browser's; "
        f"load {os.getloadavg()[0]:.1f}"
    )


def children_cpu() -> float:
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))


def write_course(root: Path) -> Course:
    random, topic = Random(1), root / "reference" / "hw"
    cells = []
    for number in range(55):
        cells += [cell("markdown", sentence(random, 80)), cell("code", f"step_{number} = {number}")]
    for name, settings, answer in (
        ("total", "", cell("code", "total = 2 # SOLUTION")),
        ("text", "\nmanual: true\npoints: 2", cell("markdown", "**SOLUTION:** The weather.")),
        ("figure", "\nmanual: true\npoints: 2", cell("code", "picture = 0 # SOLUTION")),
    ):
        head = cell("raw", f"# BEGIN QUESTION\nname: {name}{settings}")
        cells += [head, cell("markdown", sentence(random, 60)), answer, cell("raw", "# END QUESTION")]
    topic.mkdir(parents=True)
    (topic / "solution.ipynb").write_text(json.dumps({"cells": cells}))
    (topic / "checks.py").write_text("def test_total(student):\n    assert student.total == 2\n")
    (topic / "rubric.toml").write_text(f"[text]\nitems = {ITEMS}\n[figure]\nitems = {ITEMS}\n")
    (root / "course.toml").write_text('title = "Marking"\n')
    return Course(root)


def write_class(course: Course, folder: Path, students: int) -> None:
    random = Random(2)
    shared = [figure(random) for _ in range(9)]
    for number in range(students):
        notebook = json.loads(stub_notebook(course, "hw"))
        code = [each for each in notebook["cells"] if each["cell_type"] == "code"]
        for each, output in zip(code[5:], shared, strict=False):
            each["outputs"] = [output]
        total, text, plot = (
            each for each in notebook["cells"] if "answer" in each["metadata"].get("grader", {})
        )
        total["source"], text["source"] = "total = 2", sentence(random, 60)
        plot["source"], plot["outputs"] = f"picture = {number}", [figure(random)]
        (folder / f"s{number}").mkdir(parents=True)
        (folder / f"s{number}" / "hw.ipynb").write_text(json.dumps(notebook))


def cell(kind: str, source: str) -> dict[str, str]:
    return {"cell_type": kind, "source": source}


def sentence(random: Random, length: int) -> str:
    return " ".join(random.choices(WORDS, k=length))


def figure(random: Random) -> object:
    """About 50 kB, as a saved plot is."""
    file = BytesIO()
    Image.frombytes("1", (720, 540), random.randbytes(720 * 540 // 8)).save(file, "PNG")
    return {"output_type": "display_data", "data": {"image/png": b64encode(file.getvalue()).decode()}}


if __name__ == "__main__":
    main()
