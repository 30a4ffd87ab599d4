"""Makes small inputs with simple numbers out of an author's, by chance but from a fixed seed."""

import operator
import random
import re
from collections.abc import Callable
from functools import cache
from itertools import count
from string import ascii_lowercase
from typing import Any

from grader.feedback.preconditions import Inputs, Preconditions
from grader.feedback.structure import (
    EACH,
    Path,
    is_collection,
    is_number,
    leaves,
    mapped,
    nodes,
    parts,
    rebuilt,
    subset,
)
from grader.judge.formatting import is_pandas

MOST_KEPT = 8  # Items of a collection that is cut.
VOWELS = "aeiou"
_ROUND = sorted(
    {
        sign * float(f"{digits}e{power}")
        for digits in (*range(21), *range(25, 100, 5))
        for power in range(-4, 7)
        for sign in (1, -1)
    }
)


def digits_in(number: Any) -> int:
    """How many of its digits are significant."""
    return len(re.sub(r"e.*|\D", "", repr(float(number))).strip("0")) if abs(number) < 1e300 else 300


def effort(inputs: Inputs) -> float:
    """Roughly how hard it is to work with these by hand."""
    return sum(_effort(value) for _, value in _leaves(inputs))


def _effort(value: Any) -> float:
    if is_number(value) and abs(value) < 1e300:
        length = digits_in(value) + len(f"{value:g}") + (value % 1 > 0)
        return float(1 + 0.2 * length + min(abs(value), 20) / 100)
    return 1 + len(value) / 20 if isinstance(value, str) else 1


def _leaves(inputs: Inputs) -> list[tuple[Path, Any]]:
    return [leaf for path, value in inputs for leaf in leaves(value, path)]


def _mapped(inputs: Inputs, change: Callable[[Path, Any], Any]) -> Inputs:
    return [(path, mapped(value, change, path)) for path, value in inputs]


class Variation:
    """Numbers stay within the range of the author's, unless `stretches`: then they may be a little larger."""

    def __init__(self, preconditions: Preconditions, rng: random.Random, *, stretches: bool) -> None:
        self._known, self._rng, self._stretches = preconditions, rng, stretches
        self._options = cache(self._find_options)
        self._is_prose = cache(self._find_prose)

    def of(self, inputs: Inputs) -> Inputs:
        """It may break a precondition, so the caller must ask."""
        rng = self._rng
        for _ in range(rng.choice((0, 1, 1, 2, 3))):
            inputs = self._cut(inputs)
        if rng.random() < 0.8:
            inputs = self._relabelled(inputs)
        for _ in range(rng.choice((0, 0, 1, 2))):
            inputs = self._with_one_changed(inputs)
        return [(path, self._repaired(value, path)) for path, value in inputs]

    def _cut(self, inputs: Inputs) -> Inputs:
        """Collections of one length mostly belong together, and then lose the same positions."""
        rng = self._rng
        found = [
            (where, len(item))
            for path, value in inputs
            for where, item, is_single in nodes(value, path)
            if not is_single and is_collection(item, where) and len(item)
        ]
        if not found:
            return _mapped(inputs, lambda path, value: self._shortened(path, value))
        chosen, length = rng.choice(list(dict.fromkeys(found)))
        size, is_alone = rng.randint(0, min(length - 1, MOST_KEPT)), rng.random() < 0.25
        start = rng.randint(0, length - size)
        kept = sorted(rng.sample(range(length), size)) if rng.random() < 0.6 else range(start, start + size)

        def cut(value: Any, path: Path) -> Any:
            if is_collection(value, path) and len(value) == length and (path == chosen or not is_alone):
                value = subset(value, kept)
            inner = None if is_pandas(value, "DataFrame") else parts(value, path)
            return rebuilt(value, [cut(item, (*path, step)) for step, item in inner]) if inner else value

        return [(path, cut(value, path)) for path, value in inputs]

    def _shortened(self, path: Path, value: Any) -> Any:
        if not (isinstance(value, str) and value and self._is_prose(path)):
            return value
        joint = " " if " " in value else ""
        pieces = value.split(" ") if joint else list(value)
        if not joint and len({len(text) for text in self._known.values[path] if isinstance(text, str)}) == 1:
            return value
        at = self._rng.randrange(len(pieces))
        dropped = {at, len(pieces) - 1 - at} if self._rng.random() < 0.5 else {at}
        return joint.join(piece for position, piece in enumerate(pieces) if position not in dropped)

    def _relabelled(self, inputs: Inputs) -> Inputs:
        """Other values with the same order, signs and ties, which a mistake mostly treats alike."""
        rng = self._rng
        numbers: dict[Any, set[Path]] = {}
        words: dict[str, Path] = {}
        for path, value in _leaves(inputs):
            if is_number(value) and abs(value) < 1e300:
                numbers.setdefault(value, set()).add(path)
            elif isinstance(value, str):
                words.setdefault(value, path)
        new: dict[Any, Any] = {}
        low, ordered = -float("inf"), sorted(numbers)
        for at, old in enumerate(ordered):
            high = ordered[at + 1] if at + 1 < len(ordered) else float("inf")
            first, *others = (self._options(path) for path in sorted(numbers[old], key=repr))
            fitting = [
                option
                for option in first
                if is_number(option) and low < option < high and option * old > 0
                if all(option in other for other in others)
            ]
            is_kept = not fitting or (digits_in(old) < 3 and rng.random() < 0.2)
            low = new[old] = old if is_kept else self._simple(fitting)
        cipher = self._cipher()
        for word, path in words.items():
            unused = [each for each in self._options(path) if type(each) is str and each not in new.values()]
            new[word] = word.translate(cipher) if self._is_prose(path) else rng.choice(unused or [word])

        def change(path: Path, value: Any) -> Any:
            is_known = (is_number(value) or isinstance(value, str)) and value in new
            return type(value)(new[value]) if is_known else value

        return _mapped(inputs, change)

    def _cipher(self) -> dict[int, int]:
        """Swaps letters within the vowels and within the rest; or within a small alphabet, as of DNA."""
        texts = (
            text
            for path, values in self._known.values.items()
            for text in values
            if isinstance(text, str) and self._is_prose(path)
        )
        used = [letter for letter in "".join(texts).lower() if letter in ascii_lowercase]
        groups = [VOWELS, "".join(letter for letter in ascii_lowercase if letter not in f"{VOWELS}y")]
        if len(used) > 2 * len(set(used)) and len(set(used)) < 8:
            groups = ["".join(sorted(set(used)))]
        old, new = "".join(groups), "".join("".join(self._rng.sample(each, len(each))) for each in groups)
        return str.maketrans(old + old.upper(), new + new.upper())

    def _with_one_changed(self, inputs: Inputs) -> Inputs:
        """Often to a value that is there already, since ties and boundaries are where code goes wrong."""
        found, position = _leaves(inputs), count()
        if not found:
            return inputs
        where = self._rng.choice(list(dict.fromkeys(path for path, _ in found)))
        chosen = self._rng.choice([at for at, (path, _) in enumerate(found) if path == where])
        old = found[chosen][1]
        if not (is_number(old) or type(old) is bool or (isinstance(old, str) and not self._is_prose(where))):
            return inputs
        options = [
            each
            for each in self._options(where)
            if (is_number(each) if is_number(old) else type(each) is type(old))
        ]
        present = [value for _, value in found if type(value) is type(old) and value in options]
        if not options:
            return inputs
        new = self._rng.choice(present) if present and self._rng.random() < 0.4 else self._simple(options)
        return _mapped(inputs, lambda path, value: type(old)(new) if next(position) == chosen else value)

    def _simple(self, options: list[Any]) -> Any:
        """Mostly one of the first."""
        return options[int(min(len(options), 24) * self._rng.random() ** 1.5)]

    def _find_options(self, path: Path) -> dict[Any, None]:
        """What may stand at a path, simplest first."""
        seen = [each for each in self._known.values[path] if is_number(each) or type(each) in (str, bool)]
        numbers = [each for each in seen if is_number(each) and abs(each) < 1e300]
        options = [each for each in seen if not is_number(each) or digits_in(each) < 3]
        if numbers:
            low, high = min(numbers), max(numbers)
            is_whole = all(number % 1 == 0 for number in numbers)
            if self._stretches and not (len(numbers) > 2 and low == high):
                room = 3 if is_whole else 0
                low, high = low / 2 if low > 0 else low - room * (low < 0), high + max(room, abs(high) / 2)
            finest = 1 if is_whole else max(abs(low), abs(high)) / 1000
            options += [
                each
                for each in (*_ROUND, *range(int(low), min(int(high), int(low) + 30) + 1))
                if low <= each <= high and (each % 1 == 0 or (not is_whole and abs(each) > finest))
            ]
        return dict.fromkeys(sorted(options, key=_effort))

    def _find_prose(self, path: Path) -> bool:
        """Whether any text will do here, as opposed to a word from a fixed set, such as a month or a mode."""
        texts = [each for each in self._known.values[path] if isinstance(each, str)]
        if EACH in path or not self._stretches:
            return False
        is_all_there_is = all(isinstance(each, str) for seen in self._known.values.values() for each in seen)
        return len(set(texts)) == len(texts) and (is_all_there_is or any(" " in text for text in texts))

    def _repaired(self, value: Any, path: Path) -> Any:
        """Restores the order or the total that a change has broken."""
        inner = parts(value, path)
        if not inner or is_pandas(value, "DataFrame"):
            return value
        items = [self._repaired(item, (*path, step)) for step, item in inner]
        if all(map(is_number, items)) and is_collection(value, path):
            for total in (1, 100):
                if self._known.hold(path, ("sum", total)) and abs(sum(items) - total) > 1e-9:
                    whole = 10 if len(items) < 6 else 100
                    cuts = sorted(self._rng.sample(range(1, whole), min(len(items), whole) - 1))
                    shares = map(operator.sub, [*cuts, whole], [0, *cuts])
                    kind = type(items[0]) if total > 1 else float
                    items = [kind(share * total / whole) for share in shares]
            if self._known.hold(path, operator.le) or self._known.hold(path, operator.ge):
                items.sort(reverse=not self._known.hold(path, operator.le))
        return rebuilt(value, items)
