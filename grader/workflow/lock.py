"""One command at a time works on an assignment's outputs."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import sleep

from grader.gradebook.faults import explained, is_busy

LOCK_FILE = ".lock"


@contextmanager
def exclusive(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Waits for whoever holds the folder. SQLite's file lock works everywhere and ends with its process."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / LOCK_FILE
    with explained(path), closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        if not _take(connection):
            on_wait()
            while not _take(connection):  # SQLite's own wait would be deaf to Ctrl-C.
                sleep(0.1)
        yield


def _take(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
        return False
    return True
