"""Ways of being wrong that need no author to recognise. They quote values, so they read open runs only."""

from typing import Any

import numpy as np

from grader.judge.compare import Tolerance, difference, numbers_of
from grader.judge.formatting import is_pandas

MIN_EVIDENCE = 3  # Any one number is some multiple of any other.

_LOOSE = Tolerance(1e-6)


def pattern(observations: list[tuple[Any, Any]]) -> str:
    """A sentence that is true of every pair of got and expected; empty if there is none."""
    pairs = [_numbers(got, expected) for got, expected in observations]
    if all(pairs) and (sentence := _numeric([pair for pair in pairs if pair])):
        return sentence
    # Perhaps just one part of a tuple, dict or frame is wrong.
    parts = [_wrong_parts(got, expected) for got, expected in observations]
    if parts and all(len(wrong) == 1 and wrong.keys() == parts[0].keys() for wrong in parts):
        (name,) = parts[0]
        if sentence := pattern([wrong[name] for wrong in parts]):
            return f"Only {name} is wrong. {sentence}"
    return ""


def _numbers(got: Any, expected: Any) -> tuple[np.ndarray, np.ndarray] | None:
    mine, right = numbers_of(got), numbers_of(expected)
    if (
        mine is None
        or right is None
        or mine.shape != right.shape
        or {mine.dtype.kind, right.dtype.kind} & {"b", "c"}
    ):
        return None
    return mine.astype(float), right.astype(float)


def _wrong_parts(got: Any, expected: Any) -> dict[str, tuple[Any, Any]]:
    if isinstance(expected, tuple) and isinstance(got, tuple | list) and len(got) == len(expected):
        parts = {f"item {at}": pair for at, pair in enumerate(zip(got, expected, strict=True))}
    elif type(got) is type(expected) and (isinstance(got, dict) or is_pandas(got, "DataFrame")):
        parts = {repr(key): (got.get(key), expected[key]) for key in expected}
    else:
        return {}
    return {name: pair for name, pair in parts.items() if difference(*pair, _LOOSE)}


def _numeric(pairs: list[tuple[np.ndarray, np.ndarray]]) -> str:
    got, expected = (np.concatenate([pair[side].ravel() for pair in pairs]) for side in (0, 1))
    if not (np.isfinite(got).all() and np.isfinite(expected).all()) or np.allclose(
        got, expected, 1e-8, 1e-12
    ):
        return ""
    if all(mine.ndim == 2 and mine.T.shape == right.shape and _equal(mine.T, right) for mine, right in pairs):
        return "The answer is transposed: its rows should be its columns."
    if all(right.size > 1 and _equal(np.sort(mine, None), np.sort(right, None)) for mine, right in pairs):
        return "The values are right, but in another order."
    for decimals in range(0 if np.ptp(got) else 1, 8):
        if got.any() and np.allclose(got, expected.round(decimals), 1e-12, 1e-12):
            return f"The answer is rounded to {decimals} decimal{'s' * (decimals != 1)}. Return it unrounded."
    if len(np.unique(expected.round(9))) < MIN_EVIDENCE or np.ptp(got) == 0:
        return ""
    if _equal(got, -expected):
        return "Here the sign is flipped: the answer is minus the right one."
    factor = float(got @ expected / (expected @ expected))
    if _equal(got, factor * expected):
        return f"Here the answer is {factor:.6g} times the right one."
    offset = float(np.mean(got - expected))
    if _equal(got - expected, offset):
        return f"Here the answer is {abs(offset):.6g} too {'high' if offset > 0 else 'low'}."
    if np.allclose(got, expected, 1e-3, 0):
        return "The answer agrees to about three digits, which is not enough."
    return ""


def _equal(one: np.ndarray, other: Any) -> bool:
    return bool(np.allclose(one, other, 1e-7, 1e-10))
