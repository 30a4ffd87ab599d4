"""One pool of judges for each assignment, started when it is wanted and kept warm."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.course.secret import Secret
from grader.engine.conditions import conditions as conditions_of
from grader.engine.pool import Pool
from grader.records import Result, Submission
from grader.web.catalogue import Edition

MOST_WARM = 4


@dataclass(eq=False)
class _RunningPool:
    pool: Pool
    conditions: dict[str, str]  # A judge holds the checks that it started with.
    users: int = 0
    has_graded: bool = False


class Pools:
    def __init__(self, secret: Secret, protect: list[Path], *, jobs: int, sandbox: bool) -> None:
        self._secret, self._protect, self.jobs, self.sandbox = secret, protect, jobs, sandbox
        self._current: dict[str, _RunningPool] = {}  # The last is the most recently used.
        self._running: list[_RunningPool] = []
        self._lock = threading.Lock()

    def warm(self, edition: Edition, name: str) -> None:
        """Starts a pool ahead of need, unless another would have to make room for it."""
        if name in self._current or len(self._current) < MOST_WARM:
            with self._borrowed(edition, name):
                pass

    def grade(self, edition: Edition, name: str, submission: Submission) -> Result:
        with self._borrowed(edition, name) as warm:
            try:
                result = warm.pool.submit(submission).result()
            except Exception:
                with self._lock:  # A pool that failed to start never recovers, so it is replaced.
                    if not warm.has_graded and self._current.get(name) is warm:
                        del self._current[name]
                raise
            warm.has_graded = True
            return result

    def close(self) -> None:
        with self._lock:
            ended, self._running, self._current = self._running, [], {}
        for warm in ended:
            warm.pool.__exit__()

    @contextmanager
    def _borrowed(self, edition: Edition, name: str) -> Iterator[_RunningPool]:
        conditions = edition.conditions(name)
        with self._lock:
            warm = self._current.pop(name, None)
            if warm is None or warm.conditions != conditions:
                warm = _RunningPool(self._start(edition, name, conditions), conditions)
                self._running.append(warm)
            self._current[name] = warm
            warm.users += 1
        try:
            yield warm
        finally:
            with self._lock:
                warm.users -= 1
                self._current = dict(list(self._current.items())[-MOST_WARM:])
                ended = [
                    each for each in self._running if not each.users and each not in self._current.values()
                ]
                self._running = [each for each in self._running if each not in ended]
            for each in ended:
                each.pool.__exit__()

    def _start(self, edition: Edition, name: str, conditions: dict[str, str]) -> Pool:
        assignment = edition.assignments[name]
        jobs = self.jobs if assignment.topics else 1  # Quiz answers are quick, so one judge will do.
        pool = Pool(
            edition.course, assignment, self._secret, jobs=jobs, sandbox=self.sandbox, protect=self._protect
        ).__enter__()
        if conditions_of(pool.course, assignment) != conditions:
            pool.__exit__()
            edition.conditions.cache_clear()
            # Unlike a GraderError, this leaves no result, and the queue tries again.
            raise OSError("The course changed while its judges started.")
        return pool
