"""Grading a class: store the work, grade what has no current result, and bring the outputs up to date."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol, TypeVar

from grader.cluster.connection import Scheduler
from grader.cluster.pool import Cluster
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret, secret_path
from grader.engine.conditions import conditions
from grader.engine.pool import Pool
from grader.engine.snapshot import snapshot
from grader.errors import GraderError
from grader.gradebook.database import copy_database
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE, Attempt, Change
from grader.insight.fingerprint import fingerprint
from grader.records import Result, Submission
from grader.report.templates import compile_reports
from grader.workflow.explaining import explain, waiting_for_causes
from grader.workflow.grade_changes import GradeChange, grade_changes
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.outputs import write_outputs
from grader.workflow.staff import ProgressListener, current_user
from grader.workflow.storing import store_class
from grader.workflow.summary import Summary, summarise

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


def grade_class(
    course: Course,
    assignment: Assignment,
    submissions: Path,
    out: Path,
    options: GradingOptions | None = None,
    *,
    pool: GradingPool | None = None,
    progress: ProgressListener | None = None,
) -> Summary:
    """Safe to repeat, and to stop at any moment. Without `pool`, one is started if there is work to grade."""
    course.require_reference()
    assignment.require_work()
    if submissions.resolve() in (out.resolve(), (out / assignment.name).resolve()):
        raise GraderError(
            f"The outputs would be mixed with the submissions in {submissions}. Choose another --out."
        )
    options, progress = options or GradingOptions(), progress or ProgressListener()
    secret, folder = course_secret(course), out / assignment.name
    with ExitStack() as resources:
        if options.dry_run:  # It does all that a real run does, on a copy of the gradebook.
            book_folder = Path(resources.enter_context(TemporaryDirectory(prefix="grader-dry-run-")))
            if (out / GRADEBOOK_FILE).is_file():
                copy_database(out / GRADEBOOK_FILE, book_folder / GRADEBOOK_FILE)
        else:
            book_folder = out
            resources.enter_context(exclusive(folder, progress.waiting))
        last = read_manifest(folder)
        # Grading uses a copy of the course, so that an edit during the run changes no result.
        frozen = resources.enter_context(snapshot(course, assignment))
        now = conditions(frozen, assignment)
        judges = resources.enter_context(ExitStack())

        @cache
        def started_pool() -> GradingPool:
            if pool:
                return pool
            private = (submissions, out, book_folder, options.roster, options.times)
            protect = [path.resolve() for path in private if path and path.exists()]
            start: Callable[..., AbstractContextManager[GradingPool]] = Pool
            if options.scheduler:
                start = partial(Cluster, options.scheduler, tell=progress.notice)
            return judges.enter_context(
                start(frozen, assignment, secret, jobs=options.jobs, sandbox=options.sandbox, protect=protect)
            )

        if options.regrade or last.conditions != now:
            started_pool()  # The judges need a second or two, and can start while the work is stored.
        book = resources.enter_context(Gradebook(book_folder))
        book.require_secret(secret.fingerprint, secret_path(course))
        store_class(
            book, course, assignment, submissions, roster=options.roster, times=options.times, ignore=[out]
        )
        ledger = Ledger(book, course, assignment)
        attempts = {each.id: each for student in ledger.students() for each in ledger.attempts(student)}
        if to_grade := attempts_to_grade(ledger, now, sandbox=options.sandbox, regrade=options.regrade):
            progress.start(len(to_grade))
            compile_reports(course.root)  # The judges are still starting.
            works = ((each, book.submission(each)) for each, _ in to_grade)
            for (attempt, work), result in started_pool().grade((pair, pair[1]) for pair in works):
                attempts[attempt.id] = book.store_result(
                    attempt, result, now, fingerprint(result, work.files)
                )
                progress.advance()
        if unexplained := [] if options.dry_run else waiting_for_causes(attempts.values()):
            explain(book, unexplained, started_pool().grade, {})
        if to_grade or unexplained:
            ledger = Ledger(book, course, assignment)
        judges.close()

        standings, reasons = list(ledger.standings()), Counter(reason for _, reason in to_grade)
        changes = grade_changes(last, standings, now)
        if not options.dry_run:
            _log_run(ledger, reasons, changes)
            write_outputs(ledger, standings, last, reveal=options.reveal, conditions=now)
        return summarise(ledger, standings, changes, reasons, None if options.dry_run else folder)


def attempts_to_grade(
    ledger: Ledger, now: dict[str, str], *, sandbox: bool, regrade: bool = False
) -> list[tuple[Attempt, str]]:
    """Each with its reason. Attempts from earlier downloads are included."""
    otherwise = "on request" if regrade else ""
    return [
        (attempt, reason)
        for student in ledger.students()
        for attempt in ledger.attempts(student)
        if (reason := ", ".join(attempt.reasons_to_grade(now, sandbox=sandbox)) or otherwise)
    ]


def _log_run(ledger: Ledger, reasons: Counter[str], changes: list[GradeChange]) -> None:
    line = partial(Change, kind="grading", assignment=ledger.assignment.name, who=current_user())
    ledger.book.record(
        *(line(reason=f"graded {number} ({reason})") for reason, number in reasons.items()),
        *(
            line(student=change.student, reason=f"{change.before} to {change.after} ({change.reason})")
            for change in changes
        ),
    )
