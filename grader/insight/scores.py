"""The scores that the class's statistics are made from."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from grader.gradebook.standing import Standing


class ClassScores(NamedTuple):
    scores: list[Fraction]  # Lowest first.
    max_score: Fraction
    checked_only: bool


def class_scores(standings: Sequence[Standing]) -> ClassScores:
    """While anyone awaits marking, only the checked points can be compared across the class."""
    waiting = next((each for each in standings if each.unmarked), None)
    if waiting is None:
        scores = [each.score for each in standings if each.score is not None]
        return ClassScores(
            sorted(scores), max((each.max_score for each in standings), default=Fraction(0)), False
        )
    scores = [each.checked_score for each in standings if each.checked_score is not None and each.checked_max]
    return ClassScores(sorted(scores), waiting.checked_max or Fraction(0), True)
