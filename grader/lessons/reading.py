"""A topic's lesson, for whatever shows it."""

import json
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from grader.course.folder import Course
from grader.course.notebook_stubs import notebook_text
from grader.course.stubs import stub_notebook
from grader.engine.one_request import NoAnswer, ask_once
from grader.errors import GraderError
from grader.lessons.stored import Lesson, source_digest, source_path, stored_lesson

_MOST_SECONDS = 120


class LessonRequest(Struct, frozen=True):
    course: str
    topic: str


class LessonReply(Struct, frozen=True):
    lesson: Lesson | None = None
    fault: str = ""


def has_own_lesson(course: Course, topic_id: str) -> bool:
    """Without `lesson.md`, the text that opens the solution is the lesson."""
    return source_path(course, topic_id).is_file()


def lesson_of(course: Course, topic_id: str) -> Lesson:
    """One that was edited since it was stored is run now, so that nobody reads a stale one."""
    if not has_own_lesson(course, topic_id):
        return Lesson([course.topic(topic_id).lesson])
    return stored_lesson(course, topic_id) or _run_once(
        course.root, topic_id, source_digest(course, topic_id)
    )


def notebook_with_lesson(course: Course, topic_id: str) -> str:
    """The stub as a notebook. The lesson's code is text there, so it never runs with a student's work."""
    stub, topic = stub_notebook(course, topic_id), course.topic(topic_id)
    if topic.is_notebook or not has_own_lesson(course, topic_id):
        return stub
    lesson, title = lesson_of(course, topic_id), f"# {topic.title}"
    summary, *tasks = json.loads(stub)["cells"]
    addresses = [figure.address for figure in lesson.figures]
    texts = [title, *(Lesson([block]).markdown(addresses) for block in lesson.blocks)]
    cells = [summary | {"id": f"lesson-{at}", "source": text} for at, text in enumerate(texts, 1)]
    summary["source"] = "## In short" + summary["source"].removeprefix(title)
    return notebook_text([*cells, summary, *tasks])


@lru_cache(maxsize=64)
def _run_once(root: Path, topic_id: str, digest: str) -> Lesson:
    return run_apart(root, topic_id)


def run_apart(root: Path, topic_id: str) -> Lesson:
    request = LessonRequest(str(root), topic_id)
    try:
        reply = ask_once("grader.lessons.running", request, LessonReply, _MOST_SECONDS)
    except TimeoutError:
        raise GraderError(
            f"The lesson of {topic_id} ran for over {_MOST_SECONDS} s. Shorten its code."
        ) from None
    except NoAnswer as how:
        raise GraderError(f"The process that runs the lesson of {topic_id} {how}") from None
    if reply.lesson is None:
        raise GraderError(reply.fault)
    return reply.lesson
