"""Adds to stored results what the search for causes has found. No grade changes by it."""

from collections.abc import Callable, Iterable
from hashlib import sha256

from msgspec.structs import replace
from sqlalchemy import bindparam, select, update

from grader.gradebook.schema import results
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, ResultSummary
from grader.records import Result, pack, unpack

_IS_MEANT = results.c.attempt == bindparam("id")
_READ = select(results.c.outcome, results.c.result).where(_IS_MEANT)
_WRITE = update(results).where(_IS_MEANT)


def store_causes(book: Gradebook, attempts: Iterable[Attempt], explain: Callable[[Result], Result]) -> None:
    """An attempt that has been graded again since it was read is left as it is."""
    with book.database.writing(durable=False) as connection:
        for attempt in attempts:
            row = connection.execute(_READ, {"id": attempt.id}).first()
            if row and (outcome := unpack(row.outcome, ResultSummary)) == attempt.outcome:
                packed = pack(explain(unpack(row.result, Result)))
                outcome = replace(outcome, unexplained=[], digest=sha256(packed).hexdigest()[:32])
                connection.execute(_WRITE, {"id": attempt.id, "outcome": pack(outcome), "result": packed})
