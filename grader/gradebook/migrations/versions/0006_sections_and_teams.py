"""A roster's sections and groups are stored."""

from alembic import op

revision = "0006"
down_revision = "0005"

_STATEMENTS = """
ALTER TABLE people ADD COLUMN section TEXT;
ALTER TABLE students ADD COLUMN section TEXT;
ALTER TABLE students ADD COLUMN group_name TEXT
"""


def upgrade() -> None:
    for statement in _STATEMENTS.split(";"):
        op.get_bind().exec_driver_sql(statement)
