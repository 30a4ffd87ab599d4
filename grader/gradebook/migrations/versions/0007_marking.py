"""Marks, rubrics and regrade requests, and what markers need in order to share the work."""

from alembic import op

revision = "0007"
down_revision = "0006"

_STATEMENTS = """
CREATE INDEX ix_results_graded_at ON results (graded_at);
CREATE TABLE rubrics (assignment TEXT NOT NULL, part TEXT NOT NULL, rubric BLOB NOT NULL,
    PRIMARY KEY (assignment, part));
CREATE TABLE marks (id INTEGER NOT NULL PRIMARY KEY, assignment TEXT NOT NULL, part TEXT NOT NULL,
    answer TEXT NOT NULL, attempt INTEGER REFERENCES attempts (id), content BLOB, marker TEXT NOT NULL,
    source TEXT NOT NULL, at TEXT NOT NULL, batch INTEGER NOT NULL, replaces INTEGER REFERENCES marks (id),
    in_force BOOLEAN NOT NULL, undone_by TEXT, undone_at TEXT);
CREATE INDEX ix_marks_answer ON marks (assignment, part, answer);
CREATE INDEX ix_marks_marker ON marks (assignment, marker);
CREATE INDEX ix_marks_batch ON marks (batch);
CREATE TABLE claims (assignment TEXT NOT NULL, part TEXT NOT NULL, marker TEXT NOT NULL,
    answer TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (assignment, part, marker));
CREATE TABLE shares (assignment TEXT NOT NULL, marker TEXT NOT NULL, parts JSON NOT NULL,
    sections JSON NOT NULL, PRIMARY KEY (assignment, marker));
CREATE TABLE flags (assignment TEXT NOT NULL, part TEXT NOT NULL, answer TEXT NOT NULL, marker TEXT NOT NULL,
    colleague TEXT NOT NULL, note TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (assignment, part, answer));
CREATE TABLE saved_comments (assignment TEXT NOT NULL, part TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (assignment, part, text));
CREATE TABLE regrade_requests (id INTEGER NOT NULL PRIMARY KEY, assignment TEXT NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts (id), part TEXT NOT NULL, reason TEXT NOT NULL,
    at TEXT NOT NULL, marker TEXT, points_before TEXT NOT NULL, reply TEXT, replied_by TEXT, replied_at TEXT,
    points_after TEXT);
CREATE INDEX ix_regrade_requests_assignment ON regrade_requests (assignment)
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";"):
        op.get_bind().exec_driver_sql(statement)
