"""A two-task course, and results made without running any code."""

from datetime import datetime
from fractions import Fraction

from grader.course.folder import Course
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.stored import Arrival, DownloadRecord
from grader.gradebook.term import Term
from grader.records import PartResult, Result, Submission

SOLUTION = '''"""Small sums

Two functions of one number.
"""

from grader import task


@task(points=4)
def double(x):
    """Twice x."""
    return 2 * x


@task(points=6)
def square(x):
    """x times itself."""
    return x * x
'''

CHECKS = '''
def test_double_of_large_numbers(student, rng):
    """Doubles"""
    x = int(rng.integers(3, 1000))
    assert student.double(x) == 2 * x


def test_square_of_large_numbers(student, rng):
    """Squares"""
    x = int(rng.integers(3, 1000))
    assert student.square(x) == x * x
'''

LATE_RULES = "deadline = 2026-10-24T23:59:59\nlate_percent_per_day = 10\n"
CONDITIONS = {"checks": "1", "data": "1", "limits": "1", "libraries": "numpy 2"}


def write_course(folder, rules=LATE_RULES):
    topic = folder / "reference" / "sums"
    topic.mkdir(parents=True, exist_ok=True)
    (topic / "solution.py").write_text(SOLUTION)
    (topic / "checks.py").write_text(CHECKS)
    (folder / "course.toml").write_text(
        f'timezone = "Europe/London"\n[assignments.hw]\ntopics = ["sums"]\n{rules}'
    )
    return Course(folder)


def at(text):
    return datetime.fromisoformat(text)


def work(student, text="x", time=None, **details):
    return Submission(
        student=student, files={"sums.py": text.encode()}, submitted_at=time and at(time), **details
    )


def marked(student, double=4, square=6, behaviour=None):
    """A result with these points; None stands for a grader error in that task."""
    tasks = [
        PartResult(
            kind="task",
            title=name,
            topic="sums",
            name=name,
            status="grader_error" if score is None else "passed" if score == worth else "failed",
            score=Fraction(score or 0),
            max_score=Fraction(worth),
            behaviour=behaviour if score != worth else None,
        )
        for name, score, worth in (("double", double, 4), ("square", square, 6))
    ]
    faulty = None in (double, square)
    return Result(
        student=student,
        status="grader_error" if faulty else "graded",
        score=None if faulty else sum(task.score for task in tasks),
        max_score=Fraction(10),
        parts=tasks,
        problem="A check fails on the reference." if faulty else "",
    )


def download(book, *submissions, assignment="hw"):
    by_student = {}
    for submission in submissions:
        by_student.setdefault(submission.student, []).append(Arrival(submission))
    book.add_download(assignment, DownloadRecord(), by_student.values())


class Classroom:
    def __init__(self, book, folder):
        self.book = book
        self.folder = folder
        self.set_rules(LATE_RULES)

    def set_rules(self, rules):
        self.course = write_course(self.folder, rules)

    def hand_in(self, student, time=None, *, assignment="hw", marked_late=False, result=None, **points):
        attempt = self.book.add_attempt(assignment, work(student, time=time, marked_late=marked_late))
        return self.book.store_result(attempt, result or marked(student, **points), CONDITIONS)

    def ledger(self, assignment="hw"):
        return Ledger(self.book, self.course, self.course.assignment(assignment))

    def standing(self, student):
        return self.ledger().standing(student)

    def decide(self, action, *arguments, assignment="hw", **options):
        change = getattr(Adjustments(self.ledger(assignment), "staff"), action)(*arguments, **options)
        return self.book.record(change)[0]


def term_totals(book, course, now=None):
    return Term(Ledgers(book, course), now).totals()
