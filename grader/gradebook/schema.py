"""The central tables. A feature's own are in `tables`. To change any, add a file to `migrations/versions`."""

from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

FORMAT = max(file.name[:4] for file in Path(__file__).with_name("migrations").glob("versions/[0-9]*.py"))


class Moment(TypeDecorator[datetime]):
    """A time with its offset, which SQLite's own date type would drop."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        if value is not None and value.tzinfo is None:
            raise ValueError(f"{value} has no time zone")
        return None if value is None else value.isoformat()

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


class DecidedMoment(Moment):
    """A time that staff typed. One at either end of the calendar is read as less remote, since it could
    not be put in another zone."""

    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        moment = super().process_result_value(value, dialect)
        return moment and min(max(moment, datetime(1000, 1, 1, tzinfo=UTC)), datetime(9000, 1, 1, tzinfo=UTC))


class Points(TypeDecorator[Fraction]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Fraction | None, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Fraction | None:
        return None if value is None else Fraction(value)


metadata = MetaData()

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# In `sheets` and `students`, the assignment "" stands for the whole course.
sheets = Table(
    "sheets",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("file_name", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),  # From the latest roster that gave one.
    Column("section", Text),  # From the latest roster that had sections.
)

# Every id, login and address that a person has had.
outside_ids = Table(
    "outside_ids",
    metadata,
    Column("person", Integer, ForeignKey("people.id"), primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("value", Text, primary_key=True),
)

# The id by which an assignment shows a person. Rows stay when a person leaves the roster.
students = Table(
    "students",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("person", Integer, ForeignKey("people.id"), primary_key=True),
    Column("student", Text, nullable=False),
    Column("first_id", Text, nullable=False),  # For seeds and keys, which must outlast a change of id.
    Column("name", Text),  # None for a person who is not on this roster.
    Column("section", Text),  # Both are None where the roster has no such column.
    Column("group_name", Text),
    Column("sheet_id", Text),  # In an assignment's own sheet, where the course's roster gives another.
    UniqueConstraint("student", "assignment"),
)

teams = Table(
    "teams",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, nullable=False),
    Column("name", Text, nullable=False),
    UniqueConstraint("assignment", "name"),
)

assignments = Table(
    "assignments",
    metadata,
    Column("name", Text, primary_key=True),
    Column("download", LargeBinary),
)

works = Table(
    "works",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("problem", Text),
    Column("files", LargeBinary, nullable=False),
)

# A team's hand-in has a row for each member, since deadlines and decisions are personal.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, ForeignKey("assignments.name"), nullable=False),
    Column("person", Integer, ForeignKey("people.id"), index=True),
    Column("team", Integer, ForeignKey("teams.id"), index=True),
    Column("name", Text, nullable=False),
    Column("digest", Text, ForeignKey("works.digest"), nullable=False),
    Column("arrival", Integer, nullable=False),
    Column("submitted_at", Moment),
    Column("marked_late", Boolean, nullable=False),
    Column("label", Text, nullable=False),
    Column("address", Text),
    Column("uploaded", Boolean, nullable=False),
    Column("stored_at", Moment, nullable=False),
    Column("draw", Integer, nullable=False, server_default="0"),
    Column("withdrawn", Boolean, nullable=False, server_default="0"),
    Column("sender", Text, nullable=False, server_default=""),
)

# The log refers to these by id, so an id is never used again.
unmatched = Table(
    "unmatched",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("digest", Text, ForeignKey("works.digest")),
    Column("text", Text, nullable=False),
    Column("submitted_at", Moment),
    Column("marked_late", Boolean, nullable=False),
    Column("address", Text),
    Column("draw", Integer, nullable=False),
    UniqueConstraint("assignment", "label", "digest"),
    sqlite_autoincrement=True,
)

results = Table(
    "results",
    metadata,
    Column("attempt", Integer, ForeignKey("attempts.id"), primary_key=True),
    Column("graded_at", Moment, nullable=False),
    Column("error", Text),
    Column("outcome", LargeBinary, nullable=False),
    Column("fingerprint", LargeBinary),
    Column("result", LargeBinary, nullable=False),  # Last, so that reading the others skips its pages.
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("who", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("assignment", Text, nullable=False, index=True),
    Column("person", Integer, ForeignKey("people.id")),
    Column("part", Text),
    Column("behaviour", Text),
    Column("members", JSON, nullable=False),
    Column("attempt", Integer, ForeignKey("attempts.id")),
    Column("newest_attempt", Integer, ForeignKey("attempts.id")),
    Column("score", Points),
    Column("time", DecidedMoment),
    Column("reason", Text, nullable=False),
    Column("comment", Text, nullable=False),
    Column("undoes", Integer, ForeignKey("changes.id")),
    Column("out_of", Points),
    Column("settles", JSON, nullable=False, server_default="[]"),
    Column("disclosed", Boolean),
    Column("shown_draw", Integer),
    Column("team", Integer, ForeignKey("teams.id")),
    Column("together", Integer),
)

# The course server's personal links. Only digests of tokens are kept. A revoked link keeps its row, without one.
links = Table(
    "links",
    metadata,
    Column("person", Integer, ForeignKey("people.id"), primary_key=True),
    Column("digest", Text, index=True),
    Column("issued_at", Moment, nullable=False),
    Column("used_at", Moment),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("link", Text, nullable=False, index=True),
    Column("started_at", Moment, nullable=False),
)

drafts = Table(
    "drafts",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("person", Integer, ForeignKey("people.id"), primary_key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("handed_in", Text, nullable=False),
    Column("saved_at", Moment, nullable=False),
)
