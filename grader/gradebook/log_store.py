"""The gradebook's log and releases. Staff's decisions go through `adjustments`, which checks them first."""

from datetime import datetime
from typing import get_args

from sqlalchemy import ColumnElement, or_, select

from grader.gradebook.database import Database
from grader.gradebook.log_rows import CHANGES, IN_FORCE, add_to_log, carried_out, log_disclosure
from grader.gradebook.people import ASSIGNMENT, ClassQuery
from grader.gradebook.releases import highest_draw, is_disclosed, shown_draw
from grader.gradebook.schema import changes, students
from grader.gradebook.stored import Change, Decision

_DECISIONS = ClassQuery(
    CHANGES.where(
        changes.c.kind.in_(get_args(Decision)), IN_FORCE, changes.c.assignment == ASSIGNMENT
    ).order_by(changes.c.id),
    changes.c.person.is_(None),
)


class LogStore:
    database: Database

    def record(self, *lines: Change) -> list[int]:
        """Adds all of the lines to the log, or none, and returns their numbers."""
        with self.database.writing() as connection:
            return [add_to_log(connection, carried_out(connection, line)) for line in lines]

    def log(self, assignment: str | None = None, student: str | None = None) -> list[Change]:
        """Oldest first. A student's log includes what concerns the whole class."""
        return self._changes(assignment, student)

    def decisions(self, assignment: str, student: str | None = None) -> list[Change]:
        """The lines of the log that policy follows, oldest first."""
        with self.database.reading() as connection:
            return [Change(**row._asdict()) for row in _DECISIONS.rows(connection, assignment, student)]

    def unended_sittings(self, assignment: str) -> dict[str, datetime]:
        """When each student started, of those whose first sitting the server has not ended yet."""
        own = changes.c.assignment == assignment, changes.c.kind == "sitting"
        ended = select(changes.c.person).where(*own, changes.c.part == "end")
        starts = self._changes(
            None, None, *own, changes.c.part == "start", changes.c.person.not_in(ended), IN_FORCE
        )
        return {each.student: each.time for each in starts if each.student and each.time}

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
