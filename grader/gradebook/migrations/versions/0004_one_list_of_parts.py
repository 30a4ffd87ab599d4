"""A stored result has one list of parts, each with its kind and title, in place of tasks and questions."""

import re
from typing import Any

from alembic import op
from msgspec import msgpack

revision = "0004"
down_revision = "0003"

_ABOUT_A_QUESTION = re.compile(r"Question \d+ \(([^/]+)/(\w+)\) has no points yet")


def upgrade() -> None:
    connection = op.get_bind()
    for attempt in connection.exec_driver_sql("SELECT attempt FROM results").scalars().all():
        row = connection.exec_driver_sql(
            "SELECT result, outcome FROM results WHERE attempt = ?", (attempt,)
        ).one()
        result, outcome = map(msgpack.decode, row)
        result.pop("format", None)
        result["parts"] = [task | {"kind": "task", "title": task["name"]} for task in result.pop("tasks", [])]
        result["parts"] += [
            question | {"kind": "question", "title": f"Question {number}"}
            for number, question in enumerate(result.pop("questions", []), 1)
        ]
        for note in (*result.get("notes", []), *outcome.get("staff_notes", [])):
            _name_the_part(note)
        connection.exec_driver_sql(
            "UPDATE results SET result = ?, outcome = ? WHERE attempt = ?",
            (msgpack.encode(result), msgpack.encode(outcome), attempt),
        )


def _name_the_part(note: dict[str, Any]) -> None:
    """Only its text said which question a note was about."""
    if found := _ABOUT_A_QUESTION.match(note["text"]):
        note["part"] = f"{found[1]}/quiz/{found[2]}"
