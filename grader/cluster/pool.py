"""Judges on the workers of a Dask cluster. Workers may come and go: a submission waits until one has graded it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Generic, Self, TypeVar

from grader.cluster.connection import Scheduler, disconnect
from grader.cluster.on_worker import CourseBundle, benchmark_seconds, grade_remotely
from grader.cluster.workers import LOOK_SECONDS, LOST_SCHEDULER, Workers
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret, secret_path
from grader.engine.pool import AHEAD_OF_EACH_JUDGE
from grader.engine.results import ungraded
from grader.engine.snapshot import snapshot_contents
from grader.engine.worker import Response
from grader.errors import GraderError
from grader.records import Result, Submission, pack, unpack

LEASE_SECONDS = 60.0
# Student code can import these whether or not the course names them.
_ALWAYS_INSTALLED = ("pandas", "scipy", "sklearn", "matplotlib")

Key = TypeVar("Key")


@dataclass
class _QueuedSubmission(Generic[Key]):
    key: Key
    submission: Submission
    workers: frozenset[str] = frozenset()  # Those that Dask may give it to.
    has_lost_workers: bool = False


class Cluster:
    """Stands in for a Pool. `jobs` is the most judges on one worker; `tell` hears of refused and awaited ones."""

    def __init__(
        self,
        scheduler: Scheduler,
        course: Course,
        assignment: Assignment,
        secret: Secret,
        *,
        tell: Callable[[str], None],
        jobs: int | None = None,
        sandbox: bool = True,
        protect: Sequence[Path] = (),
    ) -> None:
        self._scheduler, self._course, self._assignment, self._tell = scheduler, course, assignment, tell
        private = [
            *protect,
            secret_path(course),
            scheduler.tls_key or scheduler.tls_cert,
        ]
        self._bundle = pack(
            CourseBundle(
                origin=str(course.origin),
                files=snapshot_contents(course, assignment),
                assignment=assignment,
                secret=secret.key,
                sandbox=sandbox,
                jobs=jobs,
                protect=[str(path.resolve()) for path in private if path],
                lease_seconds=LEASE_SECONDS,
                pace=benchmark_seconds(),
            )
        )

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            self._client = self._scheduler.connect()
            resources.callback(disconnect, self._client)
            modules = [*self._course.libraries(self._assignment), *_ALWAYS_INSTALLED]
            modules.append("distributed")  # A worker with another Dask may die at its first task.
            self._workers = Workers(self._client, self._bundle, modules, self._tell)
            resources.callback(self._workers.dismiss)
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *details: object) -> None:
        self._resources.close()

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]:
        """Reads only as far ahead as the cluster's present size needs, and yields in order of completion."""
        unread = (_QueuedSubmission(key, submission) for key, submission in pairs)
        waiting: deque[_QueuedSubmission[Key]] = deque()
        under_way: dict[Future[bytes], _QueuedSubmission[Key]] = {}
        finished: SimpleQueue[Future[bytes]] = SimpleQueue()
        workers: frozenset[str] = frozenset()
        while True:
            judges = self._workers.ready()
            if workers != judges.keys():
                workers = frozenset(judges)
                # Dask moves work from a lost worker, but only to one that was ready when the work was sent.
                for future in [each for each, job in under_way.items() if not job.workers & workers]:
                    waiting.append(under_way.pop(future))
                    future.cancel()
            room = max(AHEAD_OF_EACH_JUDGE * sum(judges.values()), 1) - len(under_way) - len(waiting)
            waiting.extend(islice(unread, max(room, 0)))
            if not (waiting or under_way):
                return
            while waiting and workers:
                future = self._send(waiting[0], workers)
                under_way[future] = waiting.popleft()
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=LOOK_SECONDS / 5)
            except Empty:
                continue
            if job := under_way.pop(future, None):
                if result := self._result(job, future):
                    yield job.key, result
                else:
                    waiting.append(job)

    def _send(self, job: _QueuedSubmission[Key], workers: frozenset[str]) -> Future[bytes]:
        job.workers = workers
        try:
            task = self._client.submit(
                grade_remotely, self._workers.run, pack(job.submission), pure=False, workers=list(workers)
            )
        except Exception:
            # Dask has no public class for a closed client's error.
            if self._client.status == "running":
                raise
            raise GraderError(LOST_SCHEDULER) from None
        # On Dask's own loop, results are fetched together. Dask drops a task once nothing refers to it.
        loop = self._client.loop.asyncio_loop
        return asyncio.run_coroutine_threadsafe(_outcome(task), loop)

    def _result(self, job: _QueuedSubmission[Key], future: Future[bytes]) -> Result | None:
        """None if it must be sent again."""
        from distributed import KilledWorker

        try:
            response = unpack(future.result(), Response)
        except (CancelledError, OSError):
            # A connection broke. If it stays broken, `Workers.ready` raises.
            return None
        except KilledWorker:
            if not job.has_lost_workers:
                job.has_lost_workers = True
                return None
            problem = "Several workers died while they held this submission. Staff: run grader grade again."
            return ungraded(self._course, self._assignment, job.submission.student, "grader_error", problem)
        except Exception as error:
            raise GraderError(
                f"The cluster failed: {type(error).__name__}: {error}. See that the scheduler and the workers have "
                "the grader installed, then run the same command to carry on from here."
            ) from None
        if response.refusal:
            raise GraderError(response.refusal)
        return response.result


async def _outcome(task: Awaitable[bytes]) -> bytes:
    return await task
