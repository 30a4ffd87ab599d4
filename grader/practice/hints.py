"""Which task a hint should be for."""

from grader.course.folder import Course
from grader.course.topic import Task
from grader.errors import GraderError, did_you_mean
from grader.records import Result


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
