"""Grading a class: store the work, grade what has no current result, and bring the outputs up to date.

The judges take a second or two to start, so this module imports little until they have been set going.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret, secret_path
from grader.engine.snapshot import snapshot
from grader.errors import GraderError
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.staff import ProgressListener, current_user

if TYPE_CHECKING:
    from grader.cluster.connection import Scheduler
    from grader.gradebook.ledger import Ledger
    from grader.gradebook.store import Gradebook
    from grader.workflow.due_attempts import Grades
    from grader.workflow.grade_changes import GradeChange
    from grader.workflow.summary import Summary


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
    pool: "Grades | None" = None,
    progress: ProgressListener | None = None,
) -> "Summary":
    """Safe to repeat, and to stop at any moment. Without `pool`, judges are started if there is work:
    on the workers of `scheduler`, or else on this machine."""
    _check_places(course, assignment, submissions, out)
    progress = progress or ProgressListener()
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
        # Results are graded by this copy and stored under its conditions, whatever happens to the course.
        frozen = resources.enter_context(snapshot(course, assignment))
        judges = resources.enter_context(ExitStack())

        @cache
        def graders() -> "Grades":
            if pool:
                return pool
            protect = [
                path.resolve()
                for path in (submissions, out, book_folder, roster, times)
                if path and path.exists()
            ]
            if scheduler:
                from grader.cluster.pool import Cluster

                cluster = partial(Cluster, scheduler, frozen, assignment, secret, tell=progress.notice)
                return judges.enter_context(cluster(jobs=jobs, sandbox=sandbox, protect=protect))
            from grader.engine.pool import Pool

            return judges.enter_context(
                Pool(frozen, assignment, secret, jobs=jobs, sandbox=sandbox, protect=protect)
            )

        if regrade or not last.conditions:
            graders()
        from grader.engine.conditions import conditions

        now = conditions(frozen, assignment)
        if last.conditions != now:
            graders()

        from grader.gradebook.ledger import Ledger
        from grader.workflow.due_attempts import DueAttempts
        from grader.workflow.grade_changes import GradeChanges
        from grader.workflow.outputs import Outputs
        from grader.workflow.storing import store_class
        from grader.workflow.summary import Tally

        book = resources.enter_context(_open_book(out, book_folder))
        book.require_secret(secret.fingerprint, secret_path(course))
        store_class(book, course, assignment, submissions, roster=roster, times=times, ignore=[out])
        ledger = Ledger(book, course, assignment)
        due = DueAttempts(ledger, now, sandbox=sandbox, regrade=regrade)
        outputs = None
        if not dry_run:
            outputs = resources.enter_context(
                Outputs(ledger, folder, last, reveal=reveal, conditions=now, has_news=bool(due.reasons))
            )

        def students() -> Iterator[str]:
            if due.reasons:
                progress.start(due.reasons.total())
                yield from due.grade(graders(), progress.advance)
            else:
                yield from ledger.students()
            judges.close()

        grade_changes, tally = GradeChanges(last, now), Tally(ledger)
        for standing in map(ledger.standing, students()):
            grade_changes.add(standing)
            tally.add(standing)
            if outputs:
                outputs.add(standing)
        if outputs:
            _log_run(ledger, due.reasons, grade_changes.found)
            outputs.finish()
        return tally.summary(grade_changes.found, graded=due.reasons, folder=None if dry_run else folder)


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
    from grader.gradebook.stored import GRADEBOOK_FILE

    if folder != out and (out / GRADEBOOK_FILE).is_file():
        copy_database(out / GRADEBOOK_FILE, folder / GRADEBOOK_FILE)
    return Gradebook(folder)


def _log_run(ledger: "Ledger", reasons: Counter[str], grade_changes: "list[GradeChange]") -> None:
    from grader.gradebook.stored import Change

    line = partial(Change, kind="grading", assignment=ledger.assignment.name, who=current_user())
    ledger.book.record(
        *(line(reason=f"graded {number} ({reason})") for reason, number in reasons.items()),
        *(
            line(student=change.student, reason=f"{change.before} to {change.after} ({change.reason})")
            for change in grade_changes
        ),
    )
