"""SQLite's failures in words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.errors import GraderError

# Advice by SQLite's primary result code. Any other code means a bug here, so it keeps its traceback.
_DAMAGED = "It is damaged, or is not a gradebook. Restore it from a backup, or choose another --out."
_NO_ROOM = "The disk may be full. Make room and run the command again: nothing that was stored is lost."
_NO_ACCESS = "Check that you may write to it and to its folder, and that the disk has room."
_REMEDIES = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that, then run the command again.",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns the failures of SQLite that a user can put right into messages."""
    try:
        yield
    except Exception as error:
        remedy = _REMEDIES.get(_code(error))
        if remedy is None:
            raise
        raise GraderError(f"{path}: {getattr(error, 'orig', error)}. {remedy}") from error


def is_busy(error: Exception) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def _code(error: Exception) -> int:
    cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF
