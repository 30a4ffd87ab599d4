"""The statements that read and write the log, each within its caller's transaction."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Row, func, select, update

from grader.gradebook.people import person_for, student_of, team_for
from grader.gradebook.releases import Disclosure, highest_draw
from grader.gradebook.schema import attempts, changes, students, teams
from grader.gradebook.stored import Change
from grader.gradebook.team_rows import NOT_UNDONE, move_to_team, still_a_member, undo_move
from grader.gradebook.unmatched_rows import give_unmatched

IN_FORCE = NOT_UNDONE & still_a_member()
CHANGES = (
    select(*(each for each in changes.c if each.name not in ("person", "team")), students.c.student)
    .add_columns(func.coalesce(teams.c.name, "").label("team"))
    .select_from(changes.outerjoin(students, student_of(changes)).outerjoin(teams))
)


def add_to_log(connection: Connection, change: Change) -> int:
    return connection.execute(changes.insert(), _log_row(connection, change)).lastrowid


def carried_out(connection: Connection, change: Change) -> Change:
    """Policy works most decisions out on each read. Giving work, or a team, to a student changes attempts."""
    if change.kind == "give" and change.student is not None:
        return replace(change, attempt=give_unmatched(connection, int(change.settles[0]), change.student))
    if change.kind == "team" and change.student is not None:
        person = person_for(connection, change.assignment, change.student)
        team = team_for(connection, change.assignment, change.team) if change.team else None
        flipped = move_to_team(connection, change.assignment, person, team, founds=change.attempt is not None)
        newest = select(func.max(attempts.c.id)).where(
            attempts.c.assignment == change.assignment, attempts.c.person == person
        )
        return replace(change, members=flipped, newest_attempt=connection.scalar(newest))
    if change.undoes is not None:
        line = connection.execute(select(changes).filter_by(id=change.undoes)).one()
        mates = select(changes).where(
            changes.c.together == (line.together or 0), changes.c.id != line.id, NOT_UNDONE
        )
        for each in connection.execute(mates).all():
            _take_back(connection, each)
            row = _log_row(connection, change) | {"person": each.person, "undoes": each.id}
            connection.execute(changes.insert(), row)
        _take_back(connection, line)
    return change


def log_moves(connection: Connection, assignment: str, new_ids: Mapping[str, str], who: str) -> None:
    for old, new in new_ids.items():
        reason = f"has the work that was filed under {old}"
        add_to_log(
            connection, Change(kind="roster", assignment=assignment, who=who, student=new, reason=reason)
        )


def log_disclosure(
    connection: Connection,
    kind: Disclosure,
    assignment: str,
    who: str,
    reason: str,
    begins: bool,
    shown: bool,
) -> None:
    """With `shown`, students may have seen the scored inputs of all the work that is stored."""
    draw = highest_draw(connection, assignment) if shown else None
    line = Change(kind=kind, assignment=assignment, who=who, reason=reason, disclosed=begins, shown_draw=draw)
    add_to_log(connection, line)


def _take_back(connection: Connection, line: Row[Any]) -> None:
    if line.kind == "give":  # The attempt's row stays, since the log refers to it.
        connection.execute(update(attempts).filter_by(id=line.attempt).values(withdrawn=True))
    elif line.kind == "team":
        undo_move(connection, line)


def _log_row(connection: Connection, change: Change) -> dict[str, Any]:
    row: dict[str, Any] = {**asdict(change), "id": None, "at": datetime.now(UTC)}
    student = row.pop("student")
    row["person"] = None if student is None else person_for(connection, change.assignment, student)
    row["team"] = team_for(connection, change.assignment, change.team) if change.team else None
    return row
