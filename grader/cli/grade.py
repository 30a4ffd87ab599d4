"""`grader grade`"""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from grader.cli import options
from grader.cli.progress_bar import ProgressBar
from grader.cluster.connection import Scheduler
from grader.course.folder import Course
from grader.workflow.grading import grade_class
from grader.workflow.judges import GradingOptions

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@options.assignment_argument
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@options.out_option("graded", "the gradebook, grades and reports")
@options.roster_option
@click.option("--times", type=_FILE, help="A sheet of submission times, for a download that has none.")
@options.jobs_option
@click.option("--reveal", is_flag=True, help="Put scored inputs and quiz keys in the students' reports.")
@options.no_sandbox_option
@click.option("--regrade", is_flag=True, help="Grade every attempt again, even if nothing has changed.")
@click.option("--no-shortcuts", is_flag=True, help="Grade again, with no cell spared or call batched.")
@click.option("--dry-run", is_flag=True, help="Show whose score would move, and store nothing.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on a Dask cluster, as in tls://head:8786.")
@click.option("--tls-ca-file", type=_FILE, help="The certificate of the cluster's authority.")
@click.option("--tls-cert", type=_FILE, help="Your certificate for the cluster.")
@click.option("--tls-key", type=_FILE, help="The key of your certificate.")
@options.course_option
def command(
    course: Course, assignment: str, submissions: Path, out: Path, no_sandbox: bool, **settings: Any
) -> None:
    """Grade a class and write its reports.

    SUBMISSIONS is an LMS's bulk download, or a folder or zip with one file, folder or zip for each student.
    Running again grades only what has changed, and says whose score moved and why.

    \b
    Example:
      grader grade simple_regression submissions.zip --roster class.csv
    """
    tls_files = [settings.pop(name) for name in ("tls_ca_file", "tls_cert", "tls_key")]
    if settings["scheduler"] is not None:
        settings["scheduler"] = Scheduler(settings["scheduler"], *tls_files)
    elif any(tls_files):
        raise click.UsageError("The --tls options are for a cluster. Name it with --scheduler.")
    resolved = course.assignment(assignment)
    if settings.pop("no_shortcuts"):
        resolved, settings["regrade"] = replace(resolved, shortcuts=False), True
    try:
        with ProgressBar() as progress:
            chosen = GradingOptions(sandbox=not no_sandbox, **settings)
            summary = grade_class(course, resolved, submissions, out, chosen, progress=progress)
    except KeyboardInterrupt:
        kept = "Nothing was stored." if settings["dry_run"] else "Run the same command to carry on from here."
        click.echo(f"\nStopped. {kept}", err=True)
        raise click.exceptions.Exit(130) from None
    # These import the gradebook, which would have kept the judges from starting.
    from grader.cli.accommodate import update_other_assignments
    from grader.cli.staff_view import show_summary

    show_summary(summary)
    if not settings["dry_run"]:
        update_other_assignments(course, out, assignment)
