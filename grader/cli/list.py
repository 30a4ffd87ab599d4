"""`grader list`"""

import json
import re
from typing import Any

import click

from grader.cli.options import course_option, json_option
from grader.course.folder import Course
from grader.files import decode_text

# Comments and strings are matched too, so that a label inside one is passed over.
_LABEL = re.compile(
    r"""\n(@(?:grader\.)?question\b)|#[^\n]*|"{3}.*?"{3}|'{3}.*?'{3}|"[^"\n]*"|'[^'\n]*'""", re.S
)


@click.command("list")
@json_option
@course_option
def command(course: Course, as_json: bool) -> None:
    """List the course's topics and assignments.

    \b
    Example:
      grader list --json
    """
    units = {topic: unit.title for unit in course.config.units for topic in unit.topics}
    topics: list[dict[str, Any]] = [
        {
            "id": topic,
            "title": title,
            "unit": units.get(topic, ""),
            "tasks": tasks,
            "questions": _count_questions(course, topic),
        }
        for topic in course.topic_ids
        for title, tasks in [_outline(course, topic)]
    ]
    assignments = [course.assignment(name) for name in course.config.assignments]
    if as_json:
        click.echo(json.dumps(topics))
        return
    lines, unit = [click.style(course.config.title, bold=True)], None
    width = max(map(len, [*course.topic_ids, *course.config.assignments]), default=0)
    for topic in topics:
        if topic["unit"] != unit:
            unit = topic["unit"]
            lines += ["", click.style(unit or "Topics", bold=True)]
        counts = f"{len(topic['tasks'])} tasks, {topic['questions']} questions"
        lines.append(f"  {topic['id']:{width}}  {topic['title']} {click.style(f'({counts})', dim=True)}")
    if assignments:
        lines += ["", click.style("Assignments", bold=True)]
    for assignment in assignments:
        due = f" (due {assignment.deadline:%Y-%m-%d %H:%M %Z})" if assignment.deadline else ""
        lines.append(f"  {assignment.name:{width}}  {assignment.title}{due}")
    click.echo("\n".join(lines))


def _outline(course: Course, topic_id: str) -> tuple[str, list[str]]:
    """The title and the tasks' names. Most of the time to read a notebook topic goes on what a list does not need."""
    if course.handout or course.solution_path(topic_id).suffix == ".py":
        topic = course.topic(topic_id)
        return topic.title, [task.name for task in topic.tasks]
    from grader.course.notebook_topic import title_and_lesson

    master = course.master(topic_id)
    return title_and_lesson(master)[0], [question.settings.name for question in master.questions]


def _count_questions(course: Course, topic_id: str) -> int:
    """By their labels. Parsing every quiz would take a quarter of the command's time."""
    path = course.reference / topic_id / "quiz.py"
    source = decode_text(path.read_bytes()) if path.is_file() else None
    return sum(map(bool, _LABEL.findall(f"\n{source or ''}")))
