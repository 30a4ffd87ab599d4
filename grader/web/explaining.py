"""Looks for the causes of stored failures, one at a time, and only while no attempt waits for its grade."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.records import Finding, Result, Submission, pack
from grader.web.catalogue import Catalogue
from grader.web.pools import MOST_WARM, Pools
from grader.workflow.explaining import explain, waiting_for_causes

log = logging.getLogger(__name__)


class Explainer:
    """`changed` is the queue's condition. The two functions tell of the queue, and are called while it is held."""

    def __init__(
        self,
        book: Gradebook,
        catalogue: Catalogue,
        pools: Pools,
        changed: threading.Condition,
        has_room: Callable[[], bool],
        is_stopping: Callable[[], bool],
    ) -> None:
        self._book, self._catalogue, self._pools = book, catalogue, pools
        self._changed, self._has_room, self._is_stopping = changed, has_room, is_stopping
        self._due: set[str] = set()  # Assignments.
        # What searches have shown holds for as long as an assignment's checks stay the same.
        self._known: Callable[[str, bytes], dict[str, Finding | None]] = lru_cache(MOST_WARM)(lambda *_: {})

    def add(self, assignments: Iterable[str]) -> None:
        with self._changed:
            self._due.update(assignments)
            self._changed.notify_all()

    def work(self) -> None:
        self.add(self._book.assignment_names())  # A restart carries on.
        while self._wait_for(lambda: bool(self._due)):
            with self._changed:
                name = self._due.pop()
            try:
                self._explain(name)
            except Exception:
                if not self._is_stopping():
                    log.exception("Some failures in %s have no line yet. Their grades stand.", name)

    def _explain(self, name: str) -> None:
        edition, waiting = self._catalogue.edition(), waiting_for_causes(self._book.attempts(name))
        if not waiting or name not in edition.assignments:
            return
        conditions = edition.conditions(name)

        def judges(searches: Iterable[tuple[None, Submission]]) -> Iterator[tuple[None, Result]]:
            for _, search in searches:
                answer = self._wait_for(lambda: True) and self._pools.grade(edition, name, search)
                if not answer or self._is_stopping():  # Its judge may have been killed.
                    raise GraderError("The server was stopped.")
                yield None, answer

        for attempt in waiting:
            if attempt.outcome and attempt.outcome.conditions == conditions:
                explain(self._book, [attempt], judges, self._known(name, pack(conditions)))

    def _wait_for(self, is_due: Callable[[], bool]) -> bool:
        """False if the server stops first."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopping() or (is_due() and self._has_room()))
        return not self._is_stopping()
