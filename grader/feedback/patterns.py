"""Ways of being wrong that need no author to recognise. They quote values, so they read open runs only."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from grader.feedback.structure import plain
from grader.judge.compare import Tolerance, difference, numbers_of
from grader.judge.formatting import is_pandas

MIN_EVIDENCE = 3  # Any one number is some multiple of any other.

_LOOSE = Tolerance(1e-6)
_PROBABILITY = re.compile(r"probabilit|\bp[-_ ]value|\bchance", re.IGNORECASE)
_NO_PROBABILITY = re.compile(r"density|odds|log|entropy|expect|number of|count|percent", re.IGNORECASE)
# Each holds between the right value and the answer, and has nothing in it that could be fitted to them.
RELATIONS: list[tuple[Callable[[Any], Any], str]] = [
    (np.negative, "the sign is flipped: the answer is minus the right one."),
    (lambda right: 1 - right, "the answer is 1 minus the right one."),
    (np.reciprocal, "the answer is 1 divided by the right one."),
    (np.square, "the answer is the square of the right one."),
    (np.sqrt, "the answer is the square root of the right one."),
    (np.abs, "the answer has the right size, but has lost its minus sign."),
    (np.log, "the answer is the logarithm of the right one."),
    (np.exp, "the right answer is the logarithm of this one."),
    (lambda right: right * 100, "the answer is 100 times the right one, as a percentage is of a share."),
    (lambda right: right / 100, "the answer is a hundredth of the right one, as a share is of a percentage."),
    (lambda right: right / np.log(2), "the answer is the right one over ln 2, as with log2 for log."),
    (lambda right: right * np.log(2), "the answer is the right one times ln 2, as with log for log2."),
    (lambda right: right / np.log(10), "the answer is the right one over ln 10, as with log10 for log."),
]


class Pattern(NamedTuple):
    text: str
    gives_cause: bool = False  # Whether it says what to mend, and not only what was seen.
    quotes: bool = False  # Whether it holds a number that was fitted to the values.


Observations = Sequence[tuple[Any, Any]]
_Numbers = list[tuple[np.ndarray, np.ndarray]]


def pattern(observations: Observations, names: Sequence[str] = ()) -> Pattern | None:
    """What is true of every pair of got and expected. `names` are those of a tuple's parts."""
    pairs = [_numbers(got, expected) for got, expected in observations]
    numbers = [pair for pair in pairs if pair]
    with np.errstate(all="ignore"):
        if found := _structural(observations) or (_numeric(numbers) if all(pairs) else None):
            return found
    # Perhaps just one part of a tuple, dict or frame is wrong.
    parts = [_wrong_parts(got, expected, names) for got, expected in observations]
    if parts and all(len(wrong) == 1 and wrong.keys() == parts[0].keys() for wrong in parts):
        (name,) = parts[0]
        if found := pattern([wrong[name] for wrong in parts]):
            return found._replace(text=f"Only {name} is wrong. {found.text}")
    return None


def impossible_probability(got: Any, expected: Sequence[Any], described: str) -> str:
    """`described` is the task's name and first sentence, and `expected` all that is known of its answers."""
    mine, rights = numbers_of(got), [numbers_of(each) for each in expected]
    if not _PROBABILITY.search(described) or _NO_PROBABILITY.search(described) or mine is None:
        return ""
    if mine.dtype.kind == "c" or not all(
        right is not None and ((right >= 0) & (right <= 1)).all() for right in rights
    ):
        return ""
    if (mine > 1 + 1e-9).any():
        return f"A probability is never over 1, and here the code gives {np.nanmax(mine):.6g}."
    if (mine < -1e-9).any():
        return f"A probability is never negative, and here the code gives {np.nanmin(mine):.6g}."
    return ""


def _numbers(got: Any, expected: Any) -> tuple[np.ndarray, np.ndarray] | None:
    """Values with labels are paired by them."""
    if isinstance(expected, dict) or is_pandas(expected, "Series"):
        mine, right = _by_label(got), _by_label(expected)
        if mine is None or right is None or mine.keys() != right.keys():
            return None
        got, expected = [mine[key] for key in right], list(right.values())
    elif is_pandas(expected, "DataFrame") and not (
        is_pandas(got, "DataFrame")
        and got.columns.equals(expected.columns)
        and got.index.equals(expected.index)
    ):
        return None
    one, other = numbers_of(got), numbers_of(expected)
    if (
        one is None
        or other is None
        or one.shape != other.shape
        or {one.dtype.kind, other.dtype.kind} & {*"bc"}
    ):
        return None
    return one.astype(float), other.astype(float)


def _by_label(value: Any) -> dict[Any, Any] | None:
    if is_pandas(value, "DataFrame"):
        return {name: column.to_numpy() for name, column in value.items()}
    if is_pandas(value, "Series") and value.index.is_unique:
        return dict(value.items())
    return value if isinstance(value, dict) else None


def _wrong_parts(got: Any, expected: Any, names: Sequence[str]) -> dict[str, tuple[Any, Any]]:
    if isinstance(expected, tuple) and isinstance(got, tuple | list) and len(got) == len(expected):
        pairs = enumerate(zip(got, expected, strict=True))
        parts = {f"`{names[at]}`" if len(names) == len(got) else f"item {at}": pair for at, pair in pairs}
    elif type(got) is type(expected) and (isinstance(got, dict) or is_pandas(got, "DataFrame")):
        parts = (
            {repr(key): (got.get(key), expected[key]) for key in expected}
            if len(got) == len(expected)
            else {}
        )
    else:
        return {}
    return {name: pair for name, pair in parts.items() if difference(*pair, _LOOSE)}


def _same(one: Any, other: Any) -> bool:
    return not difference(one, other, _LOOSE)


def _items(value: Any) -> list[Any]:
    """Raises TypeError unless it is a sequence."""
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        raise TypeError
    return list(value)


def _is_misfiled(got: Any, expected: Any) -> bool:
    mine, right = _by_label(got), _by_label(expected)
    if mine is None or right is None or mine.keys() != right.keys() or len(right) > 50:
        return False
    left = list(right.values())
    for value in mine.values():
        del left[[_same(value, each) for each in left].index(True)]
    return not all(_same(mine[key], right[key]) for key in right)


def _is_inverted(got: Any, expected: Any) -> bool:
    return isinstance(got, dict) and _same({value: key for key, value in got.items()}, dict(expected))


def _repeats_a_part(got: Any, expected: Any) -> bool:
    """Whether two arrays of the answer are the same, where the right ones are not."""
    mine, right = _items(got), _items(expected)
    return (
        isinstance(expected, tuple)
        and len(mine) == len(right)
        and any(
            len(set(map(plain, _items(mine[at])))) > 1
            and plain(mine[at]) == plain(mine[other])
            and not _same(right[at], right[other])
            for at in range(len(mine))
            for other in range(at)
            if np.ndim(mine[at])
        )
    )


def _repeats_the_last(got: Any, expected: Any) -> bool:
    mine, right = _items(got), _items(expected)
    return (
        len(mine) == len(right) > 2
        and np.ndim(right[-1]) > 0
        and all(_same(each, right[-1]) for each in mine)
    )


def _rearranged(change: Callable[[list[Any], list[Any]], tuple[Any, Any]]) -> Callable[[Any, Any], bool]:
    return lambda got, expected: _same(*change(_items(got), _items(expected)))


_STRUCTURAL: list[tuple[Callable[[Any, Any], bool], Pattern]] = [
    (_is_misfiled, Pattern("The values are right, but they stand under the wrong keys or labels.")),
    (_is_inverted, Pattern("The keys and the values have changed places.")),
    (
        _repeats_a_part,
        Pattern(
            "Two parts of the answer are the same array. Is one returned twice, or do two names share one, "
            "as after `a = b = np.zeros(n)`?",
            gives_cause=True,
        ),
    ),
    (
        _repeats_the_last,
        Pattern(
            "Every item of the answer equals the last. If you store one array that you go on changing, "
            "store a copy each time.",
            gives_cause=True,
        ),
    ),
    (
        _rearranged(lambda got, right: (got, right[::-1])),
        Pattern("The values are right, but in reverse order."),
    ),
    (
        _rearranged(lambda got, right: (got, right[:-1])),
        Pattern("The answer is right but for its missing last item."),
    ),
    (
        _rearranged(lambda got, right: (got, right[1:])),
        Pattern("The answer is right but for its missing first item."),
    ),
    (
        _rearranged(lambda got, right: (got[:-1], right)),
        Pattern("The answer is right but for an extra last item."),
    ),
    (
        _rearranged(lambda got, right: (got[1:], right)),
        Pattern("The answer is right but for an extra first item."),
    ),
    (
        _rearranged(lambda got, right: (got[1:], right[:-1] if len(right) > 2 else None)),
        Pattern("The values are right, but each comes one position too late."),
    ),
    (
        _rearranged(lambda got, right: (got[:-1], right[1:] if len(right) > 2 else None)),
        Pattern("The values are right, but each comes one position too early."),
    ),
]


def _structural(observations: Observations) -> Pattern | None:
    if not observations or any(_same(*pair) for pair in observations):
        return None
    with suppress(TypeError):
        # Short sequences of a few values fit one of these by chance.
        values = (_by_label(right) or dict(enumerate(_items(right))) for _, right in observations)
        if len({plain(item) for each in values for item in each.values()}) < MIN_EVIDENCE:
            return None
    for holds, found in _STRUCTURAL:
        with suppress(TypeError, ValueError):  # The answer is not of the kind that this is about.
            if all(holds(*pair) for pair in observations):
                return found
    return None


def _numeric(pairs: _Numbers) -> Pattern | None:
    if not pairs:
        return None
    got, expected = (np.concatenate([pair[side].ravel() for pair in pairs]) for side in (0, 1))
    if not (np.isfinite(got).all() and np.isfinite(expected).all()) or np.allclose(
        got, expected, 1e-8, 1e-12
    ):
        return None
    if all(mine.ndim == 2 and mine.T.shape == right.shape and _equal(mine.T, right) for mine, right in pairs):
        return Pattern("The answer is transposed: its rows should be its columns.")
    if all(right.size > 1 and _equal(np.sort(mine, None), np.sort(right, None)) for mine, right in pairs):
        return Pattern("The values are right, but in another order.")
    if text := lost_digits(got, expected):
        return Pattern(text, gives_cause=True)
    # A number with many digits is as good as several: no relation holds of it by chance.
    has_digits = bool((np.abs(expected - expected.round(4)) > 1e-9).any() and np.abs(got).min() > 1e-6)
    is_enough = len(np.unique(expected.round(9))) >= MIN_EVIDENCE and np.ptp(got) > 0
    for relation, text in RELATIONS if is_enough or has_digits else ():
        if _equal(got, relation(expected)):
            return Pattern(f"Here {text}")
    if is_enough and (text := _fitted(got, expected)):
        return Pattern(text, quotes=True)
    return Pattern(text) if is_enough and (text := _of_each(pairs)) else None


def lost_digits(got: np.ndarray, expected: np.ndarray) -> str:
    if not got.any():
        return ""
    is_evident = np.ptp(got) > 0
    if is_evident and np.array_equal(got, expected.round()):
        return "The answer is cut or rounded to whole numbers. Keep the decimals."
    cuts = (np.trunc(expected + 1e-9 * np.sign(expected)), np.floor(expected))
    if is_evident and any(np.array_equal(got, cut) for cut in cuts):
        return (
            "The answer has lost all that follows the decimal point. `//` and `int` do that, "
            "and so does storing into an array of integers."
        )
    for decimals in range(1, 8):
        if np.allclose(got, expected.round(decimals), 1e-12, 1e-12):
            # A short number or two may be near the right ones by chance. Those that are exact show nothing.
            moved = np.unique(got[~np.isclose(got, expected, 1e-12, 1e-12)])
            if len(moved) >= MIN_EVIDENCE or abs(moved).max(initial=0) * 10**decimals > 20:
                return f"The answer is rounded to {decimals} decimal{'s' * (decimals != 1)}. Return it unrounded."
            break
    return ""


def _fitted(got: np.ndarray, expected: np.ndarray) -> str:
    factor = float(got @ expected / (expected @ expected))
    if abs(factor) > 1e-9 and _equal(got, factor * expected):  # Zeros are a multiple of anything.
        return f"Here the answer is {factor:.6g} times the right one."
    offset = float(np.mean(got - expected))
    if _equal(got - expected, offset):
        return f"Here the answer is {abs(offset):.6g} too {'high' if offset > 0 else 'low'}."
    if np.allclose(got, expected, 1e-3, 0):
        return "The answer agrees to about three digits, which is not enough."
    return ""


def _of_each(pairs: _Numbers) -> str:
    """What holds within each answer, with a number of its own."""
    if not all(right.ndim and len(np.unique(right.round(9))) >= MIN_EVIDENCE for _, right in pairs):
        return ""
    if all(_equal(mine / mine.sum(), right) for mine, right in pairs):
        return "The values are in the right proportions, but do not add up to 1."
    if all(_equal(mine, right.cumsum(axis=0)) for mine, right in pairs):
        return "The answer holds running totals of the right values."
    if all(_equal(mine.cumsum(axis=0), right) for mine, right in pairs):
        return "The right values are the running totals of these."
    if all(
        mine.any() and _equal(mine, right * (mine * right).sum() / (right**2).sum()) for mine, right in pairs
    ):
        return "Within one answer, every value is the same multiple of the right one."
    if all(_equal(mine - right, np.mean(mine - right)) for mine, right in pairs):
        return "Within one answer, every value is off by the same amount."
    return ""


def _equal(one: np.ndarray, other: Any) -> bool:
    return bool(np.allclose(one, other, 1e-7, 1e-10))
