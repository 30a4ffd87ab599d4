"""Rows refer to people in place of ids, teams are stored, and the log alone says what is released."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from alembic import op
from msgspec import MsgspecError, msgpack
from sqlalchemy import Connection

revision = "0005"
down_revision = "0004"

_RESHAPE = """
CREATE TABLE people (id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE outside_ids (person INTEGER NOT NULL REFERENCES people (id), kind TEXT NOT NULL,
    value TEXT NOT NULL, PRIMARY KEY (person, kind, value));
CREATE TABLE teams (id INTEGER NOT NULL PRIMARY KEY, assignment TEXT NOT NULL, name TEXT NOT NULL,
    UNIQUE (assignment, name));

CREATE TEMP TABLE seen AS SELECT assignment, student FROM students
    UNION SELECT assignment, student FROM attempts
    UNION SELECT assignment, student FROM changes WHERE student IS NOT NULL
    UNION SELECT assignment, student FROM drafts
    UNION SELECT '', person FROM links WHERE role = 'student';
CREATE TEMP TABLE numbered (id INTEGER PRIMARY KEY, role TEXT, value TEXT, UNIQUE (role, value));
INSERT INTO numbered (role, value) SELECT 'student', student FROM seen UNION SELECT role, person FROM links;
INSERT INTO people SELECT id, '' FROM numbered;
INSERT INTO outside_ids SELECT id, replace(role, 'student', 'roster'), value FROM numbered;
CREATE TEMP VIEW who AS SELECT id AS person, value AS student FROM numbered WHERE role = 'student';

ALTER TABLE students RENAME TO old_students;
CREATE TABLE students (assignment TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people (id),
    student TEXT NOT NULL, first_id TEXT NOT NULL, name TEXT,
    PRIMARY KEY (assignment, person), UNIQUE (student, assignment));
INSERT INTO students SELECT assignment, person, student, student, name
    FROM seen JOIN who USING (student) LEFT JOIN old_students USING (assignment, student);
UPDATE people SET name = named.name FROM (SELECT person, max(name) AS name FROM students
    WHERE name IS NOT NULL GROUP BY person) AS named WHERE named.person = people.id;
DROP TABLE old_students;

ALTER TABLE drafts RENAME TO old_drafts;
CREATE TABLE drafts (assignment TEXT NOT NULL, person INTEGER NOT NULL REFERENCES people (id),
    question TEXT NOT NULL, answer TEXT NOT NULL, handed_in TEXT NOT NULL, saved_at TEXT NOT NULL,
    PRIMARY KEY (assignment, person, question));
INSERT INTO drafts SELECT assignment, person, question, answer, handed_in, saved_at
    FROM old_drafts JOIN who USING (student);
DROP TABLE old_drafts;

ALTER TABLE links RENAME TO old_links;
CREATE TABLE links (person INTEGER NOT NULL PRIMARY KEY REFERENCES people (id), digest TEXT,
    issued_at TEXT NOT NULL, used_at TEXT);
INSERT INTO links SELECT id, digest, issued_at, used_at
    FROM old_links JOIN numbered ON numbered.role = old_links.role AND value = person;
DROP TABLE old_links;
CREATE INDEX ix_links_digest ON links (digest);

ALTER TABLE attempts ADD COLUMN person INTEGER REFERENCES people (id);
ALTER TABLE attempts ADD COLUMN team INTEGER REFERENCES teams (id);
UPDATE attempts SET person = (SELECT person FROM who WHERE who.student = attempts.student);
DROP INDEX ix_attempts_student;
CREATE INDEX ix_attempts_person ON attempts (person);

ALTER TABLE changes ADD COLUMN person INTEGER REFERENCES people (id);
ALTER TABLE changes ADD COLUMN disclosed BOOLEAN;
ALTER TABLE changes ADD COLUMN shown_draw INTEGER;
UPDATE changes SET person = (SELECT person FROM who WHERE who.student = changes.student);
UPDATE changes SET disclosed = (reason = 'full feedback released'), shown_draw = 0 WHERE kind = 'release'
"""

_TIDY = """
DROP VIEW who; DROP TABLE seen; DROP TABLE numbered;
ALTER TABLE attempts DROP COLUMN student;
ALTER TABLE changes DROP COLUMN student;
ALTER TABLE assignments DROP COLUMN released
"""


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _RESHAPE.split(";"):
        connection.exec_driver_sql(statement)
    for row in connection.exec_driver_sql("SELECT * FROM assignments").all():
        _store_teams(connection, row)
        _log_what_was_shown(connection, row)
    for statement in _TIDY.split(";"):
        connection.exec_driver_sql(statement)


def _store_teams(connection: Connection, assignment: Any) -> None:
    """Until now, a team was those with equal work under one label."""
    together: dict[tuple[str, str], list[Any]] = {}
    for row in connection.exec_driver_sql(
        "SELECT id, student, label, digest FROM attempts WHERE assignment = ? AND NOT withdrawn",
        (assignment.name,),
    ):
        together.setdefault((row.label, row.digest), []).append(row)
    for (name, _), rows in together.items():
        if name and len({row.student for row in rows}) > 1:
            key = (assignment.name, name)
            connection.exec_driver_sql("INSERT OR IGNORE INTO teams (assignment, name) VALUES (?, ?)", key)
            connection.exec_driver_sql(
                "UPDATE attempts SET team = (SELECT id FROM teams WHERE assignment = ? AND name = ?) WHERE id = ?",
                [(*key, row.id) for row in rows],
            )


def _log_what_was_shown(connection: Connection, assignment: Any) -> None:
    """Only the manifest beside the outputs said whether `grade --reveal` was in force."""
    folder = Path(connection.exec_driver_sql("PRAGMA database_list").all()[0].file).parent
    revealed = False
    with suppress(OSError, MsgspecError):
        revealed = msgpack.decode((folder / assignment.name / ".manifest").read_bytes()).get("reveal", False)
    if revealed:
        connection.exec_driver_sql(
            "INSERT INTO changes (at, who, kind, assignment, members, reason, comment, disclosed, shown_draw) "
            "SELECT coalesce(min(at), ?), 'grader', 'reveal', ?, '[]', 'answers were shown before the upgrade', "
            "'', 1, 0 FROM changes WHERE kind = 'release' AND assignment = ?",
            (datetime.now(UTC).isoformat(), assignment.name, assignment.name),
        )
