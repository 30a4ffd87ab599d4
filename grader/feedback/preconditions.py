"""What all of an author's inputs have in common, which any other input must have too.

Some of it is chance. That only narrows the search, whereas a precondition that is missed makes a false example.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np

from grader.feedback.structure import EACH, Path, is_collection, is_number, nodes, parts, plain
from grader.judge.compare import numbers_of
from grader.judge.formatting import is_pandas, kind_of

Inputs = list[tuple[Path, Any]]  # Every argument of some calls.
Fact = tuple[Any, ...]

ENOUGH_ITEMS = 4  # Where lengths vary, a collection may be this short even if none of the author's is.
MOST_RELATED = 24  # Paths that are compared with each other.
_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
_BOUNDS = [(order, bound) for order in (*_ORDERS, operator.ne) for bound in (-1, 0, 1)]


class Preconditions:
    def __init__(self, cases: Sequence[Inputs]) -> None:
        seen: dict[Fact, set[Any]] = defaultdict(set)
        lengths: dict[Path, set[int]] = defaultdict(set)
        self.values: dict[Path, list[Any]] = defaultdict(list)  # Each single value, by where it was seen.
        for inputs in cases:
            for fact, value in _facts(inputs):
                seen[fact].add(value)
            for path, value, is_single in _nodes(inputs):
                if is_single:
                    self.values[path].append(value)
                elif is_collection(value, path):
                    lengths[path].add(len(value))
        self._common = {fact: value for fact, (value, *others) in seen.items() if value and not others}
        # A few items that are always as many may be a point or a hand of cards. Dozens are a sample.
        self._shortest = {
            path: min(*found, ENOUGH_ITEMS) if len(found) > 1 or _is_sample(path, *found) else min(found)
            for path, found in lengths.items()
        }

    def allow(self, inputs: Inputs) -> bool:
        return all(
            len(value) >= self._shortest.get(path, 0)
            for path, value, is_single in _nodes(inputs)
            if not is_single and is_collection(value, path)
        ) and all(self._common.get(fact, value) == value for fact, value in _facts(inputs))

    def hold(self, *fact: Any) -> bool:
        return fact in self._common


def _is_sample(path: Path, length: int) -> bool:
    return length > 12 and EACH not in path


def _nodes(inputs: Inputs) -> Iterator[tuple[Path, Any, bool]]:
    return (node for path, value in inputs for node in nodes(value, path))


def _facts(inputs: Inputs) -> Iterator[tuple[Fact, Any]]:
    """A fact may come many times, or not at all where it says nothing, as sortedness of an empty list."""
    singles: dict[Path, list[Any]] = defaultdict(list)
    sizes: dict[Path, list[int]] = defaultdict(list)
    for path, value, is_single in _nodes(inputs):
        if is_single:
            singles[path].append(value)
            continue
        yield from (((path, name), holds) for name, holds in _of_container(value, path))
        sizes[path].append(len(value))
        if type(value) is dict:
            singles[*path, "keys"] += list(value)
    for path, values in singles.items():
        yield from (((path, name), holds) for name, holds in _of_values(values))
    for path, found in sizes.items():
        yield (path, "rectangular"), len(set(found)) == 1
    yield from _relations(singles, sizes)


def _of_values(values: list[Any]) -> Iterator[tuple[Any, Any]]:
    """Of all the single values at one path: a list's items, or one field of all its records."""
    if numbers := [value for value in values if is_number(value) and value == value]:
        yield "whole", all(number % 1 == 0 for number in numbers)
        yield "signs", all(abs(number) == 1 for number in numbers)
        for order, bound in _BOUNDS:
            yield (order, bound), all(order(number, bound) for number in numbers)
    for text in (value for value in values if isinstance(value, str)):
        yield "has text", bool(text)
        yield "trimmed", text == " ".join(text.split())
        if re.search(r"[^\w\s]|\d", text):
            yield "layout", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "9", text))
        yield "has layout", bool(re.search(r"[^\w\s]|\d", text))
    if len(values) > 1:
        distinct = set(map(plain, values))
        yield "distinct", len(distinct) == len(values)
        yield "varied", len(distinct) > 1
        yield from _of_order(values)
    if len(numbers) > 1:
        steps = np.diff(np.unique(np.array(numbers, float)))
        yield "no gaps", min(numbers) in (0, 1) and bool((steps == 1).all())


def _of_order(items: list[Any]) -> Iterator[tuple[Any, Any]]:
    if all(map(is_number, items)) or all(isinstance(item, str) for item in items):
        for order in _ORDERS:
            yield order, all(order(*pair) for pair in pairwise(items))


def _of_container(value: Any, path: Path) -> Iterator[tuple[Any, Any]]:
    items = [item for _, item in parts(value, path) or ()]
    if type(value) is dict:
        yield "keys", tuple(map(repr, value))
    if is_pandas(value, "DataFrame", "Series") and len(value) > 2 and value.index.dtype.kind in "Mi":
        yield "regular index", len(set(np.diff(value.index.to_numpy()))) == 1
    if is_pandas(value, "DataFrame"):
        yield "distinct rows", not value.astype(str).duplicated().any()
    elif not is_collection(value, path):
        for (at, one), (to, other) in combinations(enumerate(items), 2):
            if kind_of(one) == kind_of(other):
                yield (at, to, "differ"), plain(one) != plain(other)
                yield from (((at, to, order), holds) for order, holds in _of_order([one, other]))
    elif len(items) > 1:
        yield "distinct", len(set(map(plain, items))) == len(items)
        yield from _of_order(items)
    numbers = numbers_of(value if is_pandas(value, "DataFrame") else items) if items else None
    if numbers is not None and numbers.dtype.kind in "iuf" and np.isfinite(numbers).all():
        yield from _of_numbers(numbers.astype(float))


def _of_numbers(numbers: np.ndarray) -> Iterator[tuple[Any, Any]]:
    for total in (0, 1, 100):
        yield ("sum", total), _near(numbers.sum(), total)
    yield "unit length", _near((numbers**2).sum(), 1)
    if numbers.ndim == 1 and len(numbers) > 3:
        yield "evenly spaced", _near(np.diff(numbers, 2), 0)
    if numbers.ndim != 2 or not numbers.size:
        return
    for total in (0, 1):
        yield ("column sums", total), _near(numbers.sum(axis=0), total)
    yield "full rank", bool(np.linalg.matrix_rank(numbers) == min(numbers.shape))
    yield "varied columns", bool(np.ptp(numbers, axis=0).all())
    yield "starts with ones", _near(numbers[:, 0], 1)
    is_square = len(numbers) == numbers.shape[1]
    yield "symmetric", (is_symmetric := is_square and _near(numbers, numbers.T))
    yield "semidefinite", is_symmetric and bool(np.linalg.eigvalsh(numbers).min() > -1e-9)
    yield "upper triangle", _near(np.tril(numbers, -1), 0)
    yield "lower triangle", _near(np.triu(numbers, 1), 0)
    for entry in (0, 1):
        yield ("diagonal", entry), _near(np.diag(numbers), entry)


def _near(one: Any, other: Any) -> bool:
    return bool(np.all(np.abs(one - other) < 1e-9))


def _relations(singles: dict[Path, list[Any]], sizes: dict[Path, list[int]]) -> Iterator[tuple[Fact, Any]]:
    """Such as two lists of one length, a count that fits a list, or a key that a dict has."""
    spans = {(path, "size"): (min(found), max(found)) for path, found in sizes.items()}
    for path, values in singles.items():
        if values and all(map(is_number, values)):
            spans[path, "value"] = (min(values), max(values))
    for (one, (low, high)), (other, (bottom, top)) in permutations(list(spans.items())[:MOST_RELATED], 2):
        if "value" in (one[1], other[1]) and not (type(high) is type(bottom) or one[1] == other[1]):
            continue  # Only whole numbers count or index anything.
        yield (one, other, "below"), high < bottom
        yield (one, other, "at most"), high <= bottom
        yield (one, other, "one less"), one[1] == other[1] == "size" and (low + 1, high + 1) == (bottom, top)
    members = {path: set(map(plain, values)) for path, values in list(singles.items())[:MOST_RELATED]}
    for (path, some), (among, others) in permutations(members.items(), 2):
        if some:
            yield (path, among, "among"), some <= others
    for path, values in singles.items():
        for among, items in singles.items() if len(values) == 1 and type(values[0]) is int else ():
            if len(items) > 1 and all(type(item) is int for item in items):
                yield (path, among, "total"), values[0] == sum(items)
