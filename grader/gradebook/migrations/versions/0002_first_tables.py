"""The tables of grader 0.1.0, the oldest format that opens."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, LargeBinary, Text

revision = "0002"
down_revision = None


def upgrade() -> None:
    op.create_table("settings", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
    op.create_table(
        "sheets",
        Column("assignment", Text, primary_key=True),
        Column("file_name", Text, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "students",
        Column("assignment", Text, primary_key=True),
        Column("student", Text, primary_key=True),
        Column("name", Text, nullable=False),
    )
    op.create_table(
        "assignments",
        Column("name", Text, primary_key=True),
        Column("released", Boolean, nullable=False, server_default="0"),
        Column("download", LargeBinary),
    )
    op.create_table(
        "works",
        Column("digest", Text, primary_key=True),
        Column("problem", Text),
        Column("files", LargeBinary, nullable=False),
    )
    op.create_table(
        "attempts",
        Column("id", Integer, primary_key=True),
        Column("assignment", Text, ForeignKey("assignments.name"), nullable=False),
        Column("student", Text, nullable=False, index=True),
        Column("name", Text, nullable=False),
        Column("digest", Text, ForeignKey("works.digest"), nullable=False),
        Column("arrival", Integer, nullable=False),
        Column("submitted_at", Text),
        Column("marked_late", Boolean, nullable=False),
        Column("label", Text, nullable=False),
        Column("address", Text),
        Column("uploaded", Boolean, nullable=False),
        Column("stored_at", Text, nullable=False),
    )
    op.create_table(
        "results",
        Column("attempt", Integer, ForeignKey("attempts.id"), primary_key=True),
        Column("graded_at", Text, nullable=False),
        Column("error", Text),
        Column("outcome", LargeBinary, nullable=False),
        Column("fingerprint", LargeBinary),
        Column("result", LargeBinary, nullable=False),
    )
    op.create_table(
        "changes",
        Column("id", Integer, primary_key=True),
        Column("at", Text, nullable=False),
        Column("who", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("assignment", Text, nullable=False, index=True),
        Column("student", Text),
        Column("part", Text),
        Column("behaviour", Text),
        Column("members", JSON, nullable=False),
        Column("attempt", Integer, ForeignKey("attempts.id")),
        Column("newest_attempt", Integer, ForeignKey("attempts.id")),
        Column("score", Text),
        Column("time", Text),
        Column("reason", Text, nullable=False),
        Column("comment", Text, nullable=False),
        Column("undoes", Integer, ForeignKey("changes.id")),
    )
    op.create_table(
        "links",
        Column("role", Text, primary_key=True),
        Column("person", Text, primary_key=True),
        Column("digest", Text, index=True),
        Column("issued_at", Text, nullable=False),
        Column("used_at", Text),
    )
    op.create_table(
        "sessions",
        Column("digest", Text, primary_key=True),
        Column("link", Text, nullable=False, index=True),
        Column("started_at", Text, nullable=False),
    )
    op.create_table(
        "drafts",
        Column("assignment", Text, primary_key=True),
        Column("student", Text, primary_key=True),
        Column("question", Text, primary_key=True),
        Column("answer", Text, nullable=False),
        Column("handed_in", Text, nullable=False),
        Column("saved_at", Text, nullable=False),
    )
