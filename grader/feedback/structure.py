"""Takes nested data apart and puts it together again, whatever containers it is made of."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.judge.formatting import is_pandas, kind_of

# Where a value lies. A collection's items share one path, and each field of a record has its own.
Path = tuple[Any, ...]
EACH = "*"
MOST_FIELDS = 6


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(
        value, bool | np.timedelta64
    )


def parts(value: Any, path: Path) -> list[tuple[Any, Any]] | None:
    """What a container holds, each with the next step of its path. None for a single value."""
    if type(value) in (list, tuple):
        is_mixed = len({kind_of(item) for item in value if item is not None}) > 1
        is_row = type(value) is tuple and EACH in path
        is_record = len(value) <= MOST_FIELDS and (is_mixed or is_row)
        return [(at if is_record else EACH, item) for at, item in enumerate(value)]
    if type(value) in (set, frozenset):
        return [(EACH, item) for item in sorted(value, key=repr)]
    if type(value) is dict:
        is_table = {kind_of(item) for item in value.values()} in ({"a list"}, {"a dict"}, {"a set"})
        return [(EACH if is_table or type(key) is not str else key, item) for key, item in value.items()]
    if type(value) is np.ndarray and value.ndim and value.dtype.kind in "biufU":
        return [(EACH, item) for item in (value.tolist() if value.ndim == 1 else value)]
    if is_pandas(value, "Series"):
        return [(EACH, item) for item in value.tolist()]
    if is_pandas(value, "DataFrame") and value.columns.is_unique and len(value.columns):
        return list(value.items())
    return None


def is_collection(value: Any, path: Path) -> bool:
    """Whether it would be the same sort of thing with fewer items."""
    if type(value) is dict or is_pandas(value, "DataFrame", "Series"):
        return True
    inner = parts(value, path)
    return inner is not None and all(step == EACH for step, _ in inner)


def nodes(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any, bool]]:
    """The value and all that it holds, each with whether it is a single value."""
    inner = parts(value, path)
    yield path, value, inner is None
    for step, item in inner or ():
        yield from nodes(item, (*path, step))


def leaves(value: Any, path: Path = ()) -> list[tuple[Path, Any]]:
    return [(where, item) for where, item, is_single in nodes(value, path) if is_single]


def mapped(value: Any, change: Callable[[Path, Any], Any], path: Path = ()) -> Any:
    """A copy with each single value changed, in the order of `leaves`."""
    inner = parts(value, path)
    if inner is None:
        return change(path, value)
    return rebuilt(value, [mapped(item, change, (*path, step)) for step, item in inner])


def rebuilt(value: Any, items: list[Any]) -> Any:
    """A container like this one, with as many other items."""
    if not items:
        return value
    if type(value) is dict:
        return dict(zip(value, items, strict=True))
    if type(value) is np.ndarray:
        return np.array(items, None if value.dtype.kind == "U" else value.dtype)
    if is_pandas(value, "Series"):
        return type(value)(items, value.index, value.dtype, value.name)
    if is_pandas(value, "DataFrame"):
        return type(value)(dict(zip(value.columns, items, strict=True))).set_axis(value.columns, axis=1)
    return type(value)(items)


def subset(value: Any, positions: Sequence[int]) -> Any:
    """A collection's items, or a frame's rows, at some positions."""
    if is_pandas(value, "DataFrame", "Series"):
        kept = value.iloc[list(positions)]
        return kept.reset_index(drop=True) if is_pandas(value.index, "RangeIndex") else kept
    if type(value) is np.ndarray:
        return value[list(positions)]
    items = list(value.items()) if type(value) is dict else [item for _, item in parts(value, ()) or ()]
    return type(value)(items[at] for at in positions)


def plain(value: Any) -> Any:
    """Hashable, and equal for the same data in other containers."""
    inner = parts(value, ())
    if inner is None:
        return float(value) if is_number(value) and abs(value) < 1e300 else repr(value)
    items = tuple(plain(item) for _, item in inner)
    return (tuple(map(repr, value)), items) if type(value) is dict else items
