"""Runs a lesson's code, in a process that the grader started for it. The code is the author's own."""

import ast
import re
import socket
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from io import BytesIO, StringIO
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image

from grader.course.folder import Course
from grader.engine.failures import described
from grader.engine.one_request import answer_once
from grader.errors import CourseError
from grader.lessons.reading import LessonReply, LessonRequest
from grader.lessons.source import CodeCell, Prose, read_source
from grader.lessons.stored import Figure, Lesson, source_path

_INLINE = re.compile(r"`\{python\} ([^`]+)`")
_DIGITS = 4
_STYLE: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.6),
    "figure.constrained_layout.use": True,
    "font.size": 12,
    "axes.titlesize": 12,
    "legend.fontsize": 11,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    # Okabe and Ito's colours, which colour-blind readers can tell apart.
    "axes.prop_cycle": "cycler(color=['0072B2', 'D55E00', '009E73', 'CC79A7', 'E69F00', '56B4E9'])",
}


def main(connections: list[socket.socket]) -> None:
    answer_once(connections[0], LessonRequest, _answer)


def _answer(request: LessonRequest) -> LessonReply:
    try:
        return LessonReply(run_lesson(Course(Path(request.course)), request.topic))
    except Exception as error:
        return LessonReply(fault=described(error))


def run_lesson(course: Course, topic_id: str, *, draws: bool = True) -> Lesson:
    """The code runs in the course's folder, and may import the topic's `solution`.

    Without `draws`, each figure is made but has no image.
    """
    path = source_path(course, topic_id)
    run = _Run(course, path, draws)
    sys.path.append(str(path.parent))
    np.random.seed(0)
    plt.close("all")
    with chdir(course.root), plt.rc_context(_STYLE), warnings.catch_warnings():
        # Readers will copy the code, so it must not lean on what a library is about to remove.
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", FutureWarning)
        shown = [
            block
            for piece in read_source(path)
            for block in (run.cell(piece) if isinstance(piece, CodeCell) else [run.prose(piece)])
            if block
        ]
    blocks: list[str | Figure] = []
    for is_text, group in groupby(shown, lambda block: isinstance(block, str)):
        alike = list(group)
        blocks += ["\n\n".join(map(str, alike))] if is_text else alike
    return Lesson(blocks)


class _Run:
    def __init__(self, course: Course, path: Path, draws: bool) -> None:
        self._course, self._path, self._draws = course, path, draws
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._figures = 0

    def prose(self, prose: Prose) -> str:
        def value(found: re.Match[str]) -> str:
            line = prose.line + prose.text.count("\n", 0, found.start())
            with self._located():
                return _written(self._evaluate(f"({found[1]})", line))

        return _INLINE.sub(value, prose.text).strip()

    def cell(self, cell: CodeCell) -> Iterator[str | Figure]:
        with self._located():
            with redirect_stdout(StringIO()) as printed:
                value = self._evaluate(cell.code, cell.line)
            pictures = [_png(number) if self._draws else b"" for number in plt.get_fignums()]
            plt.close("all")
        if len(pictures) != bool(cell.options.fig_alt):
            raise CourseError(
                self._path,
                cell.line,
                "a cell draws one figure, and says what it shows in `#| fig-alt: ...`, or does neither.",
            )
        output, table = printed.getvalue(), ""
        if isinstance(value, pd.DataFrame):
            table = _table(value)
        elif value is not None and not pictures:  # A plot's last line gives some object of matplotlib's.
            output += f"{value}\n"
        yield f"```python\n{cell.code}\n```" if cell.options.echo else ""
        yield "```output\n{}\n```".format(re.sub(r"(?m) +$", "", output).strip("\n")) if output else ""
        yield table
        for png in pictures:
            self._figures += 1
            alt, caption = (
                " ".join(self.prose(Prose(cell.line, text)).split())
                for text in (cell.options.fig_alt, cell.options.fig_cap)
            )
            yield Figure(self._figures, png, alt, caption)

    def _evaluate(self, code: str, line: int) -> object:
        """The value of the last statement, as in Jupyter."""
        name = str(self._path)
        tree = ast.parse("\n" * (line - 1) + code, name)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, name, "exec"), self._names)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), name, "eval"), self._names)
        return None

    @contextmanager
    def _located(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise self._course.locate(error, self._path) from error


def _written(value: object) -> str:
    if isinstance(value, float | np.floating):
        # Rounding first keeps the last bits of a sum, which differ between machines, out of sight.
        rounded = round(float(value), 10) + 0.0
        if abs(rounded) >= 10**_DIGITS:
            return f"{rounded:.0f}"
        return np.format_float_positional(rounded, _DIGITS, fractional=False, trim="-")
    return str(value)


def _table(frame: pd.DataFrame) -> str:
    if frame.index.name or not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    rule = ["--:" if pd.api.types.is_numeric_dtype(kind) else "---" for kind in frame.dtypes]
    rows: list[Iterable[object]] = [frame.columns, rule, *frame.itertuples(index=False)]
    return "\n".join(
        "| {} |".format(" | ".join(_written(value).replace("|", r"\|") for value in row)) for row in rows
    )


def _png(number: int) -> bytes:
    """With a palette, a chart takes a third of the room."""
    drawn, small = BytesIO(), BytesIO()
    plt.figure(number).savefig(drawn, format="png", dpi=170)
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        small, "png", optimize=True
    )
    return small.getvalue()
