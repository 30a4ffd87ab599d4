"""Which set of scored inputs new work gets: one that nobody has been shown."""

from datetime import UTC, datetime

from sqlalchemy import Connection, func, select, update

from grader.gradebook.schema import assignments, attempts


def next_draw(connection: Connection, assignment: str) -> int:
    state = connection.execute(
        select(*assignments.c["released", "shown_draw"]).where(assignments.c.name == assignment)
    ).first()
    if state is None or state.shown_draw is None:
        return 0
    # While a release lasts, the inputs of any stored attempt may be on show.
    shown: int = _highest_draw(connection, assignment) if state.released else state.shown_draw
    return shown + 1


def mark_shown(connection: Connection, assignment: str) -> None:
    """Notes that students may now see the scored inputs of all the work that is stored."""
    this = update(assignments).where(assignments.c.name == assignment)
    connection.execute(this.values(shown_draw=_highest_draw(connection, assignment)))
    connection.execute(this.where(assignments.c.shown_at.is_(None)).values(shown_at=datetime.now(UTC)))


def _highest_draw(connection: Connection, assignment: str) -> int:
    """-1 while there is no work, since nothing can have been shown then."""
    highest = func.coalesce(func.max(attempts.c.draw), -1)
    return int(connection.execute(select(highest).where(attempts.c.assignment == assignment)).scalar_one())
