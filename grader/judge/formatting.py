"""Values as text for people: as Python that can be pasted, or as a table."""

import datetime as dt
import sys
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from grader.files import printable

PASTED_DIGITS = 12
MAX_SHOWN_ITEMS = 120
MAX_ANSWER_ITEMS = 40  # Nobody reads more of one list, and a long one has a chart.
MAX_SHOWN_CHARACTERS = 3000


class Code(str):
    """Text that is already Python."""

    __slots__ = ()


def is_pandas(value: Any, *kinds: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, _pandas_classes(kinds))


@cache
def _pandas_classes(names: tuple[str, ...]) -> tuple[type, ...]:
    return tuple(getattr(sys.modules["pandas"], name) for name in names)


def as_code(value: Any, digits: int = PASTED_DIGITS) -> str:
    return printable(_Writer(digits).write(value), MAX_SHOWN_CHARACTERS)


def as_answer(value: Any, digits: int = 6) -> str:
    """A result, to be read beside another."""
    if is_pandas(value, "DataFrame", "Series") and len(value):
        options = {"max_cols": 12} if value.ndim == 2 else {}
        table = value.to_string(max_rows=16, float_format=lambda number: f"{number:.{digits}g}", **options)
        return printable(table, MAX_SHOWN_CHARACTERS)
    text = printable(_Writer(digits, MAX_ANSWER_ITEMS).write(value), MAX_SHOWN_CHARACTERS)
    return (
        text.replace("], [", "],\n          [") if isinstance(value, np.ndarray) and value.ndim == 2 else text
    )


def kind_of(value: Any) -> str:
    """What a value is, in words that give none of it away."""
    if value is None:
        return "None"
    kinds = (
        (dt.date | np.datetime64, "a date"),
        (dt.timedelta | np.timedelta64, "a duration"),
        (bool | np.bool_, "True or False"),
        (int | float | complex | np.number, "a number"),
        (str, "text"),
        (np.ndarray, "an array"),
        (list | range, "a list"),
        (tuple, "a tuple"),
        (dict, "a dict"),
        (set | frozenset, "a set"),
    )
    for kind, words in kinds:
        if isinstance(value, kind):
            return words
    return f"a {type(value).__name__}" if is_pandas(value, "DataFrame", "Series") else "an object"


def _is_narrow(dtype: Any) -> bool:
    return bool(dtype.kind == "u" or (dtype.kind in "if" and dtype.itemsize < 8))


class _Writer:
    def __init__(self, digits: int, most: int = MAX_SHOWN_ITEMS) -> None:
        self._digits, self._most = digits, most
        self._is_exact = digits >= PASTED_DIGITS
        self._room = MAX_SHOWN_ITEMS * 3

    def write(self, value: Any) -> str:
        self._room -= 1
        if isinstance(value, Code):
            return value
        if isinstance(value, np.generic) and value.dtype.kind not in "mM":
            value = value.item()
        if isinstance(value, float):
            if not np.isfinite(value):
                return {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf"}[str(value)]
            return repr(float(f"{value:.{self._digits}g}") + 0.0)
        if isinstance(value, int) and value.bit_length() > 300:
            return f"<an integer of {value.bit_length()} bits>"
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, list):
            return f"[{self._items(value)}]"
        if isinstance(value, tuple):
            return f"({self._items(value)}{',' * (len(value) == 1)})"
        if isinstance(value, set | frozenset) and value:
            return f"{{{self._items(sorted(islice(value, MAX_SHOWN_ITEMS + 1), key=str))}}}"
        if isinstance(value, dict):
            pairs = (Code(f"{self.write(key)}: {self.write(item)}") for key, item in value.items())
            return f"{{{self._items(pairs)}}}"
        return self._pandas(value) if type(value).__module__.startswith("pandas") else repr(value)

    def _items(self, values: Any) -> str:
        written = []
        for count, value in enumerate(values):
            if count == self._most or self._room < 0:
                written.append("…")
                break
            written.append(self.write(value))
        return ", ".join(written)

    def _array(self, array: np.ndarray) -> str:
        if not array.size and array.ndim > 1:
            return f"np.empty({array.shape})"
        corner = np.asarray(array[(slice(MAX_SHOWN_ITEMS + 1),) * array.ndim])
        if array.dtype.kind in "mM":
            return f"np.array({self.write(corner.astype(str).tolist())}, dtype='{array.dtype}')"
        dtype = f", dtype='{array.dtype}'" if self._is_exact and _is_narrow(array.dtype) else ""
        return f"np.array({self.write(corner.tolist())}{dtype})"

    def _pandas(self, value: Any) -> str:
        if is_pandas(value, "DataFrame"):
            columns = {name: self._column(column) for name, column in value.iloc[:, :30].items()}
            return f"pd.DataFrame({self.write(columns)}{self._index(value)})"
        if is_pandas(value, "Series"):
            name = "" if value.name is None else f", name={self.write(value.name)}"
            return f"pd.Series({self._column(value)}{self._index(value)}{name})"
        if is_pandas(value, "Index"):
            name = "" if value.name is None else f", name={self.write(value.name)}"
            return f"pd.Index({self._column(value)}{name})"
        return (
            self._column(value) if is_pandas(value, "Categorical") else f"pd.{value!r}".replace("<NA>", "NA")
        )

    def _column(self, column: Any) -> Code:
        values = self.write(list(islice(column, MAX_SHOWN_ITEMS + 1)))
        if column.dtype == "category":
            return Code(f"pd.Categorical({values}, {self.write(list(column.dtype.categories))})")
        is_plain = (
            isinstance(column.dtype, np.dtype) or column.dtype.kind == "M" or str(column.dtype) == "str"
        )
        is_plain = is_plain and not (isinstance(column.dtype, np.dtype) and _is_narrow(column.dtype))
        return Code(values if is_plain else f"pd.array({values}, dtype='{column.dtype}')")

    def _index(self, value: Any) -> str:
        index = value.index
        is_default = is_pandas(index, "RangeIndex") and (index.start, index.step, index.name) == (0, 1, None)
        return "" if is_default else f", index={self.write(index)}"
