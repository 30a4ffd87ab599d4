"""Questions that are answered with the letters of their options."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from typing import Any

from numpy.random import Generator

from grader.charts import Chart
from grader.quiz.base import (
    ANSWER_LIMIT,
    LETTERS,
    Mark,
    Question,
    Redraw,
    Unclear,
    Wrong,
    WrongAnswers,
    diagnosis,
    listed_wrong,
    tidy,
)
from grader.quiz.typed import plain_words
from grader.quiz.writing import Worked, num, pick_some

MOST_COMPUTED_OPTIONS = 5


class Lettered(Question):
    right: list[str]  # The options that make up the key, in its order.
    wrong: Sequence[Wrong] = ()
    keeps_order = False

    def _offer(self, options: Iterable[str]) -> None:
        self.options = list(options)
        if len(self.options) < 2 or not all(self.options):
            raise Redraw("there are fewer than two options, or one is empty")
        if len(self.options) > len(LETTERS):
            raise ValueError(f"a question can have at most {len(LETTERS)} options")
        if len(set(self.options)) < len(self.options):
            raise Redraw("two options are the same")
        # Options that name the points A, B and C of a chart must stand at a, b and c.
        if any(option.lower() in set(LETTERS[: len(self.options)]) for option in self.options):
            self.options, self.keeps_order = sorted(self.options, key=str.lower), True
            if "".join(self.options).lower() != LETTERS[: len(self.options)]:
                raise ValueError('an option looks like the letter of another. Write "Point A", or "$a$"')

    def shuffle(self, rng: Generator) -> None:
        if not self.keeps_order:
            self.options = pick_some(rng, self.options, len(self.options))

    @property
    def places(self) -> list[int]:
        """Where the key's options stand."""
        return [self.options.index(option) for option in self.right]

    @property
    def key(self) -> str:
        return "\n\n".join(map(self.lettered, self.places))

    @property
    def typed_key(self) -> str:
        return ", ".join(LETTERS[place] for place in self.places)

    def _letters(self, typed: str) -> list[int]:
        """The places that an answer such as `a, c`, `(A) and (C)`, `ac` or `c > a` names."""
        letters = re.sub(r"\b(?:and|then|options?)\b|[\s,;.:()\[\]>→&+*\"'`‘’“”–—-]", "", _folded(typed))
        if not letters or len(typed) > ANSWER_LIMIT or not set(letters) <= set(LETTERS[: len(self.options)]):
            raise Unclear(f"The letters run from a to {LETTERS[len(self.options) - 1]}. {self.instruction}")
        # With six options, CDF may be three letters or the text of one.
        if set(re.findall(r"[a-z]{2,}", _folded(typed))) & set(map(plain_words, self.options)):
            raise Unclear("Give the letters of the options, with commas between them.")
        return [LETTERS.index(letter) for letter in letters]

    def reason(self, place: int) -> Mark:
        """What is said against an option."""
        return diagnosis([one for one in self.wrong if one.value == self.options[place]])


class Choice(Lettered):
    """One right option. Give the others as `wrong`, or all of them in a fixed order as `among`."""

    instruction = "Give one letter."

    def __init__(
        self,
        prompt: str,
        *,
        answer: object,
        explanation: str,
        wrong: WrongAnswers = (),
        among: Iterable[Any] = (),
        show: Callable[[Any], str] = num,
        chart: Chart | None = None,
    ) -> None:
        super().__init__(prompt, explanation, chart)

        def shown(value: Any) -> str:
            return tidy(value if isinstance(value, str) else show(value))

        worked = answer if isinstance(answer, Worked) else Worked(answer, [])
        right, fixed = shown(worked.value), [shown(value) for value in among]
        listed = [one._replace(value=shown(one.value)) for one in listed_wrong(wrong)]
        computed = []
        for one in worked.wrong:
            with suppress(Exception):  # A mistake's result may have any shape.
                text = shown(one.value)
                if text in [right, *fixed] or not re.search(r"\b(?:nan|inf|None)\b", text):
                    computed.append(one._replace(value=text))
        self.right = [right]
        self.wrong = self._apart_from_key([*listed, *computed], right.__eq__)
        if fixed:
            if strays := {right, *(one.value for one in listed)} - set(fixed):
                raise ValueError(f"{min(strays)!r} is not in `among`")
            self.keeps_order = True
        options = [right, *(one.value for one in listed)]
        extra = [text for text in dict.fromkeys(one.value for one in self.wrong) if text not in options]
        self._offer(fixed or options + extra[: max(0, MOST_COMPUTED_OPTIONS - len(options))])

    def read(self, typed: str) -> int:
        words = plain_words(typed[: 10 * ANSWER_LIMIT])
        with suppress(Unclear):
            if len(places := self._letters(typed)) == 1:
                return places[0]
        # The option itself, with or without its letter.
        places = [
            place
            for place, (letter, option) in enumerate(zip(LETTERS, self.options, strict=False))
            if re.fullmatch(rf"(?:\(?{letter}[).:])?{re.escape(plain_words(option))}", words)
            or words == plain_words(f"{letter}) {option}")
        ]
        if len(places) != 1:
            raise Unclear(f"Give one letter, from a to {LETTERS[len(self.options) - 1]}.")
        return places[0]

    def mark(self, typed: str) -> Mark:
        place = self.read(typed)
        return Mark(Fraction(1)) if [place] == self.places else self.reason(place)


class TrueFalse(Question):
    """A statement to be judged."""

    instruction = "Write true or false."

    def __init__(self, prompt: str, *, answer: object, explanation: str, chart: Chart | None = None) -> None:
        super().__init__(prompt, explanation, chart)
        value = answer.value if isinstance(answer, Worked) else answer
        if value not in (True, False):
            raise TypeError("the answer must be True or False")
        self.answer = bool(value)

    @property
    def key(self) -> str:
        return str(self.answer)

    @property
    def typed_key(self) -> str:
        return str(self.answer).lower()

    def read(self, typed: str) -> bool:
        word = plain_words(typed) if len(typed) <= ANSWER_LIMIT else ""
        if word not in ("true", "t", "yes", "y", "false", "f", "no", "n"):
            raise Unclear(self.instruction)
        return word[0] in "ty"

    def mark(self, typed: str) -> Mark:
        return Mark(Fraction(self.read(typed) == self.answer))


class Multiple(Lettered):
    """Several right options. The credit is the share of right ones ticked less the share of wrong ones."""

    instruction = "Give the letter of each one that applies. A wrong one takes credit away."

    def __init__(
        self,
        prompt: str,
        *,
        answer: Iterable[Any],
        wrong: WrongAnswers,
        explanation: str,
        chart: Chart | None = None,
    ) -> None:
        super().__init__(prompt, explanation, chart)
        self.right = _texts(answer)
        self.wrong = [one._replace(value=tidy(num(one.value))) for one in listed_wrong(wrong)]
        if not self.right or not self.wrong:
            raise Redraw("there must be at least one right and one wrong option")
        self._offer([*self.right, *(one.value for one in self.wrong)])

    @property
    def places(self) -> list[int]:
        return sorted(super().places)

    def read(self, typed: str) -> set[int]:
        # `a-c` may or may not take in b.
        if re.search(r"[a-z][\s)\]]*(?:[-–—→]>?|-->?|\.{2,})[\s(\[]*[a-z]", _folded(typed[:ANSWER_LIMIT])):
            raise Unclear("Write out each letter, with commas between them.")
        return set(self._letters(typed))

    def mark(self, typed: str) -> Mark:
        ticked, right = self.read(typed), set(self.places)
        credit = Fraction(len(ticked & right), len(right)) - Fraction(len(ticked - right), len(self.wrong))
        reasons = {place: self.reason(place) for place in sorted(ticked - right)}
        feedback = [f"**{LETTERS[place]})** {one.feedback}" for place, one in reasons.items() if one.feedback]
        return Mark(
            max(credit, Fraction(0)),
            "\n\n".join(feedback),
            reasons[min(reasons)].mistake if len(reasons) == 1 else None,
        )


class Order(Lettered):
    """Steps to be put in order. The credit is the share of pairs in order less the share out of order."""

    instruction = "Give all the letters, in order."

    def __init__(
        self, prompt: str, *, answer: Iterable[Any], explanation: str, chart: Chart | None = None
    ) -> None:
        super().__init__(prompt, explanation, chart)
        self.right = _texts(answer)
        if len(self.right) < 3:
            raise ValueError("give at least three things to put in order")
        self._offer(self.right)

    def shuffle(self, rng: Generator) -> None:
        super().shuffle(rng)
        # Copying the letters as they stand must earn nothing.
        if not self.keeps_order and self._credit(range(len(self.options))):
            self.options = self.options[::-1]

    def read(self, typed: str) -> list[int]:
        places = self._letters(typed)
        if sorted(places) != list(range(len(self.options))):
            raise Unclear(f"Give each of the {len(self.options)} letters once, in order.")
        return places

    def mark(self, typed: str) -> Mark:
        places = self.read(typed)
        if re.search(r"(?<![-=])>", typed) and places[::-1] == self.places:
            raise Unclear("> can mean “then” or “is more than”. Give the letters in order, with commas.")
        return Mark(self._credit(places))

    def _credit(self, places: Iterable[int]) -> Fraction:
        ranks = [self.right.index(self.options[place]) for place in places]
        pairs = [1 if earlier < later else -1 for earlier, later in combinations(ranks, 2)]
        return Fraction(max(0, sum(pairs)), len(pairs))


class Match(Lettered):
    """Items to be paired with options. Items may share an option, and `wrong` adds options that fit none."""

    instruction = "Give a letter for each number, as in 1c 2a."

    def __init__(
        self,
        prompt: str,
        *,
        answer: Mapping[Any, Any] | Iterable[tuple[Any, Any]],
        explanation: str,
        wrong: Iterable[Any] = (),
        chart: Chart | None = None,
    ) -> None:
        super().__init__(prompt, explanation, chart)
        pairs = list(answer.items() if isinstance(answer, Mapping) else answer)
        self.items = _texts(item for item, _ in pairs)
        self.right = _texts(option for _, option in pairs)
        if len(set(self.items)) < max(2, len(pairs)):
            raise Redraw("there must be at least two items, all different")
        self._offer([*dict.fromkeys(self.right), *_texts(wrong)])

    @property
    def key(self) -> str:
        return "\n\n".join(
            f"**{number}.** {item} → {self.lettered(place)}"
            for number, (item, place) in enumerate(zip(self.items, self.places, strict=True), 1)
        )

    @property
    def typed_key(self) -> str:
        return " ".join(f"{number}{LETTERS[place]}" for number, place in enumerate(self.places, 1))

    def read(self, typed: str) -> dict[int, int]:
        """The option chosen for each item, from `1c 2a`, `2-a, 1-c`, `c1 a2` or just `c a`."""
        text = _folded(typed[: ANSWER_LIMIT + 1])
        places = self._letters(re.sub(r"[\d=]", " ", text))
        numbers = [int(number) - 1 for number in re.findall(r"\d+", text)] or list(range(len(self.items)))
        shape = re.sub(r"[^a-z0]", "", re.sub(r"\d+", "0", re.sub(r"and|then|options?", "", text)))
        is_paired = re.fullmatch(r"(?:0[a-z])+|(?:[a-z]0)+|0*[a-z]+", shape)  # Not so `1ab 2 3c`.
        known = set(numbers) & set(range(len(self.items)))
        if not (is_paired and len(places) == len(numbers) == len(known)):
            raise Unclear(f"Give one letter for each number from 1 to {len(self.items)}, as in 1c 2a.")
        return dict(zip(numbers, places, strict=True))

    def mark(self, typed: str) -> Mark:
        chosen, places = self.read(typed), self.places
        hits = sum(places[item] == place for item, place in chosen.items())
        # A wrong pair costs what makes a blind guess worth nothing on average.
        net = hits - Fraction(len(chosen) - hits, len(self.options) - 1)
        feedback = f"{hits} of the {len(places)} pairs {'is' if hits == 1 else 'are'} right."
        return Mark(max(net, Fraction(0)) / len(places), feedback if hits < len(places) else "")


def _texts(values: Iterable[Any]) -> list[str]:
    if isinstance(values, str | set | frozenset):
        raise TypeError("give the options as a list")
    return [tidy(num(value)) for value in values]


def _folded(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).casefold()
