"""Runs a cell for its author to watch. What it prints is passed on at once, so an endless loop does not lose it."""

import marshal
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from grader.sandbox.child import probes
from grader.sandbox.child.figures import Gallery
from grader.sandbox.child.host import Printed
from grader.sandbox.child.loading import execute

# It takes text or a PNG, and answers whether there is room for more text.
Show = Callable[[str | bytes], bool]

MOST_AT_ONCE = 100_000


class _Forwarded(Printed):
    def __init__(self, show: Show) -> None:
        super().__init__()
        self._show, self._waiting, self._has_room = show, "", True

    def write(self, text: str) -> int:
        if self._has_room:
            self._waiting += text[: MOST_AT_ONCE - len(self._waiting)]
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        # Only one thread may talk to the judge.
        if self._waiting and threading.current_thread() is threading.main_thread():
            text, self._waiting = self._waiting, ""
            self._has_room = self._show(text.encode(errors="replace").decode())


def run_shown(namespace: dict[str, Any], steps: list[tuple[bytes, int | None]], show: Show) -> list[object]:
    """Each step is marshalled code and its seed. The value of one that is an expression is shown, as in Jupyter."""
    output: Any = _Forwarded(show)
    if pandas := sys.modules.get("pandas"):
        # It would fit its tables to a terminal of 80 columns, but the page's boxes scroll.
        pandas.options.display.max_columns = pandas.options.display.max_columns or 20
        pandas.options.display.expand_frame_repr = False
    gallery = Gallery()
    gallery.start()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            for code, seed in steps:
                if seed is not None:
                    probes.seed(seed)
                if (value := execute(marshal.loads(code), namespace)) is not None:
                    print(repr(value), file=sys.stdout)
    finally:
        gallery.stop()
        output.flush()
        with suppress(Exception):  # The error that spoilt a figure matters more.
            for picture in gallery.pictures():
                show(picture)
    return []
