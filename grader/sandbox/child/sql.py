"""Does what `%sql` and `%%sql` do in ipython-sql and JupySQL, for SQLite, without those packages."""

import re
import sqlite3
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.submission.jupyter import SqlCommand, sql_command

Namespace = dict[str, Any]

_TEMPLATE = re.compile(r"\{\{([^{}]++)\}\}")
_TOKEN = re.compile(r"""'[^']*+'|"[^"]*+"|--[^\n]*+|/\*.*?(?:\*/|$)|;|[^'";/-]++|.""", re.DOTALL)
_PERSISTING = {"persist": "fail", "append": "append", "persist-replace": "replace"}
_AUTOPANDAS = re.compile(r"SqlMagic\.autopandas\s*+=\s*+(\w++)")


class ResultSet(list[Any]):
    def __init__(self, keys: list[str], rows: list[tuple[Any, ...]]) -> None:
        super().__init__(map(namedtuple("Row", keys, rename=True)._make, rows))  # type: ignore[attr-defined]
        self.keys = self.field_names = keys

    def __getitem__(self, key: Any) -> Any:
        """By position, or by the value of the first column."""
        if not isinstance(key, str):
            return super().__getitem__(key)
        if len(found := [row for row in self if row[0] == key]) != 1:
            raise KeyError(key)
        return found[0]

    def dicts(self) -> Iterator[Namespace]:
        return (dict(zip(self.keys, row, strict=True)) for row in self)

    def dict(self) -> Namespace:
        return {key: tuple(row[at] for row in self) for at, key in enumerate(self.keys)}

    def DataFrame(self) -> Any:
        import pandas as pd

        return pd.DataFrame([*map(tuple, self)], columns=self.keys)


class _Parameters(dict[str, Any]):
    """Looks up each `:name` among the variables, and so learns which ones a query uses."""

    def __init__(self, variables: Namespace) -> None:
        self._variables = variables

    def __missing__(self, name: str) -> Any:
        value = self._variables[name]
        self[name] = value.item() if type(value).__module__ == "numpy" else value
        return self[name]


class SqlSession:
    def __init__(self) -> None:
        self._connections: dict[str, Any] = {}
        self._borrowed: dict[Any, Any] = {}  # From each of SQLAlchemy's engines.
        self._current: Any = None
        self._saved: dict[str, str] = {}
        self._autopandas = False
        self._last: tuple[str, Namespace, list[str], list[Any] | None] | None = None

    def last_query(self) -> object:
        """Its text, parameters, columns and rows. It has no rows if it failed."""
        return self._last

    def forget_query(self) -> None:
        self._last = None

    def configure(self, line: str) -> None:
        if setting := _AUTOPANDAS.match(line):
            self._autopandas = setting[1] in ("True", "1")

    def run(self, variables: Namespace, line: str, body: str, expand: Callable[[str], str]) -> Any:
        """`expand` fills in IPython's `$name` and `{name}`. JupySQL has `{{name}}` instead."""

        def filled(text: str) -> str:
            if not _TEMPLATE.search(text):
                return expand(text)
            return _TEMPLATE.sub(lambda field: str(eval(field[1].strip(), variables)), text)

        command = sql_command(filled(line), filled(body))
        text = self._connect(command, variables)
        options = command.options
        if "file" in options:
            text = f"{Path(options['file']).read_text(encoding='utf-8')}\n{text}"
        if modes := [mode for option, mode in _PERSISTING.items() if option in options]:
            name = text.strip().rstrip(";")
            index = "no-index" not in options
            variables[name].to_sql(name.lower(), self._connection(), if_exists=modes[0], index=index)
            return None
        statements = statements_in(text)
        if statements and "save" in options:
            self._saved[options["save"]] = statements[-1]
        result = None
        for statement in () if "no-execute" in options else statements:
            result = self._execute(self._with_saved(statement, options.get("save")), variables)
        return result.DataFrame() if self._autopandas and result is not None else result

    def _connect(self, command: SqlCommand, variables: Namespace) -> str:
        """To a URL, an alias, or a variable that holds a connection or an engine. Gives the SQL that is left."""
        name, text = (
            (command.url, command.text) if command.url else [*command.text.split(None, 1), "", ""][:2]
        )
        named: Any = variables.get(name)
        if isinstance(named, sqlite3.Connection):
            self._connections[name] = named
        elif type(named).__module__.startswith("sqlalchemy.engine"):
            if named not in self._borrowed:
                self._borrowed[named] = named.engine.raw_connection()
            self._connections[name] = self._borrowed[named].driver_connection
        elif command.url and name not in self._connections:
            self._connections[name] = _open(name)
        if name not in self._connections:
            return command.text
        self._current = self._connections[command.options.get("alias", name)] = self._connections[name]
        return text

    def _connection(self) -> Any:
        if self._current is None:
            raise RuntimeError("No database is open. Open one first, as in: %sql sqlite:///shop.db")
        return self._current

    def _with_saved(self, statement: str, own_name: str | None) -> str:
        """JupySQL's saved queries serve as tables. One may use those that were saved before it."""
        used: list[str] = []
        for name in reversed(self._saved):
            texts = (statement, *(self._saved[other] for other in used))
            if name != own_name and any(re.search(rf"(?i)\b{re.escape(name)}\b", text) for text in texts):
                used.insert(0, name)
        if not used:
            return statement
        tables = ", ".join(f'"{name}" AS ({self._saved[name]}\n)' for name in used)
        if own := re.match(r"(?i)\s*+WITH(?:\s++RECURSIVE)?\b", statement):
            return f"{own[0]} {tables}, {statement[own.end() :]}"
        return f"WITH {tables} {statement}"

    def _execute(self, statement: str, variables: Namespace) -> ResultSet:
        before, parameters = self._last, _Parameters(variables)
        self._last = (statement, {}, [], None)
        cursor = self._connection().execute(statement, parameters)
        rows, keys = [*map(tuple, cursor)], [column[0] for column in cursor.description or ()]
        self._last = (statement, dict(parameters), keys, rows) if keys else before
        with suppress(sqlite3.Error):
            self._current.commit()
        return ResultSet(keys, rows)


def _open(url: str) -> sqlite3.Connection:
    scheme, _, path = url.partition("://")
    if scheme.partition("+")[0] != "sqlite":
        raise RuntimeError(f"Only SQLite databases can be opened where your work is graded, not {scheme}.")
    return sqlite3.connect(path[1:].partition("?")[0] or ":memory:")


def statements_in(text: str) -> list[str]:
    """Without comments, or the semicolons that end them."""
    found = [""]
    for token in _TOKEN.findall(text):
        if token == ";" and sqlite3.complete_statement(f"{found[-1]};"):
            found.append("")
        else:
            found[-1] += " " if token.startswith(("--", "/*")) else token
    return [statement.strip() for statement in found if statement.strip()]


SESSION = SqlSession()
