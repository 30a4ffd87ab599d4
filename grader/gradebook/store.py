"""Reading and writing the gradebook. One Gradebook may be shared between threads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Self, get_args

from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, bindparam, func, or_, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.errors import GraderError
from grader.gradebook import schema
from grader.gradebook.attempt_rows import (
    NOT_WITHDRAWN,
    add_arrivals,
    add_upload,
    ensure_assignment,
    move_attempts,
    read_attempts,
    read_work,
    withdraw_from_former_members,
)
from grader.gradebook.database import Database
from grader.gradebook.log_rows import CHANGES, IN_FORCE, add_to_log, carried_out, log_disclosure, log_moves
from grader.gradebook.people import (
    course_ids,
    enrol,
    person_named,
    read_placements,
    recognise,
    roster_scope,
    student_of,
)
from grader.gradebook.releases import highest_draw, is_disclosed, next_draw, shown_draw
from grader.gradebook.schema import (
    assignments,
    attempts,
    changes,
    outside_ids,
    people,
    results,
    sheets,
    students,
)
from grader.gradebook.stored import (
    GRADEBOOK_FILE,
    WHOLE_COURSE,
    Arrival,
    Attempt,
    Change,
    Decision,
    DownloadRecord,
    Placement,
    ResultSummary,
    Sheet,
    StoredUnmatched,
    is_installed,
)
from grader.gradebook.team_rows import same_hand_in
from grader.gradebook.unmatched_rows import put_unmatched
from grader.intake.roster import Roster, parse_roster
from grader.records import Result, Submission, pack, unpack

# A download is stored in parts, so that it need not fit in memory and the server is never kept waiting.
STUDENTS_PER_TRANSACTION = 200
BYTES_PER_TRANSACTION = 4_000_000

_RESULT = select(results.c.result, students.c.student).where(
    results.c.attempt == attempts.c.id, attempts.c.id == bindparam("id"), student_of(attempts)
)
_FINGERPRINT = select(results.c.fingerprint).where(results.c.attempt == bindparam("id"))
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
        with_work = select(attempts.c.assignment).where(NOT_WITHDRAWN)
        with_grades = select(changes.c.assignment).where(changes.c.kind == "override", IN_FORCE)
        with self.database.reading() as connection:
            return sorted(connection.scalars(with_work.union(with_grades)))

    def is_released(self, assignment: str) -> bool:
        """Whether the server and LMS exports show students their scored inputs and quiz keys."""
        with self.database.reading() as connection:
            return is_disclosed(connection, assignment, "release")

    def is_revealed(self, assignment: str) -> bool:
        """Whether the reports in the output folder show them, as after `grader grade --reveal`."""
        with self.database.reading() as connection:
            return is_disclosed(connection, assignment, "reveal")

    def release(self, assignment: str, who: str, *, released: bool = True) -> None:
        reason = f"full feedback {'released' if released else 'withdrawn'}"
        with self.database.writing() as connection:
            shown = released or is_disclosed(connection, assignment, "release")
            log_disclosure(connection, "release", assignment, who, reason, released, shown)

    def set_revealed(self, assignment: str, revealed: bool, who: str) -> None:
        """Call it before reports are written, so that later work is not graded on inputs that they show."""
        reason = f"answers {'put in' if revealed else 'taken out of'} the reports"
        with self.database.writing() as connection:
            shows_more = revealed and shown_draw(connection, assignment) != highest_draw(
                connection, assignment
            )
            if shows_more or revealed != is_disclosed(connection, assignment, "reveal"):
                log_disclosure(connection, "reveal", assignment, who, reason, revealed, revealed)

    def shown_at(self, assignment: str) -> datetime | None:
        """When students could first see scored inputs and quiz keys, even if they no longer can."""
        shown = self._changes(assignment, None, changes.c.shown_draw.is_not(None))
        return min((each.at for each in shown if each.at), default=None)

    # Rosters. An assignment without its own has the whole course's.

    def set_roster(
        self, assignment: str, roster: Roster, who: str, told: Mapping[str, int | None] | None = None
    ) -> None:
        """Keeps a class list and its file. A person to whom it gives another id keeps all that is theirs.

        `told` is staff's word on which person some rows are: see `rosters.preview`.
        """
        sheet = Sheet(roster.file_name, roster.content)
        if not told and sheet == self.sheet(assignment):
            names = {
                student.id: student.name for student in self._with_sheet_ids(assignment, roster).students
            }
            if names == self.roster(assignment):
                return
        with self.database.writing() as connection:
            renamed = enrol(connection, assignment, roster.as_written, told or {})
            connection.execute(
                sheets.insert().prefix_with("OR REPLACE"), {"assignment": assignment, **asdict(sheet)}
            )
            reason = f"{len(roster.students)} students from {sheet.file_name}"
            add_to_log(connection, Change(kind="roster", assignment=assignment, who=who, reason=reason))
            log_moves(connection, assignment, renamed, who)

    def remove_sheet(self, assignment: str, who: str) -> None:
        """The assignment then has the course's roster again."""
        with self.database.writing() as connection:
            if connection.execute(sheets.delete().filter_by(assignment=assignment)).rowcount:
                blank = dict.fromkeys(["name", "section", "group_name", "sheet_id"])
                connection.execute(update(students).filter_by(assignment=assignment).values(blank))
                reason = "removed the assignment's own sheet"
                add_to_log(connection, Change(kind="roster", assignment=assignment, who=who, reason=reason))

    def own_sheets(self) -> dict[str, str]:
        """The file's name, for the whole course and each assignment that has its own."""
        with self.database.reading() as connection:
            return dict(connection.execute(select(sheets.c.assignment, sheets.c.file_name)).all())

    def with_course_ids(self, assignment: str, roster: Roster) -> Roster:
        """A sheet that is not stored yet, with the ids that the assignment would then use."""
        with self.database.reading() as connection:
            found = recognise(connection, assignment, roster.as_written, {})
            return roster.with_ids(course_ids(connection, assignment, roster.as_written, found))

    def names(self, assignment: str = WHOLE_COURSE) -> dict[str, str]:
        """By id, also of those who have left the roster."""
        query = select(students.c.student, people.c.name).join(people).order_by(students.c.assignment)
        with self.database.reading() as connection:
            rows = connection.execute(query.where(students.c.assignment.in_([assignment, WHOLE_COURSE])))
            return dict(rows.all())

    def first_ids(self, assignment: str, student: str | None = None) -> dict[str, str]:
        """By each student's id, the one that they had first. What must outlast a new id is keyed by that."""
        mine = [] if student is None else [students.c.student == student]
        query = select(students).where(students.c.assignment == assignment, *mine)
        with self.database.reading() as connection:
            return {row.student: row.first_id for row in connection.execute(query)}

    def roster(self, assignment: str = WHOLE_COURSE, student: str | None = None) -> dict[str, str]:
        """Names by id; empty without a roster."""
        query = select(students.c.student, students.c.name).where(
            students.c.assignment == roster_scope(assignment), students.c.name.is_not(None)
        )
        with self.database.reading() as connection:
            rows = connection.execute(
                query if student is None else query.where(students.c.student == student)
            )
            return {row.student: row.name for row in rows}

    def placements(self, assignment: str = WHOLE_COURSE, student: str | None = None) -> dict[str, Placement]:
        """The section and group of each student who has either, by id."""
        with self.database.reading() as connection:
            return read_placements(connection, assignment, student)

    def sheet(self, assignment: str = WHOLE_COURSE) -> Sheet | None:
        query = select(sheets.c.file_name, sheets.c.content).where(
            sheets.c.assignment == roster_scope(assignment)
        )
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return None if row is None else Sheet(*row)

    def read_roster(self, assignment: str = WHOLE_COURSE) -> Roster | None:
        """The stored sheet with all that it says: logins, groups and columns of grades."""
        sheet = self.sheet(assignment)
        if sheet is None:
            return None
        return self._with_sheet_ids(assignment, parse_roster(sheet.file_name, sheet.content))

    def _with_sheet_ids(self, assignment: str, roster: Roster) -> Roster:
        query = select(students.c.sheet_id, students.c.student).where(
            students.c.assignment == assignment, students.c.sheet_id != students.c.student
        )
        with self.database.reading() as connection:
            return roster.with_ids(dict(connection.execute(query).all()))

    # Attempts.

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
        mine = [] if student is None else [students.c.student == student]
        with self.database.reading() as connection:
            return read_attempts(connection, students.c.assignment == assignment, *mine)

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

    # Results. An attempt has at most one, so grading it twice doubles nothing.

    def store_result(
        self, attempt: Attempt, result: Result, conditions: dict[str, str], fingerprint: bytes | None = None
    ) -> Attempt:
        """Returns the attempt as it now stands. A grader error is noted, but replaces no earlier result.

        `fingerprint` is the similarity search's digest of the code, kept so that it is worked out once.
        """
        packed = pack(result)
        outcome = replace(
            ResultSummary.for_policy(result),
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
            public_scores=result.public_scores,
            unexplained=[part.unexplained.code for part in result.parts if part.unexplained],
        )
        error = result.problem if result.status == "grader_error" else None
        with self.database.writing(durable=False) as connection:
            earlier = error is not None and read_attempts(connection, attempts.c.id == attempt.id)[0].outcome
            if earlier and earlier.status != "grader_error":
                connection.execute(update(results).where(results.c.attempt == attempt.id).values(error=error))
                return replace(attempt, outcome=earlier, error=error)
            # Code that is slow or random must not give members different scores. Quiz papers are personal.
            is_shared = attempt.team and result.status == "graded" and not result.questions
            row = {"graded_at": datetime.now(UTC), "error": error, "fingerprint": fingerprint}
            connection.execute(
                results.insert().prefix_with("OR REPLACE"),
                [
                    {**row, "attempt": each, "outcome": pack(outcome), "result": packed}
                    for each in (same_hand_in(connection, attempt.id) if is_shared else [attempt.id])
                ],
            )
        return replace(attempt, outcome=outcome, error=error)

    def result(self, attempt_id: int) -> Result | None:
        """The raw result, with all that is for staff only; None while the attempt waits."""
        with self.database.reading() as connection:
            row = connection.execute(_RESULT, {"id": attempt_id}).first()
        return None if row is None else replace(unpack(row.result, Result), student=row.student)

    def fingerprint(self, attempt_id: int | None) -> bytes | None:
        with self.database.reading() as connection:
            stored: bytes | None = connection.scalar(_FINGERPRINT, {"id": attempt_id})
        return stored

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
            return [add_to_log(connection, carried_out(connection, line)) for line in lines]

    def log(self, assignment: str | None = None, student: str | None = None) -> list[Change]:
        """Oldest first. A student's log includes what concerns the whole class."""
        return self._changes(assignment, student)

    def decisions(self, assignment: str, student: str | None = None) -> list[Change]:
        """The lines of the log that policy follows, oldest first."""
        return self._changes(assignment, student, changes.c.kind.in_(get_args(Decision)), IN_FORCE)

    def unended_sittings(self, assignment: str) -> dict[str, datetime]:
        """When each student started, of those whose first sitting the server has not ended yet."""
        own = changes.c.assignment == assignment, changes.c.kind == "sitting"
        ended = select(changes.c.person).where(*own, changes.c.part == "end")
        starts = self._changes(
            None, None, *own, changes.c.part == "start", changes.c.person.not_in(ended), IN_FORCE
        )
        return {each.student: each.time for each in starts if each.student and each.time}

    def stamp(self, assignment: str, student: str | None = None) -> str:
        """Changes whenever anyone, in any process, stores work, a result or a line of the log for it."""
        logged = select(func.max(changes.c.id)).where(changes.c.assignment.in_([assignment, WHOLE_COURSE]))
        graded = (
            select(func.max(attempts.c.id), func.max(results.c.graded_at))
            .select_from(attempts.outerjoin(results))
            .where(attempts.c.assignment == assignment)
        )
        with self.database.reading() as connection:
            if student is not None:
                person = person_named(connection, assignment, student)
                logged = logged.where(or_(changes.c.person == person, changes.c.person.is_(None)))
                graded = graded.where(attempts.c.person == person)
            return " ".join(map(str, [connection.scalar(logged), *connection.execute(graded).one()]))

    def _changes(
        self, assignment: str | None, student: str | None, *tests: ColumnElement[bool]
    ) -> list[Change]:
        query = CHANGES.where(*tests).order_by(changes.c.id)
        if assignment is not None:
            query = query.where(changes.c.assignment == assignment)
        if student is not None:
            query = query.where(or_(students.c.student == student, changes.c.person.is_(None)))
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
