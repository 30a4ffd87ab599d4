"""Which task a hint should be for, and the last hint: the change that mends the code."""

from collections.abc import Callable

from grader.course.folder import Course
from grader.course.topic import Task
from grader.errors import GraderError, did_you_mean
from grader.practice.checker import Checker
from grader.practice.terminal import Terminal
from grader.practice.work import OwnWork
from grader.records import Cause, Result


def give_hints(terminal: Terminal, task: Task, requests: int, mend: Callable[[Task], Cause | None]) -> None:
    """The author's come first. `mend` is asked only once they have all been given."""
    cause = mend(task) if requests > len(task.hints) else None
    terminal.hints(task, len(task.hints) if cause else requests)
    if cause:
        where = "; ".join(map(str, cause.places))
        terminal.say(f"Last hint for {task.name}: with this change, it passes every check ({where}).", "bold")
        terminal.markdown(f"~~~~diff\n{cause.edit}\n~~~~")


def mending(checker: Checker, work: OwnWork, task: Task) -> Cause | None:
    """The cause of a task's failure, if an edit has shown it."""
    files = work.read()
    return cause_with_edit(checker.explained(files, checker.submit(files).result(), task.name))


def cause_with_edit(result: Result) -> Cause | None:
    return next((part.cause for part in result.tasks if part.cause and part.cause.edit), None)


def task_in_need(course: Course, result: Result) -> tuple[str, Task] | None:
    """The first task that fails, or else is still to do, or else was not checked; with its topic."""
    if result.status != "graded":
        raise GraderError(f"Your work could not be checked. {result.problem}")
    later = {"not_attempted": 1, "not_checked": 2}
    for part in sorted(result.tasks, key=lambda part: later.get(part.status, 0)):
        if part.status not in ("passed", "unmarked") and (task := course.topic(part.topic).task(part.name)):
            return part.topic, task
    return None


def task_named(course: Course, name: str, recent_topics: list[str]) -> tuple[str, Task]:
    """A task by its name, with its topic. Two topics may share a name, so the learner's own come first."""
    topics = [topic for topic in (*recent_topics, *course.topic_ids) if topic in course.topic_ids]
    for topic in topics:
        if task := course.topic(topic).task(name):
            return topic, task
    known = [*topics, *(task.name for topic in topics for task in course.topic(topic).tasks)]
    raise GraderError(f"There is no task, topic or file {name}.{did_you_mean(name, known)}")
