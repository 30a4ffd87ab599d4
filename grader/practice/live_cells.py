"""What the cells of a running kernel leave besides variables: figures, a query's result, and random draws."""

import random
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.sandbox.child import figures
from grader.sandbox.child.sql import statements_in
from grader.submission.jupyter import sql_command

_MOST_UNCLAIMED = 30
_SQL_CELL = re.compile(r"\A\s*%%sql\b(.*)\n((?s:.*))")
_SQL_LINE = re.compile(r"^[ \t]*(?:(\w+)[ \t]*=[ \t]*)?%sql\b(.*)", re.M)
_FILLED_IN = re.compile(r"[{$]|(?<![:\w]):[A-Za-z_]")
_SEEDS = re.compile(r"^[^#\n]*\brandom\.seed\(\s*[^\s)]", re.M)

Query = tuple[str, dict[str, Any], list[str], list[Any]]  # Its text, parameters, columns and rows.


@dataclass(eq=False)
class CellRun:
    id: str | None  # Some front ends do not tell which cell they run.
    source: str
    question: str | None = None
    figures: list[Any] = field(default_factory=list)
    has_sql: bool = False
    query: Query | None = None  # None too where the result cannot be read.
    is_random: bool = False


class Cells:
    """Listens to IPython's events. A kernel knows no order of cells, so a run belongs to the check that follows it."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.count = 0  # Of the cells that have been started.
        self.is_checking = False
        self._runs: list[CellRun] = []
        self._state: object = None
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._stop)
        figures.listen(self._on_figure)

    def claim(self, question: str, questions_by_id: dict[str, str]) -> None:
        """Gives a question the runs since the last check, except those of another question's cells."""
        fresh = [run for run in self._runs if run.question is None]
        for run in fresh:
            run.question = questions_by_id.get(run.id or "", question)
        own = [run for run in fresh if run.question == question]
        if any(map(_has_left_something, own)):
            # Without an id, a run of an edited cell can only be taken to replace the earlier ones.
            self._runs = [run for run in self._runs if run.id or run.question != question or run in own]

    def of(self, question: str, questions_by_id: dict[str, str]) -> list[CellRun]:
        return [run for run in self._runs if questions_by_id.get(run.id or "", run.question) == question]

    def _start(self, info: Any) -> None:
        run = CellRun(getattr(info, "cell_id", None), info.raw_cell)
        earlier = [
            each
            for each in self._runs
            if _has_left_something(each) and (each.id != run.id if run.id else each.source != run.source)
        ]
        too_old = [each for each in earlier if each.question is None][:-_MOST_UNCLAIMED]
        self._runs = [*(each for each in earlier if each not in too_old), run]
        self._state, self.count = _random_state(), self.count + 1

    def _stop(self, result: Any) -> None:
        if self._runs and result is not None and result.info.raw_cell == (run := self._runs[-1]).source:
            run.is_random = _random_state() != self._state and not _SEEDS.search(run.source)
            if "%sql" in run.source:
                with suppress(Exception):  # The result is an object of a library that we do not know.
                    self._read_query(run, result)

    def _on_figure(self, figure: Any) -> None:
        if self._runs and not self.is_checking:
            self._runs[-1].figures = [*self._runs[-1].figures, figure][-figures.MAX_FIGURES :]

    def _read_query(self, run: CellRun, result: Any) -> None:
        if cell := _SQL_CELL.match(run.source):
            name, line, body = "", cell[1], cell[2]
        else:
            (name, line), body = _SQL_LINE.findall(run.source)[-1], ""
        command = sql_command(line, body)
        if not (statements := statements_in(command.text)):
            return  # It only opens a database.
        run.has_sql, text = True, statements[-1]
        name = command.target or name
        rows = self.shell.user_ns[name] if name else result.result
        if result.success and re.match(r"(?i)(SELECT|WITH)\b", text) and not _FILLED_IN.search(text):
            if hasattr(rows, "itertuples"):
                run.query = (text, {}, [*rows.columns], [*rows.itertuples(index=False, name=None)])
            else:
                run.query = (text, {}, [*rows.keys], [*map(tuple, rows)])


def _has_left_something(run: CellRun) -> bool:
    return bool(run.figures) or run.has_sql or run.is_random


def _random_state() -> object:
    state: Any = np.random.get_state()
    return random.getstate(), state[1].tobytes(), state[2]
