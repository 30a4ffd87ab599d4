"""What reports and the class page cost, on the demo's real results repeated to a large class.

Run it from the repository: python -m benchmarks.pages
"""

import shutil
import tempfile
from pathlib import Path
from random import Random
from time import perf_counter, process_time

import click
from msgspec.structs import replace

from benchmarks.similar_class import honest_bodies, script
from grader.course.folder import Course
from grader.files import BUNDLE
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.insight.fingerprint import fingerprint_of
from grader.insight.overview import Overview
from grader.report.class_page import render_class_page
from grader.report.student import render_report
from grader.workflow.demo import TOPIC, write_scripts
from grader.workflow.grading import grade_class


@click.command()
@click.option("--sizes", default="500,5000", show_default=True, help="Class sizes, between commas.")
def main(sizes: str) -> None:
    course, random = Course(BUNDLE), Random(1)
    assignment = course.assignment(TOPIC)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_scripts(folder / "class")
        grade_class(course, assignment, folder / "class", folder / "graded")
        with Gradebook(folder / "graded") as book:
            ledger = Ledger(book, course, assignment)
            real = list(ledger.results())
            files = {standing.attempt: ledger.files(standing) for standing, _ in real}
            for size in map(int, sizes.split(",")):
                students = [
                    (replace(standing, student=f"s{number}"), replace(result, student=f"s{number}"))
                    for number, (standing, result) in enumerate(random.choices(real, k=size))
                ]
                stored = [fingerprint_of([script(honest_bodies(random))]) for _ in students]
                started = process_time()
                for standing, result in students:
                    render_report(course, assignment, result, standing=standing)
                reported = process_time()
                overview = Overview(course, assignment, lambda own: files[own.attempt])
                for (standing, result), code in zip(students, stored, strict=True):
                    overview.add(standing, result, code)
                page = folder / "index.html"
                page.write_text(render_class_page(overview), "utf-8")
                finished = process_time()
                click.echo(
                    f"{size} students: {(reported - started) / size * 1000:.2f} ms a report; class page "
                    f"{(finished - reported) / size * 1000:.2f} ms a student (CPU), {page.stat().st_size // 1000} kB"
                )
                _time_in_a_browser(page)


def _time_in_a_browser(page: Path) -> None:
    from playwright.sync_api import sync_playwright

    # Each action is timed to the end of the layout that it causes.
    timed = "() => {{ const t = performance.now(); {}; document.body.offsetHeight; return performance.now() - t }}"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = perf_counter()
        tab.goto(page.as_uri())
        opening = (perf_counter() - started) * 1000
        sorting = tab.evaluate(timed.format("document.querySelector('[data-numeric] button').click()"))
        searching = tab.evaluate(
            timed.format(
                "const box = document.querySelector('input'); box.value = 's12'; box.dispatchEvent(new Event('input'))"
            )
        )
    click.echo(
        f"  in Chromium: opens in {opening:.0f} ms, sorts in {sorting:.0f} ms, searches in {searching:.0f} ms"
    )


if __name__ == "__main__":
    main()
