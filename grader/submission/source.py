"""The code in a script or notebook."""

import ast
import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field

from grader.files import decode_text, printable
from grader.records import Note, Place
from grader.submission.jupyter import exported_magic, translate_cell
from grader.submission.parsing import Broken, Parsed, TooBroken, parse_lines

MAX_CODE_CHARACTERS = 2_000_000
MAX_CELLS = 5000


class Unreadable(Exception):
    """The file holds no code that can be graded. The message completes a sentence about the file."""


@dataclass
class Source:
    name: str
    lines: list[str] = field(default_factory=list)  # A notebook's code cells, one after another.
    statements: list[ast.stmt | Broken] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    cells: list[tuple[int, int]] = field(default_factory=list)  # Lines before each code cell, and its number.
    prose: list[tuple[int, str]] = field(default_factory=list)  # The number and text of each other cell.
    test_cells: dict[int, str] = field(default_factory=dict)  # The id of each of nbgrader's, by its number.
    effort: int = 0  # Characters parsed.
    typed: list[str] = field(default_factory=list)  # `lines` before any repair.

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def cell_of(self, line: int) -> int:
        """The number of the cell that holds a line of `text`; 0 in a script."""
        return self._cell_at(line)[1] if self.cells else 0

    def _cell_at(self, line: int) -> tuple[int, int]:
        return self.cells[bisect_right(self.cells, line - 1, key=lambda cell: cell[0]) - 1]

    def place(self, line: int | None) -> Place | None:
        """Where a line of `text` stands in the student's file."""
        if line is None or not 1 <= line <= len(self.typed):
            return None
        code = printable(self.typed[line - 1][:1000].strip(), 200)
        if not self.cells:
            return Place(self.name, line, code=code)
        before, number = self._cell_at(line)
        return Place(self.name, line - before, number, code)


def read_source(name: str, content: bytes, *, parse: bool = True) -> Source:
    """Reads a script or a notebook, whichever it is: names mislead. Unparsed, no line is repaired."""
    text = decode_text(content)
    if text is None or "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise Unreadable("is not a Python script or a notebook")
    if not text.strip():
        raise Unreadable("is empty")
    source = Source(name)
    is_notebook = re.match(r'\s*\{\s*("|$)', text) and (name.endswith(".ipynb") or '"cell_type"' in text)
    cells = _notebook_cells(text, source) if is_notebook else [("script", text)]
    if sum(len(cell) for kind, cell in cells if kind != "markdown") > MAX_CODE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_CODE_CHARACTERS:,} characters of code")
    parsed = Parsed()
    try:
        for number, (kind, cell) in enumerate(cells, 1):
            if kind in ("code", "script"):
                start = len(source.lines)
                _add_code(source, cell, number if is_notebook else None, parsed)
                if parse:
                    parse_lines(source.lines, start, len(source.lines), parsed)
            else:
                source.prose.append((number, cell))
        if "get_ipython" in text:
            _unpack_exported_magics(parsed)
    except TooBroken as error:
        raise Unreadable("has too many syntax errors to be Python") from error
    source.statements, source.effort = parsed.statements, parsed.characters
    if (
        not is_notebook
        and parsed.statements
        and all(isinstance(s, Broken) and not s.names for s in parsed.statements)
    ):
        raise Unreadable("is not a Python script or a notebook")
    source.notes = [Note("repair", message, source.place(line)) for line, message in parsed.repairs]
    return source


def _notebook_cells(text: str, source: Source) -> list[tuple[str, str]]:
    try:
        notebook = json.loads(text, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        found = [
            (cell["cell_type"], "".join(cell.get("source") or cell.get("input") or "")) for cell in cells
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable("is a damaged or half-written notebook") from None
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"metadata": {"nbgrader": {"grade": True, "grade_id": str(name)} as flags}} if not flags.get(
                "solution"
            ):
                source.test_cells[number] = name
    if len(found) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS:,} cells")
    return [(kind, _plain_text(cell)) for kind, cell in found]


def _plain_text(cell: str) -> str:
    """Escapes can spell characters that neither Python nor a report can hold."""
    return re.sub(r"[\0\ud800-\udfff]", "?", re.sub(r"\r\n?", "\n", cell))


def _add_code(source: Source, cell: str, number: int | None, parsed: Parsed) -> None:
    source.typed += cell.split("\n")
    if number is not None:
        source.cells.append((len(source.lines), number))
        cell, notes = translate_cell(cell)
        parsed.repairs += [(len(source.lines) + above + 1, note) for above, note in notes]
    source.lines += cell.split("\n")


def _unpack_exported_magics(parsed: Parsed) -> None:
    """Puts the code of each `get_ipython()` call in its place, all of it on the call's line."""
    statements, parsed.statements = parsed.statements, []
    for statement in statements:
        if isinstance(statement, Broken) or (cell := exported_magic(statement)) is None:
            parsed.statements.append(statement)
            continue
        code, notes = translate_cell(_plain_text(cell))
        lines, inner, line = code.split("\n"), Parsed(characters=parsed.characters), statement.lineno
        parse_lines(lines, 0, len(lines), inner)
        for each in inner.statements:
            if isinstance(each, Broken):
                each.line = each.last_line = line
            else:
                for part in ast.walk(each):
                    ast.copy_location(part, statement)
        parsed.statements += inner.statements
        parsed.repairs += [(line, note) for _, note in (*notes, *inner.repairs)]
        parsed.characters = inner.characters
