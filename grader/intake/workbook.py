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
from zipfile import ZipFile, is_zipfile

SheetRows = list[tuple[int, list[str]]]  # Each row that has text, with its number.

_BASE_MEMORY = 200_000_000
_MEMORY_PER_BYTE = 200
_MAX_SECONDS = 120
_DAMAGED = 3  # An exit status.
_XLSX_TAG = rb"<(?:\w+:)?(?:row|c)"
_XLSX_PLACE = re.compile(rb"(" + _XLSX_TAG + rb'\s(?:[^<>]*?\s)?r=")([A-Z]*)(\d+)(?=")')


class UnreadableWorkbook(Exception):
    """Why, in words that follow the file's name."""


@lru_cache(maxsize=2)  # A stored roster is read again for many a page.
def read_sheets(content: bytes) -> list[SheetRows]:
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__],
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
        content, lines = _without_gaps(content)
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

    if not content.startswith(b"PK") or not is_zipfile(BytesIO(content)):
        return content, {}
    archive = ZipFile(BytesIO(content))
    sheets = {
        name: archive.read(name)
        for name in archive.namelist()
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)
    }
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

    packed = BytesIO()
    with ZipFile(packed, "w") as copy:
        for name in archive.namelist():
            copy.writestr(
                name, _XLSX_PLACE.sub(moved, sheets[name]) if name in sheets else archive.read(name)
            )
    return packed.getvalue(), {new: old for old, new in new_rows.items()}


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


if __name__ == "__main__":
    _main()
