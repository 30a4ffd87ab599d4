"""A digest of all that a loop's next turn depends on, where that can be known.

It can be known while the loop reaches only plain data, the student's own functions, and library functions whose
results rest on their arguments alone. A clock, a file, an iterator or any other object may change unseen.
"""

import builtins
import pickle
import random
import sys
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from dis import opmap
from functools import cache
from hashlib import blake2b
from types import CodeType, FrameType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from grader.sandbox.protocol.messages import Loop

MOST_PARTS = 20_000
MOST_BYTES = 8 << 20

_MODULES = ("bisect", "collections", "heapq", "itertools", "math", "numpy", "numpy.linalg")
_BUILTINS = """
    abs all any bin bool chr complex dict divmod enumerate filter float frozenset int isinstance len list map max
    min ord pow print range repr reversed round set slice sorted str sum tuple type zip
"""
# These read a file or the clock, or reach a variable that the code does not name.
_REACHES_OUTSIDE = frozenset(
    "ctypes datetime64 eval fromfile fromregex genfromtxt load loadtxt memmap query".split()  # noqa: SIM905
)
_UNSEEN_OPERATIONS = {opmap[name] for name in ("IMPORT_NAME", "STORE_ATTR", "DELETE_ATTR")}
_SIMPLE = (NoneType, bool, int, float, complex, str, bytes, range)


class Unknowable(Exception):
    """The loop may depend on something that no digest would show."""


def state_of(frame: FrameType, loop: Loop) -> bytes:
    """A plain tally is left out: however it grows, it has no say in whether the loop ends."""
    variables = ChainMap(frame.f_locals, frame.f_globals)
    others = [name for name in loop.tallies if not _is_plain_tally(variables.get(name))]
    return _Walk(frame).digest([*loop.names, *others])


def _is_plain_tally(value: object) -> bool:
    return type(value) in (int, float, str, list, np.int64, np.float64)


class _Walk:
    def __init__(self, frame: FrameType) -> None:
        self._frame, self._digest = frame, blake2b()
        self._waiting: list[Any] = []  # It keeps each part alive, so that no two have one id.
        self._numbers: dict[int, int] = {}
        self._names: set[str] = set()
        self._namespaces = [frame.f_locals, frame.f_globals, vars(builtins)]
        self._bytes = 0

    def digest(self, names: Iterable[str]) -> bytes:
        _require_plain_code(self._frame.f_code)
        self._add_names(names)
        for value in self._waiting:
            self._visit(value)
            if len(self._waiting) > MOST_PARTS:
                raise Unknowable
        # Which item a set gives up depends on the ones that it gave before.
        if "pop" in self._names and any(type(value) is set for value in self._waiting):
            raise Unknowable
        # A method may draw from these, as a frame's `sample` does.
        self._note(random.getstate(), np.random.get_state())
        return self._digest.digest()

    def _visit(self, value: Any) -> None:
        kind = type(value)
        if kind in _SIMPLE or (kind.__module__ == "numpy" and isinstance(value, np.number | np.bool_)):
            self._note(value)
        elif id(value) in self._numbers:  # Two names for one list are not the same as two equal lists.
            self._note("as", self._numbers[id(value)])
        else:
            self._numbers[id(value)] = len(self._numbers)
            parts = list(self._parts(value))
            self._note(id(kind), len(parts))
            self._waiting += parts

    def _parts(self, value: Any) -> Iterable[Any]:
        kind, pandas = type(value), sys.modules.get("pandas")
        if id(value) in _pure_callables():
            return [id(value)]
        if kind in (list, tuple, set, frozenset, deque) and len(value) < MOST_PARTS:
            return [*value, getattr(value, "maxlen", None)]
        if kind in (dict, Counter, OrderedDict, defaultdict) and len(value) < MOST_PARTS:
            return [*value, *value.values(), getattr(value, "default_factory", None)]
        if kind is np.ndarray and not value.dtype.hasobject and value.nbytes < MOST_BYTES:
            return _array_parts(value)
        if pandas and kind in (pandas.DataFrame, pandas.Series) and value.size < MOST_BYTES // 8:
            content = pickle.dumps(value)
            if b"__main__" not in content:  # Or else a cell holds an object of the student's.
                return [content]
        if kind is FunctionType and value.__globals__ is self._frame.f_globals:
            self._add_names(_names_in(value.__code__))
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return [id(value.__code__), cells, value.__defaults__, value.__kwdefaults__, vars(value)]
        if kind is ModuleType and value.__name__ in _MODULES:
            self._namespaces.append(vars(value))
            self._look_up(sorted(self._names), [vars(value)])
            return [value.__name__]
        raise Unknowable

    def _add_names(self, names: Iterable[str]) -> None:
        """Each is looked up everywhere, as any of them may be a variable or a module's attribute."""
        new = sorted(set(names) - self._names)
        if any(name in _REACHES_OUTSIDE or name.startswith("__") for name in new):
            raise Unknowable
        self._names.update(new)
        self._look_up(new, self._namespaces)

    def _look_up(self, names: list[str], namespaces: list[dict[str, Any]]) -> None:
        for namespace in namespaces:
            found = [name for name in names if name in namespace]
            self._note(found)
            self._waiting += [namespace[name] for name in found]

    def _note(self, *facts: object) -> None:
        self._digest.update(content := pickle.dumps(facts))
        self._bytes += len(content)
        if self._bytes > MOST_BYTES:
            raise Unknowable


def _array_parts(array: "np.ndarray[Any, Any]") -> list[Any]:
    """A view is also told by the array that it looks into, and by where."""
    base = array.base if isinstance(array.base, np.ndarray) else None
    place = 0 if array.base is None else array.ctypes.data - (0 if base is None else base.ctypes.data)
    return [array.tobytes(), str(array.dtype), array.shape, array.strides, array.flags.writeable, base, place]


def _names_in(code: CodeType) -> Iterator[str]:
    _require_plain_code(code)
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _require_plain_code(code: CodeType) -> None:
    if not _UNSEEN_OPERATIONS.isdisjoint(code.co_code[::2]):
        raise Unknowable


@cache
def _pure_callables() -> dict[int, object]:
    """By id. A module that has not been imported is one that no code has reached."""
    kinds = (type, FunctionType, type(len), np.ufunc, type(np.sum))
    members = [
        *(getattr(builtins, name) for name in _BUILTINS.split()),
        *(each for each in vars(builtins).values() if isinstance(each, type) and issubclass(each, Exception)),
        *(
            each
            for module in _MODULES
            for name, each in getattr(sys.modules.get(module), "__dict__", {}).items()
            if not name.startswith("_") and name not in _REACHES_OUTSIDE
        ),
    ]
    return {
        id(each): each
        for each in members
        if isinstance(each, kinds) and getattr(each, "__module__", None) != "__main__"
    }
