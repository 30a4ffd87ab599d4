"""Checks a learner's own work with the engine that grades it, on fresh inputs."""

import sys
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self

from msgspec.structs import replace
from watchfiles import watch

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.engine.pool import Pool
from grader.errors import GraderError
from grader.practice.progress import Progress
from grader.practice.work import OwnWork, own_assignment
from grader.records import Result, Submission

_QUIET_MILLISECONDS = 5  # After the last write, before a save is taken to be complete.
_POLL_MILLISECONDS = 500


class Pending(NamedTuple):
    future: Future[Result]

    def result(self) -> Result:
        while not wait([self.future], timeout=0.1).done:
            pass  # On Windows, Ctrl-C cannot break a wait that has no time limit.
        return self.future.result()


class Checker(ExitStack):
    """A warm runner for some topics. Entering it starts the judge, and returns without waiting for it."""

    def __init__(self, course: Course, topics: list[str], *, jobs: int = 1) -> None:
        super().__init__()
        self.course, self._jobs = course, jobs
        self.assignment = own_assignment(course, topics)

    def __enter__(self) -> Self:
        pool = Pool(
            self.course, self.assignment, Secret.fresh(), jobs=self._jobs, sandbox=False, copy_course=False
        )
        self._pool = self.enter_context(pool)
        return self

    def submit(self, files: dict[str, bytes]) -> Pending:
        return Pending(self._pool.submit(Submission(student="you", files=files)))

    def explained(self, files: dict[str, bytes], result: Result, only: str | None = None) -> Result:
        """With the lines at fault, and the edits that show them. Only a hint tells those."""
        return self._pool.explained(Submission(student="you", files=files), result, only, shows_edits=True)

    def record(self, result: Result, folder: Path | None) -> None:
        """Saves progress. Where that cannot be done, the verdict still stands."""
        try:
            Progress(self.course).record_check(result, folder)
        except GraderError as error:
            print(error, file=sys.stderr)


def saves(work: OwnWork, seen: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
    """The work each time that it differs from what was seen last."""
    # The folder is watched because many editors save by renaming another file over this one. Looking now and
    # then as well catches modules in subfolders, and network drives that report nothing.
    for _ in watch(
        work.folder,
        watch_filter=None,
        recursive=False,
        step=_QUIET_MILLISECONDS,
        debounce=_POLL_MILLISECONDS,
        rust_timeout=_POLL_MILLISECONDS,
        yield_on_timeout=True,
    ):
        with suppress(OSError):  # For a moment during such a save, there is no file.
            if work.differs_from(seen):
                yield (seen := work.read())


def tried_first(result: Result) -> Result:
    """While a task that was tried fails, those that are still to do need no explaining."""
    if all(task.status in ("passed", "not_checked", "not_attempted", "unmarked") for task in result.tasks):
        return result
    tasks = [replace(task, feedback="") if task.status == "not_attempted" else task for task in result.tasks]
    return replace(result, parts=tasks)


def exit_code(result: Result) -> int:
    """1 while a task fails or is still to do, 2 when nothing could be checked, and otherwise 0."""
    statuses = {"not_checked" if task.status == "unmarked" else task.status for task in result.tasks}
    if result.status == "grader_error" or statuses == {"not_checked"}:
        return 2
    return int(result.status != "graded" or bool(statuses - {"passed", "not_checked"}))
