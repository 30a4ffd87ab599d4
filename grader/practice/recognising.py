"""Under which key a progress file keeps a course, although its title and its folder may change.

The file's `courses` table lists where each key's course was last seen. Equal ids settle the matter, and so do
different ones. Without ids, a course must hold what was practised under the key, and have kept its title or its
folder, or else the old folder must be gone.
"""

import os
import secrets
import sqlite3
from pathlib import Path
from typing import NamedTuple

from grader.course.config import Config
from grader.course.folder import Course


class CourseLocation(NamedTuple):
    id: str  # Empty if the course has none.
    title: str
    handout: str  # Its assignment. A handout's checks prove less, so it is counted apart from the course.
    folder: bytes


def course_key(database: sqlite3.Connection, course: Course, *, is_only_course: bool) -> str:
    """`is_only_course` is for a server's file, which serves one course wherever that is."""
    now = _location_of(course)
    seen = [
        (key, CourseLocation(*rest))
        for key, *rest in database.execute("SELECT * FROM courses ORDER BY rowid")
    ]
    for key, then in seen:
        if then == now:
            return str(key)
    taken = {key for key, then in seen if then.id and now.id and then.id != now.id}
    likeness = {
        (key, then): _likeness(then, now, is_only_course)
        for key, then in reversed(seen)
        if key not in taken and bool(then.handout) == bool(now.handout)
    }
    # Format 1 kept progress under the title, and knew no more of a course than where the work lay.
    titles = [
        key for [key] in database.execute("SELECT key FROM former_titles").fetchall() if key not in taken
    ]
    former = now.title + (f": {now.handout}" if now.handout else "")
    unclaimed = [key for key in titles if key not in dict(seen)]
    ranked = [pair for pair in sorted(likeness, key=likeness.__getitem__, reverse=True) if likeness[pair]]
    same_id = [key for key, then in ranked if now.id and then.id == now.id]
    candidates = [
        *(key for key, then in ranked if then.handout == now.handout),
        *(key for key in titles if key == former),
        *(key for key in unclaimed if is_only_course or _was_worked_on_in(database, key, course)),
        *(key for key, _ in ranked),
    ]
    key = next(
        (key for key in candidates if key in same_id or _holds_what_was_practised(database, key, course)),
        secrets.token_hex(8),
    )
    # A place that this course has left must not lead another course to its progress.
    left = [then.folder for other, then in seen if other == key and not _is_course(then.folder)]
    database.executemany(
        "DELETE FROM courses WHERE key = ? AND folder = ?", [(key, at) for at in (*left, now.folder)]
    )
    database.execute("INSERT INTO courses VALUES (?, ?, ?, ?, ?)", (key, *now))
    return str(key)


def _location_of(course: Course) -> CourseLocation:
    handout = course.handout
    own_id = handout.course_id if handout else "built-in" if course.is_built_in else course.config.id
    return CourseLocation(
        own_id, course.config.title, handout.assignment if handout else "", bytes(course.root)
    )


def _likeness(then: CourseLocation, now: CourseLocation, is_only_course: bool) -> int:
    """0 for another course; otherwise the higher, the surer."""
    if now.id and then.id == now.id:
        return 8
    same_title = then.title == now.title != Config().title  # Every course without a title has that one.
    may_have_moved = is_only_course or (then.id != "built-in" and not _is_course(then.folder))
    return 4 * (then.folder == now.folder) + 2 * same_title + may_have_moved


def _is_course(folder: bytes) -> bool:
    return os.path.isfile(os.path.join(folder, b"course.toml"))  # noqa: PTH113, PTH118 - Path may raise.


def _holds_what_was_practised(database: sqlite3.Connection, key: str, course: Course) -> bool:
    """Whether the course has any of the key's topics, and most of what was practised in those."""
    query = """SELECT topic, name FROM answers WHERE course = :key UNION SELECT topic, name FROM tasks
        WHERE course = :key UNION SELECT topic, '' FROM topics WHERE course = :key"""
    parts = [part for part in database.execute(query, {"key": key}) if part[0] in course.topic_ids]
    known = {
        topic: {*(task.name for task in course.topic(topic).tasks), *course.question_names(topic)}
        for topic in {topic for topic, name in parts if name}
    }
    kept = [name in known[topic] for topic, name in parts if name]
    return bool(parts) and 2 * sum(kept) >= len(kept)


def _was_worked_on_in(database: sqlite3.Connection, key: str, course: Course) -> bool:
    """Whether the nearest course around some work of the key is this one."""
    for [file] in database.execute(
        "SELECT file FROM topics WHERE course = ? AND file NOT NULL", (key,)
    ).fetchall():
        folders = Path(os.fsdecode(file)).parents
        if next((folder for folder in folders if _is_course(bytes(folder))), None) == course.root:
            return True
    return False
