"""A roster's sections and groups are stored, rosters wait to be confirmed, and teams are formed."""

from alembic import op

revision = "0006"
down_revision = "0005"

_STATEMENTS = """
ALTER TABLE people ADD COLUMN section TEXT;
ALTER TABLE students ADD COLUMN section TEXT;
ALTER TABLE students ADD COLUMN group_name TEXT;
ALTER TABLE students ADD COLUMN sheet_id TEXT;
ALTER TABLE attempts ADD COLUMN sender TEXT NOT NULL DEFAULT '';
CREATE INDEX ix_attempts_team ON attempts (team);
ALTER TABLE changes ADD COLUMN team INTEGER REFERENCES teams (id);
ALTER TABLE changes ADD COLUMN together INTEGER;
CREATE TABLE offered_rosters (id INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, assignment TEXT NOT NULL,
    file_name TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE team_invitations (team INTEGER NOT NULL REFERENCES teams (id),
    person INTEGER NOT NULL REFERENCES people (id), sender INTEGER NOT NULL REFERENCES people (id),
    typed TEXT NOT NULL, PRIMARY KEY (team, person))
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";"):
        op.get_bind().exec_driver_sql(statement)
