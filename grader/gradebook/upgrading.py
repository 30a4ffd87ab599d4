"""The last step of an upgrade, once the tables are today's.

A migration must do the same for ever, so it cannot call the roster's reader. That is done here.
"""

from contextlib import suppress

from sqlalchemy import Connection, select, update

from grader.errors import GraderError
from grader.gradebook.people import store_details, student_of, team_for
from grader.gradebook.schema import assignments, attempts, sheets, students
from grader.gradebook.stored import WHOLE_COURSE, DownloadRecord
from grader.intake.roster import Roster, parse_roster
from grader.records import unpack


def read_sheets_again(connection: Connection) -> None:
    """Stores what the sheets say that an earlier version did not keep."""
    rosters: dict[str, Roster] = {}
    for scope, file_name, content in connection.execute(select(sheets).order_by(sheets.c.assignment)).all():
        with suppress(GraderError):  # A sheet that this version refuses must not lock the gradebook.
            rosters[scope] = parse_roster(file_name, content)
    for scope, roster in rosters.items():
        known = {
            row.sheet_id or row.student: row.person
            for row in connection.execute(select(students).filter_by(assignment=scope))
        }
        store_details(
            connection, scope, {known[each.id]: each for each in roster.students if each.id in known}
        )
    for name, download in connection.execute(select(assignments)).all():
        sheet = rosters.get(name, rosters.get(WHOLE_COURSE))
        if sheet and download and unpack(download, DownloadRecord).source == sheet.kind == "moodle":
            _store_moodle_teams(connection, name, sheet)


def _store_moodle_teams(connection: Connection, assignment: str, worksheet: Roster) -> None:
    """An older Moodle gives each member their own copy, so only the worksheet says who are a team."""
    groups = {each.id: each.group for each in worksheet.students if each.group}
    alone = (
        select(attempts.c.id, attempts.c.digest, students.c.student)
        .join(students, student_of(attempts))
        .where(attempts.c.assignment == assignment, attempts.c.team.is_(None), ~attempts.c.withdrawn)
    )
    together: dict[tuple[str, str], dict[int, str]] = {}
    for row in connection.execute(alone):
        if row.student in groups:
            together.setdefault((groups[row.student], row.digest), {})[row.id] = row.student
    for (name, _), members in together.items():
        if len(set(members.values())) > 1:
            team = team_for(connection, assignment, name)
            connection.execute(update(attempts).where(attempts.c.id.in_(members)).values(team=team))
