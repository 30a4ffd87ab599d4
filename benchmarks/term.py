"""What each page of the site and the term's export cost, through the server's own routes.

Results are made up, since no grading is measured. Run it from the repository: python -m benchmarks.term
"""

import re
import shutil
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from pathlib import Path
from random import Random
from statistics import median
from time import process_time

import click
from flask import Flask
from flask.testing import FlaskClient

from benchmarks.timing import print_table
from grader.course.folder import Course
from grader.engine.conditions import conditions
from grader.engine.results import assignment_parts
from grader.files import BUNDLE
from grader.gradebook.accommodations import accommodation
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Arrival, DownloadRecord
from grader.intake.roster import parse_roster
from grader.records import PartResult, Result, Submission
from grader.web.app import create_app
from grader.web.invitations import reissue
from grader.web.site import Site

START = datetime(2026, 1, 5, 23, 59, tzinfo=UTC)
SYLLABUS = """
[term]
slip_days = 5
letters = { A = 90, B = 80, C = 70, D = 60, F = 0 }
[categories.homework]
weight = 40
drop_lowest = 3
[categories.labs]
weight = 60
drop_lowest = 1
"""


@click.command()
@click.option("--students", default=500, show_default=True)
@click.option("--assignments", default=25, show_default=True)
@click.option("--runs", default=5, show_default=True, type=click.IntRange(min=2))
def main(students: int, assignments: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        course = write_course(Path(scratch) / "course", assignments)
        with Site(course, Path(scratch) / "graded", "http://localhost", jobs=1) as site:
            fill(site.book, course, students)
            click.echo(f"{students} students, {assignments} assignments; the server's CPU seconds\n")
            print_table(["Page", "first", "later", "kB"], measure(site, runs))


def write_course(root: Path, assignments: int) -> Course:
    shutil.copytree(BUNDLE / "reference", root / "reference", ignore=shutil.ignore_patterns("__pycache__"))
    scripts = sorted(path.parent.name for path in root.glob("reference/*/solution.py"))
    text = SYLLABUS
    for number in range(assignments):
        due = START + timedelta(days=4 * number)
        text += (
            f'[assignments.a{number}]\ntopics = ["{scripts[number % len(scripts)]}"]\nweight = {1 + number % 3}\n'
            f'category = "{"labs" if number % 4 else "homework"}"\nlate_percent_per_day = 10\n'
            f"deadline = {due.isoformat()}\nsections.B.deadline = {(due + timedelta(days=1)).isoformat()}\n"
        )
    (root / "course.toml").write_text(text)
    return Course(root)


def fill(book: Gradebook, course: Course, students: int) -> None:
    """One in twenty is missing and one in five hands in twice. One attempt in seven is late."""
    random, ids = Random(1), [f"s{number}" for number in range(students)]
    rows = "".join(f"{each},Student {each},{random.choice('AB')}\n" for each in ids)
    book.set_roster(WHOLE_COURSE, parse_roster("class.csv", f"id,name,section\n{rows}".encode()), "staff")
    book.record(*(accommodation(None, each, "days", Fraction(2), "staff") for each in ids[5::25]))
    for name in course.config.assignments:
        assignment = course.assignment(name)
        assert assignment.deadline
        arrivals = [
            [
                Arrival(
                    Submission(
                        student=student,
                        files={"work.py": f"{student} {number}".encode()},
                        submitted_at=assignment.deadline + timedelta(hours=random.uniform(-300, 50)),
                    )
                )
                for number in range(1 + (random.random() < 0.2))
            ]
            for student in ids
            if random.random() > 0.05
        ]
        book.add_download(name, DownloadRecord(), arrivals)
        now, parts = conditions(course, assignment), assignment_parts(course, assignment)
        for attempt in book.attempts(name):
            judged = [
                PartResult(
                    kind=part.kind,
                    topic=part.topic,
                    name=part.name,
                    title=part.title,
                    status="partial",
                    score=part.max_score * Fraction(random.randint(4, 7), 7),
                    max_score=part.max_score,
                )
                for part in parts
            ]
            result = Result(
                student=attempt.student,
                status="graded",
                score=sum((part.score for part in judged), Fraction(0)),
                max_score=sum((part.max_score for part in judged), Fraction(0)),
                parts=judged,
            )
            book.store_result(attempt, result, now)


def measure(site: Site, runs: int) -> Iterator[list[str]]:
    for label, client, path in pages(site):
        times = []
        for _ in range(runs):
            started = process_time()
            response = client.get(path, buffered=True)
            times.append(process_time() - started)
            assert response.status_code == 200, f"{path}: {response.text}"
        yield [label, f"{times[0]:.3f}", f"{median(times[1:]):.3f}", f"{len(response.data) / 1000:.0f}"]


def pages(site: Site) -> list[tuple[str, FlaskClient, str]]:
    app, (name, assignment) = create_app(site), list(site.catalogue.edition().assignments.items())[-1]
    staff = signed_in(app, reissue(site.book, "staff", "Lecturer", "benchmark")[1])
    late = max(site.book.attempts(name), key=lambda each: each.submitted_at or START)
    student = signed_in(app, reissue(site.book, "student", late.student, "benchmark")[1])
    own, staffs, who = f"/assignments/{name}", f"/staff/assignments/{name}", f"student?student={late.student}"
    return [
        ("Student: assignments", student, "/assignments"),
        ("Student: an assignment, late", student, own),
        ("Student: a report", student, f"{own}/attempts/{late.id}"),
        ("Student: has the report changed?", student, f"{own}/attempts/{late.id}/state"),
        ("Student: grades", student, "/grades"),
        ("Student: practice", student, "/practice"),
        ("Student: a lesson", student, f"/lessons/{assignment.topics[0]}"),
        ("Staff: assignments", staff, "/staff/assignments"),
        ("Staff: the class page", staff, staffs),
        ("Staff: has the class page changed?", staff, f"{staffs}/state"),
        ("Staff: a student's work", staff, f"{staffs}/{who}"),
        ("Staff: the log", staff, f"{staffs}/log"),
        ("Staff: teams", staff, f"{staffs}/teams"),
        ("Staff: grades.csv", staff, f"{staffs}/grades.csv"),
        ("Staff: marking", staff, "/marking"),
        ("Staff: people", staff, "/staff/people"),
        ("Staff: rosters", staff, "/staff/rosters"),
        ("Staff: a student's term", staff, f"/staff/term/{who}"),
        ("Staff: the term", staff, "/staff/term"),
        ("Staff: term.csv", staff, "/staff/term.csv"),
        ("Staff: term.xlsx", staff, "/staff/term.xlsx"),
    ]


def signed_in(app: Flask, link: str) -> FlaskClient:
    client = app.test_client()
    token = re.search(r'name="csrf_token" value="(.+?)"', client.get("/sign-in").text)
    assert token
    client.post("/sign-in", data={"csrf_token": token[1], "link": link})
    return client


if __name__ == "__main__":
    main()
