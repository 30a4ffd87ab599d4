"""When to do again a piece of background work whose cost grows with the class."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

_SECONDS_UNCHANGED = 30  # Time alone can show a grade, as when a quiz closes.


class Pace:
    """It is due when what it reads has changed, but takes no more than its share of one core."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._seen: Hashable = None
        self._ended_at = self._rest = 0.0

    def is_due(self, version: Hashable) -> bool:
        waited = time.monotonic() - self._ended_at
        return waited > self._rest and (version != self._seen or waited > _SECONDS_UNCHANGED)

    @contextmanager
    def running(self, version: Hashable) -> Iterator[None]:
        self._seen, began = version, time.thread_time()
        try:
            yield
        finally:
            self._rest = (time.thread_time() - began) * (1 / self._share - 1)
            self._ended_at = time.monotonic()
