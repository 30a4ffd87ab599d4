"""`grader verify`"""

import click

from grader.authoring import verify
from grader.cli.options import complete_topic, course_option, jobs_option
from grader.course.folder import Course

_COLOURS = {"problem": "red", "advice": "yellow", "survivor": "yellow"}


@click.command("verify")
@click.argument("topics", metavar="[TOPIC]...", nargs=-1, shell_complete=complete_topic)
@click.option("--seeds", type=click.IntRange(min=1), default=10, show_default=True, help="Secrets to try.")
@click.option(
    "--mutate", is_flag=True, help="Also list small changes to the reference that no check notices."
)
@click.option("--write-stubs", is_flag=True, help="First bring exercises/ up to date.")
@click.option("--store-downloads", is_flag=True, help="First save a copy of what each notebook downloads.")
@jobs_option
@course_option
def command(
    topics: tuple[str, ...],
    seeds: int,
    mutate: bool,
    write_stubs: bool,
    store_downloads: bool,
    jobs: int | None,
    course: Course,
) -> None:
    """Prove that a course's checks and quizzes are sound.

    Right solutions must earn every point; stubs and do-nothing code none; and each mistake must lose points
    and be named. Exits 1 if there is a problem.

    \b
    Example:
      grader verify simple_regression --mutate
    """
    chosen = [course.topic(topic).id for topic in topics] or course.topic_ids
    if not topics:
        course.check_names()
    if store_downloads:
        _store_downloads(course, chosen)
        course = Course(course.root)  # Its notebooks have changed.
    if write_stubs:
        verify.write_stubs(course, chosen)
    problems = mutants = survivors = 0
    for verdict in verify.verify(course, chosen, seeds=seeds, mutate=mutate, jobs=jobs):
        failed = verdict.count("problem")
        click.echo(
            f"{click.style('FAIL', 'red') if failed else click.style('ok  ', 'green')} {verdict.topic}"
        )
        for finding in verdict.findings:
            click.echo(f"     {click.style(finding.kind, _COLOURS[finding.kind])}: {finding.text}")
        problems += failed
        mutants += verdict.mutants
        survivors += verdict.count("survivor")
    click.echo(f"Topics: {len(chosen)}. Seeds: {seeds}. Problems: {problems}.")
    if mutants:
        click.echo(
            f"The checks noticed {mutants - survivors} of {mutants} mutants ({1 - survivors / mutants:.1%})."
        )
    if problems:
        raise SystemExit(1)


def _store_downloads(course: Course, topics: list[str]) -> None:
    from grader.authoring.downloads import store_downloads
    from grader.errors import CannotConfine

    course.require_reference()
    for topic in (topic for topic in topics if course.topic(topic).is_notebook):
        try:
            found = store_downloads(course.root, topic)
        except CannotConfine:  # The code is the author's own.
            found = store_downloads(course.root, topic, confined=False)
        for url, name in found.stored.items():
            click.echo(f"Stored {url} as reference/{topic}/{name}")
        for url, remedy in found.missing.items():
            click.echo(f"Could not store {url}: {remedy}")
