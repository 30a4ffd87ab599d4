"""Judges on every core. One student's fault, even one that kills a judge, never stops the class."""

import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue
from tempfile import mkdtemp
from typing import TypeVar

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.results import ungraded as ungraded
from grader.engine.worker import Brief, Response
from grader.errors import CannotConfine, GraderError
from grader.records import Result, Submission, pack, unpack
from grader.runner import processes
from grader.runner.launcher import remove_folder
from grader.runner.protocol import Channel

Key = TypeVar("Key")


def in_order_of_completion(
    submit: Callable[[Submission], "Future[Result]"], pairs: Iterable[tuple[Key, Submission]], ahead: int
) -> Iterator[tuple[Key, Result]]:
    """Keeps `ahead` submissions under way, and reads no further, so that memory stays flat."""
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    keys: dict[Future[Result], Key] = {}

    def take() -> tuple[Key, Result]:
        future = finished.get()
        return keys.pop(future), future.result()

    for key, submission in pairs:
        future = submit(submission)
        keys[future] = key
        future.add_done_callback(finished.put)
        if len(keys) >= ahead:
            yield take()
    while keys:
        yield take()


class Pool:
    """Entering it starts the judges and returns at once. `protect` names more that student code must not read.

    Unless it is `for_a_class`, it starts a little sooner and takes less memory, but each submission costs more.
    """

    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        secret: Secret,
        *,
        jobs: int | None = None,
        sandbox: bool = True,
        protect: Sequence[Path] = (),
        for_a_class: bool = True,
    ) -> None:
        self._course, self._assignment, self._secret = course, assignment, secret
        self._sandbox, self._protect = sandbox, [str(Path(path).resolve()) for path in protect]
        self._for_a_class = for_a_class
        self.jobs = jobs or processes.usable_cores()
        self._queue: SimpleQueue[tuple[Submission, Future[Result]] | None] = SimpleQueue()
        self._leaders: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> "Pool":
        self._folder = Path(mkdtemp(prefix="grader-")).resolve()
        self._folder.chmod(0o711)  # A child that becomes another user must reach its own scratch folder.
        try:
            # One judge imports and collects for all, and forks the others.
            for count in [self.jobs] if processes.can_fork() else [1] * self.jobs:
                for channel in self._start(count):
                    self._threads.append(threading.Thread(target=self._feed, args=(channel,), daemon=True))
                    self._threads[-1].start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *details: object) -> None:
        with self._lock:
            self._is_closed = True
        for leader in self._leaders:
            processes.end_family(leader)
        for _ in self._threads:
            self._queue.put(None)
        for thread in self._threads:
            thread.join()
        remove_folder(self._folder)

    def submit(self, submission: Submission) -> "Future[Result]":
        future: Future[Result] = Future()
        with self._lock:
            if self._is_closed:
                future.set_exception(GraderError("Grading was stopped."))
            else:
                self._queue.put((submission, future))
        return future

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]:
        return in_order_of_completion(self.submit, pairs, 4 * self.jobs)

    def _start(self, count: int) -> list[Channel]:
        with self._lock:
            if self._is_closed:
                raise GraderError("Grading was stopped.")
            leader, connections = processes.start_family("grader.engine.worker", count)
            self._leaders.append(leader)
        channels = [Channel(connection) for connection in connections]
        brief = Brief(
            str(self._course.root),
            self._assignment,
            self._secret.key,
            self._sandbox,
            self._for_a_class,
            self._protect,
            str(self._folder),
        )
        channels[0].send(pack(brief))
        return channels

    def _feed(self, channel: Channel) -> None:
        """Keeps one judge busy. It gets one submission at a time, so none waits behind an endless loop."""
        judge = _Judge(channel)
        while job := self._queue.get():
            submission, future = job
            if not future.set_running_or_notify_cancel():
                continue
            try:
                result = judge.grade(submission)
                for is_retry in (True, False):
                    if result is None:
                        judge.close()
                        judge = _Judge(self._start(1)[0])
                        result = judge.grade(submission) if is_retry else None
                problem = (
                    "The grader crashed twice on this submission. Staff: is the machine short of memory?"
                )
                future.set_result(
                    result
                    or ungraded(self._course, self._assignment, submission.student, "grader_error", problem)
                )
            except Exception as error:
                future.set_exception(error)
        judge.close()


class _Judge:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._greeting: Response | None = None

    def grade(self, submission: Submission) -> Result | None:
        """None if the judge has died."""
        if self._greeting is None:
            died = "A judge died while it started. Run `grader verify`, and see that the machine has memory to spare."
            self._greeting = self._exchange(None) or Response(refusal=died)
        response = self._greeting if self._greeting.refusal else self._exchange(submission)
        if response and response.refusal:
            raise (CannotConfine if response.cannot_confine else GraderError)(response.refusal)
        return response.result if response else None

    def close(self) -> None:
        self._channel.connection.close()

    def _exchange(self, submission: Submission | None) -> Response | None:
        try:
            if submission:
                self._channel.send(pack(submission))
            return unpack(self._channel.receive(), Response)
        except (EOFError, OSError):
            return None
