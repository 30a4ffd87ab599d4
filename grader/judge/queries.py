"""SQL for checks: a solution's last query, running a query on the author's database, and `same_rows`."""

import marshal
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.judge import query_process
from grader.judge.compare import Difference, Tolerance, difference
from grader.judge.conversation import Conversation
from grader.judge.formatting import is_pandas
from grader.judge.matchers import Matcher, _tolerance
from grader.judge.probing import ask, fail
from grader.sandbox.parent.supervision import MAX_SLOWDOWN, Stopped

SECONDS = 5
MAX_QUERY_LENGTH = 100_000

_PROBLEMS = {
    "invalid": "The query is not valid SQL for this database, or is more than one statement.",
    "refused": "The query must be one SELECT, which only reads the database.",
    "failed": "The query stops with an error on other rows of the same tables.",
    "size": "The query needs too much memory, or gives far too many rows. Does a join lack its condition?",
    "time": "The query takes too long. Does a join lack its condition?",
}


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    parameters: dict[str, Any]  # The value of each `:name`.
    columns: list[str]
    values: list[Any] | None

    @property
    def rows(self) -> Any:
        """What it gave on the solution's own database, as a DataFrame."""
        if self.values is None:
            fail("The query stops with an error.")
        return _frame(self.columns, self.values)


class Queries:
    """The `sql` fixture."""

    def __init__(self, student: Conversation, reference: Conversation) -> None:
        self._student, self._reference = student, reference

    @cached_property
    def student(self) -> Query:
        return _last_query(self._student)

    @cached_property
    def reference(self) -> Query:
        return _last_query(self._reference)

    @staticmethod
    def run(query: Any, database: str | Path, *, seconds: int = SECONDS) -> Any:
        """The rows, as a DataFrame that `same_rows` never quotes."""
        text, parameters = (query.text, query.parameters) if isinstance(query, Query) else (query, {})
        if not isinstance(text, str):
            fail("The answer is not the text of a query.")
        is_plain = all(
            type(value) in (str, bytes, int, float, bool, type(None)) for value in parameters.values()
        )
        if len(text) > MAX_QUERY_LENGTH or not is_plain:
            fail(_PROBLEMS["invalid"])
        path = Path(database).absolute()
        try:
            with path.open("rb"):  # This also shows the grader that the check depends on the file.
                status = path.stat()
        except OSError as error:
            raise GraderError(f"the database {database} cannot be read: {error.strerror}.") from None
        # Nothing is written beside an immutable database, not even a lock.
        order = marshal.dumps((f"{path.as_uri()}?mode=ro&immutable=1", text, parameters, int(seconds)))
        ending, content = marshal.loads(_ran(order, int(seconds), (status.st_mtime_ns, status.st_size)))
        if ending == "unreadable":
            raise GraderError(f"the database {database} cannot be read: {content}.")
        if ending != "rows":
            fail(_PROBLEMS[ending], content[:200])
        frame = _frame(*content)
        frame.attrs["is_private"] = True
        return frame


@lru_cache(maxsize=4)  # The reference's query comes up again for every student.
def _ran(order: bytes, seconds: int, version: object) -> bytes:
    command = [sys.executable, "-I", "-S", query_process.__file__]
    try:
        done = subprocess.run(command, input=order, capture_output=True, timeout=MAX_SLOWDOWN * seconds)
    except subprocess.TimeoutExpired:
        if sys.platform == "win32":  # It has no other limit on one long step.
            return marshal.dumps(("time", ""))
        raise Stopped("machine", "The machine was too busy to run the query. Use fewer --jobs.") from None
    if sys.platform != "win32" and done.returncode == -signal.SIGXCPU:
        return marshal.dumps(("time", ""))
    if done.returncode:
        raise GraderError(f"the process that runs a query ended with status {done.returncode}.")
    return done.stdout


def _last_query(conversation: Conversation) -> Query:
    reply = ask(conversation, "query")
    if reply is None:
        fail("No query was run with %sql or %%sql for this question.")
    text, parameters, columns, rows = reply
    named = {str(name): value for name, value in parameters.items()}
    return Query(str(text), named, [*map(str, columns)], rows)


def _frame(columns: list[str], rows: list[Any]) -> Any:
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)


def same_rows(
    expected: Any,
    *,
    order_by: str | Sequence[str] = (),
    names: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
) -> Any:
    """The same rows in any order, or with the `order_by` columns in the same order: ties may fall either way.

    Columns are matched by name if the names agree, and else by position, unless `names=True` requires them.
    """
    right, tolerance = _table(expected), _tolerance(rtol, atol)
    if right is None:
        raise GraderError("same_rows needs a query, a DataFrame or a list of rows.")
    headings, keys = _headings(right), [order_by] if isinstance(order_by, str) else order_by
    if unknown := [key for key in keys if key.casefold() not in headings]:
        raise GraderError(f"same_rows is to order by {unknown[0]}, which is not among the expected columns.")
    sorted_by = [headings.index(key.casefold()) for key in keys]

    def compare(got: Any) -> Difference | None:
        mine = _table(got)
        if mine is None:
            return Difference("The answer is not a table of rows.")
        found = _rows_differ(mine, right, sorted_by, names, tolerance)
        is_private = mine.attrs.get("is_private") or right.attrs.get("is_private")
        return Difference(found.summary) if found and is_private else found

    return Matcher("rows", compare, tolerance, unique=False)


def _rows_differ(
    mine: Any, right: Any, sorted_by: list[int], names: bool, tolerance: Tolerance
) -> Difference | None:
    own, due = _headings(mine), _headings(right)
    if len(own) != len(due) and own and due:  # An empty list does not say what its columns are.
        return Difference(
            "The rows have the wrong number of columns.", f"got {len(own)}, expected {len(due)}."
        )
    if sorted(own) == sorted(due) and len(set(due)) == len(due):
        mine = mine.iloc[:, [own.index(name) for name in due]]
    elif names and own != due:
        return Difference("The columns have the wrong names.", f"expected {', '.join(due)}.")
    if len(mine) != len(right):
        summary = f"There are too {'few' if len(mine) < len(right) else 'many'} rows."
        return Difference(summary, f"got {len(mine)}, expected {len(right)}.")
    if not len(right):
        return None
    mine, right = (table.set_axis(range(len(due)), axis=1).reset_index(drop=True) for table in (mine, right))
    if found := difference(mine, right, Tolerance(tolerance.rtol, tolerance.atol, ordered=False)):
        return Difference("The rows hold wrong values.", found.detail)
    if sorted_by and difference(mine[sorted_by], right[sorted_by], tolerance):
        return Difference("The rows are right, but in the wrong order.")
    return None


def _table(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, Query):
        return value.rows
    if isinstance(value, list) and all(isinstance(row, tuple | list) for row in value):
        return pd.DataFrame(value)
    return value if is_pandas(value, "DataFrame") else None


def _headings(table: Any) -> list[str]:
    return [str(name).casefold() for name in table.columns]
