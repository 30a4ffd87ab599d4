"""When a question comes back, how much of a topic is mastered, and what to do next."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from statistics import fmean
from typing import NamedTuple

from fsrs import Card, Rating, Scheduler

from grader.course.folder import Course
from grader.course.topic import Task
from grader.errors import CourseError
from grader.practice.progress import History, PastAnswer, TaskState
from grader.practice.self_marking import own_credit, self_marked_parts
from grader.quiz.bank import QuestionSource, topic_questions

READY = 0.6  # The mastery of a topic from which those that build on it are offered.
PUT_OFF_SECONDS = 20 * 3600  # So that a task which is skipped is back at the same time tomorrow.

# A miss comes back after ten minutes. A right answer goes straight to intervals of days.
_STEPS = [timedelta(minutes=10)]
_SCHEDULER = Scheduler(learning_steps=_STEPS, relearning_steps=_STEPS, enable_fuzzing=False)


class Mastery(NamedTuple):
    topic: str
    title: str
    tasks_passed: int
    tasks: int
    questions_right: int  # When last asked.
    questions: int
    due: int
    share: float  # Of the points of its tasks, its questions and the answers that the learner marks.
    tasks_not_checked: int = 0


class Solve(NamedTuple):
    """The step of working on a task."""

    topic: str
    task: Task


class Ask(NamedTuple):
    """The step of answering a question."""

    source: QuestionSource
    is_review: bool


def due_at(answers: Sequence[PastAnswer]) -> float:
    """When a question should be asked again, by FSRS."""
    return _due_at(tuple(answers))


@lru_cache(maxsize=4096)
def _due_at(answers: tuple[PastAnswer, ...]) -> float:
    card = Card(card_id=0)
    for at, credit in answers:
        rating = Rating.Good if credit == 1 else Rating.Again
        card, _ = _SCHEDULER.review_card(card, rating, datetime.fromtimestamp(at, UTC))
    return card.due.timestamp()


def mastery(course: Course, history: History, topic_id: str, now: float) -> Mastery:
    topic, sources = course.topic(topic_id), topic_questions(course, topic_id)
    states = {
        task.name: history.tasks.get((topic_id, task.name), TaskState()) for task in topic.checked_tasks
    }
    passed = [task for task in topic.checked_tasks if states[task.name].passed]
    asked = {
        source: answers for source in sources if (answers := history.answers.get((topic_id, source.name)))
    }
    earned = sum(task.points for task in passed) + sum(
        source.points * answers[-1].credit for source, answers in asked.items()
    )
    possible = sum(task.points for task in topic.checked_tasks) + sum(source.points for source in sources)
    for part in self_marked_parts(course, topic_id):
        earned += part.max_score * (own_credit(history, part) or 0)
        possible += part.max_score
    return Mastery(
        topic_id,
        topic.title,
        len(passed),
        len(topic.checked_tasks),
        sum(answers[-1].credit == 1 for answers in asked.values()),
        len(sources),
        sum(due_at(answers) <= now for answers in asked.values()),
        float(earned / possible) if possible else 1.0,
        sum(state.not_checked for state in states.values()),
    )


def mastery_by_unit(course: Course, history: History, now: float) -> dict[str, list[Mastery]]:
    titles = {topic: unit.title for unit in course.config.units for topic in unit.topics}
    units: dict[str, list[Mastery]] = {}
    for topic in course.topic_ids:
        title = titles.get(topic, "Other topics" if titles else course.config.title)
        units.setdefault(title, []).append(mastery(course, history, topic, now))
    return units


def share_of(unit: list[Mastery]) -> float:
    return fmean(row.share for row in unit)


def next_step(
    course: Course, history: History, now: float, *, only: str | None = None, exercises: bool = True
) -> Solve | Ask | None:
    """Questions that are due, missed ones first; then a topic's tasks, and then its new questions.

    The topic is the latest unfinished one that the learner chose, or else the first that they are ready for.
    With `exercises` off, tasks are neither offered nor waited for.
    """
    due = [
        (answers[-1].credit == 1, due_at(answers), source.id, source)
        for source, answers in _asked(course, history, only)
        if due_at(answers) <= now
    ]
    if due:
        return Ask(min(due)[-1], is_review=True)
    for topic in [only] if only else _open_topics(course, history, now, exercises):
        if exercises and (task := next_task(course, history, topic, now)):
            return Solve(topic, task)
        for source in topic_questions(course, topic):
            if (topic, source.name) not in history.answers:
                return Ask(source, is_review=False)
    return None


def next_task(course: Course, history: History, topic: str, now: float) -> Task | None:
    for task in course.topic(topic).checked_tasks:
        state = history.tasks.get((topic, task.name), TaskState())
        if state.is_to_do and state.put_off_until <= now:
            return task
    return None


def next_due(course: Course, history: History, now: float, only: str | None = None) -> float | None:
    """The next time at which a question or a task that was put off comes back."""
    times = [due_at(answers) for _, answers in _asked(course, history, only)] + [
        state.put_off_until
        for (topic, _), state in history.tasks.items()
        if only in (None, topic) and state.is_to_do
    ]
    return min((time for time in times if time > now), default=None)


def prerequisites(course: Course) -> dict[str, list[str]]:
    """Each topic's prerequisites, in teaching order. A handout lacks the other assignments' topics."""
    graph = {
        topic: [before for before in course.config.prerequisites.get(topic, ()) if before in course.topic_ids]
        for topic in course.topic_ids
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = " > ".join(error.args[1])
        message = f"the prerequisites go in a circle: {circle}. Remove one of them."
        raise CourseError(course.root / "course.toml", None, message) from None
    return graph


def _asked(
    course: Course, history: History, only: str | None
) -> Iterator[tuple[QuestionSource, list[PastAnswer]]]:
    """The questions that were answered, and are still in the course."""
    for topic in {topic for topic, _ in history.answers if only in (None, topic)} & set(course.topic_ids):
        for source in topic_questions(course, topic):
            if answers := history.answers.get((topic, source.name)):
                yield source, answers


def _open_topics(course: Course, history: History, now: float, exercises: bool) -> Iterator[str]:
    @cache
    def is_ready(topic: str) -> bool:
        known = mastery(course, history, topic, now)
        return known.share >= READY or (not exercises and known.questions_right >= READY * known.questions)

    yield from (topic for topic in history.topics if topic in course.topic_ids)
    yield from (topic for topic, before in prerequisites(course).items() if all(map(is_ready, before)))
