"""The statements that keep a team's members level, each within its caller's transaction.

Every member has their own row of each of the team's hand-ins, and their own line of each decision that was
made for the team. So policy, which reads one student at a time, need not know of teams.
"""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, or_, select, update

from grader.gradebook.schema import attempts, changes, results, teams
from grader.gradebook.tables.teams import team_invitations

NOT_UNDONE = changes.c.id.not_in(select(changes.c.undoes).where(changes.c.undoes.is_not(None)))
IS_PLACING = (changes.c.kind == "team") & NOT_UNDONE
_NO_TEAM = 0


def still_a_member() -> ColumnElement[bool]:
    """A team's decision lapses for someone who has gone elsewhere without its work."""
    rows = select(attempts.c.id).where(
        attempts.c.person == changes.c.person, attempts.c.team == changes.c.team
    )
    moves, undoing = changes.alias(), changes.alias()
    latest_move = (
        select(func.coalesce(moves.c.team, _NO_TEAM))
        .where(moves.c.kind == "team", moves.c.assignment == changes.c.assignment)
        .where(moves.c.person == changes.c.person)
        .where(moves.c.id.not_in(select(undoing.c.undoes).where(undoing.c.undoes.is_not(None))))
        .order_by(moves.c.id.desc())
        .limit(1)
        .scalar_subquery()
    )
    return or_(
        changes.c.team.is_(None),
        rows.where(~attempts.c.withdrawn).exists(),
        ~rows.exists() & (func.coalesce(latest_move, changes.c.team) == changes.c.team),
    )


def same_hand_in(connection: Connection, attempt: int) -> list[int]:
    """Its own id, and those of the team's other rows of the same work on the same inputs."""
    own = attempts.alias()
    query = select(attempts.c.id).where(
        own.c.id == attempt,
        own.c.team == attempts.c.team,
        own.c.digest == attempts.c.digest,
        own.c.draw == attempts.c.draw,
    )
    return sorted({attempt, *connection.scalars(query)})


def move_to_team(
    connection: Connection, assignment: str, person: int, team: int | None, *, founds: bool
) -> list[int]:
    """A team's hand-ins take the place of a newcomer's own, and those of a founder become the team's.

    Returns the attempts that came or went.
    """
    here = team_invitations.c.team.in_(select(teams.c.id).filter_by(assignment=assignment))
    is_answered = (team_invitations.c.person == person) & (team_invitations.c.team == team)
    connection.execute(
        delete(team_invitations).where(here, is_answered | (team_invitations.c.sender == person))
    )
    if team is None:
        return []
    theirs = (attempts.c.assignment == assignment) & (attempts.c.person == person) & ~attempts.c.withdrawn
    former = []
    if founds:
        connection.execute(update(attempts).where(theirs, attempts.c.team.is_(None)).values(team=team))
    elif _rows(connection, attempts.c.team == team, ~attempts.c.withdrawn):
        former = [row.id for row in _rows(connection, theirs) if row.team != team]
        toggle_withdrawn(connection, former)
    shared = share_hand_ins(connection, team, person)
    share_decisions(connection, team, [person])
    return former + shared


def undo_move(connection: Connection, line: Row[Any]) -> None:
    toggle_withdrawn(connection, line.members)
    if line.attempt is not None:
        founders = update(attempts).where(attempts.c.person == line.person, attempts.c.team == line.team)
        connection.execute(founders.values(team=None))


def toggle_withdrawn(connection: Connection, ids: Collection[int]) -> None:
    """Withdraws the attempts that are in use, and brings back the others."""
    connection.execute(update(attempts).where(attempts.c.id.in_(ids)).values(withdrawn=~attempts.c.withdrawn))


def share_hand_ins(connection: Connection, team: int, person: int) -> list[int]:
    """Gives a member the team's hand-ins that they lack, and returns their rows of those."""
    rows = _rows(connection, attempts.c.team == team)
    own = {_hand_in(row): row for row in rows if row.person == person}
    wanted = {_hand_in(row): row for row in rows if not row.withdrawn}
    given = [own[key].id for key in wanted if key in own and own[key].withdrawn]
    toggle_withdrawn(connection, given)
    for row in (row for key, row in wanted.items() if key not in own):
        theirs = (attempts.c.assignment == row.assignment) & (attempts.c.person == person)
        last = connection.scalar(select(func.max(attempts.c.arrival)).where(theirs)) or 0
        copy = {**row._asdict(), "id": None, "person": person, "name": "", "arrival": last + 1}
        given.append(connection.execute(attempts.insert(), copy).lastrowid)
        if result := connection.execute(select(results).filter_by(attempt=row.id)).mappings().first():
            connection.execute(results.insert(), {**result, "attempt": given[-1]})
    return given


def share_decisions(connection: Connection, team: int, members: Iterable[int]) -> None:
    """Gives each member the team's decisions that they lack."""
    lines = connection.execute(
        select(changes).where(changes.c.team == team, changes.c.together.is_not(None), NOT_UNDONE)
    ).all()
    held = {(line.together, line.person) for line in lines}
    firsts = [line for line in lines if line.id == line.together]
    work = {row.id: _hand_in(row) for row in _rows(connection, attempts.c.team == team)} if firsts else {}
    for person, line in ((person, line) for person in members for line in firsts):
        if (line.id, person) in held:
            continue
        own = _rows(
            connection,
            attempts.c.assignment == line.assignment,
            attempts.c.person == person,
            ~attempts.c.withdrawn,
        )
        attempt = next(
            (row.id for row in own if row.id in work and work[row.id] == work.get(line.attempt)), None
        )
        if attempt or not line.attempt:
            newest = max((row.id for row in own), default=None)
            copy = {"id": None, "person": person, "attempt": attempt, "newest_attempt": newest}
            connection.execute(changes.insert(), line._asdict() | copy)


def _rows(connection: Connection, *tests: ColumnElement[bool]) -> list[Row[Any]]:
    return list(connection.execute(select(attempts).where(*tests).order_by(attempts.c.id)))


def _hand_in(row: Row[Any]) -> tuple[object, ...]:
    """What the members' rows of one hand-in have in common."""
    return row.digest, row.submitted_at
