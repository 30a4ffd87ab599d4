"""The ledgers of all of a course's assignments."""

from grader.course.folder import Course
from grader.gradebook.across_assignments import AcrossAssignments
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE


class Ledgers(AcrossAssignments[Ledger]):
    def __init__(
        self, book: Gradebook, course: Course, student: str | None = None, scope: str = WHOLE_COURSE
    ) -> None:
        super().__init__(Ledger, book, course, student, scope)
