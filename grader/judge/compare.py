"""Compares an answer with the expected one and says how they differ.

It climbs from missing, through type, shape, columns and index, to values. Nothing is broadcast. Values are
compared, never printed forms or dtypes: a list serves for an array, and `np.float64` for a float.
"""

from collections import Counter, deque
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grader.judge.formatting import as_code, is_pandas, kind_of
from grader.judge.proxies import Stream
from grader.judge.unordered import Column, pairing

RTOL = 1e-8
ATOL = 1e-9
MAX_LISTED = 3

_NUMBER = int | float | complex | np.number | np.bool_
_SEQUENCE = (list, tuple, range, np.ndarray)


@dataclass(frozen=True)
class Tolerance:
    """Numbers agree within `atol + rtol * |expected|`. By default, whole numbers must agree within `atol`."""

    rtol: float | None = None
    atol: float | None = None
    ordered: bool = True


@dataclass(frozen=True)
class Difference:
    summary: str  # Holds no value, shape or label, so it may be shown for scored inputs.
    detail: str = ""
    first_wrong: int | None = None  # In an array, the first row that differs.

    def at(self, where: str) -> "Difference":
        return replace(self, detail=f"{where}: {self.detail or self.summary}")

    def __str__(self) -> str:
        return f"{self.summary} {self.detail[:1].upper()}{self.detail[1:]}".strip()


WRONG_VALUES = "The answer has the right form but a wrong value."


def difference(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    """None when `got` is as good as `expected`."""
    got, expected = _unwrapped(got), _unwrapped(expected)
    if got is None and expected is not None:
        return Difference("The answer is None where a value is expected.")
    if is_pandas(expected, "DataFrame"):
        return (
            _frames(got, expected, tolerance) if is_pandas(got, "DataFrame") else _wrong_type(got, expected)
        )
    if is_pandas(expected, "Series"):
        if isinstance(got, dict):  # Its keys are labels, even if they count from 0.
            got = type(expected)(dict(got))
            got.index = got.index.set_names(["key"] * got.index.nlevels)
        return _series(got, expected, tolerance) if is_pandas(got, "Series") else _wrong_type(got, expected)
    if isinstance(expected, dict):
        got = got.to_dict() if is_pandas(got, "Series") and got.index.is_unique else got
        return _dicts(got, expected, tolerance) if isinstance(got, dict) else _wrong_type(got, expected)
    got = got.to_numpy() if is_pandas(got, "Series", "DataFrame") and not _is_scalar(expected) else got
    if isinstance(expected, set | frozenset):
        return _sets(got, expected)
    if isinstance(expected, _SEQUENCE):
        return _sequences(got, expected, tolerance)
    return _scalars(got, expected, tolerance)


def numbers_of(value: Any) -> np.ndarray | None:
    """The value as an array of numbers, if that is all that it holds."""
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(item, _NUMBER) for item in array.flat):
            array = array.astype(float)
    except (ValueError, TypeError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None


def _unwrapped(value: Any) -> Any:
    if isinstance(value, Stream):
        return value.rest()
    if isinstance(value, Fraction | Decimal):  # These, too, cross as themselves only from a notebook.
        return float(value)
    if isinstance(value, deque):
        return list(value)
    if isinstance(value, Mapping) and not isinstance(value, dict):  # As the same answer would cross.
        return {key: value[key] for key in value}
    if isinstance(value, np.ndarray):
        return value[()] if value.ndim == 0 else value
    is_array = is_pandas(value, "Index") or (
        type(value).__module__.startswith("pandas") and hasattr(value, "isna")
    )
    return np.asarray(value) if is_array and not is_pandas(value, "Series", "DataFrame") else value


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, (*_SEQUENCE, set, frozenset))


def _wrong_type(got: Any, expected: Any) -> Difference:
    return Difference(f"The answer holds {kind_of(got)} where {kind_of(expected)} is expected.")


def _wrong_value(got: Any, expected: Any) -> Difference:
    for digits in (6, 10, 17):
        if (mine := as_code(got, digits)) != (right := as_code(expected, digits)):
            break
    is_nan = isinstance(got, float | np.floating) and np.isnan(got)
    summary = "The answer holds NaN where a value is expected." if is_nan else WRONG_VALUES
    return Difference(summary, f"got {mine}, expected {right}.")


def _scalars(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if isinstance(expected, _NUMBER) and not isinstance(expected, np.timedelta64):
        if not isinstance(got, _NUMBER) or isinstance(got, np.timedelta64):
            return _wrong_type(got, expected)
        if isinstance(got, int) and type(expected) is int and tolerance.rtol is None:
            return None if abs(got - expected) <= (tolerance.atol or 0) else _wrong_value(got, expected)
        mine, right = numbers_of(got), numbers_of(expected)
        is_close = mine is not None and right is not None and _close(mine, right, tolerance)
        return None if is_close else _wrong_value(got, expected)
    if kind_of(got) != kind_of(expected):
        return _wrong_type(got, expected)
    agrees = got is expected or (_is_missing(got) and _is_missing(expected)) or (got == expected)
    return None if agrees is True or agrees is np.True_ else _wrong_value(got, expected)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _is_exact(got: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> bool:
    """Whether both hold whole numbers, which must be equal."""
    return expected.dtype.kind in "biu" and got.dtype.kind in "biu" and not (tolerance.rtol or tolerance.atol)


def _close(got: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    if _is_exact(got, expected, tolerance):
        return np.asarray(got == expected)
    rtol, atol = _margins(expected, tolerance)
    got, expected = (each.astype(np.result_type(each, float), copy=False) for each in (got, expected))
    # This is `np.isclose`, which spends longer on its arguments than on this.
    with np.errstate(all="ignore"):
        is_near = (abs(got - expected) <= atol + rtol * abs(expected)) & np.isfinite(expected)
        if is_near.all():
            return np.asarray(is_near)
        return np.asarray(is_near | (got == expected) | (np.isnan(got) & np.isnan(expected)))


def _margins(expected: np.ndarray, tolerance: Tolerance) -> tuple[float, float]:
    """`rtol` and `atol`, with their defaults for these numbers."""
    if expected.dtype.kind == "b":  # No tolerance turns True into False.
        return 0.0, ATOL
    rtol = tolerance.rtol if tolerance.rtol is not None else 0.0 if expected.dtype.kind in "iu" else RTOL
    if tolerance.atol is not None:
        return rtol, tolerance.atol
    # Rounding error in one element is in proportion to the largest.
    return rtol, max(ATOL, 1e-12 * float(np.abs(expected[np.isfinite(expected)]).max(initial=0)))


def _sequences(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if not tolerance.ordered:
        if not isinstance(got, (*_SEQUENCE, set)):
            return _wrong_type(got, expected)
        got, expected, tolerance = list(got), list(expected), replace(tolerance, ordered=True)
        if len(got) == len(expected):
            got = [got[at] for at in pairing(_as_columns(got, expected, tolerance), len(got))]
    if not isinstance(got, _SEQUENCE):
        return _wrong_type(got, expected)
    # A tuple's parts are separate quantities, each on its own scale.
    right = None if isinstance(expected, tuple) else numbers_of(expected)
    if right is not None and (mine := numbers_of(got)) is not None:
        return _arrays(mine, right, tolerance)
    if len(got) != len(expected):
        return Difference(
            "The answer has the wrong length.", f"got {len(got)} items, expected {len(expected)}."
        )
    found = _first_difference(got, expected, tolerance, missing_alike=isinstance(expected, np.ndarray))
    if found and found.first_wrong and isinstance(expected, tuple):
        found = _earliest(got, expected, tolerance)
    if found and len(got) == 2 and not _first_difference(got[::-1], expected, tolerance):
        return Difference("The two parts of the answer are right, but swapped.")
    return found


def _earliest(got: Any, expected: tuple[Any, ...], tolerance: Tolerance) -> Difference:
    """Arrays that are built in step feed each other, so the one that goes wrong first is the one to look at."""
    pairs = enumerate(zip(got, expected, strict=True))
    found = [each.at(f"in item {at}") for at, pair in pairs if (each := difference(*pair, tolerance))]
    return min(found, key=lambda each: np.inf if each.first_wrong is None else each.first_wrong)


def _as_columns(got: Any, expected: Any, tolerance: Tolerance) -> list[Column]:
    """Two equally long sequences of any values, as the numbers by which their items are paired."""
    if not len(expected):
        return []
    mine, right = numbers_of(got), numbers_of(expected)
    if mine is not None and right is not None and mine.shape == right.shape:
        is_exact = _is_exact(mine, right, tolerance)
        margins = (0.0, 0.0) if is_exact else _margins(right, tolerance)
        both = np.concatenate([mine, right]).reshape(2 * len(right), -1)
        if is_exact:  # Their ranks, as a float cannot tell large integers apart.
            both = np.unique(both, return_inverse=True)[1].reshape(both.shape)
        parts = [*both.real.T, *(both.imag.T if both.dtype.kind == "c" else ())]
        return [Column.of(part, *margins) for part in parts]
    codes: dict[Any, int] = {}
    kinds, numbers = [], []
    for value in (*got, *expected):
        leaves = list(_leaves(value))
        kinds.append(
            codes.setdefault(tuple(None if _is_amount(leaf) else leaf for leaf in leaves), len(codes))
        )
        numbers.append([leaf for leaf in leaves if _is_amount(leaf)])
    rows = len(expected)
    columns = [Column.of(np.array(kinds))]
    for at in range(max(map(len, numbers[rows:]))):
        cells = [row[at] if at < len(row) else 0 for row in numbers]
        columns += _as_columns(cells[:rows], cells[rows:], tolerance)
    return columns


def _is_amount(leaf: Any) -> bool:
    if isinstance(leaf, int):
        return -(2**63) <= leaf < 2**63
    return isinstance(leaf, _NUMBER) and not isinstance(leaf, np.timedelta64)


def _leaves(value: Any) -> Iterator[Any]:
    """The single values in a nested one, each hashable, in an order that equal values share."""
    value = _unwrapped(value)
    if is_pandas(value, "Series", "DataFrame"):
        value = value.to_dict()
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda item: str(item[0]))
    if isinstance(value, _SEQUENCE):
        for item in value:
            yield from _leaves(item)
    elif _is_missing(value):
        yield np.nan
    else:
        yield (
            frozenset(value)
            if isinstance(value, set)
            else value
            if isinstance(value, Hashable)
            else type(value)
        )


def _first_difference(
    got: Any, expected: Any, tolerance: Tolerance, missing_alike: bool = False
) -> Difference | None:
    for position, (mine, right) in enumerate(zip(got, expected, strict=True)):
        if missing_alike and _is_missing(mine) and _is_missing(right):
            continue
        if found := difference(mine, right, tolerance):
            return found.at(f"in item {position}")
    return None


def _arrays(
    got: np.ndarray, expected: np.ndarray, tolerance: Tolerance, labels: Any = None
) -> Difference | None:
    if got.shape != expected.shape:
        if not got.size and not expected.size and 1 in (got.ndim, expected.ndim):
            return None
        summary = "The answer has the wrong shape."
        if got.T.shape == expected.shape and _close(got.T, expected, tolerance).all():
            summary = "The answer is transposed: its rows should be its columns."
        elif got.size and got.squeeze().shape == expected.shape:
            summary = "The answer has the wrong shape: an extra axis of length 1, as in (n, 1) for (n,)."
        return Difference(summary, f"got shape {got.shape}, expected {expected.shape}.")
    agrees = _close(got, expected, tolerance)
    if agrees.all():
        return None
    wrong = np.argwhere(~agrees)
    cells = [
        (tuple(place), _wrong_value(got[tuple(place)], expected[tuple(place)]))
        for place in wrong[:MAX_LISTED]
    ]
    listed = (
        f"At {as_code(labels[place[0]]) if labels is not None else as_code(list(place))}: {cell.detail}"
        for place, cell in cells
    )
    detail = f"{len(wrong)} of {got.size} values differ. {' '.join(listed)}"
    return Difference(cells[0][1].summary, detail, int(wrong[0][0]) if got.ndim else None)


def _sets(got: Any, expected: set[Any] | frozenset[Any]) -> Difference | None:
    if not isinstance(got, (*_SEQUENCE, set, frozenset)):
        return _wrong_type(got, expected)
    try:
        members = [tuple(item) if isinstance(item, list | np.ndarray) else item for item in got]
        return _labels(members, list(expected), "members")
    except TypeError:
        return _wrong_type(got, expected)


def _labels(got: Any, expected: Any, what: str) -> Difference | None:
    """Compares two collections of labels, in any order."""
    mine, right = (
        Counter(None if _is_missing(label) else label for label in side) for side in (got, expected)
    )
    sides = {"missing": right - mine, "extra": mine - right}
    found = {side: list(labels)[:8] for side, labels in sides.items() if labels}
    if not found:
        return None
    detail = "; ".join(f"{side} {as_code(labels)}" for side, labels in found.items())
    return Difference(f"The answer has {' and '.join(found)} {what}.", f"{detail}.")


def _dicts(got: dict[Any, Any], expected: dict[Any, Any], tolerance: Tolerance) -> Difference | None:
    if found := _labels(got, expected, "keys"):
        return found
    by_label = {None if _is_missing(key) else key: value for key, value in got.items()}
    for key, right in expected.items():
        if found := difference(by_label[None if _is_missing(key) else key], right, tolerance):
            return found.at(f"under {as_code(key)}")
    return None


def _aligned(got: Any, expected: Any, tolerance: Tolerance) -> Any:
    """`got` with its rows as in `expected`, or the Difference in their indexes."""
    exact = Tolerance(tolerance.rtol and min(tolerance.rtol, RTOL))
    if not tolerance.ordered and not got.equals(expected):
        if _only_counts(got.index, expected.index):
            if len(got) != len(expected):
                summary = f"The answer has {'extra' if len(got) > len(expected) else 'missing'} rows."
                return Difference(summary, f"got {len(got)}, expected {len(expected)}.")
            return got.iloc[pairing(_row_columns(got, expected, tolerance), len(got))].set_axis(
                expected.index
            )
        if (len(got), got.index.nlevels) == (len(expected), expected.index.nlevels):
            labels = []
            for level in range(got.index.nlevels):
                mine, right = (side.index.get_level_values(level) for side in (got, expected))
                labels += _row_columns(mine, right, exact)
            got = got.iloc[pairing(labels + _row_columns(got, expected, tolerance), len(got))]
    if got.index.equals(expected.index):
        return got
    if len(got) == len(expected) and not difference(got.index.to_numpy(), expected.index.to_numpy(), exact):
        return got
    if found := _labels(got.index, expected.index, "rows"):
        same_length = len(got) == len(expected)
        return Difference("The answer's index has the wrong labels.", found.detail) if same_length else found
    if tolerance.ordered or not got.index.is_unique:
        order = f"got {as_code(list(got.index[:8]))}, expected {as_code(list(expected.index[:8]))}."
        return Difference("The answer's rows are in another order.", order)
    return got.loc[expected.index]


def _only_counts(got: Any, expected: Any) -> bool:
    """Whether the expected index is the one that pandas gives to rows without labels, and the other as idle."""
    is_default = is_pandas(expected, "RangeIndex") and (expected.start, expected.step, expected.name) == (
        0,
        1,
        None,
    )
    return is_default and got.name is None and got.dtype.kind in "iu"


def _row_columns(got: Any, expected: Any, tolerance: Tolerance) -> list[Column]:
    import pandas as pd

    columns = []
    for (_, mine), (_, right) in zip(pd.DataFrame(got).items(), pd.DataFrame(expected).items(), strict=True):
        if mine.dtype == right.dtype and (mine.dtype.kind in "mM" or isinstance(mine.dtype, pd.StringDtype)):
            codes = pd.factorize(pd.concat([mine, right]), sort=True)[0]
            columns.append(Column.of(codes))
        else:
            columns += _as_columns(_cells(mine), _cells(right), tolerance)
    return columns


def _cells(column: Any) -> Any:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc":
        return column.to_numpy()
    return column.astype(object).where(column.notna(), np.nan).to_numpy()


def _series(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    got = _aligned(got, expected, tolerance)
    return got if isinstance(got, Difference) else _columns(got, expected, tolerance)


def _frames(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if found := _labels(got.columns, expected.columns, "columns"):
        if not _labels(got.index, expected.columns, "") and not _labels(got.columns, expected.index, ""):
            return Difference("The answer is transposed: its rows should be its columns.")
        return found
    got = _aligned(got[expected.columns] if got.columns.is_unique else got, expected, tolerance)
    if isinstance(got, Difference):
        return got
    for (name, right), (_, mine) in zip(expected.items(), got.items(), strict=True):
        if found := _columns(mine, right, tolerance):
            return found.at(f"in column {as_code(name)}")
    return None


def _columns(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if got.dtype == expected.dtype and got.array.equals(expected.array):
        return None
    mine, right = _cells(got), _cells(expected)
    if (mine_numbers := numbers_of(mine)) is not None and (right_numbers := numbers_of(right)) is not None:
        return _arrays(mine_numbers, right_numbers, tolerance, expected.index)
    for label, one, other in zip(expected.index, mine, right, strict=True):
        if found := difference(one, other, tolerance):
            return found.at(f"at {as_code(label)}")
    return None
