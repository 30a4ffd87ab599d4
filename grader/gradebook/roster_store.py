"""The gradebook's rosters. An assignment without its own has the whole course's."""

from collections.abc import Mapping

from msgspec.structs import asdict
from sqlalchemy import select, update

from grader.gradebook.database import Database
from grader.gradebook.log_rows import add_to_log, log_moves
from grader.gradebook.people import (
    ASSIGNMENT,
    ClassQuery,
    course_ids,
    enrol,
    read_placements,
    recognise,
    roster_scope,
)
from grader.gradebook.schema import people, sheets, students
from grader.gradebook.stored import WHOLE_COURSE, Change, Placement, Sheet
from grader.intake.roster import Roster, parse_roster

_ROSTER = ClassQuery(
    select(students.c.student, students.c.name).where(
        students.c.assignment == roster_scope(ASSIGNMENT), students.c.name.is_not(None)
    )
)


class RosterStore:
    database: Database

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
        with self.database.reading() as connection:
            return dict(_ROSTER.rows(connection, assignment, student))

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
