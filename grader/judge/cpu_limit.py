"""A limit on the judge's own work, which a student's answer could otherwise make endless."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from grader.sandbox.parent.supervision import Stopped


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises Stopped in the block. A limit that is already running stays in force instead."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    if signal.getitimer(signal.ITIMER_VIRTUAL)[0]:
        yield
        return
    _listen_for_timer()
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def _listen_for_timer() -> None:
    def give_up(number: int, frame: object) -> None:
        raise Stopped("time", "The answer took too long to check. Is it of the form that the task describes?")

    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, give_up)
