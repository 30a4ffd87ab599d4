"""Pools of judges, started when they are wanted and kept warm."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.course.secret import Secret
from grader.engine.conditions import conditions as conditions_of
from grader.engine.pool import Pool
from grader.errors import GraderError
from grader.records import Result, Submission
from grader.web.catalogue import Edition

MOST_WARM = 4


class PoolPlan(NamedTuple):
    key: Hashable
    version: object  # A judge holds the checks that it started with, so another version needs another pool.
    start: Callable[[], AbstractContextManager[Pool]]


class _RunningPool:
    def __init__(self, plan: PoolPlan) -> None:
        self.plan, self.users, self.has_answered = plan, 0, False
        self._pool: Pool | None = None
        self._resources, self._lock, self._is_closed = ExitStack(), threading.Lock(), False

    def started(self) -> Pool:
        """Only those who want this pool wait while it starts."""
        with self._lock:
            if self._is_closed:
                raise GraderError("Grading was stopped.")
            self._pool = self._pool or self._resources.enter_context(self.plan.start())
            return self._pool

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        self._resources.close()


class WarmPools:
    """Keeps the `most` that were used last."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._current: dict[Hashable, _RunningPool] = {}  # The last is the most recently used.
        self._running: list[_RunningPool] = []
        self._lock = threading.Lock()

    def warm(self, plan: PoolPlan) -> None:
        """Starts a pool ahead of need, unless another would have to make room for it."""
        if plan.key in self._current or len(self._current) < self._most:
            with self._borrowed(plan) as warm:
                warm.started()

    @contextmanager
    def using(self, plan: PoolPlan) -> Iterator[Pool]:
        with self._borrowed(plan) as warm:
            try:
                yield warm.started()
            except Exception:
                with self._lock:  # A pool that failed to start never recovers, so it is replaced.
                    if not warm.has_answered and self._current.get(plan.key) is warm:
                        del self._current[plan.key]
                raise
            warm.has_answered = True

    def close(self) -> None:
        with self._lock:
            ended, self._running, self._current = self._running, [], {}
        for warm in ended:
            warm.close()

    @contextmanager
    def _borrowed(self, plan: PoolPlan) -> Iterator[_RunningPool]:
        with self._lock:
            warm = self._current.pop(plan.key, None)
            if warm is None or warm.plan.version != plan.version:
                warm = _RunningPool(plan)
                self._running.append(warm)
            self._current[plan.key] = warm
            warm.users += 1
        try:
            yield warm
        finally:
            with self._lock:
                warm.users -= 1
                self._current = dict(list(self._current.items())[-self._most :])
                ended = [
                    each for each in self._running if not each.users and each not in self._current.values()
                ]
                self._running = [each for each in self._running if each not in ended]
            for each in ended:
                each.close()


class Pools:
    """Those that grade: one for each assignment."""

    def __init__(self, secret: Secret, protect: list[Path], *, jobs: int, sandbox: bool) -> None:
        self._secret, self._protect, self.jobs, self.sandbox = secret, protect, jobs, sandbox
        self._pools = WarmPools(MOST_WARM)

    def warm(self, edition: Edition, name: str) -> None:
        self._pools.warm(self._plan(edition, name))

    def grade(self, edition: Edition, name: str, submission: Submission) -> Result:
        with self._pools.using(self._plan(edition, name)) as pool:
            return pool.submit(submission).result()

    def close(self) -> None:
        self._pools.close()

    def _plan(self, edition: Edition, name: str) -> PoolPlan:
        conditions = edition.conditions(name)
        return PoolPlan(name, conditions, partial(self._start, edition, name, conditions))

    @contextmanager
    def _start(self, edition: Edition, name: str, conditions: dict[str, str]) -> Iterator[Pool]:
        assignment = edition.assignments[name]
        jobs = self.jobs if assignment.topics else 1  # Quiz answers are quick, so one judge will do.
        with Pool(
            edition.course, assignment, self._secret, jobs=jobs, sandbox=self.sandbox, protect=self._protect
        ) as pool:
            if conditions_of(pool.course, assignment) != conditions:
                edition.conditions.cache_clear()
                # Unlike a GraderError, this leaves no result, and the queue tries again.
                raise OSError("The course changed while its judges started.")
            yield pool
