"""What the server knows of learning management systems, and the grades on their way there."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from grader.gradebook.schema import Moment, Points, metadata

# Times in these tables are in UTC, so that they compare as text. Ids are in forms and logins under way, so
# none is used again.
platforms = Table(
    "lti_platforms",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("issuer", Text, nullable=False),
    Column("client_id", Text, nullable=False),
    Column("login_url", Text, nullable=False),
    Column("token_url", Text, nullable=False),
    Column("keys_url", Text, nullable=False),
    Column("audience", Text, nullable=False),
    Column("address", Text, nullable=False),  # This server's, as the platform knows it.
    Column("paused_until", Moment),  # By its rate limit.
    UniqueConstraint("issuer", "client_id"),
    sqlite_autoincrement=True,
)

# What may be used once: an invitation is listed until it is used, and a launch from then on.
tickets = Table(
    "lti_tickets",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("expires_at", Moment, nullable=False),
)

courses = Table(
    "lti_courses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform", Integer, ForeignKey("lti_platforms.id", ondelete="CASCADE"), nullable=False),
    Column("deployment", Text, nullable=False),
    Column("context", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("asked_by", Text, nullable=False),
    Column("connected", Boolean, nullable=False),
    Column("members_url", Text),
    Column("columns_url", Text),
    Column("sections_link", Text),  # An activity for which the platform tells each member's sections.
    Column("read_at", Moment),
    Column("problem", Text),
    UniqueConstraint("platform", "deployment", "context"),
    sqlite_autoincrement=True,
)

members = Table(
    "lti_members",
    metadata,
    Column("course", Integer, ForeignKey("lti_courses.id", ondelete="CASCADE"), primary_key=True),
    Column("user", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("ids", JSON, nullable=False),
    Column("section", Text, nullable=False),
    Column("listed_as", Text),  # Their role in the platform's list of members.
    Column("launched_as", Text),  # Their role in their latest launch.
    Column("launched_at", Moment),
)

# The columns of the platform's gradebook, which LTI calls line items.
columns = Table(
    "lti_columns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("course", Integer, ForeignKey("lti_courses.id", ondelete="CASCADE"), nullable=False),
    Column("url", Text, nullable=False),
    Column("assignment", Text, nullable=False),
    sqlite_autoincrement=True,
)

# The queue. A cell of a column has one row, so a newer grade takes the place of one that still waits.
grades = Table(
    "lti_grades",
    metadata,
    Column("column_id", Integer, ForeignKey("lti_columns.id", ondelete="CASCADE"), primary_key=True),
    Column("user", Text, primary_key=True),
    Column("score", Points),  # None empties the cell.
    Column("maximum", Points, nullable=False),
    Column("submitted_at", Moment),
    Column("changed_at", Moment, nullable=False),
    Column("state", Text, nullable=False),
    Column("was_posted", Boolean, nullable=False),  # Any grade for this cell, whether or not it arrived.
    Column("arrived_at", Moment),  # Of the latest that did.
    Column("arrived_work", Moment),  # When the work of that one was handed in.
    Column("tries", Integer, nullable=False),
    Column("due_at", Moment, index=True),  # None unless it waits.
    Column("problem", Text, nullable=False),
)
