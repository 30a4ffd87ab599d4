"""Runs a student's file from the top, to show them what it prints and draws. No check is involved."""

import ast
import marshal
from dataclasses import dataclass, field
from itertools import groupby

from grader.course.config import Limits
from grader.errors import MachineFault
from grader.files import printable
from grader.judge.conversation import Conversation, SolutionError
from grader.judge.probing import ask
from grader.records import CellOutput
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.load_budget import FULL_SHARES
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped

# These are for a whole run, but each cell may print a little whatever the others did.
MOST_CHARACTERS = 20_000
MOST_FIGURES = 20
MOST_FIGURE_BYTES = 4 << 20
_CHARACTERS_FOR_ANY_CELL = 1000
_PNG = b"\x89PNG\r\n\x1a\n"


@dataclass
class _Collector:
    """Keeps what one cell shows, as far as there is room. The child may send anything, and any amount of it."""

    earlier: list[CellOutput]
    text: str = ""
    figures: list[bytes] = field(default_factory=list)
    is_cut: bool = False

    def __post_init__(self) -> None:
        printed = sum(len(each.printed) for each in self.earlier)
        self._room = max(MOST_CHARACTERS - printed, _CHARACTERS_FOR_ANY_CELL)

    def take(self, shown: object) -> bool:
        if isinstance(shown, str):
            self.is_cut |= len(self.text) + len(shown) > self._room
            self.text += shown[: self._room - len(self.text)]
        elif isinstance(shown, bytes) and shown.startswith(_PNG):
            figures = [*(figure for each in self.earlier for figure in each.figures), *self.figures, shown]
            if len(figures) > MOST_FIGURES or sum(map(len, figures)) > MOST_FIGURE_BYTES:
                self.is_cut = True
            else:
                self.figures.append(shown)
        return not self.is_cut


def run_for_output(launcher: Launcher, program: Program, limits: Limits) -> list[CellOutput]:
    """An error ends its cell, and a limit ends the run. A script is one cell."""
    source, outputs = program.source, list[CellOutput]()
    cells = groupby(range(len(program.steps)), lambda at: source.cell_of(program.steps[at].line))
    seconds_left = FULL_SHARES * limits.load_seconds
    with Session(launcher, program, limits, is_scored=False) as session:
        session.go_to(0)
        conversation = Conversation(program.topic, "", session)
        for cell, indices in cells:
            steps, invalid = _runnable(program, list(indices))
            collector, error, line, is_stopped = _Collector(outputs), "", None, False
            try:
                session.begin(Allowance(min(limits.load_seconds, seconds_left), 2 * MOST_FIGURE_BYTES))
                # A function that the child could import would be sent to it, and not called back.
                ask(conversation, "run_shown", steps, lambda shown, to=collector: to.take(shown))
                if invalid is not None:
                    error, line = program.statements[invalid].error, program.statements[invalid].line
            except SolutionError as failure:
                raised = failure.raised
                error, line = f"{raised.kind}: {raised.text}".removesuffix(": "), raised.line
            except Stopped as stop:
                if stop.kind == "machine":
                    raise MachineFault(stop.text) from None
                error, line, is_stopped = stop.text, stop.line, True
            outputs.append(
                CellOutput(
                    cell=cell or None,
                    printed=printable(collector.text, len(collector.text)),
                    figures=collector.figures,
                    is_cut=collector.is_cut,
                    error=printable(error, 1000),
                    place=source.place(line),
                    ends_run=is_stopped or not (session.child and session.child.is_alive),
                )
            )
            if outputs[-1].ends_run:
                break
            assert session.child
            seconds_left -= session.child.cpu_used
    return [each for each in outputs if each.printed or each.figures or each.error]


def _runnable(program: Program, indices: list[int]) -> tuple[list[tuple[bytes, int | None]], int | None]:
    """A cell's steps up to its first statement that is not valid Python, and that statement."""
    steps: list[tuple[bytes, int | None]] = []
    for at in indices:
        statement, step = program.statements[at], program.steps[at]
        if statement.node is None:
            return steps, at
        if step.code:
            value = _as_value(program, statement.node) if at == indices[-1] else None
            steps.append((value or step.code, step.seed))
    return steps, None


def _as_value(program: Program, node: ast.stmt) -> bytes | None:
    """Jupyter shows the expression that ends a cell, unless a semicolon follows it."""
    source = program.source
    if not (source.cells and isinstance(node, ast.Expr)):
        return None
    if source.lines[(node.end_lineno or node.lineno) - 1].rstrip().endswith(";"):
        return None
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return marshal.dumps(compile(ast.Expression(node.value), source.name, "eval", flags, dont_inherit=True))
