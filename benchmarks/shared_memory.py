"""Peak memory as a class grows, where a given cell makes a gigabyte that all of its notebooks share. Linux only.

Run it from the repository: python -m benchmarks.shared_memory
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell

from benchmarks.growth import WHOLE_RUN, peak_memory
from benchmarks.timing import machine, print_table, timed_grader

GIVEN = "import numpy as np\nvalues = np.random.default_rng(0).random(2**27)"
# Each student writes to the array, and would see it if another had.
ANSWER = "values[:1000] += 1\nlargest = values.max() + 0 * {}"
CHECKS = "def test_q1(student, reference):\n    assert student.largest == reference.largest\n"


def measure(size: int) -> list[str]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (topic := folder / "course" / "reference" / "large").mkdir(parents=True)
        (folder / "course" / "course.toml").touch()
        (topic / "checks.py").write_text(CHECKS)
        question = [
            new_raw_cell("# BEGIN QUESTION\nname: q1"),
            new_code_cell(f"# BEGIN SOLUTION\n{ANSWER.format(0)}\n# END SOLUTION"),
            new_raw_cell("# END QUESTION"),
        ]
        (topic / "solution.ipynb").write_text(
            json.dumps(new_notebook(cells=[new_code_cell(GIVEN), *question]))
        )
        (folder / "class").mkdir()
        for student in range(size):
            cells = map(new_code_cell, (GIVEN, ANSWER.format(student), 'check("q1")'))
            (folder / "class" / f"s{student}.ipynb").write_text(json.dumps(new_notebook(cells=list(cells))))
        where = ["--course", str(folder / "course"), "--out", str(folder / "graded")]
        with peak_memory() as peaks:
            timing = timed_grader(["grade", "large", folder / "class", *where], expect=f"{size:,} graded.")
        results = (folder / "graded" / "large" / "results.jsonl").read_bytes().splitlines()
        if any(json.loads(line)["tasks"][0]["status"] != "passed" for line in results):
            raise click.ClickException("A right answer lost its points.")
    return [f"{size}", f"{timing.seconds:.1f}", f"{timing.cpu_seconds:.1f}", f"{peaks[WHOLE_RUN]:.0f}"]


@click.command()
@click.option("--students", multiple=True, default=(10, 100), show_default=True, type=click.IntRange(min=1))
def main(students: tuple[int, ...]) -> None:
    click.echo(f"{machine()}\n")
    print_table(["Notebooks", "Seconds", "CPU seconds", WHOLE_RUN], map(measure, students))


if __name__ == "__main__":
    main()
