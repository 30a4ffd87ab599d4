"""The cells of an xlsx, xls or ods file, read in a process of its own.

Calamine sets memory aside for the whole rectangle round a sheet's cells, and ends the process if there is
not enough. So the reading process has a limit, and an xlsx first has its unused rows and columns taken out.
"""

import json
import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

SheetRows = list[tuple[int, list[str]]]  # Each row that has text, with its number.

_BASE_MEMORY = 200_000_000
_MEMORY_PER_BYTE = 200
_MAX_SECONDS = 120
_DAMAGED = 3  # An exit status.
_XLSX_TAG = rb"<(?:\w+:)?(?:row|c)"
_XLSX_PLACE = re.compile(rb"(" + _XLSX_TAG + rb'\s(?:[^<>]*?\s)?r=")([A-Z]*)(\d+)(?=")')
# A cell's opening tag, what leads to its value (such as a formula), and the value if that is a number.
_XLSX_VALUE = re.compile(
    rb"(<(?:\w+:)?c\s[^<>]*)(?<!/)>(\s*(?:<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>\s*)?)?<(?:\w+:)?v>)(-?\d[\d.eE+-]*)(?=<)"
)
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
_ODS_PERCENTAGE = re.compile(rb'<table:table-cell\s[^<>]*office:value-type="percentage"[^<>]*>')


class UnreadableWorkbook(Exception):
    """Why, in words that follow the file's name."""


@lru_cache(maxsize=2)  # A stored roster is read again for many a page.
def read_sheets(content: bytes, shows_percent: bool = False) -> list[SheetRows]:
    """With `shows_percent`, a cell of an xlsx or ods that is formatted as a percentage reads 75%, not 0.75."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__, *["--percent"] * shows_percent],
            input=content,
            capture_output=True,
            timeout=_MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableWorkbook("takes too long to read") from None
    if child.returncode == _DAMAGED:
        raise UnreadableWorkbook("is damaged, locked by a password or not a workbook")
    if child.returncode:
        raise UnreadableWorkbook("is damaged, or has a cell so far from the others that it cannot be read")
    sheets: list[SheetRows] = json.loads(child.stdout)
    return sheets


def _main() -> None:
    from python_calamine import CalamineWorkbook

    content = sys.stdin.buffer.read()
    if sys.platform != "win32":
        import resource

        limit = _BASE_MEMORY + _MEMORY_PER_BYTE * len(content)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # The limit is lower already, or the system has none.
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    try:
        content, lines = _without_gaps(_with_percent_signs(content) if "--percent" in sys.argv else content)
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [
            [
                (lines.get(number, number), [_cell_text(cell) for cell in cells])
                for number, cells in enumerate(sheet.to_python(skip_empty_area=False), 1)
                if cells.count("") < len(cells)
            ]
            for sheet in (
                workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names
            )
        ]
    except MemoryError:
        raise
    except Exception:  # The errors of zipfile and calamine have no common base.
        sys.exit(_DAMAGED)
    sys.stdout.write(json.dumps(sheets))


def _without_gaps(content: bytes) -> tuple[bytes, dict[int, int]]:
    """An xlsx whose rows and columns in use are moved together, and the number that each row had."""
    from xlsxwriter.utility import xl_col_to_name

    if not _is_zip(content):
        return content, {}
    archive = ZipFile(BytesIO(content))
    sheets = _worksheets(archive)
    rows, columns, placed = set(), set(), 0
    for xml in sheets.values():
        for place in _XLSX_PLACE.finditer(xml):
            columns.add(place[2])
            rows.add(int(place[3]))
            placed += 1
    # A row or cell may leave out its place and follow the one before, and moving others could cover it.
    if not placed or placed != sum(
        1 for xml in sheets.values() for _ in re.finditer(_XLSX_TAG + rb"[\s/>]", xml)
    ):
        return content, {}
    new_rows = {old: new for new, old in enumerate(sorted(rows), 1)}
    in_order = sorted(columns - {b""}, key=lambda letters: (len(letters), letters))
    new_columns = {b"": b"", **{old: xl_col_to_name(new).encode() for new, old in enumerate(in_order)}}

    def moved(place: re.Match[bytes]) -> bytes:
        return b"%s%s%d" % (place[1], new_columns[place[2]], new_rows[int(place[3])])

    sheets = {name: _XLSX_PLACE.sub(moved, xml) for name, xml in sheets.items()}
    return _repacked(archive, sheets), {new: old for old, new in new_rows.items()}


def _with_percent_signs(content: bytes) -> bytes:
    """Calamine tells nothing of a cell's format, so percentages are made into text before it reads them."""
    if not _is_zip(content):
        return content
    archive = ZipFile(BytesIO(content))
    if "content.xml" in archive.namelist():  # An ods holds each cell's text beside its value.
        xml = _ODS_PERCENTAGE.sub(_as_ods_text, archive.read("content.xml"))
        return _repacked(archive, {"content.xml": xml})
    if "xl/styles.xml" not in archive.namelist():
        return content
    styles = _percent_styles(archive.read("xl/styles.xml"))

    def as_text(cell: re.Match[bytes]) -> bytes:
        start, between, number = cell.groups()
        style, kind = (re.search(rb"\s%s=[\"'](\w+)" % name, start) for name in (b"s", b"t"))
        if int(style[1] if style else 0) not in styles or (kind and kind[1] != b"n"):
            return cell[0]
        start = re.sub(rb"\st=[\"']n[\"']", b"", start)
        return b'%s t="str">%s%.12g%%' % (start, between, float(number) * 100)

    if not styles:
        return content
    sheets = _worksheets(archive)
    return _repacked(archive, {name: _XLSX_VALUE.sub(as_text, xml) for name, xml in sheets.items()})


def _percent_styles(xml: bytes) -> set[int]:
    """The numbers of an xlsx's cell styles that show a value times 100."""
    root = ElementTree.fromstring(xml)
    formats = _BUILT_IN_PERCENT_FORMATS | {
        each.get("numFmtId")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
        # A sign in quotes, or after one of these characters, is only decoration.
        if "%" in re.sub(r'"[^"]*"|[\\_*].', "", each.get("formatCode", ""))
    }
    styles = root.iterfind("{*}cellXfs/{*}xf")
    return {number for number, style in enumerate(styles) if style.get("numFmtId") in formats}


def _as_ods_text(tag: re.Match[bytes]) -> bytes:
    return re.sub(rb'\soffice:value="[^"]*"', b"", tag[0]).replace(b'"percentage"', b'"string"')


def _is_zip(content: bytes) -> bool:
    return content.startswith(b"PK") and is_zipfile(BytesIO(content))


def _worksheets(archive: ZipFile) -> dict[str, bytes]:
    names = (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name))
    return {name: archive.read(name) for name in names}


def _repacked(archive: ZipFile, changed: dict[str, bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, changed[name] if name in changed else archive.read(name))
    return packed.getvalue()


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


if __name__ == "__main__":
    _main()
