"""The statements that keep work which is nobody's yet, each within its caller's transaction."""

from msgspec.structs import replace
from sqlalchemy import Connection, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.gradebook.attempt_rows import append_attempt, insert_works, new_attempt, read_work
from grader.gradebook.releases import next_draw
from grader.gradebook.schema import unmatched
from grader.gradebook.stored import Arrival


def put_unmatched(connection: Connection, assignment: str, text: str, arrival: Arrival) -> int:
    """Work that was seen before keeps its number, and so stays settled if it was."""
    work = new_attempt(assignment, arrival)
    insert_works(connection, {work.digest: arrival.submission})
    same_label = (unmatched.c.assignment == assignment) & (unmatched.c.label == work.label)
    connection.execute(
        update(unmatched).where(same_label, unmatched.c.digest.is_(None)).values(digest=work.digest)
    )
    facts = {
        "text": text,
        "submitted_at": work.submitted_at,
        "marked_late": work.marked_late,
        "address": work.address,
    }
    connection.execute(
        insert(unmatched)
        .values(
            assignment=assignment,
            label=work.label,
            digest=work.digest,
            draw=next_draw(connection, assignment),
            **facts,
        )
        .on_conflict_do_update(index_elements=["assignment", "label", "digest"], set_=facts)
    )
    query = select(unmatched.c.id).where(same_label, unmatched.c.digest == work.digest)
    return int(connection.execute(query).scalar_one())


def give_unmatched(connection: Connection, number: int, student: str) -> int:
    """Makes it the student's newest attempt, and returns the attempt's id."""
    row = connection.execute(select(unmatched).where(unmatched.c.id == number)).one()
    work = replace(
        read_work(connection, row.digest, student), submitted_at=row.submitted_at, marked_late=row.marked_late
    )
    attempt = new_attempt(row.assignment, Arrival(work, address=row.address, label=row.label))
    return append_attempt(connection, replace(attempt, draw=row.draw), work).id
