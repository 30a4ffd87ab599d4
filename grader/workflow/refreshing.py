"""Bringing an assignment's outputs into line with the gradebook, with no download and no grading."""

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.workflow.grade_changes import GradeChange, Grades, changes_by_decision, grade_changes
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.outputs import write_outputs
from grader.workflow.staff import ProgressListener


def refresh(
    book: Gradebook, course: Course, assignment: Assignment, progress: ProgressListener | None = None
) -> list[GradeChange] | None:
    """Returns the grades that moved since they were last written: None if nothing has been graded yet."""
    with exclusive(book.folder / assignment.name, (progress or ProgressListener()).waiting):
        return write_again(book, course, assignment)


def write_again(
    book: Gradebook, course: Course, assignment: Assignment, before: Grades | None = None
) -> list[GradeChange] | None:
    """`refresh`, for one who has the folder's lock."""
    if assignment.name not in book.assignment_names():
        return None
    return write_from(Ledger(book, course, assignment), before)


def write_from(ledger: Ledger, before: Grades | None = None) -> list[GradeChange]:
    """After a decision, `before` has the grades as they were just before it."""
    book, name = ledger.book, ledger.assignment.name
    last, standings = read_manifest(book.folder / name), list(ledger.standings())
    write_outputs(ledger, standings, last, reveal=book.is_revealed(name), conditions=last.conditions)
    if before is None:
        return grade_changes(last, standings, last.conditions)
    return changes_by_decision(before, last, standings)
