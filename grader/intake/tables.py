"""CSV files and workbooks as people save them, read as text cells under a row of headings."""

import codecs
import csv
import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from io import StringIO
from pathlib import Path

from msgspec import Struct

from grader.errors import GraderError
from grader.files import decode_text, printable
from grader.intake.workbook import UnreadableWorkbook, read_sheets

MAX_TABLE_BYTES = 50_000_000
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", _XLS_SIGNATURE)
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30  # How far down the headings are looked for.


class Row(Struct, frozen=True):
    line: int  # As an editor numbers it.
    number: int  # As a spreadsheet does, where a cell with several lines counts once.
    cells: list[str]  # As saved. There may be fewer than there are headings.

    def get(self, column: int | None) -> str:
        """The cell, tidied; empty where the table has no such column."""
        return tidy(self.raw(column))

    def raw(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column]


class Table(Struct, frozen=True, kw_only=True, dict=True):
    name: str  # Of the file, for messages.
    header: list[str]
    rows: list[Row]  # Without empty rows and repeats of the header.
    delimiter: str = ","
    encoding: str = "utf-8"  # To write it back in.
    is_xls: bool = False

    def column(self, *headings: str) -> int | None:
        """The column with the first of these headings that occurs, ignoring case, spaces and punctuation."""
        return next((self._columns[key] for key in map(squash, headings) if key in self._columns), None)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {squash(heading): column for column, heading in reversed(list(enumerate(self.header)))}

    def require(self, *headings: str) -> int:
        column = self.column(*headings)
        if column is None:
            raise self.fault(f"no column is headed {headings[0]}. {self.list_headings()}")
        return column

    def refuse_doubtful_points(self, *headings: str) -> None:
        """`column` takes the first of two that are headed alike, and the formats of an xls cannot be read."""
        if self.is_xls:
            raise self.fault(
                "in an old xls file, 75% cannot be told from 0.75 points. Save it as xlsx or CSV."
            )
        for heading in headings:
            if list(map(squash, self.header)).count(squash(heading)) > 1:
                raise self.fault(f"two columns are headed {heading}. Rename one of them.")

    def list_headings(self) -> str:
        return f"The headings found are: {printable(', '.join(filter(None, map(tidy, self.header))), 300)}."

    def fault(self, message: str, row: Row | None = None) -> GraderError:
        return GraderError(f"{self.name}, line {row.line}: {message}" if row else f"{self.name}: {message}")


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: stray or special spaces, and Unicode forms."""
    return " ".join(unicodedata.normalize("NFC", text.replace("\u200b", "").replace("\ufeff", "")).split())


def squash(text: str) -> str:
    """Only the letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text).casefold())


def read_bounded(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_TABLE_BYTES + 1)
    if len(content) > MAX_TABLE_BYTES:
        raise GraderError(f"{path.name} is larger than {MAX_TABLE_BYTES // 10**6} MB. Is it the right file?")
    return content


def parse_table(name: str, content: bytes, headings: Iterable[str]) -> Table:
    """The table in a CSV, TSV, xlsx, xls or ods file.

    The expected `headings` tell the header from a title above it, and the right sheet from the others.
    """
    known = set(map(squash, headings))
    rows, delimiter, encoding = parse_rows(name, content, known, shows_percent=True)
    if not rows:
        raise GraderError(f"{name} is empty. It needs a row of headings, then a row for each student.")
    start = _header_index([row.cells for row in rows[:_TITLE_ROWS]], known)
    header = rows[start].cells
    body = [row for row in rows[start + 1 :] if row.cells != header]
    is_xls = content.startswith(_XLS_SIGNATURE)
    table = Table(name=name, header=header, rows=body, delimiter=delimiter, encoding=encoding, is_xls=is_xls)
    for row in body:
        if any(map(tidy, row.cells[len(header) :])):
            raise table.fault(
                f'it has more cells than there are headings. Put "quotes" round any cell that holds a '
                f"{delimiter!r}, or add the missing heading.",
                row,
            )
    return table


def parse_rows(
    name: str, content: bytes, known: set[str], *, shows_percent: bool = False
) -> tuple[list[Row], str, str]:
    """All that are not empty, with the delimiter and the encoding. The `known` headings are squashed."""
    delimiter, encoding = ",", "utf-8"
    if content.startswith(_WORKBOOK_SIGNATURES):  # Not by its name: Blackboard's .xls is text.
        rows = _workbook_rows(name, content, known, shows_percent)
    else:
        rows, delimiter = _text_rows(name, content, known)
        if content.startswith(codecs.BOM_UTF8):
            encoding = "utf-8-sig"
        elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
    return [row for row in rows if any(map(tidy, row.cells))], delimiter, encoding


def _header_index(rows: list[list[str]], known: set[str]) -> int:
    """The row with the most known headings, or failing that the first of full width."""
    hits = [sum(squash(cell) in known for cell in cells) for cells in rows]
    scores = hits if any(hits) else [sum(map(bool, cells)) for cells in rows]
    return scores.index(max(scores))


def _text_rows(name: str, content: bytes, known: set[str]) -> tuple[list[Row], str]:
    text = decode_text(content)
    if text is None or "\0" in text:
        raise GraderError(f"{name} is not a table. Save it as CSV (UTF-8) or xlsx.")
    lines = text.split("\n", _TITLE_ROWS)[:_TITLE_ROWS]
    # The delimiter is judged by the header alone: titles, names and decimals all hold commas.
    header = lines[_header_index([re.split(f"[{_DELIMITERS}]", line) for line in lines], known)]
    delimiter = _delimiter(header[:2000])
    csv.field_size_limit(MAX_TABLE_BYTES)  # Moodle puts whole essays in a cell.
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    line = 1
    try:
        for number, cells in enumerate(reader, 1):
            if any(cells):
                rows.append(Row(line, number, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise GraderError(
            f"{name}, line {line}: a quotation mark is not closed, or text follows it. Correct that line."
        ) from None
    return rows, delimiter


def _delimiter(header: str) -> str:
    if set(header) & set(_DELIMITERS) <= {","}:  # There is no choice, and the import takes 0.1 s.
        return ","
    import clevercsv

    dialect = clevercsv.Detector().detect(header, delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or ","


def _workbook_rows(name: str, content: bytes, known: set[str], shows_percent: bool) -> list[Row]:
    try:
        sheets = [
            [Row(number, number, cells) for number, cells in sheet]
            for sheet in read_sheets(content, shows_percent)
        ]
    except UnreadableWorkbook as cause:
        raise GraderError(f"{name} {cause}. Save the table as CSV (UTF-8).") from None
    headed = [
        sheet
        for sheet in sheets
        if any(
            squash(cell) in known
            for row in sheet[:_TITLE_ROWS]
            if row.line <= _TITLE_ROWS
            for cell in row.cells
        )
    ]
    if len(headed) > 1:
        raise GraderError(f"{name} has {len(headed)} sheets that could be meant. Save the right one as CSV.")
    return next(filter(None, headed or sheets), [])
