"""All of a course's assignments, joined on the person, with what spans them: slip days and accommodations."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

from sqlalchemy import select

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.accommodations import accommodations_in
from grader.gradebook.policy import Policy
from grader.gradebook.schema import students
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change


class _Ledger(Protocol):
    """A ledger asks here for its slip days, and this is what is asked of the others in turn."""

    assignment: Assignment

    def policy(self, student: str) -> Policy: ...
    def has_late_work(self, student: str) -> bool: ...
    def standing_with(self, student: str, slip_days: int, *, with_marks: bool) -> Standing: ...


L = TypeVar("L", bound=_Ledger)


class _Directory(NamedTuple):
    ids: dict[int, str]
    people: dict[str, int]


class AcrossAssignments(Generic[L]):
    """A snapshot, like a ledger. Each assignment is read when it is first needed.

    With `student`, it reads only the person whom the assignment `scope`, or the course, knows by that id.
    """

    def __init__(
        self, read: Callable[..., L], book: Gradebook, course: Course, student: str | None, scope: str
    ) -> None:
        self._read = read
        self.book = book
        self.course = course
        self._student, self._scope = student, scope
        self._ledgers: dict[str, L] = {}
        self._directories: dict[str, _Directory] = {}
        self._slip_days: dict[int, dict[str, int]] = {}

    def __getitem__(self, name: str) -> L:
        if name not in self._ledgers:
            only = None if self._student is None else self.own_id(name)
            self.add(self._read(self.book, self.course, self.course.assignment(name), only, self))
        return self._ledgers[name]

    def add(self, ledger: L) -> None:
        self._ledgers[ledger.assignment.name] = ledger

    def person(self, name: str, student: str) -> int | None:
        return self._directory(name).people.get(student)

    def student(self, name: str, person: int) -> str | None:
        """The id by which an assignment, or the course, knows a person; None if it does not know them."""
        return self._directory(name).ids.get(person)

    def own_id(self, name: str) -> str:
        """Of the one student who is read; empty where they have none."""
        person = self.person(self._scope, self._student or "")
        return (self._student if person is None else self.student(name, person)) or ""

    def accommodations(self, name: str, student: str) -> list[Change]:
        """Those for the whole course."""
        if not self._accommodations:
            return []
        return self._accommodations.get(self.person(name, student), [])

    @property
    def has_slip_days(self) -> bool:
        """Whether anyone may have some."""
        return bool(self.course.config.term.slip_days or self._accommodations)

    def slip_days(self, person: int | None) -> int:
        """How many they have for the term."""
        extra = accommodations_in(self._accommodations.get(person, [])).slip_days
        return self.course.config.term.slip_days + extra

    def slip_days_spent(self, person: int) -> dict[str, int]:
        """By each assignment in which they were late, in the order of their own deadlines."""
        if person not in self._slip_days:
            left, spent = self.slip_days(person), {}
            for name, student in self._late_work(person) if left else ():
                spent[name] = self[name].standing_with(student, left, with_marks=False).slip_days
                left -= spent[name]
            self._slip_days[person] = spent
        return self._slip_days[person]

    def slip_days_for(self, name: str, student: str) -> int:
        """Those that assignments with earlier deadlines have left."""
        person = self.person(name, student) if self.has_slip_days else None
        left = self.slip_days(person)
        if person is None:
            return left
        for other, spent in self.slip_days_spent(person).items():
            if self._place(other, self._rows[other][person]) < self._place(name, student):
                left -= spent
        return left

    def _late_work(self, person: int) -> list[tuple[str, str]]:
        found = [
            (name, student)
            for name, settings in self.course.config.assignments.items()
            if settings.takes_slip_days
            and (student := self._rows[name].get(person))
            and self[name].has_late_work(student)
            and not self[name].policy(student).dropped
        ]
        return sorted(found, key=lambda each: self._place(*each))

    def _place(self, name: str, student: str) -> tuple[float, int]:
        """Of two with the same deadline, the one that `course.toml` lists first comes first."""
        deadline = self[name].policy(student).deadline
        listed = list(self.course.config.assignments)
        return deadline.timestamp() if deadline else 0, listed.index(name) if name in listed else 0

    @cached_property
    def _accommodations(self) -> dict[int | None, list[Change]]:
        found: dict[int | None, list[Change]] = {}
        for change in self.book.decisions(WHOLE_COURSE):
            if change.kind == "accommodation" and (person := self.person(WHOLE_COURSE, change.student or "")):
                found.setdefault(person, []).append(change)
        return found

    @cached_property
    def _rows(self) -> dict[str, dict[int, str]]:
        """Ids by assignment and person. An assignment that follows the course's roster has few of its own."""
        query = select(*students.c["assignment", "person", "student"])
        if self._student is not None:
            named = students.alias()
            here = named.c.assignment.in_([self._scope, WHOLE_COURSE]) & (named.c.student == self._student)
            query = query.where(students.c.person.in_(select(named.c.person).where(here)))
        rows: dict[str, dict[int, str]] = defaultdict(dict)
        with self.book.database.reading() as connection:
            for assignment, person, student in connection.execute(query):
                rows[assignment][person] = student
        return rows

    def _directory(self, name: str) -> _Directory:
        """The course's id stands in where an assignment has none for a person, unless it is another's there."""
        if name not in self._directories:
            own = self._rows[name]
            taken = set(own.values())
            ids = {
                person: each for person, each in self._rows[WHOLE_COURSE].items() if each not in taken
            } | own
            self._directories[name] = _Directory(ids, {each: person for person, each in ids.items()})
        return self._directories[name]
