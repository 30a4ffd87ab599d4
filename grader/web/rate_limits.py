"""How often one person may do something."""

import math
import threading
import time
from collections import defaultdict, deque
from collections.abc import Hashable

from werkzeug.exceptions import TooManyRequests

from grader.report.wording import count


class RateLimit:
    def __init__(self, most: int, seconds: int, words: str) -> None:
        """`words` complete a sentence such as "The limit is 10 ..."."""
        self._most, self._seconds, self._words = most, seconds, words
        self._times: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=most))
        self._lock = threading.Lock()

    def take(self, who: Hashable) -> None:
        now = time.monotonic()
        with self._lock:
            times = self._times[who]
            wait = math.ceil(times[0] + self._seconds - now) if len(times) == self._most else 0
            if wait <= 0:
                times.append(now)
                return
        delay = count(wait, "second") if wait < 120 else count(math.ceil(wait / 60), "minute")
        raise TooManyRequests(
            f"The limit is {self._most} {self._words}. Try again in {delay}.", retry_after=wait
        )
