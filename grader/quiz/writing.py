"""Small aids for writing questions."""

from collections.abc import Iterable, Mapping
from inspect import cleandoc
from numbers import Integral, Real
from typing import Any, TypeVar

from numpy.random import Generator

from grader.quiz.base import SOFT_BREAK, Redraw, Wrong

Item = TypeVar("Item")


class Worked:
    """The right value, which formats as itself, and the values that mistakes lead to."""

    def __init__(self, value: Any, wrong: list[Wrong]) -> None:
        self.value = value
        self.wrong = wrong

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else num(self.value)


def pick(rng: Generator, items: Iterable[Item]) -> Item:
    """One of the items, unchanged: `rng.choice` would turn tuples and text into arrays."""
    return pick_some(rng, items, 1)[0]


def pick_some(rng: Generator, items: Iterable[Item], count: int) -> list[Item]:
    """Several different items, in random order."""
    if isinstance(items, set | frozenset):
        raise TypeError("the order of a set changes between runs: pick from a list")
    listed = list(items)
    if count > len(listed):
        raise ValueError(f"cannot pick {count} of {len(listed)} items")
    return [listed[place] for place in rng.permutation(len(listed))[:count]]


def require(condition: object) -> None:
    """Draws the variant again unless the condition holds."""
    if not condition:
        raise Redraw("a require(...) does not hold")


def num(value: Any, decimals: int = 3) -> str:
    """A number without trailing zeros; a sequence as `1, 2.5, 4`; a matrix as `(1, 2), (3, 4)`."""
    if isinstance(value, Worked):
        value = value.value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | Integral):
        return str(value)
    if isinstance(value, Real):
        text = f"{float(value):z.{decimals}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {num(part, decimals)}" for name, part in value.items())
    if isinstance(value, Iterable):
        parts = sorted(value) if isinstance(value, set | frozenset) else value
        return ", ".join(
            f"({num(part, decimals)})" if _is_sequence(part) else num(part, decimals) for part in parts
        )
    return str(value)


def table(columns: Any, *, across: bool = False, decimals: int = 3) -> str:
    """A Markdown table from a dict of columns or a data frame. With `across`, each column becomes a row."""
    lines = [
        [str(name), *(num(cell, decimals).replace("|", r"\|") for cell in cells)]
        for name, cells in columns.items()
    ]
    if len({len(line) for line in lines}) != 1:
        raise ValueError("the columns of a table must be equally long")
    head, *body = lines if across else zip(*lines, strict=True)
    return _block(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])


def code(source: str, language: str = "python") -> str:
    """A block of code."""
    return _block([f"```{language}", *cleandoc(source).split("\n"), "```"])


def _block(lines: Iterable[str]) -> str:
    return SOFT_BREAK.join(["", "", *lines, "", ""])


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
