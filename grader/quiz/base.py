"""What every type of question has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from inspect import cleandoc
from typing import Any, NamedTuple

from numpy.random import Generator

from grader.charts import Chart
from grader.course.decorators import Mistake

LETTERS = "abcdefghijk"  # With one more, a share of credit could be 1/11, which Moodle does not allow.
ANSWER_LIMIT = 300  # Characters.
# A line break that dedenting does not see, so that a table can be put into an indented string.
SOFT_BREAK = "\u2028"

# Why an answer is wrong: a sentence, or a function of `mistakes.py`.
Reason = str | Callable[..., Any]
WrongAnswers = Mapping[Any, Reason] | Iterable[Any]


class Redraw(Exception):
    """These numbers make a poor question. The next ones are tried."""


class Unclear(Exception):
    """An answer that cannot be read, or can be read in two ways. The text says how to write it."""


class Wrong(NamedTuple):
    value: Any
    says: str = ""
    mistake: str | None = None
    computed: bool = False  # It came from running a mistake, which may not affect this question.


class Mark(NamedTuple):
    credit: Fraction  # From 0 to 1.
    feedback: str = ""  # Markdown.
    mistake: str | None = None


class Question(ABC):
    """One variant of a question. All of its text is Markdown."""

    options: Sequence[str] = ()  # Shown as a, b, c.
    items: Sequence[str] = ()  # Shown as 1, 2, 3, to be matched with options.
    instruction: str  # How to type an answer.

    def __init__(self, prompt: str, explanation: str, chart: Chart | None) -> None:
        self.prompt = tidy(prompt)
        self.explanation = tidy(explanation)
        self.chart = chart
        self.unseen: set[str] = set()  # Computed mistakes that these numbers do not tell from the key.
        if not self.prompt or not self.explanation:
            raise ValueError("a question needs a prompt and a worked explanation")

    @property
    @abstractmethod
    def key(self) -> str:
        """The right answer, to be read."""

    @property
    def typed_key(self) -> str:
        """The right answer, as it would be typed."""
        return self.key

    @abstractmethod
    def read(self, typed: str) -> Any:
        """What an answer means, or raises Unclear. This ignores the key, so it gives nothing away."""

    @abstractmethod
    def mark(self, typed: str) -> Mark:
        """The verdict on an answer, or raises Unclear."""

    def shuffle(self, rng: Generator) -> None:  # noqa: B027
        """Puts the options in this variant's order."""

    @property
    def text(self) -> str:
        """The prompt with its numbered items and lettered options."""
        numbered = [f"**{number}.** {item}" for number, item in enumerate(self.items, 1)]
        return "\n\n".join([self.prompt, *numbered, *map(self.lettered, range(len(self.options)))])

    @property
    def content(self) -> object:
        """Equal for variants that differ only in the order of their options."""
        return self.prompt, frozenset(self.options), frozenset(self.items), repr(self.chart)

    def lettered(self, place: int) -> str:
        gap = "\n\n" if "\n" in self.options[place] else " "  # A table or code starts on its own line.
        return f"**{LETTERS[place]})**{gap}{self.options[place]}"

    def _apart_from_key(self, wrong: Iterable[Wrong], collides: Callable[[Any], bool]) -> list[Wrong]:
        kept = []
        for one in wrong:
            if not collides(one.value):
                kept.append(one)
            elif one.computed and one.mistake:
                self.unseen.add(one.mistake)
            else:
                raise Redraw(f"the wrong answer {one.value} cannot be told from the right one")
        return kept


def tidy(text: str) -> str:
    return cleandoc(text).replace(SOFT_BREAK, "\n").strip()


def mistake_of(function: Callable[..., Any]) -> Mistake:
    for label in getattr(function, "_grader_labels", ()):
        if isinstance(label, Mistake):
            return label
    raise TypeError(f"{getattr(function, '__name__', function)} is not labelled @mistake")


def listed_wrong(wrong: WrongAnswers) -> list[Wrong]:
    """The wrong answers that an author wrote out, with or without reasons."""
    if isinstance(wrong, str):
        raise TypeError("write wrong as a list, or as a dict from each wrong answer to its reason")
    if not isinstance(wrong, Mapping):
        return [Wrong(value) for value in wrong]
    return [
        Wrong(value, tidy(reason))
        if isinstance(reason, str)
        else Wrong(value, mistake_of(reason).says, mistake_of(reason).name)
        for value, reason in wrong.items()
    ]


def diagnosis(matches: Sequence[Wrong]) -> Mark:
    """No credit, and the cause. A mistake is named only if no other one gives the same answer."""
    reasons = list(dict.fromkeys(match.says for match in matches if match.says))
    if len(reasons) > 1:
        listed = "".join(f"\n- {reason}" for reason in reasons)
        return Mark(Fraction(0), f"More than one slip leads to that answer:\n{listed}")
    return Mark(Fraction(0), "".join(reasons), next((match.mistake for match in matches if match.says), None))
