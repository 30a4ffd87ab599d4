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
    # Each value comes with what it lies within: only lists and dicts, a frame, or another object such as a model.
    found, seen, waiting = Holdings(), set(), [(value, "containers")]
    while waiting:
        each, within = waiting.pop()
        kind, in_frame = type(each), within == "frame"
        if kind is Unset or is_own(kind.__module__) or kind is ModuleType:
            found.can_be_copied = False
        elif each is None or isinstance(each, (*fixed, ReferenceType)) or (id(each), within) in seen:
            continue
        elif isinstance(each, _CODE):
            is_local = "<" in getattr(each, "__qualname__", "")
            found.can_be_copied &= not (is_local or is_own(getattr(each, "__module__", None)))
        else:
            seen.add((id(each), within))
            found.objects |= set() if in_frame or kind is tuple else {id(each)}
            found.can_be_copied &= _is_copied_faithfully(each)
            if isinstance(each, np.ndarray):
                owner = id(_owner(each))
                if within == "containers":
                    found.can_be_copied &= owner not in found.memory and _keeps_its_layout(each)
                (found.memory_of_frames if in_frame else found.memory).add(owner)
                if each.dtype == object and not (pandas and pandas.api.types.infer_dtype(each) == "string"):
                    waiting += [(item, "containers") for item in each.flat if not isinstance(item, fixed)]
            elif not kind.__module__.startswith("numpy.random"):
                if not (in_frame or isinstance(each, _CONTAINERS)):
                    within = "frame" if isinstance(each, frames) else "object"
                waiting += [(part, within) for part in gc.get_referents(each)]
    found.can_be_copied &= found.memory.isdisjoint(found.memory_of_frames)
    return found


def _keeps_its_layout(array: np.ndarray[Any, Any]) -> bool:
    """Pickle closes an array's gaps, after which `ravel` gives a view. And only numbers stay read-only."""
    return array.flags.forc and (array.flags.writeable or array.dtype.kind in "biufc")


def _is_copied_faithfully(value: object) -> bool:
    if isinstance(value, Iterator | np.memmap) or value is np.random.mtrand._rand:
        return False
    return type(value) in _CONTAINERS or type(value).__module__.partition(".")[0] in _PACKAGES


def _owner(array: Any) -> object:
    while getattr(array, "base", None) is not None:
        array = array.base
    return array
