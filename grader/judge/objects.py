"""Python's questions about a value, such as its type, in forms that hold for the student's objects too.

`type` and `isinstance` themselves would describe the handle that stands for such an object.
"""

from collections.abc import Callable
from types import UnionType
from typing import Any, get_args

import numpy as np

from grader.judge.compare import Tolerance, difference
from grader.judge.formatting import is_pandas, kind_of
from grader.judge.proxies import Handle
from grader.sandbox.protocol import wire


def truth(value: Any) -> bool:
    """The value, which must be True or False: not an array, a number or text that merely counts as one."""
    assert isinstance(value, bool | np.bool_), f"The answer gives {kind_of(value)}, not True or False."
    return bool(value)


def attribute_of(value: Any, name: str) -> Any:
    """`getattr`, also for a name such as `__doc__` that a handle keeps to itself."""
    value = _original(value)
    if isinstance(value, Handle):
        return value._conversation.ask("read", value._number, name)
    return getattr(value, name)


class RemoteClass:
    """A class in the student's process. It equals any class of the same module and name."""

    def __init__(self, handle: Handle) -> None:
        self._name = _name_of(handle)
        self.__name__ = self._name.rpartition(".")[2]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type | Handle | RemoteClass):
            return NotImplemented
        return _name_of(other) == self._name

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return f"<class '{self._name}'>"


def type_of(value: Any) -> Any:
    """`type`. Compare what it gives with `==`, not with `is`."""
    if not isinstance(_original(value), Handle):
        return type(value)
    kind = attribute_of(value, "__class__")
    return RemoteClass(kind) if isinstance(kind, Handle) else kind


def is_instance(value: Any, kinds: Any) -> bool:
    """`isinstance`, where the value, the class or both may be the student's."""
    if isinstance(kinds, tuple | UnionType):
        return any(
            is_instance(value, kind) for kind in (kinds if isinstance(kinds, tuple) else get_args(kinds))
        )
    if not isinstance(_original(value), Handle):
        return not isinstance(kinds, Handle) and isinstance(value, kinds)
    ancestors = attribute_of(attribute_of(value, "__class__"), "__mro__")
    if _name_of(kinds) in map(_name_of, ancestors):
        return True
    # A class is Callable or Iterable by having the methods, whatever it inherits from.
    if (
        isinstance(kinds, type)
        and kinds.__module__ == "collections.abc"
        and "__subclasshook__" in vars(kinds)
    ):
        members = {name for kind in ancestors for name in attribute_of(kind, "__dict__")}
        return bool(vars(kinds)["__abstractmethods__"] <= members)
    return False


def dtype_of(column: Any) -> Any:
    """Its dtype, with `object` for text, as before pandas 3."""
    return np.dtype(object) if is_pandas(column.dtype, "StringDtype") else column.dtype


def sharing(function: Any) -> Callable[..., Any]:
    """The student's function, but what it does to a list, dict, set, array or frame is done to the caller's too."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if not isinstance(function, Handle):
            return function(*args, **kwargs)
        conversation = function._conversation
        result = conversation.ask("call", function._number, None, (args, kwargs), watch=True)
        given = [*args, *kwargs.values()]
        sides = (
            wire.encode(given, lambda other: 0, None),
            getattr(conversation.calls[-1].reply, "arguments", b""),
        )
        before, after = (wire.decode(side, lambda number, kind: None) for side in sides)
        for mine, old, new in zip(given, before, after, strict=True):
            if difference(new, old, Tolerance(0, 0)):
                _overwrite(mine, new)
        return result

    return call


def _overwrite(mine: Any, theirs: Any) -> None:
    if type(mine) is list or (isinstance(mine, np.ndarray) and mine.shape == np.shape(theirs)):
        mine[:] = theirs
    elif isinstance(mine, dict | set):
        mine.clear()
        mine.update(theirs)
    elif is_pandas(mine, "DataFrame", "Series") and type(theirs) is type(mine):
        mine.__init__(theirs)
    else:
        raise AssertionError("The function changes what it is given.")


def _original(value: Any) -> Any:
    """A table crosses as its columns, along with a handle of the table itself."""
    return value._handle if isinstance(value, wire.Snapshot) else value


def _name_of(kind: Any) -> str:
    if isinstance(kind, RemoteClass):
        return kind._name
    return f"{attribute_of(kind, '__module__')}.{attribute_of(kind, '__qualname__')}"
