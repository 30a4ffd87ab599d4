"""Grading a class: store the work, grade what has no current result, and bring the outputs up to date.

The judges take a second or two to start, so this module imports little until they have been set going.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret, secret_path
from grader.errors import GraderError
from grader.gradebook.stored import GRADEBOOK_FILE, Attempt, Change
from grader.records import Result, Submission
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.staff import Progress, current_user

if TYPE_CHECKING:
    from grader.engine.cluster_link import Scheduler
    from grader.gradebook.ledger import Ledger
    from grader.gradebook.store import Gradebook
    from grader.workflow.moves import Move
    from grader.workflow.outputs import Outputs
    from grader.workflow.summary import Summary

Key = TypeVar("Key")


class Grades(Protocol):
    """A local pool, or a cluster."""

    def grade(self, pairs: Iterable[tuple[Key, Submission]]) -> Iterator[tuple[Key, Result]]: ...


def grade_class(
    course: Course,
    assignment: Assignment,
    submissions: Path,
    out: Path,
    *,
    roster: Path | None = None,
    times: Path | None = None,
    jobs: int | None = None,
    sandbox: bool = True,
    reveal: bool = False,
    regrade: bool = False,
    dry_run: bool = False,
    scheduler: "Scheduler | None" = None,
    pool: Grades | None = None,
    progress: Progress | None = None,
) -> "Summary":
    """Safe to repeat, and to stop at any moment. Without `pool`, judges are started if there is work:
    on the workers of `scheduler`, or else on this machine."""
    _check_places(course, assignment, submissions, out)
    progress = progress or Progress()
    secret = course_secret(course)
    folder = out / assignment.name
    with ExitStack() as resources:
        if dry_run:
            from tempfile import TemporaryDirectory

            book_folder = Path(resources.enter_context(TemporaryDirectory(prefix="grader-dry-run-")))
        else:
            book_folder = out
            resources.enter_context(exclusive(folder, progress.waiting))
        last = read_manifest(folder)
        judges = resources.enter_context(ExitStack())

        @cache
        def graders() -> Grades:
            if pool:
                return pool
            protect = [
                path.resolve()
                for path in (submissions, out, book_folder, roster, times)
                if path and path.exists()
            ]
            if scheduler:
                from grader.engine.cluster import Cluster

                cluster = partial(Cluster, scheduler, course, assignment, secret, tell=progress.notice)
                return judges.enter_context(cluster(jobs=jobs, sandbox=sandbox, protect=protect))
            from grader.engine.pool import Pool

            return judges.enter_context(
                Pool(course, assignment, secret, jobs=jobs, sandbox=sandbox, protect=protect)
            )

        if regrade or not last.conditions:
            graders()
        from grader.engine.conditions import conditions

        now = conditions(course, assignment)
        if last.conditions != now:
            graders()

        from grader.gradebook.ledger import Ledger
        from grader.workflow.arriving import store_class
        from grader.workflow.moves import find_moves
        from grader.workflow.outputs import Outputs
        from grader.workflow.summary import summarise

        book = resources.enter_context(_open_book(out, book_folder))
        book.require_secret(secret.fingerprint, secret_path(course))
        store_class(book, course, assignment, submissions, roster=roster, times=times, ignore=[out])
        ledger = Ledger(book, course, assignment)
        outputs = None if dry_run else Outputs(ledger, folder, last, reveal=reveal, conditions=now)
        due, reasons = _due(ledger, now, sandbox=sandbox, regrade=regrade)
        if due:
            progress.start(len(due))
            _grade(graders(), due, ledger, now, outputs, progress.advance)
        judges.close()

        standings = ledger.standings()
        moves = find_moves(last, standings, now)
        if outputs:
            _log_run(ledger, reasons, moves)
            outputs.finish(standings)
        return summarise(ledger, standings, moves, graded=reasons, folder=None if dry_run else folder)


def _check_places(course: Course, assignment: Assignment, submissions: Path, out: Path) -> None:
    course.require_reference()
    if submissions.resolve() in (out.resolve(), (out / assignment.name).resolve()):
        raise GraderError(
            f"The outputs would be mixed with the submissions in {submissions}. Choose another --out."
        )


def _open_book(out: Path, folder: Path) -> "Gradebook":
    """A dry run does everything that a real one does, on a copy."""
    from grader.gradebook.database import copy_database
    from grader.gradebook.store import Gradebook

    if folder != out and (out / GRADEBOOK_FILE).is_file():
        copy_database(out / GRADEBOOK_FILE, folder / GRADEBOOK_FILE)
    return Gradebook(folder)


def _due(
    ledger: "Ledger", now: dict[str, str], *, sandbox: bool, regrade: bool
) -> tuple[deque[Attempt], Counter[str]]:
    """The attempts to grade, also those of earlier downloads, and how many there are for each reason."""
    due: deque[Attempt] = deque()
    reasons: Counter[str] = Counter()
    for student in ledger.students():
        for attempt in ledger.attempts(student):
            if reason := ", ".join(attempt.reasons_to_grade(now, sandbox=sandbox)) or (
                "on request" if regrade else ""
            ):
                due.append(attempt)
                reasons[reason] += 1
    return due, reasons


def _log_run(ledger: "Ledger", reasons: Counter[str], moves: "list[Move]") -> None:
    line = partial(Change, kind="grading", assignment=ledger.assignment.name, who=current_user())
    ledger.book.record(
        *(line(reason=f"graded {number} ({reason})") for reason, number in reasons.items()),
        *(
            line(student=move.student, reason=f"{move.before} to {move.after} ({move.reason})")
            for move in moves
        ),
    )


def _grade(
    pool: Grades,
    due: deque[Attempt],
    ledger: "Ledger",
    now: dict[str, str],
    outputs: "Outputs | None",
    advance: Callable[[], None],
) -> None:
    """Empties `due` as it goes, so that an attempt is not held both as it was and as it is."""
    from grader.insight.fingerprint import fingerprint

    book = ledger.book
    remaining = Counter(attempt.student for attempt in due)

    def pairs() -> Iterator[tuple[tuple[Attempt, Submission], Submission]]:
        while due:
            attempt = due.popleft()
            submission = book.submission(attempt)
            yield (attempt, submission), submission

    for (attempt, submission), result in pool.grade(pairs()):
        student = attempt.student
        code = fingerprint(result, submission.files)
        ledger.update(book.store_result(attempt, result, now, code), result)
        remaining[student] -= 1
        if outputs and not remaining[student]:
            outputs.write_student(ledger.standing(student))
        advance()
