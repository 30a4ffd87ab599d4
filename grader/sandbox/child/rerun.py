"""Runs edited statements again and again in one child, and counts the work that they do.

The count is of lines and calls, not of time, so a search goes the same way however busy the machine is.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from grader.sandbox.child.undo import Undo
from grader.sandbox.protocol.messages import Raised, Reran, Rerun, Run

MAX_LINES_TOLD = 5000


class Rerunner(Undo):
    """Each rerun starts from the variables as loading left them."""

    def __init__(self, namespace: dict[str, Any], file_name: str) -> None:
        super().__init__(namespace)
        self._file_name = file_name
        self._calls = self._lines = self._limit = 0
        self._lines_run: set[int] = set()

    def rerun(self, order: Rerun, run: Callable[[Run], list[tuple[int, Raised]]]) -> Reran:
        earlier = (self._calls, self._lines, sorted(self._lines_run)[:MAX_LINES_TOLD])
        self._calls, self._lines, self._lines_run, self._limit = 0, 0, set(), order.max_lines
        with self.counting():
            self.begin()
            for name in order.reads:
                with suppress(Exception):
                    self._namespace[name] = self._copy(self._namespace[name])
            failures = run(Run(0, [order.step]))
        return Reran(*earlier, failures[0][1] if failures else None)

    @contextmanager
    def counting(self) -> Iterator[None]:
        file_name, lines_run, left = self._file_name, self._lines_run, self._limit
        calls = 0

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal calls
            calls += 1
            return on_line if frame.f_code.co_filename == file_name else None

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal left
            lines_run.add(frame.f_lineno or 0)
            if (left := left - 1) < 0:
                raise KeyboardInterrupt  # `except Exception` does not catch it.
            return on_line

        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(None)
            self._calls += calls
            self._lines += self._limit - left
