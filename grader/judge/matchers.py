"""What a check compares an answer with: `assert student.f(x) == close_to(reference.f(x))`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.judge.compare import Difference, Tolerance, difference, numbers_of
from grader.judge.formatting import as_code, is_pandas

FALSE_ALARM_RATE = 1e-9


@dataclass
class Comparisons:
    """What one run of a check has compared, for explaining its failure."""

    last: Difference | None = None
    last_is_unique: bool = True
    rtol: float = 0.0  # The loosest so far.
    atol: float = 0.0
    matchers: "list[Matcher] | None" = None  # In order of use. They are kept only from the reference's run.


COMPARISONS: ContextVar[Comparisons] = ContextVar("comparisons")
STATED: ContextVar[Tolerance] = ContextVar("stated")  # By the task whose check is running.


def _tolerance(rtol: float | None, atol: float | None, ordered: bool = True) -> Tolerance:
    stated = STATED.get(Tolerance())
    return Tolerance(stated.rtol if rtol is None else rtol, stated.atol if atol is None else atol, ordered)


class Matcher:
    # These make arrays and frames leave `==` to the matcher instead of applying it to each element.
    __array_ufunc__ = None
    __pandas_priority__ = 10_000
    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self,
        expected: Any,
        compare: Callable[[Any], Difference | None],
        tolerance: Tolerance,
        *,
        unique: bool,
    ) -> None:
        self.expected, self.compare, self.tolerance, self.unique = expected, compare, tolerance, unique
        self.difference: Difference | None = None

    def __eq__(self, got: object) -> bool:
        self.difference = self.compare(got)
        log = COMPARISONS.get(Comparisons())
        if log.matchers is not None:
            log.matchers.append(self)
        log.last, log.last_is_unique = self.difference, self.unique
        log.rtol, log.atol = (
            max(log.rtol, self.tolerance.rtol or 0),
            max(log.atol, self.tolerance.atol or 0),
        )
        return self.difference is None

    def __ne__(self, got: object) -> bool:
        return self.compare(got) is not None

    def __repr__(self) -> str:
        return as_code(self.expected, 6) + (f" ({self.difference})" if self.difference else "")


def close_to(
    expected: Any, *, rtol: float | None = None, atol: float | None = None, ordered: bool = True
) -> Any:
    """Equal in structure and, within `atol + rtol * |expected|`, in value.

    The defaults are the task's, or else 1e-8 and 1e-9. With `ordered=False`, a sequence's items or a
    frame's rows may come in any order.
    """
    tolerance = _tolerance(rtol, atol, ordered)
    return Matcher(expected, lambda got: difference(got, expected, tolerance), tolerance, unique=True)


def all_close_to(expected: Any, *, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    """`np.allclose` as a matcher. `expected` is repeated to fit the answer, which is never repeated or empty."""
    tolerance, right = Tolerance(rtol, atol), np.asarray(expected)

    def compare(got: Any) -> Difference | None:
        try:
            mine, due = np.broadcast_arrays(np.asarray(got), right)
        except ValueError:
            return difference(got, right, tolerance) or Difference("The answer has the wrong shape.")
        if not mine.size and right.size:
            return Difference("The answer is empty.")
        if mine.size != np.size(got):
            return difference(got, right, tolerance) or Difference("The answer has the wrong shape.")
        if mine.dtype.kind == "f" and np.isnan(mine).any():
            return Difference("The answer holds NaN where a value is expected.")
        return difference(mine, due, tolerance)

    return Matcher(expected, compare, tolerance, unique=True)


def all_equal_to(expected: Any) -> Any:
    """`all_close_to` with no tolerance."""
    return all_close_to(expected, rtol=0, atol=0)


def equal_to(expected: Any) -> Any:
    """Python's own `==`, with an explanation when it fails. A tuple is no list, and nothing is rounded."""
    return _equality(expected, lambda verdict: np.size(verdict) == 1 and bool(np.all(verdict)))


def exactly(expected: Any) -> Any:
    """Like `equal_to`, but an array of one item is not that item, and frames and series are compared whole."""
    return _equality(expected, lambda verdict: verdict is True or verdict is np.True_)


def _equality(expected: Any, accepts: Callable[[Any], bool]) -> Any:
    tolerance = Tolerance(0, 0)

    def compare(got: Any) -> Difference | None:
        if is_pandas(expected, "DataFrame", "Series", "Index") and isinstance(got, type(expected)):
            if list(getattr(got, "columns", ())) == list(getattr(expected, "columns", ())):
                return difference(got, expected, tolerance)
            return difference(got, expected, tolerance) or Difference("The columns are in another order.")
        with suppress(ValueError, TypeError):  # Arrays of different shapes refuse to be compared.
            if accepts(got == expected):
                return None
        detail = f"got {as_code(got, 6)}, expected {as_code(expected, 6)}."
        if isinstance(expected, type | np.dtype):
            return Difference("The answer is of the wrong type.", f"got {got!r}, expected {expected!r}.")
        return difference(got, expected, tolerance) or Difference("The answer is of the wrong type.", detail)

    return Matcher(expected, compare, tolerance, unique=True)


def up_to_sign(expected: Any, *, rtol: float | None = None, atol: float | None = None) -> Any:
    """Like `close_to`, but a vector, or each column of a matrix, may point the other way."""
    tolerance, right = _tolerance(rtol, atol), np.asarray(expected)

    def compare(got: Any) -> Difference | None:
        mine = numbers_of(got)
        if mine is None or mine.shape != right.shape:
            return difference(got, right, tolerance)
        # It is the expected values that are turned, so that the answer is quoted as it was given.
        signs = np.where(np.sum(mine * right, axis=0).real < 0, -1, 1)
        found = difference(mine, right * signs, tolerance)
        note = " Either sign will do, so the expected values are negated where that is nearer."
        return replace(found, detail=found.detail + note) if found and (signs < 0).any() else found

    return Matcher(expected, compare, tolerance, unique=False)


def same_partition(expected: Any) -> Any:
    """Labels that put the same items together, whatever the groups are called."""

    def renumbered(labels: Any) -> np.ndarray:
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in np.asarray(labels).tolist()])

    def compare(got: Any) -> Difference | None:
        if np.ndim(got) != 1 or len(got) != len(expected):
            return difference(got, np.asarray(expected), Tolerance())
        wrong = np.flatnonzero(renumbered(got) != renumbered(expected))
        summary = "The answer groups the items differently, whatever the groups are called."
        return Difference(summary, f"the first to differ is item {wrong[0]}.") if len(wrong) else None

    return Matcher(expected, compare, Tolerance(), unique=False)


def frequencies(probabilities: Any, *, trials: int, names: Sequence[str] = ()) -> Any:
    """Counts of how often each of some events happened in independent trials, given their probabilities.

    A right sampler fails less than once in a billion times, by Chernoff's bound: about 6.5 standard errors.
    `names` are what an example calls the events.
    """
    chance = np.asarray(probabilities, float)

    def compare(got: Any) -> Difference | None:
        counts = numbers_of(got)
        if counts is None or counts.shape != chance.shape:
            return difference(got, chance * trials, Tolerance())
        share = counts / trials
        with np.errstate(all="ignore"):
            sides = ((share, chance), (1 - share, 1 - chance))
            surprise = trials * sum(np.where(seen == 0, 0, seen * np.log(seen / due)) for seen, due in sides)
        unlikely = np.flatnonzero(~(surprise <= np.log(2 * chance.size / FALSE_ALARM_RATE)))
        if not len(unlikely):
            return None
        at = unlikely[np.argmax(np.ravel(surprise)[unlikely])]
        event = names[at] if names else f"of the {chance.size} outcomes that the check counts, one"
        return Difference(
            "Over many calls, some outcomes come up too often or too rarely.",
            f"{event} came up in {share.flat[at]:.1%} of {trials} trials, not about {chance.flat[at]:.1%}.",
        )

    return Matcher(chance * trials, compare, Tolerance(), unique=False)


def strict_approx(
    expected: Any, rel: float | None = None, abs: float | None = None, nan_ok: bool = False
) -> Any:
    """Stands in for `pytest.approx`, which lets an empty array, or a column of ones, equal 1.0."""
    stated = STATED.get(Tolerance())
    if rel is None and abs is None:
        rel, abs = stated.rtol or 1e-6, stated.atol
    return close_to(expected, rtol=rel or 0.0, atol=1e-12 if abs is None else abs)
