"""What runs in a Dask worker: for each grading run, a private copy of the course and a warm pool of judges."""

import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import mkdtemp
from timeit import repeat
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment, Limits
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.conditions import library_versions
from grader.engine.pool import Pool
from grader.engine.worker import Response
from grader.errors import GraderError
from grader.files import write_file
from grader.records import Submission, pack, unpack

if TYPE_CHECKING:
    from distributed import Worker

# Removes a run's folder once its input ends, which is when the worker closes it or dies, even by SIGKILL.
_CLEANER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"
# A smaller difference between two machines cannot be told from the noise of measuring it.
_CLEARLY_SLOWER = 1.5


class CourseBundle(Struct, frozen=True, kw_only=True):
    """All that a worker needs, so that it shares no disk with anyone."""

    origin: str  # The course's folder on the instructor's machine, for messages.
    files: dict[str, bytes]
    assignment: Assignment
    secret: bytes  # It is never written to the worker's disk.
    sandbox: bool
    jobs: int | None
    protect: list[str]  # On the instructor's machine, whose disk the worker may share after all.
    lease_seconds: float  # A run that is silent for this long has died, and is cleared away.
    pace: float  # What `benchmark_seconds` gave on the instructor's machine.


def benchmark_seconds() -> float:
    """The processor seconds that this machine takes for a fixed piece of work."""
    return min(
        repeat("sorted(str(n * n) for n in range(20_000))", timer=time.thread_time, number=5, repeat=5)
    )


def limits_for_worker(limits: Limits, slowness: float) -> Limits:
    """Time limits are set for the instructor's machine. A slow worker must not cost a student points."""
    if slowness < _CLEARLY_SLOWER:
        return limits
    return replace(
        limits,
        cpu_seconds=min(limits.cpu_seconds * slowness, 1e6),
        load_seconds=min(limits.load_seconds * slowness, 1e6),
    )


class WorkerRun:
    def __init__(self, bundle: CourseBundle) -> None:
        self._bundle = bundle
        self._resources = ExitStack()
        self._pool: Pool | None = None
        self.lease_seconds = bundle.lease_seconds
        self.expiry: asyncio.TimerHandle | None = None

    def open(self, worker: "Worker") -> int:
        """Returns the number of judges, once they have collected the checks and proved their confinement."""
        bundle = self._bundle
        # Should the whole machine stop, Dask removes this with the rest when a worker next starts there.
        folder = Path(mkdtemp(prefix="grader-", dir=worker.local_directory)).resolve()
        cleaner = [sys.executable, "-I", "-S", "-c", _CLEANER, str(folder)]
        self._resources.enter_context(
            subprocess.Popen(cleaner, stdin=subprocess.PIPE, start_new_session=True)
        )
        root = folder / "course"
        for name, content in bundle.files.items():
            write_file(root / name, content)
        course = Course(root, origin=Path(bundle.origin))
        limits = limits_for_worker(bundle.assignment.limits, benchmark_seconds() / bundle.pace)
        pool = Pool(
            course,
            replace(bundle.assignment, limits=limits),
            Secret(bundle.secret),
            jobs=min(worker.state.nthreads, bundle.jobs or sys.maxsize),
            sandbox=bundle.sandbox,
            protect=[*_private_paths(worker), *map(Path, bundle.protect)],
        )
        self._pool = self._resources.enter_context(pool)
        if refusal := self.grade(Submission(student="", files={})).refusal:
            raise GraderError(refusal)
        return pool.jobs

    def grade(self, submission: Submission) -> Response:
        """Empty if the run has closed meanwhile: then nothing that the judges said counts."""
        if (pool := self._pool) is None:
            return Response()
        try:
            response = Response(pool.submit(submission).result())
        except (GraderError, OSError) as error:
            response = Response(refusal=str(error))
        return response if self._pool else Response()

    def close(self) -> None:
        self._pool = None
        self._resources.close()


_runs: dict[str, WorkerRun] = {}  # By id.


def grade_remotely(run: str, submission: bytes) -> bytes:
    """The task for one submission. It only waits for a judge, so student code never enters the worker."""
    state = _runs.get(run)
    return pack(state.grade(unpack(submission, Submission)) if state else Response())


# The rest is called on the worker's event loop, which must not be kept waiting.


async def versions(modules: list[str]) -> str:
    return await asyncio.to_thread(library_versions, modules)


async def open_run(run: str, bundle: bytes, dask_worker: "Worker") -> int | str:
    """The number of judges, or why there are none. Were this to raise, Dask would log the secret."""
    state = WorkerRun(unpack(bundle, CourseBundle))
    try:
        jobs = await asyncio.to_thread(state.open, dask_worker)
    except Exception as error:
        await asyncio.to_thread(state.close)
        return str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}."
    await close_run(run)
    _runs[run] = state
    renew(run)
    return jobs


def renew(run: str) -> bool:
    """Whether the run is open here. If so, its lease starts again."""
    if state := _runs.get(run):
        if state.expiry:
            state.expiry.cancel()
        loop = asyncio.get_running_loop()
        state.expiry = loop.call_later(state.lease_seconds, lambda: loop.create_task(close_run(run)))
    return state is not None


async def close_run(run: str) -> None:
    if state := _runs.pop(run, None):
        if state.expiry:
            state.expiry.cancel()
        await asyncio.to_thread(state.close)


def _private_paths(worker: "Worker") -> list[Path]:
    """Where this machine's workers spill other students' work, and the keys that would let code join them."""
    scratch = Path(worker.local_directory).parent
    with suppress(OSError):
        scratch.chmod(0o700)  # Where a child is confined as another user, only modes keep it out.
    security = worker.security
    keys = (
        security.tls_worker_key or security.tls_worker_cert,  # One file may hold both.
        security.tls_scheduler_key or security.tls_scheduler_cert,
        security.tls_client_key or security.tls_client_cert,
    )
    return [scratch, *(Path(key) for key in keys if key and "\n" not in key)]  # Multi-line text is no path.
