"""What students have been shown, read from the log. New work gets scored inputs that nobody has seen."""

from typing import Literal

from sqlalchemy import Connection, bindparam, func, select

from grader.gradebook.schema import attempts, changes

# A release covers the server and LMS exports. A reveal covers the reports in the output folder.
Disclosure = Literal["release", "reveal"]
_LATEST = (
    select(changes.c.disclosed)
    .where(changes.c.assignment == bindparam("assignment"), changes.c.kind == bindparam("kind"))
    .order_by(changes.c.id.desc())
    .limit(1)
)


def is_disclosed(connection: Connection, assignment: str, kind: Disclosure) -> bool:
    return bool(connection.scalar(_LATEST, {"assignment": assignment, "kind": kind}))


def shown_draw(connection: Connection, assignment: str) -> int | None:
    """The highest draw whose scored inputs students may have seen; None if answers were never shown."""
    query = select(func.max(changes.c.shown_draw)).where(changes.c.assignment == assignment)
    draw: int | None = connection.scalar(query)
    return draw


def highest_draw(connection: Connection, assignment: str) -> int:
    """-1 while there is no work, since nothing can have been shown then."""
    highest = func.coalesce(func.max(attempts.c.draw), -1)
    return int(connection.execute(select(highest).where(attempts.c.assignment == assignment)).scalar_one())


def next_draw(connection: Connection, assignment: str) -> int:
    # While a release lasts, the inputs of any stored attempt may be on show.
    if is_disclosed(connection, assignment, "release"):
        return highest_draw(connection, assignment) + 1
    shown = shown_draw(connection, assignment)
    return 0 if shown is None else shown + 1
