"""`grader check`"""

import time
from contextlib import closing, suppress
from functools import partial
from itertools import chain

import click
from rich.console import Console

from grader.cli.options import course_option, json_option
from grader.course.folder import Course
from grader.practice.checker import Checker, exit_code, saves, tried_first
from grader.practice.progress import Progress
from grader.practice.self_marking import own_points, self_marked_parts
from grader.practice.watching import Screen
from grader.practice.work import find_work
from grader.records import Result, documented_fields, for_student, to_json
from grader.report.terminal import show_result


@click.command("check")
@click.argument("file", required=False, type=click.Path())
@click.option("--watch", is_flag=True, help="Check again on each save, and show the first failing task.")
@click.option("--mark", is_flag=True, help="Then mark your own written answers, by their rubrics.")
@json_option
@course_option
@click.pass_context
def command(
    ctx: click.Context, file: str | None, watch: bool, mark: bool, as_json: bool, course: Course
) -> None:
    """Check your work and explain what fails.

    FILE is a script or notebook, or a topic. Without it, the work that you last saved in this folder is
    checked. The exit code is 1 while a task fails or is still to do, 2 if no task could be checked, and
    otherwise 0. In a handout, a task that no public example decides is "not checked", and does not fail.

    \b
    Example:
      grader check simple_regression.py --watch
    """
    if mark and (watch or as_json):
        raise click.UsageError("--mark asks you questions, so it goes with neither --watch nor --json.")
    work = find_work(course, file)
    first = work.read()
    code = 1
    redraws = watch and not as_json
    with (
        Checker(course, work.topics, jobs=2 if redraws else 1) as checker,
        closing(Screen(checker, partial(_show, watch=True))) as screen,
        suppress(*[KeyboardInterrupt] * watch),
    ):
        for files in chain([first], saves(work, first) if watch else ()):
            result = checker.submit(files).result()
            result = result if watch else checker.explained(files, result)
            code = exit_code(result)
            if as_json:
                click.echo(to_json(documented_fields(for_student(result))))
            elif redraws:
                screen.update(files, result)
            else:
                _show(result, watch=False)
            checker.record(result, work.folder)
    if mark:
        from grader.practice.own_marks import mark_own_answers

        mark_own_answers(course, result)
    elif not (watch or as_json) and any(self_marked_parts(course, topic) for topic in result.files):
        earned, out_of = own_points(course, Progress(course).history(), result.files)
        if out_of:
            click.echo(f"Your own latest marks give {earned:.3g} of {out_of:g}, which count towards mastery.")
        click.echo("Mark your written answers yourself, with: grader check --mark")
    ctx.exit(code)


def _show(result: Result, watch: bool) -> None:
    with Console(highlight=False) as console:
        if watch:
            console.clear()
        show_result(console, tried_first(result) if watch else result, first_failure_only=watch)
        if watch:
            console.print(
                f"Checked at {time.strftime('%X')}. Save to check again; Ctrl-C stops.\n", style="dim"
            )
        elif any(task.status in ("failed", "partial") for task in result.tasks):
            console.print("Stuck? Try: grader hint", style="dim")
