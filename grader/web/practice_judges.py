"""The judges behind Run and Check. They are apart from those that grade, and give way to them.

A student has one run at a time. A run that is not quick gets only spare processor time, and students whose last
run was slow never hold all of the judges, so endless loops stand in nobody's way.
"""

import threading
import time
from collections.abc import Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from werkzeug.exceptions import ServiceUnavailable, TooManyRequests

from grader.authoring.release import handout_files
from grader.course.folder import Course
from grader.course.secret import Secret, secret_path
from grader.engine.failures import temporary_folder
from grader.engine.pool import Pool
from grader.files import write_file
from grader.practice.work import own_assignment
from grader.processes import usable_cores
from grader.records import Result, Submission
from grader.web.catalogue import Edition
from grader.web.pools import PoolPlan, WarmPools
from grader.web.rate_limits import RateLimit

MOST_WARM_TOPICS = 6
MOST_IN_HAND = 100  # Each holds a thread and a connection.
RUNS_A_MINUTE = 30
_JUDGES_PER_CORE, _MOST_JUDGES = 4, 16
_KEPT_FOR_QUICK_RUNS = 2
_SLOW_SECONDS = 2
_SECONDS_TO_AWAIT_A_SEARCH = 5
_SECONDS_TO_AWAIT_A_POOL = 20


class Checks(NamedTuple):
    """A topic's checks: those in an assignment's handout, or with no `handout` all of them."""

    edition: Edition
    topic: str
    handout: str | None

    @property
    def are_public(self) -> bool:
        return self.handout is not None or self.edition.course.handout is not None


class PracticeJudges:
    def __init__(self, protect: list[Path], *, jobs: int | None, sandbox: bool, is_shared: bool) -> None:
        """Judges that are not shared serve one learner on their own machine, and have nobody to give way to."""
        self._protect, self._sandbox, self._is_shared = protect, sandbox, is_shared
        self.jobs = jobs or min(_JUDGES_PER_CORE * usable_cores(), _MOST_JUDGES)
        self._pools, self._ahead = WarmPools(MOST_WARM_TOPICS), ThreadPoolExecutor(1)
        self._rate = RateLimit(RUNS_A_MINUTE, 60, "runs, checks and hints a minute")
        self._in_hand: dict[Hashable, Hashable] = {}  # The pool that each run wants.
        self._slow: set[str] = set()  # Students.
        self._slow_line = threading.Semaphore(max(1, self.jobs - _KEPT_FOR_QUICK_RUNS))
        self._search_line = threading.Semaphore(max(1, usable_cores() // 2))
        self._lock = threading.Condition()

    def warm(self, checks: Checks) -> None:
        """Returns at once. A fault is left for the first run."""
        self._ahead.submit(self._pools.warm, self._plan(checks))

    def judge(self, checks: Checks, submission: Submission) -> Result:
        with self._turn(submission.student, checks), self._pools.using(self._plan(checks)) as pool:
            return self._result(pool, submission)

    def explained(self, checks: Checks, submission: Submission, task: str) -> Result:
        """Checks it, and searches for the cause of one task's failure. The student may check again meanwhile."""
        with (
            self._turn((submission.student, "search"), checks),
            self._pools.using(self._plan(checks)) as pool,
        ):
            result = self._result(pool, submission)
            if task not in tasks_to_search(result):
                return result
            if not self._search_line.acquire(timeout=_SECONDS_TO_AWAIT_A_SEARCH):
                raise _busy()
            try:
                return pool.explained(submission, result, task, shows_edits=True)
            finally:
                self._search_line.release()

    def _result(self, pool: Pool, submission: Submission) -> Result:
        student = submission.student
        line: AbstractContextManager[object] = self._slow_line if student in self._slow else nullcontext()
        with line:
            started = time.monotonic()
            result = pool.submit(submission).result()
        (self._slow.add if time.monotonic() - started > _SLOW_SECONDS else self._slow.discard)(student)
        return result

    def close(self) -> None:
        self._ahead.shutdown(cancel_futures=True)
        self._pools.close()

    @contextmanager
    def _turn(self, who: Hashable, checks: Checks) -> Iterator[None]:
        """Each pool takes memory, so a run of one more topic waits until another topic's have ended."""
        pool = self._plan(checks).key
        with self._lock:
            if who in self._in_hand:
                raise TooManyRequests("Your last run is still going. Try again when it has ended.")
            if len(self._in_hand) >= MOST_IN_HAND:
                raise _busy()
            if self._is_shared:
                self._rate.take(who)
            self._in_hand[who] = None
        try:
            with self._lock:
                if not self._lock.wait_for(partial(self._has_room_for, pool), _SECONDS_TO_AWAIT_A_POOL):
                    raise _busy()
                self._in_hand[who] = pool
            yield
        finally:
            with self._lock:
                del self._in_hand[who]
                self._lock.notify_all()

    def _has_room_for(self, pool: Hashable) -> bool:
        return len({pool, *self._in_hand.values()} - {None}) <= MOST_WARM_TOPICS

    def _plan(self, checks: Checks) -> PoolPlan:
        return PoolPlan((checks.topic, checks.handout), checks.edition.id, partial(self._start, checks))

    @contextmanager
    def _start(self, checks: Checks) -> Iterator[Pool]:
        course = checks.edition.course
        protect = [*self._protect, course.reference, course.root / ".git", secret_path(course)]
        with ExitStack() as stack:
            if checks.handout is not None:
                # These judges know nothing but the handout, so there is nothing for them to give away.
                folder = stack.enter_context(temporary_folder())
                for name, content in handout_files(course, course.assignment(checks.handout)).items():
                    write_file(folder / name, content)
                course = Course(folder)
            assignment = own_assignment(course, [checks.topic])
            yield stack.enter_context(
                Pool(
                    course,
                    assignment,
                    Secret.fresh(),
                    jobs=self.jobs,
                    sandbox=self._sandbox,
                    protect=protect,
                    copy_course=self._is_shared,
                    background=self._is_shared,
                )
            )


def tasks_to_search(result: Result) -> list[str]:
    """A search runs the code many times, so one through code that reached a limit would hold up everyone's."""
    if any(note.kind == "limit" for note in result.notes):
        return []
    return [part.name for part in result.tasks if part.unexplained]


def _busy() -> ServiceUnavailable:
    return ServiceUnavailable("The server is busy. Try again in a moment.", retry_after=5)
