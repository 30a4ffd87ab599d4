"""Grades stored attempts fairly.

Only the order is in memory: an attempt waits for as long as the gradebook has no result for it, so a restart
carries on. A student or team has one attempt graded at a time, and there are more judges than cores, so endless loops
take a share of the processor but stand in nobody's way. Regrading never takes all of the judges.
"""

import logging
import threading
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from grader.engine.results import ungraded
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt
from grader.web.catalogue import Catalogue
from grader.web.explaining import Explainer
from grader.web.pools import Pools
from grader.web.readers import Readers
from grader.web.reading import read_fingerprint
from grader.web.regrading import logging_moves

JUDGES_PER_CORE = 3
_SECONDS_BEFORE_RETRY = 5

log = logging.getLogger(__name__)


class GradingQueue:
    def __init__(self, book: Gradebook, catalogue: Catalogue, pools: Pools, readers: Readers) -> None:
        self._book, self._catalogue, self._pools, self._readers = book, catalogue, pools, readers
        self._new: dict[int, Attempt] = {}  # By id, oldest first.
        self._again: dict[int, Attempt] = {}
        self._running: dict[str | int, Attempt] = {}  # By owner.
        self._changed = threading.Condition()
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=(number % JUDGES_PER_CORE == 0,), daemon=True)
            for number in range(pools.jobs)
        ]
        self._explainer = Explainer(
            book, catalogue, pools, self._changed, self._has_room, self._stopping.is_set
        )
        self._threads.append(threading.Thread(target=self._explainer.work, daemon=True))
        self.finished: Counter[str] = Counter()  # By assignment, since the start.

    def start(self) -> None:
        self._catalogue.on_new_file = self._retry_errors
        self.add(self._book.waiting())
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping.set()
            self._changed.notify_all()
        for thread in self._threads:
            while thread.is_alive():
                self._pools.close()  # Again, because a thread may have been about to start a pool.
                thread.join(0.1)
        self._pools.close()

    def add(self, attempts: Iterable[Attempt]) -> None:
        with self._changed:
            for attempt in attempts:
                (self._again if attempt.outcome else self._new)[attempt.id] = attempt
            self._changed.notify_all()

    def pending(self, assignment: str) -> set[int]:
        with self._changed:
            everything = chain(self._new.values(), self._again.values(), self._running.values())
            return {attempt.id for attempt in everything if attempt.assignment == assignment}

    def _has_room(self) -> bool:
        return not (self._new or self._again) and len(self._running) < self._pools.jobs

    def _retry_errors(self) -> None:
        """What stopped them may have been a file that was away for a moment."""
        self.add(attempt for attempt in self._book.waiting() if attempt.error)

    def _work(self, regrades: bool) -> None:
        while attempt := self._take(regrades):
            try:
                self._grade(attempt)
            except Exception:
                log.exception("Attempt %d has no result yet, and will be tried again.", attempt.id)
                self._stopping.wait(_SECONDS_BEFORE_RETRY)
                self.add([attempt])
            with self._changed:
                del self._running[_owner(attempt)]
                self.finished[attempt.assignment] += 1
                self._changed.notify_all()

    def _take(self, regrades: bool) -> Attempt | None:
        with self._changed:
            while not self._stopping.is_set():
                for line in (self._new, self._again) if regrades else (self._new,):
                    if attempt := next(
                        (each for each in line.values() if _owner(each) not in self._running), None
                    ):
                        self._running[_owner(attempt)] = line.pop(attempt.id)
                        return attempt
                self._changed.wait()
        return None

    def _grade(self, attempt: Attempt) -> None:
        edition, name = self._catalogue.edition(), attempt.assignment
        if name not in edition.assignments or self._is_dealt_with(attempt):
            return
        submission, conditions = self._book.submission(attempt), edition.conditions(name)
        try:
            result = self._pools.grade(edition, name, submission)
        except GraderError as error:
            assignment = edition.assignments[name]
            result = ungraded(edition.course, assignment, attempt.student, "grader_error", str(error))
        if self._stopping.is_set():
            return  # Its judge may have been killed. The next start grades it.
        if result.status == "grader_error":
            log.error("Attempt %d of %s: %s", attempt.id, name, result.problem)
        fingerprint = read_fingerprint(self._readers, result, submission.files)
        with logging_moves(self._book, edition.course, attempt, conditions):
            self._book.store_result(attempt, result, conditions, fingerprint)
        self._explainer.add(name for part in result.parts if part.unexplained)
        if result.status == "grader_error" and self._catalogue.edition(look=True) is not edition:
            self.add([attempt])

    def _is_dealt_with(self, attempt: Attempt) -> bool:
        """While it waited, it may have been withdrawn, or have got the result of a team mate's row."""
        now = self._book.attempt(attempt.id)
        return now is None or bool(attempt.team and not now.error and now.outcome != attempt.outcome)


def _owner(attempt: Attempt) -> str | int:
    return attempt.team or attempt.student
