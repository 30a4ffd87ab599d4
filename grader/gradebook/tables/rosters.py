"""Rosters that were uploaded, and wait for staff to confirm them."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from grader.gradebook.schema import metadata

offered_rosters = Table(
    "offered_rosters",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False),
    Column("assignment", Text, nullable=False),
    Column("file_name", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
