"""`grader list`"""

import json
from typing import Any

import click

from grader.cli.options import course_option, json_option
from grader.course.folder import Course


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
            "id": topic.id,
            "title": topic.title,
            "unit": units.get(topic.id, ""),
            "tasks": [task.name for task in topic.tasks],
            "questions": len(course.question_names(topic.id)),
        }
        for topic in map(course.topic, course.topic_ids)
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
