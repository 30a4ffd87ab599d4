"""Which grades go to an LMS: those that the student can see on the site, and that an export would carry."""

from collections.abc import Hashable
from datetime import UTC, datetime

from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.store import Gradebook
from grader.lti.passback import Grade, GradeSource
from grader.web.admission import Admission
from grader.web.catalogue import Catalogue


class ShownGrades:
    def __init__(self, book: Gradebook, catalogue: Catalogue) -> None:
        self._book, self._catalogue = book, catalogue

    def edition(self) -> Hashable:
        return self._catalogue.edition()

    def grades(self) -> GradeSource:
        edition = self._catalogue.edition()
        of_all = Ledgers(self._book, edition.course)

        def source(name: str, students: list[str]) -> dict[str, Grade]:
            if name not in edition.assignments or not students:
                return {}
            if len(students) == 1:
                ledger = Ledger(self._book, edition.course, edition.assignments[name], students[0])
            else:
                ledger = of_all[name]
            admissions = (Admission(ledger, student, datetime.now(UTC)) for student in students)
            return {each.student: _grade(each) for each in admissions if each.standing.status != "waiting"}

        return source


def _grade(admission: Admission) -> Grade:
    shown = admission.standing_in_term.exported()
    counts = shown.status == "graded" and not admission.policy.dropped
    return Grade(shown.score if counts else None, shown.max_score, shown.submitted_at)
