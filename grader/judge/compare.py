"""Compares an answer with the expected one and says how they differ.

It climbs from missing, through type, shape, columns and index, to values. Nothing is broadcast. Values are
compared, never printed forms or dtypes: a list serves for an array, and `np.float64` for a float.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.judge.showing import as_code, is_pandas, kind_of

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

    def at(self, where: str) -> "Difference":
        return replace(self, detail=f"{where}: {self.detail or self.summary}")

    def __str__(self) -> str:
        return f"{self.summary} {self.detail[:1].upper()}{self.detail[1:]}".strip()


WRONG_VALUES = "The answer has the right form but a wrong value."


def difference(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    """None when `got` is as good as `expected`."""
    got, expected = _unwrapped(got), _unwrapped(expected)
    if got is None and expected is not None:
        return Difference("The answer is None where a value is expected. Is a return missing?")
    if is_pandas(expected, "DataFrame"):
        return (
            _frames(got, expected, tolerance) if is_pandas(got, "DataFrame") else _wrong_type(got, expected)
        )
    if is_pandas(expected, "Series"):
        got = type(expected)(got) if isinstance(got, dict) else got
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
    digits = next((count for count in (6, 10) if as_code(got, count) != as_code(expected, count)), 17)
    is_nan = isinstance(got, float | np.floating) and np.isnan(got)
    summary = "The answer holds NaN where a value is expected." if is_nan else WRONG_VALUES
    return Difference(summary, f"got {as_code(got, digits)}, expected {as_code(expected, digits)}.")


def _scalars(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if isinstance(expected, _NUMBER) and not isinstance(expected, np.timedelta64):
        if not isinstance(got, _NUMBER) or isinstance(got, np.timedelta64):
            return _wrong_type(got, expected)
        if isinstance(got, int) and isinstance(expected, int) and tolerance.rtol is None:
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


def _close(got: np.ndarray, expected: np.ndarray, tolerance: Tolerance) -> np.ndarray:
    is_whole = expected.dtype.kind in "biu"
    if is_whole and got.dtype.kind in "biu" and not (tolerance.rtol or tolerance.atol):
        return np.asarray(got == expected)
    rtol = tolerance.rtol if tolerance.rtol is not None else 0.0 if is_whole else RTOL
    got, expected = got.astype(np.result_type(got, float)), expected.astype(np.result_type(expected, float))
    atol = tolerance.atol
    if atol is None:  # Rounding error in one element is in proportion to the largest.
        atol = max(ATOL, 1e-12 * np.abs(expected[np.isfinite(expected)]).max(initial=0.0))
    with np.errstate(all="ignore"):
        return np.asarray(np.isclose(got, expected, rtol, atol, equal_nan=True))


def _sequences(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if not tolerance.ordered:
        if not isinstance(got, (*_SEQUENCE, set)):
            return _wrong_type(got, expected)
        got, expected, tolerance = _sorted(got), _sorted(expected), replace(tolerance, ordered=True)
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
    if found and len(got) == 2 and not _first_difference(got[::-1], expected, tolerance):
        return Difference("The two parts of the answer are right, but swapped.")
    return found


def _sorted(values: Any) -> list[Any]:
    def key(value: Any) -> tuple[str, list[float]]:
        numbers = numbers_of(value)
        return (
            (str(value), [])
            if numbers is None
            else ("", numbers.real.astype(float).round(7).ravel().tolist())
        )

    return sorted(values, key=key)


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
    return Difference(cells[0][1].summary, f"{len(wrong)} of {got.size} values differ. {' '.join(listed)}")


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
    if got.index.equals(expected.index):
        return got
    exact = Tolerance(tolerance.rtol and min(tolerance.rtol, RTOL))
    if len(got) == len(expected) and not difference(got.index.to_numpy(), expected.index.to_numpy(), exact):
        return got
    if found := _labels(got.index, expected.index, "rows"):
        same_length = len(got) == len(expected)
        return Difference("The answer's index has the wrong labels.", found.detail) if same_length else found
    if tolerance.ordered or not got.index.is_unique:
        order = f"got {as_code(list(got.index[:8]))}, expected {as_code(list(expected.index[:8]))}."
        return Difference("The answer's rows are in another order.", order)
    return got.loc[expected.index]


def _series(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    got = _aligned(got, expected, tolerance)
    return got if isinstance(got, Difference) else _columns(got, expected, tolerance)


def _frames(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if found := _labels(got.columns, expected.columns, "columns"):
        if not _labels(got.index, expected.columns, "") and not _labels(got.columns, expected.index, ""):
            return Difference("The answer is transposed: its rows should be its columns.")
        return found
    got = _aligned(got, expected, tolerance)
    if isinstance(got, Difference):
        return got
    got = got[expected.columns] if got.columns.is_unique else got
    for (name, right), (_, mine) in zip(expected.items(), got.items(), strict=True):
        if found := _columns(mine, right, tolerance):
            return found.at(f"in column {as_code(name)}")
    return None


def _columns(got: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    if got.dtype == expected.dtype and got.array.equals(expected.array):
        return None
    mine, right = (
        side.to_numpy() if isinstance(side.dtype, np.dtype) and side.dtype.kind in "biufc"
        else side.astype(object).where(side.notna(), np.nan).to_numpy()
        for side in (got, expected)
    )  # fmt: skip
    if (mine_numbers := numbers_of(mine)) is not None and (right_numbers := numbers_of(right)) is not None:
        return _arrays(mine_numbers, right_numbers, tolerance, expected.index)
    for label, one, other in zip(expected.index, mine, right, strict=True):
        if found := difference(one, other, tolerance):
            return found.at(f"at {as_code(label)}")
    return None
