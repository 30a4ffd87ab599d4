"""Unmatched work, each attempt's scored inputs, settled doubts, and what an override was out of."""

from fractions import Fraction
from typing import Any

from alembic import op
from msgspec import msgpack
from sqlalchemy import JSON, Boolean, Column, Connection, ForeignKey, Integer, Text, UniqueConstraint

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("attempts", Column("draw", Integer, nullable=False, server_default="0"))
    op.add_column("attempts", Column("withdrawn", Boolean, nullable=False, server_default="0"))
    op.add_column("changes", Column("out_of", Text))
    op.add_column("changes", Column("settles", JSON, nullable=False, server_default="[]"))
    op.create_table(
        "unmatched",
        Column("id", Integer, primary_key=True),
        Column("assignment", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("digest", Text, ForeignKey("works.digest")),
        Column("text", Text, nullable=False),
        Column("submitted_at", Text),
        Column("marked_late", Boolean, nullable=False),
        Column("address", Text),
        Column("draw", Integer, nullable=False),
        UniqueConstraint("assignment", "label", "digest"),
        sqlite_autoincrement=True,
    )
    connection = op.get_bind()
    _list_unmatched(connection)
    _give_overrides_their_worth(connection)


def _list_unmatched(connection: Connection) -> None:
    """Only a sentence was kept of each. Its files are stored when the download is next graded."""
    for name, packed in connection.exec_driver_sql(
        "SELECT name, download FROM assignments WHERE download IS NOT NULL"
    ).all():
        download = msgpack.decode(packed)
        for text in download.pop("unmatched", []):
            connection.exec_driver_sql(
                "INSERT INTO unmatched (assignment, label, text, marked_late, draw) VALUES (?, ?, ?, 0, 0)",
                (name, text.partition(" was not graded: ")[0], text),
            )
        connection.exec_driver_sql(
            "UPDATE assignments SET download = ? WHERE name = ?", (msgpack.encode(download), name)
        )


def _give_overrides_their_worth(connection: Connection) -> None:
    """From the student's own results, or else from a classmate's."""
    for number, assignment, student, part, score in connection.exec_driver_sql(
        "SELECT id, assignment, student, part, score FROM changes WHERE kind = 'override'"
    ).all():
        candidates = connection.exec_driver_sql(
            "SELECT id FROM attempts JOIN results ON attempt = id WHERE assignment = ? "
            "ORDER BY student = ? DESC, id DESC",
            (assignment, student),
        ).all()
        results = (
            connection.exec_driver_sql(
                "SELECT result FROM results WHERE attempt = ?", tuple(row)
            ).scalar_one()
            for row in candidates
        )
        worth = next(filter(None, (_worth(msgpack.decode(each), part) for each in results)), None)
        # A score above the worth shows that the points changed earlier. Policy leaves that to staff.
        if worth and Fraction(score) <= Fraction(worth):
            connection.exec_driver_sql("UPDATE changes SET out_of = ? WHERE id = ?", (worth, number))


def _worth(result: dict[str, Any], part: str | None) -> str | None:
    worths: dict[str | None, str] = {None: result["max_score"]}
    for field, between in (("tasks", "/"), ("questions", "/quiz/")):
        worths |= {
            each["topic"] + between + each["name"]: each["max_score"] for each in result.get(field, [])
        }
    return worths.get(part)
