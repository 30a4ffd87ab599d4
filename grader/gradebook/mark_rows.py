"""The statements that read and write marks and rubrics, each within its caller's transaction."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from grader.gradebook.database import Database
from grader.gradebook.marks import AppliedMark, Mark, MarkingRubric
from grader.gradebook.people import student_of
from grader.gradebook.schema import attempts, students
from grader.gradebook.stored import Attempt
from grader.gradebook.tables.marking import marks, rubrics
from grader.records import pack, unpack

Source = Literal["page", "sheet", "regrade"]

_WITH_STUDENT = marks.outerjoin(attempts, attempts.c.id == marks.c.attempt).outerjoin(
    students, student_of(attempts)
)
_IN_FORCE = (
    select(*marks.c["part", "answer", "content"], students.c.student)
    .select_from(_WITH_STUDENT)
    .where(marks.c.assignment == bindparam("assignment"), marks.c.in_force)
)
_SHARED = select(marks.c.answer, marks.c.content).where(
    marks.c.assignment == bindparam("assignment"),
    marks.c.part == bindparam("part"),
    marks.c.in_force,
    marks.c.attempt.is_(None),
)
_SET_IN_FORCE = update(marks).where(marks.c.id == bindparam("mark"))


class StoredMark(NamedTuple):
    id: int
    part: str
    answer: str
    student: str | None  # None where it is for everyone with this answer.
    mark: Mark | None  # None where a mark was taken away.
    marker: str
    source: Source
    at: datetime
    batch: int
    replaces: int | None
    in_force: bool
    undone_by: str | None
    undone_at: datetime | None


class NewMark(NamedTuple):
    part: str
    answer: str
    mark: Mark | None  # None takes the mark away.
    replaces: int | None = None  # The id of the mark in force.
    attempt: int | None = None  # For a mark of one student's own, an attempt of theirs.


_STORED = select(
    *marks.c["id", "part", "answer"], students.c.student, marks.c.content, *marks.c[*StoredMark._fields[5:]]
).select_from(_WITH_STUDENT)


def answers_of(attempt: Attempt) -> dict[str, str]:
    """The key of each answer that a person is to mark, by the part's id."""
    outcome = attempt.outcome
    # Where grading found no key, only equal work is known to have the same answer.
    return (
        {part: outcome.answer_keys.get(part, attempt.digest) for part in outcome.unmarked} if outcome else {}
    )


@lru_cache(maxsize=4096)
def unpack_mark(content: bytes) -> Mark:
    """A class has few distinct marks."""
    return unpack(content, Mark)


def read_marks(connection: Connection, assignment: str, *tests: ColumnElement[bool]) -> list[StoredMark]:
    """Oldest first."""
    rows = connection.execute(_STORED.where(marks.c.assignment == assignment, *tests))
    found = [StoredMark._make((*row[:4], row[4] and unpack_mark(row[4]), *row[5:])) for row in rows]
    return sorted(found, key=lambda each: each.id)


def read_shared_marks(connection: Connection, assignment: str, part: str) -> dict[str, Mark]:
    """A question's marks in force that are for everyone with the answer, by its key."""
    rows = connection.execute(_SHARED, {"assignment": assignment, "part": part}).all()
    return {answer: unpack_mark(content) for answer, content in rows}


def add_marks(
    connection: Connection, assignment: str, new: Sequence[NewMark], marker: str, source: Source
) -> None:
    """As one batch, which is undone as one."""
    batch = (connection.scalar(select(func.max(marks.c.batch))) or 0) + 1
    _set_in_force(connection, [each.replaces for each in new], False)
    shared = {"assignment": assignment, "marker": marker, "source": source, "at": datetime.now(UTC)}
    rows = [
        {**shared, **each._asdict(), "batch": batch, "in_force": each.mark is not None}
        | {"content": each.mark and pack(each.mark)}
        for each in new
    ]
    connection.execute(marks.insert(), rows)


def undo_marks(connection: Connection, batch: Sequence[StoredMark], who: str) -> None:
    undone = {"in_force": False, "undone_by": who, "undone_at": datetime.now(UTC)}
    connection.execute(_SET_IN_FORCE, [{"mark": each.id, **undone} for each in batch])
    _set_in_force(connection, [each.replaces for each in batch], True)


def _set_in_force(connection: Connection, ids: Sequence[int | None], in_force: bool) -> None:
    if rows := [{"mark": each, "in_force": in_force} for each in ids if each]:
        connection.execute(_SET_IN_FORCE, rows)


def read_rubrics(
    connection: Connection, assignment: str, part: str | None = None
) -> dict[str, MarkingRubric]:
    query = select(rubrics).where(rubrics.c.assignment == assignment)
    rows = connection.execute(query if part is None else query.where(rubrics.c.part == part))
    return {row.part: unpack(row.rubric, MarkingRubric) for row in rows}


def put_rubric(connection: Connection, assignment: str, part: str, rubric: MarkingRubric) -> None:
    row = {"assignment": assignment, "part": part, "rubric": pack(rubric)}
    connection.execute(rubrics.insert().prefix_with("OR REPLACE"), row)


class MarksInForce:
    """A snapshot of the marks that some attempts need. It reads no whole result."""

    def __init__(self, database: Database, assignment: str, needed_for: Sequence[Attempt]) -> None:
        answers = {pair for each in needed_for for pair in answers_of(each).items()}
        query = _IN_FORCE
        if len(answers) < 500:  # For a few students, reading the whole class's marks would be slow.
            parts, keys = {part for part, _ in answers}, {key for _, key in answers}
            query = query.where(marks.c.part.in_(parts), marks.c.answer.in_(keys))
        self._contents: dict[tuple[str, str, str | None], bytes] = {}
        if answers:
            with database.reading() as connection:
                rows = connection.execute(query, {"assignment": assignment})
                self._contents = {(row.part, row.answer, row.student): row.content for row in rows}
                self._rubrics = read_rubrics(connection, assignment)
        self._applied: dict[tuple[str, bytes, tuple[int, int]], AppliedMark] = {}

    def of(self, attempt: Attempt) -> dict[str, AppliedMark]:
        """By the part's id. A student's own mark comes before the one for everyone with that answer."""
        found: dict[str, AppliedMark] = {}
        if not (self._contents and attempt.outcome):
            return found
        for part, answer in answers_of(attempt).items():
            own = self._contents.get((part, answer, attempt.student))
            if content := own or self._contents.get((part, answer, None)):
                worth = attempt.outcome.unmarked[part]
                key = (part, content, worth.as_integer_ratio())  # Hashing a fraction is slow.
                if key not in self._applied:
                    self._applied[key] = unpack_mark(content).applied(self._rubrics[part], worth)
                found[part] = self._applied[key]
        return found
