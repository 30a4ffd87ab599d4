"""A course's table of contents. Reading every topic takes a while, so it is kept until a file changes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from grader.files import user_folder, write_file

Listing = dict[str, Any]  # `title`, and lists of `topics` and `assignments`.


def listing(root: Path) -> Listing:
    sources = [Path(__file__), root / "course.toml", *root.glob(".grader/*")]
    sources += sorted(
        path
        for name in ("solution.py", "solution.ipynb", "quiz.py")
        for path in root.glob(f"reference/*/{name}")
    )
    stamp = [f"{path} {status.st_mtime_ns} {status.st_size}" for path in sources for status in [path.stat()]]
    kept = user_folder() / "listings" / f"{crc32(bytes(root)):08x}.json"
    with suppress(OSError, ValueError, KeyError):
        contents: Listing = json.loads(kept.read_bytes())
        if contents["stamp"] == stamp:
            return contents
    contents = {"stamp": stamp, **_read(root)}
    with suppress(OSError):
        write_file(kept, json.dumps(contents))
    return contents


def _read(root: Path) -> Listing:
    from grader.course.folder import Course

    course = Course(root)
    units = {topic: unit.title for unit in course.config.units for topic in unit.topics}
    return {
        "title": course.config.title,
        "topics": [
            {
                "id": topic.id,
                "title": topic.title,
                "unit": units.get(topic.id, ""),
                "tasks": [task.name for task in topic.tasks],
                "questions": len(course.question_names(topic.id)),
            }
            for topic in map(course.topic, course.topic_ids)
        ],
        "assignments": [
            {
                "name": assignment.name,
                "title": assignment.title,
                "deadline": assignment.deadline and assignment.deadline.strftime("%Y-%m-%d %H:%M %Z"),
            }
            for assignment in map(course.assignment, course.config.assignments)
        ],
    }
