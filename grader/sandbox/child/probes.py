"""Runs a solution's function under observation: what it prints or writes, and what it does with a helper's result."""

import io
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from copy import copy, deepcopy
from functools import wraps
from itertools import islice
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from grader.sandbox.protocol import wire

Namespace = dict[str, Any]

MAX_PRINTED = 1_000_000
# Several, because a right use may hide one: a sum shifts, but a sort or a threshold may need a change of sign.
ALTERATIONS: list[Callable[[Any], Any]] = [lambda x: x + 1, lambda x: x * 1000 + 1000, lambda x: -x - 1000]


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)


def find(namespace: Namespace, function: Any) -> Any:
    """A graded function arrives as its name, and any other as itself."""
    if isinstance(function, str) and function not in namespace:
        raise NameError(f"name {function!r} is not defined")
    return namespace[function] if isinstance(function, str) else function


def printed(namespace: Namespace, function: Any, /, *args: Any, **kwargs: Any) -> str:
    with redirect_stdout(_Output()) as output:
        find(namespace, function)(*args, **kwargs)
    return output.getvalue()


def seed(number: int) -> list[object]:
    """Like `move`, it replies with an empty list, which the judge does not count as an answer."""
    random.seed(number)
    np.random.seed(number)
    return []


def move(source: Namespace, target: Namespace, name: str) -> list[object]:
    target[name] = find(source, name)
    source.pop(name, None)
    return []


def file_content(name: str, most_bytes: int) -> bytes | None:
    """One byte more than the most tells that the file is too large."""
    if not Path(name).is_file():
        return None
    with Path(name).open("rb") as file:
        return file.read(most_bytes + 1)


@contextmanager
def random_state_kept() -> Iterator[None]:
    plain, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(numpy)


def spy(
    namespace: Namespace,
    outer: Any,
    helper: str,
    change: tuple[int, int] | None,
    /,
    *args: Any,
    **kwargs: Any,
) -> tuple[int, Any]:
    """How often `outer` calls the helper, and all that comes of the call.

    `change` holds the number of an alteration to the helper's results, and how many calls to allow: with
    altered results, a loop may never end.
    """
    count, hides_effects = 0, change is not None and change[0] == len(ALTERATIONS)

    def watched(*args: Any, **kwargs: Any) -> Any:
        nonlocal count
        count += 1
        if change and count > change[1]:
            raise RuntimeError("the helper is called without end")
        if hides_effects:  # For a helper that works by changing its arguments, or by printing.
            with redirect_stdout(_Output()):
                return original(*deepcopy(args), **deepcopy(kwargs))
        result = original(*args, **kwargs)
        return _altered(result, ALTERATIONS[change[0]]) if change else result

    function = find(namespace, outer)
    getattr(function, "cache_clear", int)()
    with (
        _diverted(namespace, helper, watched) as original,
        random_state_kept(),
        redirect_stdout(_Output()) as output,
    ):
        try:
            result = function(*args, **kwargs)
            result = wire.drain(result) if isinstance(result, Iterator) else result
        finally:
            for cached in (function, original):  # An altered result must not be remembered.
                getattr(cached, "cache_clear", int)()
    data = [value for value in (*args, *kwargs.values()) if not callable(value)]
    return count, (result, data, output.getvalue())


def _forward(*args: Any, _to: Any, **kwargs: Any) -> Any:
    return _to(*args, **kwargs)


@contextmanager
def _diverted(namespace: Namespace, name: str, to: Callable[..., Any]) -> Iterator[Any]:
    """Gives the helper as it was. A plain function gets other code, which also diverts calls by an alias."""
    helper = find(namespace, name)
    if not isinstance(helper, FunctionType) or helper.__closure__:
        namespace[name] = wraps(helper)(to)
        try:
            yield helper
        finally:
            namespace[name] = helper
        return
    original = FunctionType(helper.__code__, helper.__globals__, helper.__name__, helper.__defaults__)
    original.__kwdefaults__ = helper.__kwdefaults__
    helper.__code__, helper.__kwdefaults__ = _forward.__code__, {"_to": to}
    try:
        yield original
    finally:
        helper.__code__, helper.__kwdefaults__ = original.__code__, original.__kwdefaults__


def _altered(value: Any, alter: Callable[[Any], Any]) -> Any:
    """Another value of the same form. An object of an unknown kind becomes None."""
    pandas = sys.modules.get("pandas")
    if isinstance(value, bool | np.bool_):
        return not value
    if isinstance(value, Number):
        return alter(value)
    if isinstance(value, str):
        return f"x{value}x"
    if isinstance(value, dict):
        changed = copy(value)
        for key, item in value.items():
            changed[key] = _altered(item, alter)
        return changed
    if isinstance(value, list | tuple | set | frozenset):
        items = [_altered(item, alter) for item in value] or [alter(0)]
        return getattr(value, "_make", type(value))(items)
    if isinstance(value, Iterator):
        return (_altered(item, alter) for item in islice(value, wire.MAX_ITEMS))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return ~value if value.dtype.kind == "b" else alter(value)
    if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
        return value.map(lambda item: _altered(item, alter))
    return None
