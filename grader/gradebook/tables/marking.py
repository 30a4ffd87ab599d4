"""The tables of marking by people. `answer` is always the key of an answer's content."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from grader.gradebook.schema import Moment, Points, metadata, results

# It tells at once whether anything has been graded since markers' lists were made.
Index("ix_results_graded_at", results.c.graded_at)

# A question has a row from its first mark or edit on. Until then the author's file is its rubric.
rubrics = Table(
    "rubrics",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("rubric", LargeBinary, nullable=False),
)

# Every mark that was ever given. Only `in_force` and the two columns of an undo are altered.
marks = Table(
    "marks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, nullable=False),
    Column("part", Text, nullable=False),
    Column("answer", Text, nullable=False),
    # Set in a mark for one student alone. It names them by their work, which follows a change of roster.
    Column("attempt", Integer, ForeignKey("attempts.id")),
    Column("content", LargeBinary),  # None where a mark was taken away.
    Column("marker", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("batch", Integer, nullable=False),  # Equal for marks that were saved together.
    Column("replaces", Integer, ForeignKey("marks.id")),
    Column("in_force", Boolean, nullable=False),
    Column("undone_by", Text),
    Column("undone_at", Moment),
    Index("ix_marks_answer", "assignment", "part", "answer"),
    Index("ix_marks_marker", "assignment", "marker"),
    Index("ix_marks_batch", "batch"),
)

# The answer that each marker has open.
claims = Table(
    "claims",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("marker", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("at", Moment, nullable=False),
)

# What each marker is to mark. An empty list stands for all.
shares = Table(
    "shares",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("marker", Text, primary_key=True),
    Column("parts", JSON, nullable=False),
    Column("sections", JSON, nullable=False),
)

flags = Table(
    "flags",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("answer", Text, primary_key=True),
    Column("marker", Text, nullable=False),
    Column("colleague", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("at", Moment, nullable=False),
)

saved_comments = Table(
    "saved_comments",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("text", Text, primary_key=True),
)

regrade_requests = Table(
    "regrade_requests",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("assignment", Text, nullable=False, index=True),
    Column("attempt", Integer, ForeignKey("attempts.id"), nullable=False),
    Column("part", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("at", Moment, nullable=False),
    Column("marker", Text),  # None where it is for the instructor.
    Column("points_before", Points, nullable=False),
    Column("reply", Text),
    Column("replied_by", Text),
    Column("replied_at", Moment),
    Column("points_after", Points),
)
