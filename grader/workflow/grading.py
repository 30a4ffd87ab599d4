"""Grading a class. This starts the judges, and `class_run` does the rest."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.engine.conditions import conditions
from grader.engine.pool import Pool
from grader.engine.snapshot import snapshot
from grader.errors import GraderError
from grader.workflow.judges import GradingOptions, GradingPool, Judges
from grader.workflow.lock import exclusive
from grader.workflow.manifest import read_manifest
from grader.workflow.staff import ProgressListener

if TYPE_CHECKING:
    from grader.workflow.summary import Summary


def grade_class(
    course: Course,
    assignment: Assignment,
    submissions: Path,
    out: Path,
    options: GradingOptions | None = None,
    *,
    pool: GradingPool | None = None,
    progress: ProgressListener | None = None,
) -> "Summary":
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
        if options.dry_run:
            book_folder = Path(resources.enter_context(TemporaryDirectory(prefix="grader-dry-run-")))
        else:
            book_folder = out
            resources.enter_context(exclusive(folder, progress.waiting))
        last = read_manifest(folder)
        # Grading uses a copy of the course, so that an edit during the run changes no result.
        frozen = resources.enter_context(snapshot(course, assignment))
        now = conditions(frozen, assignment)

        def make_pool() -> AbstractContextManager[GradingPool]:
            if pool:
                return nullcontext(pool)
            private = (submissions, out, book_folder, options.roster, options.times)
            protect = [path.resolve() for path in private if path and path.exists()]
            make: Callable[..., AbstractContextManager[GradingPool]] = Pool
            if options.scheduler:
                from grader.cluster.pool import Cluster

                make = partial(Cluster, options.scheduler, tell=progress.notice)
            return make(
                frozen, assignment, secret, jobs=options.jobs, sandbox=options.sandbox, protect=protect
            )

        judges = resources.enter_context(Judges(make_pool))
        if options.regrade or last.conditions != now:
            judges.started()
        # The judges need a second or two, and can start while the gradebook and the reports are imported.
        from grader.workflow.class_run import ClassRun

        run = ClassRun(course, assignment, out, options, now, judges, progress)
        return run.run(submissions, book_folder, secret, last)
