"""The gradebook's raw results. An attempt has at most one, so grading it twice doubles nothing."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from hashlib import sha256

from msgspec.structs import replace
from sqlalchemy import bindparam, select, update

from grader.gradebook.attempt_rows import read_attempts
from grader.gradebook.database import Database
from grader.gradebook.people import student_of
from grader.gradebook.schema import attempts, results, students
from grader.gradebook.stored import Attempt, ResultSummary, is_installed
from grader.gradebook.team_rows import same_hand_in
from grader.records import Result, pack, unpack

_RESULTS = select(results.c.attempt, results.c.result, students.c.student).where(
    results.c.attempt == attempts.c.id, attempts.c.id.in_(bindparam("ids")), student_of(attempts)
)
_STORE = results.insert().prefix_with("OR REPLACE")
_IDS_IN_A_QUERY = 500  # SQLite limits the number of a statement's values.


class ResultStore:
    database: Database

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
                _STORE,
                [
                    {**row, "attempt": each, "outcome": pack(outcome), "result": packed}
                    for each in (same_hand_in(connection, attempt.id) if is_shared else [attempt.id])
                ],
            )
        return replace(attempt, outcome=outcome, error=error)

    def result(self, attempt_id: int) -> Result | None:
        """The raw result, with all that is for staff only; None while the attempt waits."""
        return self.results([attempt_id]).get(attempt_id)

    def results(self, attempt_ids: Sequence[int]) -> dict[int, Result]:
        """Of those that have one."""
        with self.database.reading() as connection:
            return {
                attempt: replace(unpack(packed, Result), student=student)
                for at in range(0, len(attempt_ids), _IDS_IN_A_QUERY)
                for attempt, packed, student in connection.execute(
                    _RESULTS, {"ids": attempt_ids[at : at + _IDS_IN_A_QUERY]}
                )
            }

    def fingerprints(self, assignment: str) -> dict[int | None, bytes | None]:
        """By the attempt's id."""
        query = select(results.c.attempt, results.c.fingerprint).join(attempts)
        with self.database.reading() as connection:
            return dict(connection.execute(query.where(attempts.c.assignment == assignment)).all())

    def store_fingerprints(self, by_attempt: Mapping[int, bytes]) -> None:
        """Keeps them beside the results, for as long as those stand."""
        rows = [{"id": attempt, "fingerprint": made} for attempt, made in by_attempt.items()]
        if rows:
            with self.database.writing(durable=False) as connection:
                connection.execute(update(results).where(results.c.attempt == bindparam("id")), rows)
