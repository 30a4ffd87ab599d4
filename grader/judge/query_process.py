"""Runs one untrusted query on a database that it may only read. This is a program, and imports nothing of ours.

It has a process of its own because SQLite's limit on memory holds for a whole process, and because one step of
a query can take any time.
"""

import marshal
import sqlite3
import sys
import time
from typing import Any

MAX_HEAP_BYTES = 256 << 20
MAX_VALUE_BYTES = 1 << 20
MAX_RESULT_BYTES = 64 << 20
STEPS_BETWEEN_LOOKS = 10_000

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")


def answer(uri: str, query: str, parameters: dict[str, Any], seconds: int) -> tuple[str, Any]:
    """How it ended, and the columns and rows or else SQLite's words."""
    refused = []

    def authorize(action: int, first: str | None, second: str | None, *rest: str | None) -> int:
        if action in _READING and not (action == sqlite3.SQLITE_FUNCTION and second in _UNSAFE_FUNCTIONS):
            return sqlite3.SQLITE_OK
        refused.append(action)
        return sqlite3.SQLITE_DENY

    try:
        connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        connection.executescript(
            f"PRAGMA hard_heap_limit = {MAX_HEAP_BYTES}; PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_master"
        )
        # Setting up a table-valued function looks like a write, so it is done before the rules apply.
        connection.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')")
    except sqlite3.Error as error:
        return "unreadable", str(error)
    connection.text_factory = lambda content: content.decode(errors="replace")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.set_authorizer(authorize)
    connection.set_progress_handler(lambda: time.process_time() > seconds, STEPS_BETWEEN_LOOKS)
    try:
        # Compiling reads no row, so its complaints hold none. Those of a run may quote any value.
        connection.execute(f"EXPLAIN {query}", parameters)
    except (sqlite3.Error, ValueError, OverflowError, MemoryError) as error:
        return ("refused", "") if refused else ("invalid", str(error))
    try:
        cursor, rows, size = connection.execute(query, parameters), [], 0
        for row in cursor:
            rows.append(row)
            if (size := size + sys.getsizeof(row) + sum(map(sys.getsizeof, row))) > MAX_RESULT_BYTES:
                return "size", ""
    except (MemoryError, sqlite3.DataError):
        return "size", ""
    except sqlite3.Error:
        return "time" if time.process_time() > seconds else "refused" if refused else "failed", ""
    if cursor.description is None:
        return "refused", ""
    return "rows", ([column[0] for column in cursor.description], rows)


if __name__ == "__main__":
    order = marshal.loads(sys.stdin.buffer.read())
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (order[-1] + 1, order[-1] + 2))
    sys.stdout.buffer.write(marshal.dumps(answer(*order)))
