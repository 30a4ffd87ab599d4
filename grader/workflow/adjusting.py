"""Recording a decision of staff's, and bringing the outputs into line with it."""

from collections.abc import Callable

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.gradebook.teams import Teams
from grader.workflow.grade_changes import GradeChange, reported_grades
from grader.workflow.lock import exclusive
from grader.workflow.refreshing import write_again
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
        ledger = Ledger(book, course, assignment)
        decision = decide(Adjustments(ledger, current_user()))
        before = reported_grades(ledger.standings())
        number = Teams(book, assignment).record(decision)
        line = next(each for each in book.log(assignment.name) if each.id == number)
        return line, write_again(book, course, assignment, before)
