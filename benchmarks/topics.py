"""Each topic of the built-in course: checking right work, the first quiz question, and grading a class.

Run it from the repository: python -m benchmarks.topics [TOPIC...]
"""

import json
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import GRADER, machine, print_table, timed, timed_submissions
from grader.authoring.mutation import mutants
from grader.course.folder import Course
from grader.files import BUNDLE, write_file

WARM_CHECKS = 5


def write_class(folder: Path, topic: Path, size: int) -> None:
    """The topic's right solutions in turn. Every third student has the reference with one small change."""
    solution = (topic / "solution.py").read_text("utf-8")
    right = [solution, *(path.read_text("utf-8") for path in sorted(topic.glob("alternative*.py")))]
    changed = [mutant.source for mutant in mutants(solution)]
    Random(0).shuffle(changed)
    for number in range(size):
        # An alternative may answer only some of the tasks, so it follows the reference.
        code = (
            f"{solution}\n{right[number % len(right)]}" if number % 3 else changed[number // 3 % len(changed)]
        )
        write_file(folder / f"s{number}.py", f"{code}\n# Student {number}\n")


def measure(course: Course, topic: str, students: int) -> list[str]:
    solution = (course.reference / topic / "solution.py").read_text("utf-8")
    saves = [f"{solution}\n# Save {number}\n" for number in range(1 + WARM_CHECKS)]
    checks = timed_submissions(course, topic, saves, sandbox=False)
    if any(result.score != result.max_score for result, _ in checks):
        raise click.ClickException(f"The reference of {topic} does not earn full points.")
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch), f"{scratch}/home"
        # With no input, it shows the first question and stops.
        quiz = timed([*GRADER, "quiz", topic, "--seed", "1"], expect="1 of", cwd=folder, GRADER_HOME=home)
        write_class(folder / "class", course.reference / topic, students)
        graded = f"Students: {students:,} graded."
        grading = timed([*GRADER, "grade", topic, "class"], expect=graded, cwd=folder, GRADER_HOME=home)
        lines = (folder / "graded" / topic / "results.jsonl").read_bytes().splitlines()
    return [
        topic,
        f"{checks[0][1].seconds:.1f}",
        f"{1000 * median(timing.seconds for _, timing in checks[1:]):.0f}",
        f"{1000 * mean(timing.cpu_seconds for _, timing in checks[1:]):.0f}",
        f"{quiz.seconds:.2f}",
        f"{grading.seconds:.1f}",
        f"{1000 * grading.cpu_seconds / students:.0f}",
        str(sum(result["score"] < result["max_score"] for result in map(json.loads, lines))),
    ]


@click.command()
@click.argument("topics", nargs=-1)
@click.option("--students", default=100, show_default=True, type=click.IntRange(min=1))
def main(topics: tuple[str, ...], students: int) -> None:
    course = Course(BUNDLE)
    scripts = [topic for topic in course.topic_ids if not course.topic(topic).is_notebook]
    click.echo(f"{machine()}\n")
    columns = [
        "first check, s",
        "warm check, ms",
        "CPU ms",
        "first question, s",
        f"class of {students}, s",
        "CPU ms each",
    ]
    print_table(
        ["Topic", *columns, "lost points"],
        (measure(course, topic, students) for topic in topics or scripts),
    )


if __name__ == "__main__":
    main()
