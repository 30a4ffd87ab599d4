"""Recording a decision of staff's, and bringing the outputs into line with it."""

from collections.abc import Callable

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.gradebook.teams import Teams
from grader.workflow.grade_changes import GradeChange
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
        staff = Adjustments(Ledger(book, course, assignment), current_user())
        number = Teams(book, assignment).record(decide(staff))
        line = next(each for each in book.log(assignment.name) if each.id == number)
        return line, write_again(book, course, assignment)
