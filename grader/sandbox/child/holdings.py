"""Finds what a value holds that can change, to tell whether a copy of it behaves as the value itself would."""

import gc
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, time, timedelta, tzinfo
from numbers import Number
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any
from weakref import ReferenceType

import numpy as np

from grader.sandbox.child.circumstances import is_own
from grader.sandbox.child.skipping import Unset

_FIXED = (str, bytes, Number, np.generic, np.dtype, date, time, timedelta, tzinfo, PurePath, range, slice)
_CODE = (type, FunctionType, BuiltinFunctionType, np.ufunc)
# Not sets, since a copy may give its items in another order.
_CONTAINERS = (list, tuple, dict)
_PACKAGES = ("collections", "numpy", "pandas", "scipy", "sklearn")


@dataclass
class Holdings:
    """Objects by their ids. An array's memory counts as the array that owns it."""

    objects: set[int] = field(default_factory=set)
    memory: set[int] = field(default_factory=set)
    memory_of_frames: set[int] = field(default_factory=set)  # Frames that share it copy it before they write.
    can_be_copied: bool = True

    def shares_memory_with(self, other: "Holdings") -> bool:
        return bool(
            self.memory & (other.memory | other.memory_of_frames) or self.memory_of_frames & other.memory
        )


def holdings(value: Any) -> Holdings:
    pandas = sys.modules.get("pandas")
    fixed = (*_FIXED, pandas.Index, pandas.api.extensions.ExtensionDtype) if pandas else _FIXED
    frames = (pandas.DataFrame, pandas.Series) if pandas and not pandas.__version__.startswith("2.") else ()
    found, seen, waiting = Holdings(), set(), [(value, False)]
    while waiting:
        each, in_frame = waiting.pop()
        kind = type(each)
        if kind is Unset or is_own(kind.__module__) or kind is ModuleType:
            found.can_be_copied = False
        elif each is None or isinstance(each, (*fixed, ReferenceType)) or (id(each), in_frame) in seen:
            continue
        elif isinstance(each, _CODE):
            is_local = "<" in getattr(each, "__qualname__", "")
            found.can_be_copied &= not (is_local or is_own(getattr(each, "__module__", None)))
        else:
            seen.add((id(each), in_frame))
            found.objects |= set() if in_frame or kind is tuple else {id(each)}
            found.can_be_copied &= _is_copied_faithfully(each)
            if isinstance(each, np.ndarray):
                (found.memory_of_frames if in_frame else found.memory).add(id(_owner(each)))
                if each.dtype == object and not (pandas and pandas.api.types.infer_dtype(each) == "string"):
                    waiting += [(item, False) for item in each.flat if not isinstance(item, fixed)]
            elif not kind.__module__.startswith("numpy.random"):
                waiting += [(part, in_frame or isinstance(each, frames)) for part in gc.get_referents(each)]
    return found


def _is_copied_faithfully(value: object) -> bool:
    if isinstance(value, Iterator | np.memmap) or value is np.random.mtrand._rand:
        return False
    return type(value) in _CONTAINERS or type(value).__module__.partition(".")[0] in _PACKAGES


def _owner(array: Any) -> object:
    while getattr(array, "base", None) is not None:
        array = array.base
    return array
