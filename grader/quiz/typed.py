"""Questions whose answer is written out: a number, or a few words."""

import math
import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from fractions import Fraction
from numbers import Integral
from typing import SupportsFloat

from grader.charts import Chart
from grader.quiz.arithmetic import other_readings, read_number
from grader.quiz.base import (
    ANSWER_LIMIT,
    Mark,
    Question,
    Redraw,
    Unclear,
    WrongAnswers,
    diagnosis,
    listed_wrong,
)
from grader.quiz.writing import Worked, num


class Numeric(Question):
    """A number. `within` is 0 for an integer answer and otherwise 0.01, and is stated to the student."""

    def __init__(
        self,
        prompt: str,
        *,
        answer: SupportsFloat | Worked,
        explanation: str,
        within: float | None = None,
        unit: str = "",
        wrong: WrongAnswers = (),
        chart: Chart | None = None,
    ) -> None:
        super().__init__(prompt, explanation, chart)
        worked = answer if isinstance(answer, Worked) else Worked(answer, [])
        self.answer = float(worked.value)
        usual = 0 if isinstance(worked.value, Integral) else 0.01
        self.within = float(usual if within is None else within)
        self.unit = unit
        if not 0 <= self.within < math.inf:
            raise ValueError("within must be a number, 0 or more")
        if not math.isfinite(self.answer):
            raise Redraw(f"the answer is {self.answer}")
        if 1e-9 < abs(self.answer) <= self.within:
            raise Redraw("the answer is so small that 0 would pass: make `within` smaller")
        numbers = [
            one._replace(value=number)
            for one in [*listed_wrong(wrong), *worked.wrong]
            if (number := _finite(one.value)) is not None
        ]
        # Twice the tolerance, so that no rounding of a wrong method's result earns the marks.
        self.wrong = self._apart_from_key(numbers, lambda value: self._near(value, self.answer, times=2))
        what = {"": "a number", "%": "a percentage"}.get(unit, f"a number, in {unit}")
        self.instruction = (
            f"Give {what}, to within {num(self.within, 12)}." if self.within else f"Give {what}, exactly."
        )

    @property
    def key(self) -> str:
        return self.typed_key + ("%" if self.unit == "%" else f" {self.unit}".rstrip())

    @property
    def typed_key(self) -> str:
        decimals = max(0, 1 - math.floor(math.log10(self.within))) if self.within else 12
        return num(self.answer, decimals)

    def read(self, typed: str) -> float:
        return read_number(typed.strip(), self.unit)

    def mark(self, typed: str) -> Mark:
        value = self.read(typed)
        if self._near(value, self.answer):
            return Mark(Fraction(1))
        if any(self._near(other, self.answer) for other in other_readings(typed, self.unit)):
            raise Unclear("That can be read in two ways. Write one plain number, such as 1500 or -0.03.")
        if matches := [one for one in self.wrong if self._near(value, one.value)]:
            return diagnosis(matches)
        if self.unit == "%" and "%" not in typed and self._near(100 * value, self.answer):
            raise Unclear("The question asks for a percentage. Write it with its % sign.")
        return Mark(Fraction(0))

    def _near(self, value: float, target: float, times: int = 1) -> bool:
        # The slack keeps an answer that is exactly on the stated limit inside it.
        return abs(value - target) <= times * self.within + 1e-12 * max(1, abs(target))


class Text(Question):
    """A word or short phrase. Case, spaces, hyphens, quotes and a leading article make no difference."""

    instruction = "Answer in a word or two."

    def __init__(
        self,
        prompt: str,
        *,
        answer: str | Iterable[str],
        explanation: str,
        wrong: WrongAnswers = (),
        chart: Chart | None = None,
    ) -> None:
        super().__init__(prompt, explanation, chart)
        self.accepted = [answer] if isinstance(answer, str) else list(answer)
        self._accepted = {plain_words(text) for text in self.accepted}
        if not self._accepted or "" in self._accepted:
            raise ValueError("an answer is empty")
        self.wrong = self._apart_from_key(
            listed_wrong(wrong), lambda text: plain_words(text) in self._accepted
        )

    @property
    def key(self) -> str:
        return self.accepted[0]

    def read(self, typed: str) -> str:
        if len(typed) > ANSWER_LIMIT:
            raise Unclear(self.instruction)
        return plain_words(typed)

    def mark(self, typed: str) -> Mark:
        words = self.read(typed)
        if words in self._accepted:
            return Mark(Fraction(1))
        if matches := [one for one in self.wrong if plain_words(one.value) == words]:
            return diagnosis(matches)
        # A slip of spelling, or the answer inside a sentence (which may deny it), is for a person to judge.
        if (
            get_close_matches(words, self._accepted, cutoff=0.85)
            or any(len(accepted) > 3 and accepted in words for accepted in self._accepted)
            or self._accepted & {plain_words(word) for word in re.findall(r"\w+", typed)}
        ):
            raise Unclear("Check the spelling, and give the term alone.")
        return Mark(Fraction(0))


def plain_words(text: str) -> str:
    """Text without the differences that carry no meaning."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"[\"'`‘’“”$\u200b\ufeff]", "", re.sub(r"[−–—‐‑]", "-", text)).strip().rstrip(".!")
    text = re.sub(r"^(?:an?|the)\s+(?=[^\W\d_])", "", text)
    text = re.sub(r"(?<=\d)\s+(?=\d)", "_", text)  # 1 1/2 is not 11/2.
    return re.sub(r"\s+|(?<=[^\W\d_])-(?=[^\W\d_]{2})", "", text)


def _finite(value: object) -> float | None:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not getattr(value, "ndim", 0) else None
