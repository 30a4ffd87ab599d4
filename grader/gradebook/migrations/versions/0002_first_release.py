"""The format of grader 0.1.0, the oldest that opens. A new file gets its tables from `schema` instead."""

revision = "0002"
down_revision = None
