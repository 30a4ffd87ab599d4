"""Judges on every core. One student's fault, even one that kills a judge, never stops the class."""

import subprocess
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from msgspec.structs import replace

from grader import processes
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.failures import ending, temporary_folder
from grader.engine.results import ungraded
from grader.engine.snapshot import snapshot
from grader.engine.worker import JudgeSettings, Response
from grader.errors import CannotConfine, GraderError
from grader.records import Result, Search, Submission, pack, unpack
from grader.sandbox.protocol.messages import Channel

AHEAD_OF_EACH_JUDGE = 4

Key = TypeVar("Key")


class Pool:
    """Entering it starts the judges and returns at once. `protect` names more that student code must not read.

    Once it is entered, `course` is the private copy that its judges work from. Without `copy_course`,
    they work from the course's own folder. In the `background`, they give way to all other work.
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
        copy_course: bool = True,
        background: bool = False,
    ) -> None:
        self.course, self._assignment, self._secret = course, assignment, secret
        self._sandbox, self._protect = sandbox, [str(Path(path).resolve()) for path in protect]
        self._copy_course, self._background = copy_course, background
        self.jobs = jobs or processes.usable_cores()
        self._queue: SimpleQueue[tuple[Submission, Future[Result]] | None] = SimpleQueue()
        self._leaders: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._is_closed = False
        self._folders = ExitStack()

    def __enter__(self) -> "Pool":
        try:
            if self._copy_course:
                self.course = self._folders.enter_context(snapshot(self.course, self._assignment))
            self._folder = self._folders.enter_context(temporary_folder())
            self._folder.chmod(0o711)  # A child that becomes another user must reach its own scratch folder.
            # One judge imports and collects for all, and forks the others.
            for count in [self.jobs] if processes.can_fork() else [1] * self.jobs:
                for judge in self._start(count):
                    self._threads.append(threading.Thread(target=self._feed, args=(judge,), daemon=True))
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
        self._folders.close()

    def submit(self, submission: Submission) -> "Future[Result]":
        future: Future[Result] = Future()
        with self._lock:
            if self._is_closed:
                future.set_exception(GraderError("Grading was stopped."))
            else:
                self._queue.put((submission, future))
        return future

    def explained(
        self, submission: Submission, result: Result, only: str | None = None, *, shows_edits: bool = False
    ) -> Result:
        """One submission's result, with the causes that a search finds: for all of its tasks, or `only` for one."""
        codes = [
            part.unexplained.code for part in result.parts if part.unexplained and only in (None, part.name)
        ]
        if not codes:
            return result
        search = Search(parts=result.tasks, codes=codes, shows_edits=shows_edits)
        found = {part.id: part for part in self.submit(replace(submission, search=search)).result().parts}
        return replace(result, parts=[found.get(part.id, part) for part in result.parts])

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]:
        """Yields in order of completion, and reads only a few submissions ahead."""
        finished: SimpleQueue[Future[Result]] = SimpleQueue()
        keys: dict[Future[Result], Key] = {}

        def take() -> tuple[Key, Result]:
            future = finished.get()
            return keys.pop(future), future.result()

        for key, submission in pairs:
            future = self.submit(submission)
            keys[future] = key
            future.add_done_callback(finished.put)
            if len(keys) >= AHEAD_OF_EACH_JUDGE * self.jobs:
                yield take()
        while keys:
            yield take()

    def _start(self, count: int) -> list["_Judge"]:
        with self._lock:
            if self._is_closed:
                raise GraderError("Grading was stopped.")
            leader, connections = processes.start_family("grader.engine.worker", count)
            self._leaders.append(leader)
        channels = [Channel(connection) for connection in connections]
        settings = JudgeSettings(
            str(self.course.root),
            str(self.course.origin),
            self._assignment,
            self._secret.key,
            self._sandbox,
            self._protect,
            str(self._folder),
            self._background,
        )
        with suppress(ConnectionError):  # If it has died already, its first submission will say how.
            channels[0].send(pack(settings))
        return [_Judge(channel, leader) for channel in channels]

    def _feed(self, judge: "_Judge") -> None:
        """Keeps one judge busy. It gets one submission at a time, so none waits behind an endless loop."""
        while job := self._queue.get():
            submission, future = job
            if not future.set_running_or_notify_cancel():
                continue
            try:
                result = judge.grade(submission)
                if result is None:
                    judge = self._replace(judge)
                    result = judge.grade(submission)
                if result is None:
                    problem = (
                        "The grader stopped twice on this submission, which is not the work's fault. "
                        f"Staff: its judge {ending(judge.leader)}"
                    )
                    result = ungraded(
                        self.course, self._assignment, submission.student, "grader_error", problem
                    )
                    judge = self._replace(judge)
                future.set_result(result)
            except Exception as error:
                future.set_exception(error)
        judge.close()

    def _replace(self, judge: "_Judge") -> "_Judge":
        judge.close()
        return self._start(1)[0]


class _Judge:
    def __init__(self, channel: Channel, leader: subprocess.Popen[bytes]) -> None:
        self._channel, self.leader = channel, leader
        self._greeting: Response | None = None

    def grade(self, submission: Submission) -> Result | None:
        """None if the judge has died."""
        if self._greeting is None:
            self._greeting = self._exchange(None) or Response(
                refusal=f"A judge could not start: it {ending(self.leader)}"
            )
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
