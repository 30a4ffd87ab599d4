"""One assignment in the gradebook, with policy applied."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.policy import Policy
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, Change, Download
from grader.records import Result

_NOTHING = "Nothing was handed in."
_NOT_GRADED = "This work is stored, but has not been graded yet."
STUDENTS_PER_PAGE = 128
PAGES_KEPT = 4
RESULTS_KEPT = 64

Kept = TypeVar("Kept")


class Ledger:
    """Cheap to make: make one for each command or request. With `student`, it reads only that student.

    Attempts are read a page of students at a time, and few pages are kept, so go through a class in order of id.
    """

    def __init__(
        self, book: Gradebook, course: Course, assignment: Assignment, student: str | None = None
    ) -> None:
        self.book = book
        self.course = course
        self.assignment = assignment
        self.roster = book.roster(assignment.name, student)
        # Decisions first, so that each attempt that one refers to is read too.
        self._decisions: dict[str | None, list[Change]] = {}
        for decision in book.decisions(assignment.name, student):
            self._decisions.setdefault(decision.student, []).append(decision)
        self._usual_policy = Policy(assignment, self._decisions.get(None, []))
        self._authors = book.authors(assignment.name, student)
        self._pages: dict[int, dict[str, dict[int, Attempt]]] = {}
        self._results: dict[int, Result] = {}

    def update(self, attempt: Attempt, result: Result) -> None:
        """Takes in an attempt that was graded since, and the result that was stored for it."""
        self._own(attempt.student)[attempt.id] = attempt
        if attempt.error is None:
            _keep(self._results, attempt.id, result, RESULTS_KEPT)
        else:
            self._results.pop(attempt.id, None)

    def students(self, *, dropped: bool = False) -> list[str]:
        """Everyone on the roster or with work, by id; with `dropped`, also those whom staff left out."""
        everyone = sorted(self._authors + [each for each in self._expected if self._place(each) is None])
        return [student for student in everyone if dropped or not self.policy(student).dropped]

    def notices(self) -> list[str]:
        """What staff should look at that is about no one student of the class."""
        return self.download.notices + [
            f"Change {each.id} ({each.kind}) is for {student}, who is not in this class. Undo it, and record "
            "it for the right id."
            for student, own in self._decisions.items()
            if student is not None and student not in self.roster and self._place(student) is None
            for each in own
        ]

    def name(self, student: str) -> str:
        from_downloads = [each.name for each in self._own(student).values() if each.name]
        return self.roster.get(student) or (from_downloads[-1] if from_downloads else "")

    def teams(self) -> dict[str, str]:
        """By each of a team's other members, its first. A team handed in one piece of work together."""
        groups, shared = self._moodle_groups(), self.book.shared_labels(self.assignment.name)
        first: dict[tuple[str, str], str] = {}
        teams = {}
        for student in self._authors if groups or shared else ():
            last = max(self._own(student).values(), key=lambda each: each.arrival)
            if place := groups.get(student) or (last.label if last.label in shared else None):
                teams[student] = first.setdefault((place, last.digest), student)
        return {student: leader for student, leader in teams.items() if leader != student}

    def _moodle_groups(self) -> dict[str, str]:
        """Moodle may give each member a copy. Its worksheet has groups only where they hand in together."""
        roster = self.book.read_roster(self.assignment.name) if self.download.source == "moodle" else None
        if roster is None or roster.kind != "moodle":
            return {}
        return {each.id: each.group for each in roster.students}

    def policy(self, student: str) -> Policy:
        if student not in self._decisions:
            return self._usual_policy
        decisions = [*self._decisions.get(None, ()), *self._decisions[student]]
        return Policy(self.assignment, sorted(decisions, key=lambda each: each.id))

    def attempts(self, student: str) -> list[Attempt]:
        """Earliest first."""
        return self.policy(student).in_order(list(self._own(student).values()))

    def standing(self, student: str) -> Standing:
        attempts = list(self._own(student).values())
        outcomes = [each.outcome for each in attempts if each.outcome]
        blank = Standing(
            student=student,
            name=self.name(student),
            status="missing",
            score=None,
            max_score=(outcomes[-1] if outcomes else self.blank).max_score,
        )
        standing = self.policy(student).standing(blank, attempts, self._result)
        doubts = list(self._doubts(standing))
        return replace(standing, attention=standing.attention + doubts) if doubts else standing

    def standings(self) -> Iterator[Standing]:
        """The class by id, one student at a time."""
        return map(self.standing, self.students())

    def counted(self, standing: Standing) -> Attempt | None:
        """The attempt that counts. Its `address` is where an LMS wants the feedback."""
        return None if standing.attempt is None else self._own(standing.student)[standing.attempt]

    def result(self, standing: Standing) -> Result:
        """The raw result behind a standing, with all that is for staff only."""
        attempt = self.counted(standing)
        return self._result(attempt) if attempt else replace(self.blank, student=standing.student)

    def brief_result(self, standing: Standing) -> Result:
        """The result without its tasks, questions and the student's notes. It costs no reading."""
        attempt = self.counted(standing)
        outcome = attempt and attempt.outcome
        return Result(
            student=standing.student,
            status=outcome.status if outcome else "missing",
            score=standing.raw_score,
            max_score=standing.max_score,
            problem=outcome.problem if outcome else _NOT_GRADED if attempt else _NOTHING,
            notes=outcome.staff_notes if outcome else [],
            sandbox=outcome.sandbox if outcome else None,
        )

    def files(self, standing: Standing) -> dict[str, bytes]:
        """Of the attempt that counts."""
        attempt = self.counted(standing)
        return self.book.submission(attempt).files if attempt else {}

    def results(self) -> Iterator[tuple[Standing, Result]]:
        """The class by id, read one student at a time."""
        for standing in self.standings():
            yield standing, self.result(standing)

    @cached_property
    def blank(self) -> Result:
        """The result of handing in nothing."""
        from grader.engine.results import ungraded

        return ungraded(self.course, self.assignment, "", "missing", _NOTHING)

    @cached_property
    def download(self) -> Download:
        return self.book.download(self.assignment.name) or Download()

    @property
    def _expected(self) -> dict[str, str]:
        """The roster, unless the work is anonymous: nobody is then known to be missing."""
        return {} if self.download.anonymous else self.roster

    def _doubts(self, standing: Standing) -> Iterator[str]:
        if self._expected and standing.student not in self._expected:
            yield "Has work but is not on the roster. To leave them out: grader adjust drop"
        rules = self.assignment
        time_matters = rules.closes or (rules.deadline and rules.late_percent_per_day)
        settled = standing.submitted_at or standing.marked_late or standing.overridden
        # Canvas marks all late work, so there the rest is known to be on time.
        if time_matters and standing.score and not settled and self.download.source != "canvas":
            yield "No time of submission, so no late penalty. Give a sheet of times with: grader grade --times"

    def _place(self, student: str) -> int | None:
        """Among those who have work."""
        place = bisect_left(self._authors, student)
        return place if self._authors[place : place + 1] == [student] else None

    def _own(self, student: str) -> dict[int, Attempt]:
        """By id, in the order in which they were stored."""
        place = self._place(student)
        if place is None:
            return {}
        start = place - place % STUDENTS_PER_PAGE
        page = self._pages.get(start)
        if page is None:
            students, page = self._authors[start : start + STUDENTS_PER_PAGE], {}
            for attempt in self.book.attempts_between(self.assignment.name, students[0], students[-1]):
                page.setdefault(attempt.student, {})[attempt.id] = attempt
            _keep(self._pages, start, page, PAGES_KEPT)
        return page.setdefault(student, {})

    def _result(self, attempt: Attempt) -> Result:
        result = self._results.get(attempt.id) or (self.book.result(attempt.id) if attempt.outcome else None)
        if result is None:
            return replace(self.blank, student=attempt.student, status="grader_error", problem=_NOT_GRADED)
        _keep(self._results, attempt.id, result, RESULTS_KEPT)
        return result


def _keep(kept: dict[int, Kept], key: int, value: Kept, most: int) -> None:
    """The oldest makes way."""
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
