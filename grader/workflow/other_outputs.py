"""Slip days, sections and accommodations span assignments, so a change in one can move grades in others."""

from contextlib import ExitStack

from grader.course.folder import Course
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.store import Gradebook
from grader.workflow.grade_changes import GradeChange, Grades, reported_grades
from grader.workflow.lock import exclusive
from grader.workflow.manifest import MANIFEST_FILE
from grader.workflow.refreshing import write_from
from grader.workflow.staff import ProgressListener


def grades_elsewhere(book: Gradebook, course: Course, after: str | None) -> dict[str, Grades]:
    """By assignment, the present grades that a decision in `after`, or for the whole course, could move."""
    ledgers = Ledgers(book, course)
    return {name: reported_grades(ledgers[name].standings()) for name in _affected(book, course, after)}


def update_outputs(
    book: Gradebook,
    course: Course,
    after: str | None,
    progress: ProgressListener | None = None,
    before: dict[str, Grades] | None = None,
) -> dict[str, list[GradeChange]]:
    """Rewrites what a change in the assignment `after`, or for the whole course, has outdated elsewhere.

    Returns the grades that moved, by assignment. Call it with no assignment's folder locked. For a decision,
    `before` is what `grades_elsewhere` gave just before it.
    """
    names = _affected(book, course, after)
    with ExitStack() as locks:
        for name in sorted(names):  # In one order, so that two commands never wait for each other.
            locks.enter_context(exclusive(book.folder / name, (progress or ProgressListener()).waiting))
        ledgers = Ledgers(book, course)
        moved = {name: write_from(ledgers[name], (before or {}).get(name)) for name in names}
    return {name: changes for name, changes in moved.items() if changes}


def _affected(book: Gradebook, course: Course, after: str | None) -> list[str]:
    has_slip_days = Ledgers(book, course).has_slip_days
    return [
        name
        for name, each in course.config.assignments.items()
        if (after is None or (name != after and (each.sections or (has_slip_days and each.takes_slip_days))))
        and (book.folder / name / MANIFEST_FILE).exists()
    ]
