"""Putting the attempts that need it through a pool, and storing each result as it comes."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TYPE_CHECKING, Protocol, TypeVar

from grader.gradebook.stored import Attempt
from grader.records import Result, Submission

if TYPE_CHECKING:
    from grader.gradebook.ledger import Ledger

# Between results, the judges push this process out of the processor's caches. Students are passed on in
# bursts, so that it pays for that once in each.
BURST_RESULTS = 48
BURST_SECONDS = 0.5

Key = TypeVar("Key")


class Grades(Protocol):
    """A local pool, or a cluster."""

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]: ...


class DueAttempts:
    """The attempts to grade, also those of earlier downloads."""

    def __init__(self, ledger: "Ledger", now: dict[str, str], *, sandbox: bool, regrade: bool) -> None:
        self._ledger, self._now = ledger, now
        self._sandbox, self._regrade = sandbox, regrade
        self.reasons: Counter[str] = Counter()  # How many attempts there are for each.
        self._students: list[str] = []
        for student in ledger.students():
            if own := self._of(student):
                self.reasons.update(reason for _, reason in own)
                self._students.append(student)

    def grade(self, pool: Grades, advance: Callable[[], None]) -> Iterator[str]:
        """Yields the whole class by id, each student once all of their results are stored."""
        ledger = self._ledger
        unasked, unsettled = deque(self._students), deque(ledger.students())
        under_way: dict[str, int] = {}

        def pairs() -> Iterator[tuple[Attempt, Submission]]:
            while unasked:
                student = unasked.popleft()
                if own := self._of(student):
                    under_way[student] = len(own)
                yield from ((attempt, ledger.book.submission(attempt)) for attempt, _ in own)

        burst, started = 0, monotonic()
        for attempt, result in pool.grade(pairs()):
            ledger.update(ledger.book.store_result(attempt, result, self._now), result)
            under_way[attempt.student] -= 1
            if not under_way[attempt.student]:
                del under_way[attempt.student]
            advance()
            burst += 1
            if unasked and burst < BURST_RESULTS and monotonic() < started + BURST_SECONDS:
                continue
            while (
                unsettled and unsettled[0] not in under_way and not (unasked and unsettled[0] == unasked[0])
            ):
                yield unsettled.popleft()
            burst, started = 0, monotonic()
        yield from unsettled

    def _of(self, student: str) -> list[tuple[Attempt, str]]:
        """Each with its reason."""
        otherwise = "on request" if self._regrade else ""
        return [
            (attempt, reason)
            for attempt in self._ledger.attempts(student)
            if (reason := ", ".join(attempt.reasons_to_grade(self._now, sandbox=self._sandbox)) or otherwise)
        ]
