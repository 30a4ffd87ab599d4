"""Reading and writing the gradebook. One Gradebook may be shared between threads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.errors import GraderError
from grader.gradebook import schema
from grader.gradebook.attempt_rows import (
    STANDS,
    add_arrivals,
    append_attempt,
    move_attempts,
    read_attempts,
    read_work,
    unstored,
)
from grader.gradebook.database import Database
from grader.gradebook.draws import mark_shown, next_draw
from grader.gradebook.schema import assignments, attempts, changes, results, sheets, students
from grader.gradebook.stored import (
    GRADEBOOK_FILE,
    Arrival,
    Attempt,
    Change,
    Decision,
    DownloadRecord,
    ResultSummary,
    Sheet,
    StoredUnmatched,
    is_installed,
)
from grader.gradebook.unmatched_rows import (
    give_unmatched,
    put_unmatched,
    read_unmatched,
    remove_unmatched,
    withdraw_attempt,
)
from grader.records import Result, Submission, pack, unpack

if TYPE_CHECKING:
    from grader.intake.roster import Roster

WHOLE_COURSE = ""
STUDENTS_PER_TRANSACTION = 200
BYTES_PER_TRANSACTION = 4_000_000

_IN_FORCE = changes.c.id.not_in(select(changes.c.undoes).where(changes.c.undoes.is_not(None)))
_RELEASED = select(assignments.c.released).where(assignments.c.name == bindparam("name"))
_WORK = "SELECT files, problem FROM works WHERE digest = ?"
_RESULT = "SELECT result FROM results WHERE attempt = ?"
_FINGERPRINT = "SELECT fingerprint FROM results WHERE attempt = ?"
_PUT_RESULT = (
    "INSERT OR REPLACE INTO results (attempt, graded_at, error, outcome, fingerprint, result) "
    "VALUES (?, ?, ?, ?, ?, ?)"
)


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        """The gradebook in an `--out` folder."""
        self.folder = folder
        if not create and not (folder / GRADEBOOK_FILE).is_file():
            raise GraderError(
                f"There is no gradebook in {folder}. Run grader grade first, or name its folder with --out."
            )
        self.database = Database(folder / GRADEBOOK_FILE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    def require_secret(self, fingerprint: str, secret_file: Path) -> None:
        """Ties the gradebook to one secret, so that a class is never graded on two sets of inputs."""
        settings = schema.settings
        with self.database.writing() as connection:
            connection.execute(
                insert(settings).values(name="secret", value=fingerprint).on_conflict_do_nothing()
            )
            stored = connection.scalar(select(settings.c.value).where(settings.c.name == "secret"))
        if stored != fingerprint:
            raise GraderError(
                f"The gradebook in {self.folder} was graded with another secret (fingerprint {stored}, but "
                f"{secret_file} has {fingerprint}), so inputs and quiz variants would differ. Copy the "
                "original secret to that file, or start afresh with another --out."
            )

    def assignment_names(self) -> list[str]:
        """The assignments that have work, or a grade that staff set."""
        with_work = select(attempts.c.assignment).where(STANDS)
        with_grades = select(changes.c.assignment).where(changes.c.kind == "override", _IN_FORCE)
        with self.database.reading() as connection:
            return sorted(connection.scalars(with_work.union(with_grades)))

    def is_released(self, assignment: str) -> bool:
        """Whether students may see scored inputs and quiz keys."""
        with self.database.reading() as connection:
            return bool(connection.scalar(_RELEASED, {"name": assignment}))

    def release(self, assignment: str, who: str, *, released: bool = True) -> None:
        reason = f"full feedback {'released' if released else 'withdrawn'}"
        with self.database.writing() as connection:
            if released or connection.scalar(_RELEASED, {"name": assignment}):
                _put_assignment(connection, assignment, released=released)
                mark_shown(connection, assignment)
            _log(connection, Change(kind="release", assignment=assignment, who=who, reason=reason))

    def note_shown(self, assignment: str) -> None:
        """Call it before reports reveal scored inputs, so that later work is graded on others."""
        with self.database.writing() as connection:
            mark_shown(connection, assignment)

    def shown_at(self, assignment: str) -> datetime | None:
        """When students could first see scored inputs and quiz keys, even if they no longer can."""
        with self.database.reading() as connection:
            query = select(assignments.c.shown_at).where(assignments.c.name == assignment)
            moment: datetime | None = connection.scalar(query)
        return moment

    # Rosters. An assignment without its own has the whole course's.

    def set_roster(self, assignment: str, names: Mapping[str, str], sheet: Sheet, who: str) -> None:
        """Keeps a class list, as names by id, and the file that it came from."""
        if (dict(names), sheet) == (self.roster(assignment), self.sheet(assignment)):
            return
        with self.database.writing() as connection:
            connection.execute(delete(students).where(students.c.assignment == assignment))
            rows = ({"assignment": assignment, "student": each, "name": name} for each, name in names.items())
            while batch := list(islice(rows, STUDENTS_PER_TRANSACTION)):
                connection.execute(students.insert(), batch)
            connection.execute(
                sheets.insert().prefix_with("OR REPLACE"), {"assignment": assignment, **asdict(sheet)}
            )
            reason = f"{len(names)} students from {sheet.file_name}"
            _log(connection, Change(kind="roster", assignment=assignment, who=who, reason=reason))

    def roster(self, assignment: str = WHOLE_COURSE, student: str | None = None) -> dict[str, str]:
        """Names by id; empty without a roster."""
        query = select(students.c.student, students.c.name).where(
            students.c.assignment == _roster_owner(assignment)
        )
        with self.database.reading() as connection:
            rows = connection.execute(
                query if student is None else query.where(students.c.student == student)
            )
            return {row.student: row.name for row in rows}

    def sheet(self, assignment: str = WHOLE_COURSE) -> Sheet | None:
        query = select(sheets.c.file_name, sheets.c.content).where(
            sheets.c.assignment == _roster_owner(assignment)
        )
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return None if row is None else Sheet(*row)

    def read_roster(self, assignment: str = WHOLE_COURSE) -> "Roster | None":
        """The stored sheet with all that it says: logins, groups and columns of grades."""
        from grader.intake.roster import parse_roster

        sheet = self.sheet(assignment)
        return parse_roster(sheet.file_name, sheet.content) if sheet else None

    # Attempts.

    def add_attempt(self, assignment: str, submission: Submission, *, limit: int | None = None) -> Attempt:
        """Stores an upload. On return it is on disk, and waits until a result is stored for it."""
        attempt = unstored(assignment, Arrival(submission), uploaded=True)
        with self.database.writing() as connection:
            earlier = read_attempts(
                connection, attempts.c.assignment == assignment, attempts.c.student == attempt.student
            )
            if limit is not None and len(earlier) >= limit:
                raise GraderError(
                    f"No attempts are left: this assignment allows {limit}. Ask the course staff."
                )
            connection.execute(insert(assignments).values(name=assignment).on_conflict_do_nothing())
            return append_attempt(
                connection, replace(attempt, draw=next_draw(connection, assignment)), submission
            )

    def add_download(
        self, assignment: str, download: DownloadRecord, arrivals: Iterable[Sequence[Arrival]]
    ) -> None:
        """Stores whatever is new in a download, which comes one student at a time, earliest attempt first."""
        earlier = self.download(assignment)
        with self.database.writing(durable=False) as connection:
            _put_assignment(connection, assignment, download=pack(download.after(earlier)))
            draw = next_draw(connection, assignment)
        overtaken = []
        for batch in _in_batches(arrivals):
            with self.database.writing(durable=False) as connection:
                overtaken += add_arrivals(connection, assignment, batch, download.source, draw)
        if overtaken:
            notice = (
                f"Later work than this download's is stored for {', '.join(overtaken)}, and stays the last "
                "attempt. Choose another with: grader adjust count"
            )
            self.add_notices(assignment, [notice])

    def add_notices(self, assignment: str, notices: list[str]) -> None:
        """They are listed until the next download is stored."""
        download = self.download(assignment) or DownloadRecord()
        download = replace(download, later_notices=[*download.later_notices, *notices])
        with self.database.writing(durable=False) as connection:
            _put_assignment(connection, assignment, download=pack(download))

    def reassign(self, assignment: str, owners: Mapping[str, Sequence[str]], who: str) -> None:
        """Follows a roster that gives stored work to other ids. `owners` are the students by label."""
        enrolled = self.roster(assignment)
        with self.database.writing() as connection:
            for old, new in move_attempts(connection, assignment, owners, enrolled).items():
                reason = f"has the work that was filed under {old}"
                _log(
                    connection,
                    Change(kind="roster", assignment=assignment, who=who, student=new, reason=reason),
                )

    def download(self, assignment: str) -> DownloadRecord | None:
        """What is known of the class's latest download."""
        with self.database.reading() as connection:
            packed = connection.scalar(select(assignments.c.download).where(assignments.c.name == assignment))
        return None if packed is None else unpack(packed, DownloadRecord)

    def attempts(self, assignment: str, student: str | None = None) -> list[Attempt]:
        """In the order in which they were first stored."""
        mine = [] if student is None else [attempts.c.student == student]
        with self.database.reading() as connection:
            return read_attempts(connection, attempts.c.assignment == assignment, *mine)

    def attempts_between(self, assignment: str, first: str, last: str) -> list[Attempt]:
        """Those of the students whose ids run from `first` to `last`, in the same order."""
        with self.database.reading() as connection:
            return read_attempts(
                connection, attempts.c.assignment == assignment, attempts.c.student.between(first, last)
            )

    def authors(self, assignment: str, student: str | None = None) -> list[str]:
        """The students who have work, by id."""
        mine = [] if student is None else [attempts.c.student == student]
        query = select(attempts.c.student).where(attempts.c.assignment == assignment, STANDS, *mine)
        with self.database.reading() as connection:
            return list(connection.scalars(query.distinct().order_by(attempts.c.student)))

    def shared_labels(self, assignment: str) -> set[str]:
        """The names in downloads of work that belongs to several students."""
        query = (
            select(attempts.c.label)
            .where(attempts.c.assignment == assignment, attempts.c.label != "", STANDS)
            .group_by(attempts.c.label)
            .having(func.min(attempts.c.student) != func.max(attempts.c.student))
        )
        with self.database.reading() as connection:
            return set(connection.scalars(query))

    def attempt(self, attempt_id: int) -> Attempt | None:
        with self.database.reading() as connection:
            return next(iter(read_attempts(connection, attempts.c.id == attempt_id)), None)

    def waiting(self) -> list[Attempt]:
        """The attempts of every assignment that have no result yet or met a grader error, oldest first."""
        with self.database.reading() as connection:
            return read_attempts(connection, or_(results.c.attempt.is_(None), results.c.error.is_not(None)))

    def submission(self, attempt: Attempt) -> Submission:
        files, problem = self.database.read_row(_WORK, attempt.digest)
        return Submission(
            student=attempt.student,
            files=unpack(files, dict[str, bytes]),
            problem=problem,
            submitted_at=attempt.submitted_at,
            marked_late=attempt.marked_late,
            draw=attempt.draw,
        )

    def knows_times(self, assignment: str) -> bool:
        """Whether any of the work came with a time."""
        timed = attempts.c.submitted_at.is_not(None)
        with self.database.reading() as connection:
            query = select(attempts.c.id).where(attempts.c.assignment == assignment, STANDS, timed).limit(1)
            return connection.scalar(query) is not None

    # Work that is nobody's. The log says which of it is settled.

    def add_unmatched(self, assignment: str, text: str, arrival: Arrival) -> int:
        """Returns its number."""
        with self.database.writing(durable=False) as connection:
            connection.execute(insert(assignments).values(name=assignment).on_conflict_do_nothing())
            return put_unmatched(connection, assignment, text, arrival)

    def unmatched(self, assignment: str) -> list[StoredUnmatched]:
        with self.database.reading() as connection:
            return read_unmatched(connection, assignment)

    def work(self, digest: str) -> Submission:
        with self.database.reading() as connection:
            return read_work(connection, digest)

    def note_matched(self, work: StoredUnmatched, student: str, who: str) -> None:
        """For work that has since come in as a student's own."""
        reason = f"has the work that was unmatched as {work.label}"
        with self.database.writing() as connection:
            remove_unmatched(connection, work.id)
            _log(
                connection,
                Change(kind="roster", assignment=work.assignment, who=who, student=student, reason=reason),
            )

    # Results. An attempt has at most one, so grading it twice doubles nothing.

    def store_result(
        self, attempt: Attempt, result: Result, conditions: dict[str, str], fingerprint: bytes | None = None
    ) -> Attempt:
        """Returns the attempt as it now stands. A grader error is noted, but replaces no earlier result.

        `fingerprint` is the similarity search's digest of the code, kept so that it is worked out once.
        """
        packed = pack(result)
        outcome = ResultSummary(
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            problem=result.problem,
            staff_notes=[note for note in result.notes if note.staff_only],
            sandbox=result.sandbox,
            conditions=conditions,
            absent_libraries=[
                note.text
                for note in result.notes
                if note.kind == "missing_library" and not is_installed(note.text)
            ],
            digest=sha256(packed).hexdigest()[:32],
        )
        error = result.problem if result.status == "grader_error" else None
        row = (attempt.id, datetime.now(UTC).isoformat(), error, pack(outcome), fingerprint, packed)
        if error is None:
            self.database.write_row(_PUT_RESULT, *row)
            return replace(attempt, outcome=outcome, error=None)
        with self.database.writing(durable=False) as connection:
            earlier = read_attempts(connection, attempts.c.id == attempt.id)[0].outcome
            if earlier and earlier.status != "grader_error":
                connection.execute(update(results).where(results.c.attempt == attempt.id).values(error=error))
                return replace(attempt, outcome=earlier, error=error)
            connection.exec_driver_sql(_PUT_RESULT, row)
        return replace(attempt, outcome=outcome, error=error)

    def result(self, attempt_id: int) -> Result | None:
        """The raw result, with all that is for staff only; None while the attempt waits."""
        row = self.database.read_row(_RESULT, attempt_id)
        return None if row is None else unpack(row[0], Result)

    def fingerprint(self, attempt_id: int | None) -> bytes | None:
        row = self.database.read_row(_FINGERPRINT, attempt_id)
        return None if row is None else row[0]

    def store_fingerprints(self, by_attempt: Mapping[int, bytes]) -> None:
        """Keeps them beside the results, for as long as those stand."""
        rows = [{"id": attempt, "fingerprint": made} for attempt, made in by_attempt.items()]
        if rows:
            with self.database.writing(durable=False) as connection:
                connection.execute(update(results).where(results.c.attempt == bindparam("id")), rows)

    # The log. Staff's decisions go through `adjustments`, which checks them first.

    def record(self, *lines: Change) -> list[int]:
        """Adds all of the lines to the log, or none, and returns their numbers."""
        with self.database.writing() as connection:
            return [_log(connection, _carried_out(connection, line)) for line in lines]

    def log(self, assignment: str | None = None, student: str | None = None) -> list[Change]:
        """Oldest first. A student's log includes what concerns the whole class."""
        return self._changes(assignment, student)

    def decisions(self, assignment: str, student: str | None = None) -> list[Change]:
        """The lines of the log that policy follows, oldest first."""
        return self._changes(assignment, student, changes.c.kind.in_(get_args(Decision)), _IN_FORCE)

    def _changes(
        self, assignment: str | None, student: str | None, *tests: ColumnElement[bool]
    ) -> list[Change]:
        query = select(changes).where(*tests).order_by(changes.c.id)
        if assignment is not None:
            query = query.where(changes.c.assignment == assignment)
        if student is not None:
            query = query.where(or_(changes.c.student == student, changes.c.student.is_(None)))
        with self.database.reading() as connection:
            return [Change(**row) for row in connection.execute(query).mappings()]


def _in_batches(arrivals: Iterable[Sequence[Arrival]]) -> Iterator[list[Sequence[Arrival]]]:
    batch, size = [], 0
    for own in arrivals:
        batch.append(own)
        size += sum(len(content) for each in own for content in each.submission.files.values())
        if len(batch) == STUDENTS_PER_TRANSACTION or size > BYTES_PER_TRANSACTION:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _roster_owner(assignment: str) -> ColumnElement[str]:
    owners = sheets.alias()
    mine = owners.c.assignment.in_([assignment, WHOLE_COURSE])
    return (
        select(owners.c.assignment)
        .where(mine)
        .order_by(owners.c.assignment.desc())
        .limit(1)
        .scalar_subquery()
    )


def _put_assignment(connection: Connection, name: str, **values: Any) -> None:
    connection.execute(
        insert(assignments)
        .values(name=name, **values)
        .on_conflict_do_update(set_=values, index_elements=["name"])
    )


def _carried_out(connection: Connection, change: Change) -> Change:
    """Policy works most decisions out on each read. Giving work to a student also makes an attempt."""
    if change.kind == "give" and change.student is not None:
        return replace(change, attempt=give_unmatched(connection, int(change.settles[0]), change.student))
    if change.undoes is not None:
        given = select(changes.c.attempt).where(changes.c.id == change.undoes, changes.c.kind == "give")
        if attempt := connection.scalar(given):
            withdraw_attempt(connection, attempt)
    return change


def _log(connection: Connection, change: Change) -> int:
    row = {**asdict(change), "id": None, "at": datetime.now(UTC)}
    return connection.execute(changes.insert(), row).lastrowid
