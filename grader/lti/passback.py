"""The stored queue of grades for the platform's gradebook.

Nobody has to tell it of a change: it compares each grade with the last that it queued. One thread uses it to
send, so a cell's grades leave in order. Each carries the time of its change, by which a platform turns down
one that was held up on the way.
"""

import math
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, delete, select, update

from grader.gradebook.database import Database
from grader.gradebook.tables.lti import grades
from grader.lti.calls import LtiError, RateLimited, Rejected, now
from grader.lti.members import Members
from grader.lti.registry import Column
from grader.lti.services import Services

FIRST_DELAY = timedelta(seconds=2)
LONGEST_DELAY = timedelta(minutes=15)
_TICK = timedelta(seconds=1)  # Moodle compares times in whole seconds.

State = Literal["waiting", "arrived", "overtaken"]


class Grade(NamedTuple):
    score: Fraction | None  # None where there is no grade that the student may see.
    maximum: Fraction
    submitted_at: datetime | None


# Given an assignment and students' ids, their grades. It leaves out those whose work is just being graded.
GradeSource = Callable[[str, list[str]], Mapping[str, Grade]]


class QueuedGrade(NamedTuple):
    user: str
    score: Fraction | None
    maximum: Fraction
    state: State
    changed_at: datetime
    due_at: datetime | None
    tries: int
    problem: str


def delay_after(failures: int, longest: timedelta = LONGEST_DELAY) -> timedelta:
    return min(FIRST_DELAY * math.pow(2, min(failures - 1, 20)), longest)


def entries(database: Database, column: Column) -> list[QueuedGrade]:
    query = select(*(grades.c[name] for name in QueuedGrade._fields)).filter_by(column_id=column.id)
    with database.reading() as connection:
        return [QueuedGrade(*row) for row in connection.execute(query)]


class Passback:
    def __init__(self, database: Database, members: Members, services: Services) -> None:
        self._database, self._members, self._services = database, members, services

    def count_failing(self) -> int:
        query = select(grades.c.user).where(grades.c.state != "arrived", grades.c.problem != "")
        with self._database.reading() as connection:
            return len(connection.execute(query).all())

    def queue_changes(self, column: Column, source: GradeSource, user: str | None = None) -> bool:
        """For one user, or all. Returns whether any of their grades is known."""
        students = self._members.students_in(column.course, column.assignment, user)
        current = source(column.assignment, [*students.values()])
        own = select(grades).where(_cell(column, user))
        with self._database.reading() as connection:
            stored = {row["user"]: dict(row) for row in connection.execute(own).mappings()}
        changed = {
            who: _queued(column, who, stored.get(who), current[student])
            for who, student in students.items()
            if student in current and _differs(stored.get(who), current[student])
        }
        changed |= {
            who: None for who, row in stored.items() if who not in students and row["state"] != "arrived"
        }
        if changed:
            with self._database.writing(durable=False) as connection:
                for who, row in changed.items():
                    connection.execute(delete(grades).where(_cell(column, who)))
                    if row:
                        connection.execute(grades.insert(), row)
        return bool(current)

    def next_due(self, columns: list[Column]) -> tuple[Column, str] | None:
        by_id = {each.id: each for each in columns}
        query = select(grades).where(grades.c.due_at <= now(), grades.c.column_id.in_(by_id))
        with self._database.reading() as connection:
            row = connection.execute(query.order_by(grades.c.due_at).limit(1)).first()
        return None if row is None else (by_id[row.column_id], row.user)

    def send(self, column: Column, user: str, source: GradeSource) -> None:
        """Raises, with the failure noted, if the platform as a whole seems to be in trouble."""
        # It goes to the back first, so that a grade which cannot be worked out holds up no other.
        self._change(column, user, due_at=now() + FIRST_DELAY)
        # The grade may have changed or been held back since it was queued.
        if not self.queue_changes(column, source, user):
            return
        with self._database.writing(durable=False) as connection:
            waiting = update(grades).where(_cell(column, user), grades.c.state == "waiting")
            row = connection.execute(waiting.values(was_posted=True).returning(grades)).first()
        if row is None:
            return
        try:
            self._change(column, user, **self._deliver(column, row))
        except RateLimited as limit:
            self._change(column, user, problem=str(limit), due_at=limit.until)
        except LtiError as error:
            tries = row.tries + 1
            self._change(column, user, problem=str(error), tries=tries, due_at=now() + delay_after(tries))
            if not isinstance(error, Rejected):
                raise

    def hurry(self) -> None:
        """Makes all that waits due now."""
        with self._database.writing(durable=False) as connection:
            connection.execute(update(grades).filter_by(state="waiting").values(due_at=now()))

    def send_again(self, column: Column, user: str | None = None) -> None:
        """As new grades, which replace whatever the platform has. Its cells that have no grade here are left."""
        has_news = grades.c.score.is_not(None) | (grades.c.state != "arrived")
        with self._database.writing() as connection:
            for row in (
                connection.execute(select(grades).where(_cell(column, user), has_news)).mappings().all()
            ):
                connection.execute(
                    update(grades).where(_cell(column, row["user"])).values(_afresh(dict(row)))
                )

    def _deliver(self, column: Column, row: Any) -> dict[str, object]:
        try:
            self._services.post_score(column, _score(row))
        except Rejected as refusal:
            # Canvas says with a 400 that it has something later.
            if refusal.status != 409 and "before last updated timestamp" not in str(refusal):
                raise
            theirs = self._services.result(column, row.user)
            share = None if theirs is None else theirs.result_score
            if share is None and row.score is not None:
                self._change(column, row.user, changed_at=max(now(), row.changed_at + _TICK))
                raise  # The cell is empty, so there is nothing to lose by a later time.
            if theirs and share is not None and not _is_same(row, share, theirs.result_maximum):
                problem = f"The LMS has a later grade, {share:g}, and keeps it."
                return {"state": "overtaken", "due_at": None, "problem": problem}
            # An earlier try arrived, though its answer did not.
        arrival = {"arrived_at": now(), "arrived_work": row.submitted_at}
        return {"state": "arrived", "due_at": None, "problem": "", **arrival}

    def _change(self, column: Column, user: str, **values: object) -> None:
        with self._database.writing(durable=False) as connection:
            connection.execute(update(grades).where(_cell(column, user)).values(values))


def _cell(column: Column, user: str | None) -> ColumnElement[bool]:
    """Without a user, the whole column."""
    own = grades.c.column_id == column.id
    return own if user is None else own & (grades.c.user == user)


def _differs(row: dict[str, Any] | None, grade: Grade) -> bool:
    if row is None or grade.score is None:
        return (row and row["score"]) != grade.score
    return bool((row["score"], row["maximum"]) != (grade.score, grade.maximum))


def _queued(column: Column, user: str, row: dict[str, Any] | None, grade: Grade) -> dict[str, Any] | None:
    """A cell is emptied only if it may hold a grade from here: what staff typed into the LMS is theirs."""
    if grade.score is None and not (row and row["was_posted"]):
        return None
    row = row or {"column_id": column.id, "user": user, "was_posted": False}
    submitted_at = grade.submitted_at and grade.submitted_at.astimezone(UTC)
    return row | grade._replace(submitted_at=submitted_at)._asdict() | _afresh(row)


def _afresh(row: dict[str, Any]) -> dict[str, Any]:
    """Later than anything sent for this cell, even if the clock has been put back."""
    earlier = [row[name] + _TICK for name in ("changed_at", "arrived_at") if row.get(name)]
    return {
        "changed_at": max([now(), *earlier]),
        "state": "waiting",
        "tries": 0,
        "due_at": now(),
        "problem": "",
    }


def _is_same(row: Any, score: float, maximum: float | None) -> bool:
    """A platform scales a grade to its own column, and rounds it."""
    if row.score is None:
        return False
    return math.isclose(
        score, row.score * (maximum / row.maximum if maximum and row.maximum else 1), abs_tol=0.006
    )


def _score(row: Any) -> dict[str, Any]:
    is_graded = row.score is not None
    score = {
        "userId": row.user,
        "timestamp": row.changed_at.isoformat(timespec="milliseconds"),
        "activityProgress": "Completed" if is_graded else "Submitted" if row.submitted_at else "Initialized",
        "gradingProgress": "FullyGraded" if is_graded else "Pending" if row.submitted_at else "NotReady",
        "scoreMaximum": float(row.maximum),
    }
    if is_graded:
        score["scoreGiven"] = float(row.score)
    # Left to itself, Canvas takes each score for a new hand-in at that moment, and so a regrade for late work.
    for_canvas: dict[str, object] = {"new_submission": row.submitted_at not in (None, row.arrived_work)}
    if row.submitted_at:
        for_canvas["submitted_at"] = row.submitted_at.isoformat(timespec="milliseconds")
    return score | {"https://canvas.instructure.com/lti/submission": for_canvas}
