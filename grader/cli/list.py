"""`grader list`"""

import json
from pathlib import Path

import click

from grader.cli.options import course_root_option, json_option
from grader.course.listing import listing


@click.command("list")
@json_option
@course_root_option
def command(course: Path, as_json: bool) -> None:
    """List the course's topics and assignments.

    \b
    Example:
      grader list --json
    """
    contents = listing(course)
    topics, assignments = contents["topics"], contents["assignments"]
    if as_json:
        click.echo(json.dumps(topics))
        return
    lines, unit = [click.style(contents["title"], bold=True)], None
    names = [*(topic["id"] for topic in topics), *(assignment["name"] for assignment in assignments)]
    width = max(map(len, names), default=0)
    for topic in topics:
        if topic["unit"] != unit:
            unit = topic["unit"]
            lines += ["", click.style(unit or "Topics", bold=True)]
        counts = f"{len(topic['tasks'])} tasks, {topic['questions']} questions"
        lines.append(f"  {topic['id']:{width}}  {topic['title']} {click.style(f'({counts})', dim=True)}")
    if assignments:
        lines += ["", click.style("Assignments", bold=True)]
    for assignment in assignments:
        due = f" (due {assignment['due']})" if assignment["due"] else ""
        lines.append(f"  {assignment['name']:{width}}  {assignment['title']}{due}")
    click.echo("\n".join(lines))
