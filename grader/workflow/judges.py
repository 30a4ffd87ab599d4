"""The judges of one run of `grader grade`, which start only if there is work for them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from grader.cluster.connection import Scheduler
from grader.records import Result, Submission

Key = TypeVar("Key")


class GradingPool(Protocol):
    """A local pool, or a cluster."""

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]: ...


class GradingOptions(NamedTuple):
    """The options of `grader grade`."""

    roster: Path | None = None
    times: Path | None = None
    jobs: int | None = None
    sandbox: bool = True
    reveal: bool = False
    regrade: bool = False
    dry_run: bool = False
    scheduler: Scheduler | None = None


class Judges(ExitStack):
    def __init__(self, start: Callable[[], AbstractContextManager[GradingPool]]) -> None:
        super().__init__()
        self._start = start
        self._pool: GradingPool | None = None

    def started(self) -> GradingPool:
        self._pool = self._pool or self.enter_context(self._start())
        return self._pool
