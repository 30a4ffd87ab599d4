"""Tries to answer a course's quizzes without knowing the subject, as a test-wise student would."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import mean
from typing import NamedTuple

from grader.quiz.bank import QuestionSource
from grader.quiz.base import Question
from grader.quiz.essay import Essay
from grader.quiz.lettered import Choice, Multiple, Order, TrueFalse

MOST_GAIN = 0.08
CONSTANT_KEY = "remembering a key that never changes"
_SEEDS = 60
_ABSOLUTE = re.compile(
    r"\b(always|never|all|none|no|nothing|only|every\w*|any\w*|must|cannot|exactly|certain\w*|guarantee\w*"
    r"|proves?|impossible|entirely|completely)\b",
    re.I,
)


class Try(NamedTuple):
    """How one trick does on one question."""

    trick: str
    pool: str  # The questions among which it is judged.
    question: str
    wins: float
    chance: float


class Gain(NamedTuple):
    trick: str
    pool: str
    tries: list[Try]

    @property
    def share(self) -> float:
        return mean(each.wins - each.chance for each in self.tries)

    @property
    def is_beyond_luck(self) -> bool:
        """Among a few questions, some trick or other will usually do well."""
        return len(self.tries) >= 20

    def __str__(self) -> str:
        wins, chance = mean(each.wins for each in self.tries), mean(each.chance for each in self.tries)
        names = ", ".join(each.question for each in self.tries if each.wins > each.chance + MOST_GAIN)
        return (
            f"On {len(self.tries)} {self.pool}, {self.trick} is right {wins:.0%} of the time, where chance "
            f"is {chance:.0%}. Rewrite some of these: {names}."
        )


def shown_length(option: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+", "x", re.sub(r"[${}`*]", "", option)))


def is_worded(question: Choice | Multiple) -> bool:
    """Numbers and single terms give nothing away by their wording."""
    return max(map(shown_length, question.options)) >= 20


def tries_on(source: QuestionSource) -> list[Try]:
    variants = [source.draw(seed).question for seed in range(_SEEDS if source.generated else 1)]
    found = defaultdict(list)
    for question in variants:
        for trick, kind, wins, chance in _tries(question):
            found[trick, f"{'generated' if source.generated else 'fixed'} {kind}"].append((wins, chance))
    if source.generated and not isinstance(variants[0], Essay):
        chance = mean(_chance(question) for question in variants)
        is_constant = len({_key(question) for question in variants}) == 1
        found[CONSTANT_KEY, "generated questions"] = [(1 if is_constant else chance, chance)]
    return [
        Try(trick, pool, source.id, mean(wins for wins, _ in seen), mean(chance for _, chance in seen))
        for (trick, pool), seen in found.items()
    ]


def gains(tries: Iterable[Try]) -> list[Gain]:
    """The tricks that beat chance by too much, and on more than a question or two."""
    pools = defaultdict(list)
    for each in tries:
        pools[each.trick, each.pool].append(each)
    found = (Gain(trick, pool, members) for (trick, pool), members in pools.items())
    return [gain for gain in found if gain.share > max(MOST_GAIN, 1.5 / len(gain.tries))]


def _tries(question: Question) -> Iterator[tuple[str, str, float, float]]:
    if isinstance(question, TrueFalse):
        is_plain = not _ABSOLUTE.search(question.prompt)
        for trick, guess in {
            "saying true": True,
            "saying false": False,
            "denying absolutes": is_plain,
        }.items():
            yield trick, "true-or-false questions", question.answer == guess, 0.5
    if isinstance(question, Multiple):
        count, size = len(question.right), len(question.options)
        guesses = {"half of the options": size // 2, "all but one": size - 1, "one": 1, "two": 2, "three": 3}
        for name, ticks in guesses.items():
            if ticks < size:
                yield (
                    f"expecting {name} to be right",
                    "multi-select questions",
                    count == ticks,
                    1 / (size - 1),
                )
    if isinstance(question, Choice | Multiple) and is_worded(question):
        kind = "single-choice questions" if isinstance(question, Choice) else "multi-select questions"
        options = list(question.options)
        plain = [option for option in options if not _ABSOLUTE.search(option)] or options
        picks = {
            "picking the longest option": _extremes(options, max),
            "picking the shortest option": _extremes(options, min),
            "avoiding absolutes": plain,
            "avoiding absolutes, then picking the longest": _extremes(plain, max),
            "avoiding absolutes, then picking the shortest": _extremes(plain, min),
        }
        for trick, picked in picks.items():
            yield trick, kind, mean(option in question.right for option in picked), _chance(question)


def _extremes(options: list[str], choose: Callable[[Iterable[int]], int]) -> list[str]:
    length = choose(map(shown_length, options))
    return [option for option in options if shown_length(option) == length]


def _chance(question: Question) -> float:
    """That one option, taken at random, is right."""
    if isinstance(question, Choice | Multiple):
        return len(question.right) / len(question.options)
    return 0.5 if isinstance(question, TrueFalse) else 0


def _key(question: Question) -> object:
    """Without the letters, which are shuffled."""
    if isinstance(question, Order):
        return tuple(question.right)
    return (
        frozenset(re.sub(r"\*\*\w+[.)]\*\*", "", question.key).split("\n\n"))
        if question.options
        else question.key
    )
