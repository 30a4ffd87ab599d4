"""Recording a decision of staff's, and bringing the outputs into line with it."""

from collections.abc import Callable

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.workflow.grade_changes import GradeChange, grade_changes
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.outputs import write_outputs
from grader.workflow.staff import ProgressListener, current_user


def adjust(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    decide: Callable[[Adjustments], Change],
    progress: ProgressListener | None = None,
) -> tuple[Change, list[GradeChange] | None]:
    """Returns the new line of the log, and the grades that moved: None if nothing has been graded yet."""
    folder = book.folder / assignment.name
    with exclusive(folder, (progress or ProgressListener()).waiting):
        [number] = book.record(decide(Adjustments(Ledger(book, course, assignment), current_user())))
        line = next(each for each in book.log(assignment.name) if each.id == number)
        if assignment.name not in book.assignment_names():
            return line, None
        ledger = Ledger(book, course, assignment)
        last, standings = read_manifest(folder), list(ledger.standings())
        write_outputs(
            ledger, standings, last, reveal=book.is_revealed(assignment.name), conditions=last.conditions
        )
        return line, grade_changes(last, standings, last.conditions)
