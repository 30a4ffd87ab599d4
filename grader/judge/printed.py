"""Compares an answer with a printed form, such as a table's, cell by cell and by value.

Data is rendered here from the judge's copy, so the student's process has no say in how it looks.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import numpy as np

from grader.judge.compare import Difference, Tolerance
from grader.judge.formatting import is_pandas, kind_of
from grader.judge.matchers import Matcher
from grader.judge.objects import attribute_of
from grader.judge.proxies import Handle

SHOWN_RTOL = 1e-10
ROUNDED_FROM_DECIMALS = 3  # With fewer decimals than this, a shown number is taken to be exact.
MAX_WHOLE_CELLS = 10_000

_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:e[-+]?\d{1,3})?"
_WORD = re.compile(rf"{_NUMBER}(?![\w.])|<NA>|\w+|\S")
_MISSING = {"NaN", "nan", "None", "NaT", "<NA>"}
_DTYPE = re.compile(r"(, *|^)dtype[:=] ?[^\n)]*", re.MULTILINE)
_OMITTED = re.compile(r"\.\.\. \((\d+) rows omitted\)")


def rounding_of(number: str) -> float:
    """How far a value may be from the number that was printed for it."""
    last_place = int(Decimal(number).as_tuple().exponent)
    return float(f"5e{last_place - 1}") if -last_place >= ROUNDED_FROM_DECIMALS else 0.0


def is_tabular(text: str) -> bool:
    """Whether it is laid out as a table, a frame or a series is."""
    header = text.partition("\n")[0]
    return "\n" in text and (" | " in header or header.startswith("  ") or bool(_DTYPE.search(text)))


def shows(text: str, *, as_text: bool = False) -> Any:
    """A table, frame, series, array, object or text that prints like this. Padding and dtypes do not count.

    What looks like a table must be one. With `as_text`, text or an object that merely prints so will do.
    """
    lines = [line.rstrip() for line in text.strip("\n").splitlines()]

    def compare(got: Any) -> Difference | None:
        if isinstance(got, str | Handle) and is_tabular(text) and not as_text:
            return Difference(f"The answer holds {kind_of(got)} where a table is expected.")
        if isinstance(got, str):
            return _lines(got, lines)
        if isinstance(got, dict) and got and all(isinstance(cells, np.ndarray) for cells in got.values()):
            return _table(got, lines)
        found = [_words(rendering, "\n".join(lines)) for rendering in _renderings(got)]
        return found[-1] if all(found) else None

    return Matcher(text, compare, Tolerance(), unique=True)


def _differs(where: str, got: object, expected: object) -> Difference:
    got, expected = ("nothing" if side is None else repr(side) for side in (got, expected))
    return Difference(
        "The answer does not show what is expected.", f"{where}: got {got}, expected {expected}."
    )


def _lines(got: str, lines: list[str]) -> Difference | None:
    mine = [line.rstrip() for line in got.strip("\n").splitlines()]
    pairs = enumerate(zip_longest(mine, lines), 1)
    return next((_differs(f"in line {at}", one, other) for at, (one, other) in pairs if one != other), None)


def _table(got: dict[Any, Any], lines: list[str]) -> Difference | None:
    omitted = _OMITTED.fullmatch(lines[-1]) if lines else None
    header, *rows = lines[:-1] if omitted else lines or [""]
    # Every row is padded like the header, and a cell may hold a bar itself.
    bars = [found.start() for found in re.finditer(r"(?<= )\|( |$)", header)]
    spans = list(zip([0, *(bar + 1 for bar in bars)], [*bars, None], strict=True))
    labels = [header[start:end].strip() for start, end in spans]
    if (mine := [str(label).strip() for label in got]) != labels:
        return Difference(
            "The table has other columns, or has them in another order.", f"got {mine}, expected {labels}."
        )
    length = len(rows) + (int(omitted[1]) if omitted else 0)
    for label, cells, (start, end) in zip(labels, got.values(), spans, strict=True):
        if len(cells) != length:
            return Difference(
                "The table has the wrong number of rows.", f"got {len(cells)}, expected {length}."
            )
        for at, (cell, row) in enumerate(zip(cells.tolist(), rows, strict=False)):
            if not _is_cell(cell, shown := row[start:end].strip()):
                return _differs(f"in row {at} of column {label!r}", cell, shown)
    return None


def _is_cell(cell: Any, shown: str) -> bool:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell).strip() == shown or (shown.endswith(" ...") and str(cell).startswith(shown[:-4]))
    if shown in (str(cell), f"{cell:g}" if isinstance(cell, float) else None):
        return True
    if not re.fullmatch(_NUMBER, number := re.sub(r"[$,%]", "", shown)):
        return False
    if number == shown:
        return _is_number(cell, number)
    half = 10.0 ** int(Decimal(number).as_tuple().exponent) / 2  # A column's format rounds as it likes.
    return abs(cell * (100 if "%" in shown else 1) - float(number)) <= half * (1 + 1e-9)


def _is_number(value: float, shown: str) -> bool:
    if isinstance(value, int) and shown.lstrip("+-").isdigit():
        return value == int(shown)
    return abs(value - float(shown)) <= rounding_of(shown) + SHOWN_RTOL * abs(float(shown))


def _renderings(got: Any) -> Iterator[str]:
    if isinstance(got, Handle):  # It is no data, so all that can be compared is its own account of itself.
        yield from (str(attribute_of(got, method)()) for method in ("__str__", "__repr__"))
    elif is_pandas(got, "DataFrame", "Series"):
        import pandas as pd

        # These are Jupyter's settings, which do not depend on the size of a terminal.
        with pd.option_context("display.max_columns", 20, "display.max_rows", 60, "display.width", 80):
            yield repr(got)
        if is_pandas(got, "DataFrame") and got.size <= MAX_WHOLE_CELLS:
            yield got.to_string(float_format=_in_full)
    else:
        with np.printoptions(legacy="1.25"):  # Numbers inside a container print without their types.
            yield from (str(got), repr(got))


def _in_full(number: float) -> str:
    return repr(float(number))


def _words(got: str, expected: str) -> Difference | None:
    mine, right = (
        _WORD.findall(_DTYPE.sub("", re.sub(r"np\.\w+\(([^()]*)\)", r"\1", side))) for side in (got, expected)
    )
    for at, (one, other) in enumerate(zip_longest(mine, right)):
        if one == other or {one, other} <= _MISSING:
            continue
        if not (
            one and other and re.fullmatch(_NUMBER, one) and re.fullmatch(_NUMBER, other)
        ) or not _is_number(int(one) if one.isdigit() and len(one) < 100 else float(one), other):
            return _differs(
                f"after {' '.join(right[max(0, at - 4) : at])!r}" if at else "at the start", one, other
            )
    return None
