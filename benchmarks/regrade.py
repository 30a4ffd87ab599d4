"""What running `grader grade` again costs, beside the first run. Each is a cold command.

Run it from the repository: python -m benchmarks.regrade
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import print_table, timed_grader
from benchmarks.workload import ASSIGNMENT, copy_course, write_class

NEW_CHECK = """

def test_z_scores_again(student, reference, rng):
    drawn = arguments("z_scores", rng, SIZES[0])
    assert student.z_scores(*drawn) == close_to(reference.z_scores(*drawn))
"""


@click.command()
@click.option("--students", default=500, show_default=True, type=click.IntRange(min=5))
@click.option("--notebook-kb", default=0, help="Hand in notebooks with this much saved output, not scripts.")
def main(students: int, notebook_kb: int) -> None:
    with TemporaryDirectory() as scratch:
        course, work, out = copy_course(Path(scratch)), Path(scratch, "class"), Path(scratch, "graded")
        paths = write_class(work, students, notebooks=bool(notebook_kb), padding_bytes=notebook_kb * 1000)
        where = ["--course", str(course), "--out", str(out)]
        grade = ["grade", ASSIGNMENT, str(work), *where]

        runs = {"First run": timed_grader(grade, expect=f"{students:,} new work")}
        runs["Nothing changed"] = timed_grader(grade, expect="Nothing needed grading")
        runs["One override"] = timed_grader(
            ["adjust", "override", ASSIGNMENT, paths[1].stem, "0", "--reason", "Benchmark", *where],
            expect="-> 0",
        )
        for path in paths[:5]:
            path.write_bytes(path.read_bytes() + b"\n")
        runs["Five new attempts"] = timed_grader(grade, expect="5 new work")
        with (course / "reference" / ASSIGNMENT / "checks.py").open("a") as checks:
            checks.write(NEW_CHECK)
        runs["One check added"] = timed_grader(grade, expect=f"{students + 5:,} checks changed")

    print_table(
        [f"{students:,} students", "seconds", "of first", "main process: CPU ms a student", "peak MB"],
        (
            [
                name,
                f"{timing.seconds:.2f}",
                f"{timing.seconds / runs['First run'].seconds:.0%}",
                f"{1000 * timing.main_cpu_seconds / students:.2f}",
                f"{timing.main_megabytes:.0f}",
            ]
            for name, timing in runs.items()
        ),
    )


if __name__ == "__main__":
    main()
