"""Personal links, sessions and saved quiz answers."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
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
