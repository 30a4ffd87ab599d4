"""The statements that read, add and move attempts, each within its caller's transaction."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.errors import GraderError
from grader.gradebook.merging import NEW, merge, with_copied_times_corrected
from grader.gradebook.people import ASSIGNMENT, ClassQuery, person_for, student_of, team_for
from grader.gradebook.schema import assignments, attempts, changes, people, results, students, works
from grader.gradebook.stored import Arrival, Attempt, ResultSummary, digest_of
from grader.gradebook.team_rows import IS_PLACING, toggle_withdrawn
from grader.records import Submission, pack, unpack

_ATTEMPT_FIELDS = [name for name in Attempt.__struct_fields__ if name in attempts.c]
NOT_WITHDRAWN = ~attempts.c.withdrawn
_WORK = select(works).where(works.c.digest == bindparam("digest"))
_NAME = func.coalesce(func.nullif(attempts.c.name, ""), people.c.name)
_ATTEMPTS = (
    select(*(_NAME if name == "name" else attempts.c[name] for name in _ATTEMPT_FIELDS))
    .add_columns(students.c.student, results.c.error, results.c.outcome)
    .select_from(attempts)
    .join(students, student_of(attempts))
    .join(people, people.c.id == attempts.c.person)
    .outerjoin(results, results.c.attempt == attempts.c.id)
    .where(NOT_WITHDRAWN)
    .order_by(attempts.c.id)
)
_OF_CLASS = ClassQuery(_ATTEMPTS.where(students.c.assignment == ASSIGNMENT))


def read_attempts(connection: Connection, *tests: ColumnElement[bool]) -> list[Attempt]:
    return _as_attempts(connection.execute(_ATTEMPTS.where(*tests)).all())


def read_class_attempts(connection: Connection, assignment: str, student: str | None) -> list[Attempt]:
    return _as_attempts(_OF_CLASS.rows(connection, assignment, student))


def _as_attempts(rows: Sequence[Any]) -> list[Attempt]:
    return [
        Attempt(
            **dict(zip(_ATTEMPT_FIELDS, fields, strict=True)),
            student=student,
            error=error,
            outcome=outcome and unpack(outcome, ResultSummary),
        )
        for *fields, student, error, outcome in rows
    ]


def read_work(connection: Connection, digest: str, student: str = "") -> Submission:
    row = connection.execute(_WORK, {"digest": digest}).one()
    return Submission(student=student, files=unpack(row.files, dict[str, bytes]), problem=row.problem)


def new_attempt(assignment: str, arrival: Arrival, *, uploaded: bool = False, draw: int = 0) -> Attempt:
    """An attempt that is not stored yet."""
    submission = arrival.submission
    return Attempt(
        id=NEW,
        assignment=assignment,
        student=submission.student,
        name=arrival.name,
        digest=digest_of(submission),
        arrival=0,
        submitted_at=submission.submitted_at,
        marked_late=submission.marked_late,
        label=arrival.label,
        address=arrival.address,
        uploaded=uploaded,
        draw=draw,
    )


def _row(attempt: Attempt) -> dict[str, Any]:
    return {name: getattr(attempt, name) for name in _ATTEMPT_FIELDS if name != "id"}


def insert_works(connection: Connection, by_digest: Mapping[str, Submission]) -> None:
    connection.execute(
        insert(works).on_conflict_do_nothing(),
        [
            {"digest": digest, "problem": work.problem, "files": pack(work.files)}
            for digest, work in by_digest.items()
        ],
    )


def insert_attempts(connection: Connection, new: Sequence[tuple[Attempt, Submission]]) -> None:
    now = datetime.now(UTC)
    insert_works(connection, {attempt.digest: work for attempt, work in new})
    rows = [
        {**_row(each), "person": person_for(connection, each.assignment, each.student), "stored_at": now}
        for each, _ in new
    ]
    connection.execute(attempts.insert(), rows)


def append_attempt(connection: Connection, attempt: Attempt, work: Submission) -> Attempt:
    """Stores it as its student's latest to arrive."""
    person = person_for(connection, attempt.assignment, attempt.student)
    theirs = (attempts.c.assignment == attempt.assignment) & (attempts.c.person == person)
    last = connection.scalar(select(func.max(attempts.c.arrival)).where(theirs)) or 0
    insert_attempts(connection, [(replace(attempt, arrival=last + 1), work)])
    return read_attempts(connection, attempts.c.id == func.last_insert_rowid())[0]


def add_arrivals(
    connection: Connection, assignment: str, batch: Sequence[Sequence[Arrival]], draw: int, **times: bool
) -> list[str]:
    """`batch` has the arrivals of each of some students. `times` are the options of `merge`.

    Returns the students for whom later work is stored.
    """
    stored: dict[str, list[Attempt]] = {own[0].submission.student: [] for own in batch}
    for attempt in read_attempts(
        connection, students.c.assignment == assignment, students.c.student.in_(list(stored))
    ):
        stored[attempt.student].append(attempt)
    new, overtaken = [], []
    for own in batch:
        arrived = [
            replace(
                new_attempt(assignment, arrival, draw=draw),
                team=team_for(connection, assignment, arrival.team) if arrival.team else None,
            )
            for arrival in own
        ]
        work = {attempt.digest: arrival.submission for attempt, arrival in zip(arrived, own, strict=True)}
        earlier = stored[arrived[0].student]
        merged = merge(earlier, arrived, **times)
        if max(each.arrival for each in merged) < max((each.arrival for each in earlier), default=0):
            overtaken.append(arrived[0].student)
        disputed = {arrival.disputed_time for arrival in own}
        for attempt in merged + with_copied_times_corrected(earlier, merged):
            if attempt.submitted_at in disputed:  # An earlier run stored a time that the LMS contradicts.
                attempt = replace(attempt, submitted_at=None)
            if attempt.id == NEW:
                new.append((attempt, work[attempt.digest]))
            elif attempt not in earlier:
                connection.execute(update(attempts).where(attempts.c.id == attempt.id).values(_row(attempt)))
    if new:
        insert_attempts(connection, new)
    return overtaken


def withdraw_from_former_members(
    connection: Connection, assignment: str, owners: Mapping[str, Sequence[str]], enrolled: Collection[str]
) -> dict[str, str]:
    """Takes a team's work from those whom a corrected roster puts elsewhere. Returns its labels by student."""
    placed = select(changes.c.person).where(changes.c.assignment == assignment, IS_PLACING)
    stored = read_attempts(
        connection,
        attempts.c.assignment == assignment,
        attempts.c.team.is_not(None),
        attempts.c.person.not_in(placed),
    )
    strays = [
        each
        for each in stored
        if each.student in enrolled and each.student not in owners.get(each.label, [each.student])
    ]
    toggle_withdrawn(connection, [each.id for each in strays])
    return {each.student: each.label for each in strays}


def move_attempts(
    connection: Connection, assignment: str, owners: Mapping[str, Sequence[str]], enrolled: Collection[str]
) -> dict[str, str]:
    """Gives attempts to whoever now owns their label, and returns the new ids by the old."""
    stored = (
        select(*attempts.c["id", "label", "uploaded", "team"], students.c.student)
        .join(students, student_of(attempts))
        .where(attempts.c.assignment == assignment, NOT_WITHDRAWN)
        .order_by(attempts.c.id)
    )
    rows = connection.execute(stored).all()
    # A member who has left keeps their row of work that is still the rest of the team's.
    kept = {each.label for each in rows if each.team and each.student in owners.get(each.label, ())}
    strays = {
        each.id: each
        for each in rows
        if each.student not in owners.get(each.label, [each.student])
        and not (each.team and each.label in kept)
    }
    if not strays:
        return {}
    moved = {each.student: owners[each.label][0] for each in strays.values()}
    # An id that is neither enrolled nor in the download was an alias, so all of its history moves.
    renamed = moved.keys() - {*enrolled} - {student for students in owners.values() for student in students}
    for each in rows:
        if each.id in strays or (each.student in renamed and not each.uploaded):
            new = owners[each.label][0] if each.label in owners else moved[each.student]
            person = person_for(connection, assignment, new)
            connection.execute(update(attempts).where(attempts.c.id == each.id).values(person=person))
            # Each student has their own quiz, so the work must be graded again for its new owner.
            connection.execute(delete(results).where(results.c.attempt == each.id))
    for old in renamed:
        alias, person = (person_for(connection, assignment, each) for each in (old, moved[old]))
        theirs = (changes.c.assignment == assignment) & (changes.c.person == alias)
        connection.execute(update(changes).where(theirs).values(person=person))
    return moved


def add_upload(
    connection: Connection, assignment: str, submission: Submission, limit: int | None, **details: Any
) -> Attempt:
    """`details` are fields of the attempt."""
    attempt = replace(new_attempt(assignment, Arrival(submission), uploaded=True), **details)
    theirs = (students.c.assignment == assignment) & (students.c.student == attempt.student)
    if limit is not None and len(read_attempts(connection, theirs)) >= limit:
        raise GraderError(f"No attempts are left: this assignment allows {limit}. Ask the course staff.")
    ensure_assignment(connection, assignment)
    return append_attempt(connection, attempt, submission)


def ensure_assignment(connection: Connection, assignment: str) -> None:
    connection.execute(insert(assignments).values(name=assignment).on_conflict_do_nothing())
