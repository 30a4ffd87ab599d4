"""A course's table of contents. Reading every topic takes a while, so it is kept until a file changes."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, cast
from zlib import crc32

from grader.files import decode_text, user_folder, write_file

if TYPE_CHECKING:
    from grader.course.folder import Course

_SOURCES = ("course.toml", ".grader/handout", "reference/*/solution.*", "reference/*/quiz.py")
# Comments and strings are matched too, so that a label inside one is passed over.
_LABEL = re.compile(
    r"""\n(@(?:grader\.)?question\b)|#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*'""", re.S
)


class ListedTopic(TypedDict):
    id: str
    title: str
    unit: str
    tasks: list[str]
    questions: int


class ListedAssignment(TypedDict):
    name: str
    title: str
    due: str | None


class Listing(TypedDict):
    title: str
    topics: list[ListedTopic]
    assignments: list[ListedAssignment]


def listing(root: Path) -> Listing:
    # Upgrading the grader changes this file's time.
    sources = [Path(__file__), *sorted(path for pattern in _SOURCES for path in root.glob(pattern))]
    stamp = [
        f"{path} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        for path in sources
        if path.is_file()
        for status in [path.stat()]
    ]
    kept = user_folder() / "listings" / f"{crc32(bytes(root)):08x}.json"
    with suppress(OSError, TypeError, ValueError):
        stamp_then, stored = json.loads(kept.read_bytes())
        if stamp_then == stamp:
            return cast(Listing, stored)
    contents = _read(root)
    with suppress(OSError):
        write_file(kept, json.dumps([stamp, contents]))
    return contents


def _read(root: Path) -> Listing:
    from grader.course.folder import Course

    course = Course(root)
    units = {topic: unit.title for unit in course.config.units for topic in unit.topics}
    topics = [
        ListedTopic(
            id=topic,
            title=title,
            unit=units.get(topic, ""),
            tasks=tasks,
            questions=_count_questions(course, topic),
        )
        for topic in course.topic_ids
        for title, tasks in [_outline(course, topic)]
    ]
    assignments = [
        ListedAssignment(
            name=each.name,
            title=each.title,
            due=f"{each.deadline:%Y-%m-%d %H:%M %Z}" if each.deadline else None,
        )
        for each in map(course.assignment, course.config.assignments)
    ]
    return Listing(title=course.config.title, topics=topics, assignments=assignments)


def _outline(course: "Course", topic_id: str) -> tuple[str, list[str]]:
    """The title and the tasks' names. Most of the time to read a notebook topic goes on what a list does not need."""
    if course.handout or course.solution_path(topic_id).suffix == ".py":
        topic = course.topic(topic_id)
        return topic.title, [task.name for task in topic.tasks]
    from grader.course.notebook_topic import title_and_lesson

    master = course.master(topic_id)
    return title_and_lesson(master)[0], [question.settings.name for question in master.questions]


def _count_questions(course: "Course", topic_id: str) -> int:
    """By their labels. Parsing every quiz would take a quarter of the command's time."""
    path = course.reference / topic_id / "quiz.py"
    source = decode_text(path.read_bytes()) if path.is_file() else None
    return sum(map(bool, _LABEL.findall(f"\n{source or ''}")))
