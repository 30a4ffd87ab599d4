"""The gradebook's work: uploads, downloads, and the work that is nobody's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, or_, select, update

from grader.gradebook import schema
from grader.gradebook.attempt_rows import (
    NOT_WITHDRAWN,
    add_arrivals,
    add_upload,
    ensure_assignment,
    move_attempts,
    read_attempts,
    read_class_attempts,
    read_work,
    withdraw_from_former_members,
)
from grader.gradebook.log_rows import add_to_log, log_moves
from grader.gradebook.people import student_of
from grader.gradebook.releases import next_draw
from grader.gradebook.roster_store import RosterStore
from grader.gradebook.schema import assignments, attempts, outside_ids, results, students
from grader.gradebook.stored import Arrival, Attempt, Change, DownloadRecord, StoredUnmatched
from grader.gradebook.unmatched_rows import put_unmatched
from grader.records import Submission, pack, unpack

# A download is stored in parts, so that it need not fit in memory and the server is never kept waiting.
STUDENTS_PER_TRANSACTION = 200
BYTES_PER_TRANSACTION = 4_000_000

_MATES = attempts.alias()
# The student's own come first, then those of the rest of the team.
_ROSTER_IDS = (
    select(outside_ids.c.value)
    .where(
        attempts.c.id == bindparam("id"), (_MATES.c.id == attempts.c.id) | (_MATES.c.team == attempts.c.team)
    )
    .where(outside_ids.c.person == _MATES.c.person, outside_ids.c.kind == "roster")
    .order_by(_MATES.c.person != attempts.c.person, outside_ids.c.value)
)


class AttemptStore(RosterStore):
    def add_attempt(self, assignment: str, submission: Submission, *, limit: int | None = None) -> Attempt:
        """Stores one student's upload. On return it is on disk, and waits until a result is stored for it."""
        with self.database.writing() as connection:
            return add_upload(
                connection, assignment, submission, limit, draw=next_draw(connection, assignment)
            )

    def add_download(
        self,
        assignment: str,
        download: DownloadRecord,
        arrivals: Iterable[Sequence[Arrival]],
        *,
        zone_changed: bool = False,
    ) -> None:
        """Stores whatever is new in a download, which comes one student at a time, earliest attempt first."""
        earlier = self.download(assignment)
        with self.database.writing(durable=False) as connection:
            _put_download(connection, assignment, download.after(earlier))
            draw = next_draw(connection, assignment)
        overtaken = []
        for batch in _in_batches(arrivals):
            with self.database.writing(durable=False) as connection:
                overtaken += add_arrivals(
                    connection,
                    assignment,
                    batch,
                    draw,
                    staff_times=download.facts.staff_give_times,
                    zone_changed=zone_changed,
                )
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
            _put_download(connection, assignment, download)

    def reassign(self, assignment: str, owners: Mapping[str, Sequence[str]], who: str) -> None:
        """Follows a roster that says that stored work is another person's. `owners` are the students by label."""
        enrolled = self.roster(assignment)
        with self.database.writing() as connection:
            for student, label in withdraw_from_former_members(
                connection, assignment, owners, enrolled
            ).items():
                reason = f"is no longer in the team that handed in {label}"
                line = Change(kind="roster", assignment=assignment, who=who, student=student, reason=reason)
                add_to_log(connection, line)
            log_moves(connection, assignment, move_attempts(connection, assignment, owners, enrolled), who)

    def download(self, assignment: str) -> DownloadRecord | None:
        """What is known of the class's latest download."""
        with self.database.reading() as connection:
            packed = connection.scalar(select(assignments.c.download).where(assignments.c.name == assignment))
        return None if packed is None else unpack(packed, DownloadRecord)

    def attempts(self, assignment: str, student: str | None = None) -> list[Attempt]:
        """In the order in which they were first stored."""
        with self.database.reading() as connection:
            return read_class_attempts(connection, assignment, student)

    def students_with_work(self, assignment: str) -> set[str]:
        query = select(students.c.student).where(
            students.c.assignment == assignment, student_of(attempts), NOT_WITHDRAWN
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
        """The work as it is graded. Its `student` is the id that its quiz paper was drawn for."""
        with self.database.reading() as connection:
            work = read_work(connection, attempt.digest)
            other_ids = [
                each
                for each in connection.scalars(_ROSTER_IDS, {"id": attempt.id})
                if each != attempt.student
            ]
        return replace(
            work,
            student=_paper_id(work, attempt.student, other_ids) if other_ids else attempt.student,
            submitted_at=attempt.submitted_at,
            marked_late=attempt.marked_late,
            draw=attempt.draw,
        )

    def knows_times(self, assignment: str) -> bool:
        """Whether any of the work came with a time."""
        timed = select(attempts.c.id).where(attempts.c.submitted_at.is_not(None), NOT_WITHDRAWN)
        with self.database.reading() as connection:
            return connection.scalar(timed.filter_by(assignment=assignment).limit(1)) is not None

    # Work that is nobody's. The log says which of it is settled.

    def add_unmatched(self, assignment: str, text: str, arrival: Arrival) -> int:
        """Returns its number."""
        with self.database.writing(durable=False) as connection:
            ensure_assignment(connection, assignment)
            return put_unmatched(connection, assignment, text, arrival)

    def unmatched(self, assignment: str) -> list[StoredUnmatched]:
        """Oldest first, settled or not."""
        query = select(schema.unmatched).filter_by(assignment=assignment).order_by(schema.unmatched.c.id)
        with self.database.reading() as connection:
            return [StoredUnmatched(**row) for row in connection.execute(query).mappings()]

    def work(self, digest: str) -> Submission:
        with self.database.reading() as connection:
            return read_work(connection, digest)

    def note_matched(self, work: StoredUnmatched, student: str, who: str) -> None:
        """For work that has since come in as a student's own."""
        reason = f"has the work that was unmatched as {work.label}"
        with self.database.writing() as connection:
            connection.execute(schema.unmatched.delete().filter_by(id=work.id))
            add_to_log(
                connection,
                Change(kind="roster", assignment=work.assignment, who=who, student=student, reason=reason),
            )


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


def _put_download(connection: Connection, assignment: str, download: DownloadRecord) -> None:
    ensure_assignment(connection, assignment)
    connection.execute(update(assignments).filter_by(name=assignment).values(download=pack(download)))


def _paper_id(work: Submission, student: str, others: Sequence[str]) -> str:
    """An answer file that was issued under another of a person's ids is still theirs.

    A member who has none of their own in a team's work is marked on a team mate's.
    """
    from grader.quiz.finding import answer_files

    issued_to = {file.student for file in answer_files(work.files).values()}
    return next((each for each in [student, *others] if each in issued_to), student)
