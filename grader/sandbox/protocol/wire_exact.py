"""The wire format of values that otherwise cross as a plainer type. A notebook's checks may ask about types."""

import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

_PYTHON = (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict, range, type, type(None))
_CLASSES = {
    f"{kind.__module__}.{kind.__name__}": kind for kind in (*_PYTHON, np.ndarray, *np.sctypeDict.values())
}
_PANDAS_CLASSES = ("DataFrame", "Series", "Index", "Timestamp")
_DICTS: dict[str, Any] = {"Counter": Counter, "OrderedDict": OrderedDict, "defaultdict": defaultdict}
_DTYPE = re.compile(r"[<>|](O|[biufcmMSU]\d{1,6}(\[\w{1,4}\])?)")
_DECIMAL = re.compile(r"-?\d{1,500}(\.\d{1,500})?(E[+-]\d{1,3})?")
_MAX_FRACTION_BITS = 10_000


class Record(tuple[Any, ...]):
    """A named tuple's items, which can be read by name too."""

    _fields: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[self._fields.index(name)]


def flatten_exact(value: Any, flatten_each: Callable[[Any], list[Any]]) -> list[Any] | None:
    """None for what loses nothing in the plain format."""

    def tagged(tag: str, *parts: Any) -> list[Any]:
        return ["exact", tag, *flatten_each(parts)]

    kind = type(value)
    if isinstance(value, np.number | np.bool_) and kind in _CLASSES.values():
        return tagged("scalar", np.asarray(value))
    if kind is np.str_:
        return tagged("str_", str(value))
    if isinstance(value, np.dtype) and _DTYPE.fullmatch(value.str):
        return tagged("dtype", value.str)
    if isinstance(value, type):
        name = f"{value.__module__}.{value.__name__}"
        if _CLASSES.get(name) is value:
            return tagged("class", name)
        for name in _PANDAS_CLASSES:
            if getattr(sys.modules.get("pandas"), name, None) is value:
                return tagged("pandas class", name)
    if kind in _DICTS.values():
        return tagged(kind.__name__, dict(value))
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return tagged("record", tuple(kind._fields), tuple(value))
    if kind is deque:
        return tagged("deque", list(value))
    if kind is frozenset:
        return tagged("frozenset", set(value))
    if kind is Fraction and max(abs(value.numerator), value.denominator).bit_length() <= _MAX_FRACTION_BITS:
        return tagged("fraction", value.numerator, value.denominator)
    if kind is Decimal and _DECIMAL.fullmatch(str(value)):
        return tagged("decimal", str(value))
    return None


def build_exact(parts: list[Any]) -> Any:
    match parts:
        case ["scalar", np.ndarray(ndim=0) as array]:
            return array[()]
        case ["str_", str(text)]:
            return np.str_(text)
        case ["dtype", str(code)] if _DTYPE.fullmatch(code):
            return np.dtype(code)
        case ["class", str(name)]:
            return _CLASSES[name]
        case ["pandas class", str(name)] if name in _PANDAS_CLASSES:
            import pandas as pd

            return getattr(pd, name)
        case [str(name), dict(items)] if name in _DICTS:
            return defaultdict(None, items) if name == "defaultdict" else _DICTS[name](items)
        case ["record", tuple(fields), tuple(items)] if len(fields) == len(items):
            record = Record(items)
            record._fields = fields
            return record
        case ["deque", list(items)]:
            return deque(items)
        case ["frozenset", set(members)]:
            return frozenset(members)
        case ["fraction", int(top), int(bottom)] if (
            max(abs(top), abs(bottom)).bit_length() <= _MAX_FRACTION_BITS
        ):
            return Fraction(top, bottom)
        case ["decimal", str(text)] if _DECIMAL.fullmatch(text):
            return Decimal(text)
    raise ValueError("not a value of an exact type")
