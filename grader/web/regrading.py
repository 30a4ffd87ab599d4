"""Logs whose grade moves when the server grades work again, and reads that back for the class page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from grader.course.folder import Course
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, Change
from grader.workflow.grade_changes import grade_changes, reported_grade
from grader.workflow.manifest import Manifest

WHO = "Regrade"


@contextmanager
def logging_moves(
    book: Gradebook, course: Course, attempt: Attempt, conditions: dict[str, str]
) -> Iterator[None]:
    """To be put around the storing of an attempt's result."""
    if attempt.outcome is None:
        yield
        return
    name, students = attempt.assignment, [attempt.student]
    if attempt.team:
        students = sorted({each.student for each in book.attempts(name) if each.team == attempt.team})

    def standings() -> list[Standing]:
        return [Ledger(book, course, course.assignment(name), each).standing(each) for each in students]

    grades = {each.student: reported_grade(each) for each in standings()}
    yield
    before = Manifest(conditions=attempt.outcome.conditions, grades=grades)
    for moved in grade_changes(before, standings(), conditions):
        reason = f"{moved.before} to {moved.after} ({moved.reason})"
        book.record(Change(kind="grading", assignment=name, who=WHO, student=moved.student, reason=reason))


def latest_moves(log: Sequence[Change]) -> list[Change]:
    """Those since the whole class was last sent to be graded."""
    grading = [line for line in log if line.kind == "grading"]
    start = max((line.id for line in grading if line.student is None), default=0)
    return [line for line in grading if line.id > start and line.who == WHO]
