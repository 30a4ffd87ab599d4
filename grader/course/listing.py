"""A course's table of contents."""

from pathlib import Path
from typing import Any

from grader.course.folder import Course


def listing(root: Path) -> dict[str, Any]:
    """`title`, and lists of `topics` and `assignments`."""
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
