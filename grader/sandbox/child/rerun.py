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
# A loop around library calls may take seconds to use up its lines, so it is cut short by its calls too.
MOST_CALLS_IN_A_LOOP, FEW_TURNS = 100_000, 100


class Rerunner(Undo):
    """Each rerun starts from the variables as loading left them."""

    def __init__(self, namespace: dict[str, Any], file_name: str) -> None:
        super().__init__(namespace)
        self._file_name = file_name
        self._calls = self._lines = self._finished_lines = self._limit = 0
        self._lines_run: set[int] = set()

    def rerun(self, order: Rerun, run: Callable[[Run], list[tuple[int, Raised]]]) -> Reran:
        earlier = (self._calls, self._lines, self._finished_lines, sorted(self._lines_run)[:MAX_LINES_TOLD])
        self._calls = self._lines = self._finished_lines = 0
        self._lines_run, self._limit = set(), order.max_lines
        with self.counting():
            self.begin()
            for name in order.reads:
                with suppress(Exception):
                    self._namespace[name] = self._copy(self._namespace[name])
            failures = run(Run(0, [order.step]))
        return Reran(*earlier, failures[0][1] if failures else None)

    @contextmanager
    def counting(self) -> Iterator[None]:
        file_name, left = self._file_name, self._limit
        visits: dict[int, int] = {}  # By line.
        calls, is_cut_short = 0, False

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal calls
            calls += 1
            return on_line if frame.f_code.co_filename == file_name else None

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal left, is_cut_short
            line = frame.f_lineno or 0
            left -= 1
            visits[line] = visits.get(line, 0) + 1
            if left < 0 or (calls > MOST_CALLS_IN_A_LOOP and visits[line] > FEW_TURNS):
                is_cut_short = True
                raise KeyboardInterrupt  # `except Exception` does not catch it.
            return on_line

        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(None)
            self._calls += calls
            self._lines += self._limit - left
            self._finished_lines += 0 if is_cut_short else self._limit - left
            self._lines_run.update(visits)
