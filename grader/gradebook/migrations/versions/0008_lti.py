"""Learning management systems, their courses and members, and the queue of grades for them."""

from alembic import op

revision = "0008"
down_revision = "0007"

_STATEMENTS = """
CREATE TABLE lti_platforms (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, issuer TEXT NOT NULL, client_id
    TEXT NOT NULL, login_url TEXT NOT NULL, token_url TEXT NOT NULL, keys_url TEXT NOT NULL, audience TEXT
    NOT NULL, address TEXT NOT NULL, paused_until TEXT, UNIQUE (issuer, client_id));
CREATE TABLE lti_tickets (digest TEXT NOT NULL, expires_at TEXT NOT NULL, PRIMARY KEY (digest));
CREATE TABLE lti_courses (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, platform INTEGER NOT NULL,
    deployment TEXT NOT NULL, context TEXT NOT NULL, title TEXT NOT NULL, asked_by TEXT NOT NULL, connected
    BOOLEAN NOT NULL, members_url TEXT, columns_url TEXT, sections_link TEXT, read_at TEXT, problem TEXT,
    UNIQUE (platform, deployment, context), FOREIGN KEY(platform) REFERENCES lti_platforms (id) ON DELETE
    CASCADE);
CREATE TABLE lti_members (course INTEGER NOT NULL, user TEXT NOT NULL, name TEXT NOT NULL, email TEXT NOT
    NULL, ids JSON NOT NULL, section TEXT NOT NULL, listed_as TEXT, launched_as TEXT, launched_at TEXT,
    PRIMARY KEY (course, user), FOREIGN KEY(course) REFERENCES lti_courses (id) ON DELETE CASCADE);
CREATE TABLE lti_columns (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, course INTEGER NOT NULL, url TEXT
    NOT NULL, assignment TEXT NOT NULL, FOREIGN KEY(course) REFERENCES lti_courses (id) ON DELETE CASCADE);
CREATE TABLE lti_grades (column_id INTEGER NOT NULL, user TEXT NOT NULL, score TEXT, maximum TEXT NOT NULL,
    submitted_at TEXT, changed_at TEXT NOT NULL, state TEXT NOT NULL, was_posted BOOLEAN NOT NULL,
    arrived_at TEXT, arrived_work TEXT, tries INTEGER NOT NULL, due_at TEXT, problem TEXT NOT NULL, PRIMARY
    KEY (column_id, user), FOREIGN KEY(column_id) REFERENCES lti_columns (id) ON DELETE CASCADE);
CREATE INDEX ix_lti_grades_due_at ON lti_grades (due_at)
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";"):
        op.get_bind().exec_driver_sql(statement)
