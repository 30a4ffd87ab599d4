"""The wire format of pandas objects. pandas is imported only once one is met."""

import datetime as dt
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

LONG_COLUMN = 10_000
# Longer words are sent row by row. The limit on a reply's size then means much the same in either form.
MAX_WORD_BYTES = 32
_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|str|string|period\[[\w-]{1,12}\]")


def flatten_pandas(value: Any, flatten: Callable[[Any, int], Any], depth: int) -> list[Any] | None:
    """None for what is not a pandas object."""
    import pandas as pd

    def tagged(tag: str, *parts: Any) -> list[Any]:
        return ["pandas", tag, *(flatten(part, depth + 1) for part in parts)]

    if isinstance(value, pd.DataFrame):
        return tagged("frame", value.index, value.columns, [_values(column) for _, column in value.items()])
    if isinstance(value, pd.Series):
        return tagged("series", value.index, value.name, _values(value))
    if isinstance(value, pd.RangeIndex):
        return tagged("range_index", value.name, range(value.start, value.stop, value.step))
    if isinstance(value, pd.MultiIndex):
        return tagged("levels", [value.get_level_values(level) for level in range(value.nlevels)])
    if isinstance(value, pd.Index):
        return tagged("index", value.name, _values(value))
    if isinstance(value, pd.Categorical):
        return tagged("categorical", value.codes, value.categories, bool(value.ordered))
    if isinstance(value, pd.api.extensions.ExtensionArray):
        extension: Any = value
        if isinstance(value.dtype, pd.DatetimeTZDtype):
            return tagged("zoned", extension.tz_convert(None).to_numpy(), _zone(extension.tz))
        if isinstance(value.dtype, pd.IntervalDtype):
            return tagged("intervals", extension.left, extension.right, extension.closed)
        if isinstance(value, pd.arrays.StringArray) and (coded := _coded(np.asarray(value))):
            return tagged("words", str(value.dtype), *coded)
        if _NULLABLE.fullmatch(str(value.dtype)):
            return tagged("nullable", str(value.dtype), extension.to_numpy(object, na_value=None).tolist())
        return [*flatten(np.asarray(value), depth)]
    if value is pd.NA or value is pd.NaT:
        return tagged(str(value))
    if isinstance(value, pd.Timestamp):
        return tagged("timestamp", value.to_datetime64(), _zone(value.tz))
    if isinstance(value, pd.Timedelta):
        return tagged("timedelta", value.to_timedelta64())
    if isinstance(value, pd.Interval):
        return tagged("interval", value.left, value.right, value.closed)
    if isinstance(value, pd.Period):
        return tagged("period", value.ordinal, value.freqstr)
    return None


def build_pandas(parts: list[Any]) -> Any:
    import pandas as pd

    match parts:
        case ["frame", pd.Index() as index, pd.Index() as columns, list(data)]:
            if len(data) != len(columns):
                raise ValueError("columns and data differ")
            frame = _frame_by_position(data, index)
            frame.columns = columns
            return frame
        case ["series", pd.Index() as index, name, values]:
            return _series(values, index, name)
        case ["range_index", name, range() as numbers]:
            return pd.RangeIndex.from_range(numbers, name=name)
        case ["levels", list(levels)] if all(isinstance(level, pd.Index) for level in levels):
            return pd.MultiIndex.from_arrays(levels)
        case ["index", name, values]:
            return pd.Index(_vector(values), dtype=values.dtype, name=name, tupleize_cols=False)
        case ["categorical", np.ndarray() as codes, pd.Index() as categories, bool(ordered)]:
            return pd.Categorical.from_codes(_vector(codes), categories, ordered)
        case ["zoned", np.ndarray() as moments, zone] if moments.dtype.kind == "M":
            return pd.DatetimeIndex(moments).tz_localize("UTC").tz_convert(_time_zone(zone)).array
        case ["intervals", pd.Index() as left, pd.Index() as right, closed]:
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case ["nullable", str(dtype), list(values)] if _NULLABLE.fullmatch(dtype):
            return pd.array(values, _dtype(dtype))
        case ["words", "str" | "string" as dtype, np.ndarray() as codes, list(words)] if _are_short(words):
            return pd.array(words, _dtype(dtype)).take(_vector(codes))
        case ["<NA>"]:
            return pd.NA
        case ["NaT"]:
            return pd.NaT
        case ["timestamp", np.datetime64() as moment, zone]:
            stamp = pd.Timestamp(moment)
            return stamp if zone is None else stamp.tz_localize("UTC").tz_convert(_time_zone(zone))
        case ["timedelta", np.timedelta64() as span]:
            return pd.Timedelta(span)
        case ["interval", left, right, closed]:
            return pd.Interval(left, right, closed)
        case ["period", int(ordinal), str(frequency)] if len(frequency) <= 12:
            return pd.Period(ordinal=ordinal, freq=frequency)
    raise ValueError("not a pandas object")


@lru_cache
def _dtype(name: str) -> Any:
    """pandas finds one by trying each kind in turn, which takes longer than building a short column."""
    import pandas as pd

    return pd.api.types.pandas_dtype(name)


def _coded(texts: Any) -> tuple[Any, list[str | None]] | None:
    """A long column of short words, as each row's number and the words, in the order in which they first come."""
    import pandas as pd

    if len(texts) < LONG_COLUMN:
        return None
    # By address first, since rows mostly share their strings. pandas' own hash of text stops at a zero byte.
    objects, addresses = pd.factorize(np.frombuffer(texts.tobytes(), np.intp))
    distinct = np.empty(len(addresses), object)
    distinct[objects] = texts
    numbers: dict[str | None, int] = {}
    codes = [numbers.setdefault(text if isinstance(text, str) else None, len(numbers)) for text in distinct]
    return (np.array(codes, np.int32)[objects], [*numbers]) if _are_short([*numbers]) else None


def _are_short(words: list[Any]) -> bool:
    return all(
        word is None or (isinstance(word, str) and len(word.encode(errors="replace")) <= MAX_WORD_BYTES)
        for word in words
    )


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _vector(values: Any) -> Any:
    """Refuses a scalar, which pandas would repeat to any length."""
    import pandas as pd

    if not isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray) or values.ndim != 1:
        raise ValueError("not a column")
    return values


def _series(values: Any, index: Any, name: Any = None) -> Any:
    import pandas as pd

    if len(_vector(values)) != len(index):
        raise ValueError("values and index differ")
    return pd.Series(values, index, dtype=values.dtype, name=name, copy=False)


def _frame_by_position(data: list[Any], index: Any) -> Any:
    import pandas as pd

    positions = pd.RangeIndex(len(index))
    frame = pd.DataFrame(
        {at: _series(column, positions) for at, column in enumerate(data)}, positions, copy=False
    )
    frame.index = index
    return frame


def _zone(zone: dt.tzinfo | None) -> str | dt.timedelta | None:
    if zone is None:
        return None
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or zone.utcoffset(None) or "UTC"


def _time_zone(zone: Any) -> Any:
    if isinstance(zone, dt.timedelta):
        return dt.timezone(zone)
    ZoneInfo(zone)  # Refuses names that pandas would read as a path.
    return zone
