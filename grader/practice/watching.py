"""Shows each save's verdict at once, and again with the line at fault when that is found."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from grader.practice.checker import Checker
from grader.records import Result


class Screen:
    """One search runs at a time, on a judge of its own, and only for the newest save."""

    def __init__(self, checker: Checker, show: Callable[[Result], None]) -> None:
        self._checker, self._show = checker, show
        self._newest: Result | None = None
        self._drawing = threading.Lock()
        self._searches = ThreadPoolExecutor(1)

    def update(self, files: dict[str, bytes], result: Result) -> None:
        with self._drawing:
            self._newest = result
            self._show(result)
        first = next((task for task in result.tasks if task.status in ("failed", "partial")), None)
        if first and first.unexplained:
            self._searches.submit(self._explain, files, result, first.name)

    def close(self) -> None:
        self._newest = None
        self._searches.shutdown(wait=False, cancel_futures=True)

    def _explain(self, files: dict[str, bytes], result: Result, task: str) -> None:
        explained = self._checker.explained(files, result, task) if result is self._newest else result
        with self._drawing:
            if result is self._newest and any(part.cause for part in explained.parts):
                self._show(explained)
