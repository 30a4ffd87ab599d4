"""What the search for the line at fault costs a class, beside what grading it costs.

Run it from the repository: python -m benchmarks.search
"""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click
import psutil

from benchmarks.timing import machine, print_table
from benchmarks.workload import ASSIGNMENT, copy_course, write_class
from grader.course.folder import open_course
from grader.course.secret import course_secret
from grader.engine.pool import Pool
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt
from grader.intake.archive import read_path
from grader.records import Result, Submission
from grader.workflow.explaining import explain, waiting_for_causes


def cpu_seconds() -> float:
    """Of this process and all below it, with those that have ended."""
    below = (each.cpu_times() for each in psutil.Process().children(recursive=True))
    return time.process_time() + sum(sum(times[:4]) for times in below)


def measure(scratch: Path, files: list[Path], *, shares: bool) -> list[str]:
    """Without `shares`, each failure is searched as if nobody else had made it."""
    course, searches = open_course(copy_course(scratch)), []
    assignment = course.assignment(ASSIGNMENT)
    with Pool(course, assignment, course_secret(course)) as pool, Gradebook(scratch / "graded") as book:

        def judges(pairs: Iterable[tuple[None, Submission]]) -> Iterator[tuple[None, Result]]:
            for answer in pool.grade(pairs):
                searches.extend(answer[1].parts)
                yield answer

        started = cpu_seconds()
        stored = (book.add_attempt(ASSIGNMENT, read_path(file.stem, file)) for file in files)
        results = pool.grade((each, book.submission(each)) for each in stored)
        waiting = waiting_for_causes([book.store_result(attempt, result, {}) for attempt, result in results])
        graded = cpu_seconds()
        groups: list[list[Attempt]] = [waiting] if shares else [[each] for each in waiting]
        for group in groups:
            explain(book, group, judges, {})
        searched = cpu_seconds()
        parts = [part for each in waiting if (result := book.result(each.id)) for part in result.parts]
    failures = sum(len(each.outcome.unexplained) for each in waiting if each.outcome)
    counts = (failures, len(searches), sum(part.cause is not None for part in parts))
    return [*map(str, counts), f"{graded - started:.1f}", f"{searched - graded:.2f}"]


@click.command()
@click.option("--students", default=500, show_default=True, type=click.IntRange(min=1))
def main(students: int) -> None:
    click.echo(machine())
    with TemporaryDirectory() as temporary:
        files = write_class(Path(temporary, "class"), students, unique_answers=True)
        print_table(
            [f"{students} scripts", "unexplained", "searches", "lines", "grading, CPU s", "search, CPU s"],
            (
                [title, *measure(Path(mkdtemp(dir=temporary)), files, shares=shares)]
                for title, shares in (("like code searched once", True), ("each failure searched", False))
            ),
        )


if __name__ == "__main__":
    main()
