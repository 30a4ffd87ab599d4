"""`grader hint`"""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import click

from grader.cli.options import course_option
from grader.course.folder import Course
from grader.course.topic import Task
from grader.practice.checker import Checker
from grader.practice.hints import give_hints, mending, task_in_need, task_named
from grader.practice.progress import Progress
from grader.practice.terminal import Terminal
from grader.practice.work import find_work, work_in
from grader.records import Cause


@click.command("hint")
@click.argument("what", metavar="[TASK|FILE]", required=False)
@course_option
def command(what: str | None, course: Course) -> None:
    """Give one more hint each time, for the first task that fails or for the one that you name.

    After the author's hints comes a small change that mends your code, if one is found.

    \b
    Example:
      grader hint
      grader hint correlation
    """
    progress = Progress(course)
    with ExitStack() as resources:

        @cache
        def checker(*topics: str) -> Checker:
            return resources.enter_context(Checker(course, [*topics]))

        work = None
        if what is None or what in course.topic_ids or Path(what).exists():
            work = find_work(course, what)
            result = checker(*work.topics).submit(work.read()).result()
            checker(*work.topics).record(result, work.folder)
            found = task_in_need(course, result)
            if {task.status for task in result.tasks} - {"passed", "unmarked"} == {"not_checked"}:
                click.echo("No task fails. This hint is for one that is not checked here, and may be right.")
        else:
            found = task_named(course, what, progress.history().topics)
        if found is None:
            click.echo("Every task passes, so you need no hint. Go on with: grader practice")
            return
        topic, task = found

        def mend(task: Task) -> Cause | None:
            own = None if course.handout else work or work_in(course, Path.cwd(), topic)
            return mending(checker(*own.topics), own, task) if own else None

        give_hints(Terminal(), task, progress.take_hint((topic, task.name)), mend)
