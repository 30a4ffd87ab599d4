"""The term's arithmetic, in exact fractions: categories, dropped scores, extra credit and letters."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from heapq import nsmallest
from math import ceil, floor
from typing import NamedTuple

from grader.course.config import Category


class Score(NamedTuple):
    assignment: str
    weight: Fraction  # Above 0.
    share: Fraction  # Of the assignment's points.
    is_extra: bool = False


def category_share(scores: Sequence[Score], drop_lowest: int) -> tuple[Fraction | None, set[str]]:
    """The weighted mean, and the assignments that are dropped from it. One is always kept.

    With unequal weights, the lowest share need not be the best to drop. So this keeps those that lie furthest
    above the mean so far, by weight, until the mean stops rising. That is Dinkelbach's method, which ends at
    the best choice after a few rounds.
    """
    regular = [each for each in scores if not each.is_extra]
    if not regular:
        return None, set()
    earned = {each.assignment: each.weight * each.share for each in scores}
    total, weight = sum(earned.values(), Fraction(0)), sum(each.weight for each in regular)

    def mean_without(left_out: Sequence[Score]) -> Fraction:
        lost = sum(earned[each.assignment] for each in left_out)
        return (total - lost) / (weight - sum(each.weight for each in left_out))

    mean, dropping = total / weight, min(drop_lowest, len(regular) - 1)
    dropped: list[Score] = []
    while dropping:
        before = mean
        dropped = nsmallest(dropping, regular, key=lambda each: each.weight * (each.share - before))
        if (mean := mean_without(dropped)) == before:
            break
    return mean, {each.assignment for each in dropped}


def percentage_points(
    categories: Mapping[str, Category], shares: Mapping[str, Fraction | None]
) -> dict[str, Fraction]:
    """What each category with a share adds to the total. Empty while only extra credit counts.

    The categories in which nothing counts yet leave their weight to the others. Extra credit is measured
    against the whole course, so that it is worth as much in the first week as in the last.
    """
    weights = {name: Fraction(each.weight) for name, each in categories.items() if not each.extra_credit}
    whole = sum(weights.values())
    so_far = sum(weight for name, weight in weights.items() if shares.get(name) is not None)
    return {
        name: 100 * share * Fraction(categories[name].weight) / (so_far if name in weights else whole)
        for name, share in shares.items()
        if share is not None and so_far
    }


def best_weighting(
    weightings: Sequence[Mapping[str, Category]], shares: Mapping[str, Fraction | None]
) -> Mapping[str, Category]:
    """The first of those that give the highest total. One under which nothing counts yet comes last."""

    def total(categories: Mapping[str, Category]) -> tuple[bool, Fraction]:
        points = percentage_points(categories, shares)
        return bool(points), sum(points.values(), Fraction(0))

    return max(weightings, key=total)


def percent_of_course(categories: Mapping[str, Category]) -> dict[str, Fraction]:
    whole = sum(Fraction(each.weight) for each in categories.values() if not each.extra_credit)
    return {name: 100 * Fraction(each.weight) / whole for name, each in categories.items()}


def letter_for(percent: Fraction, letters: Mapping[str, Decimal]) -> str:
    """Nothing is rounded first. Empty in a course without letters."""
    earned = [letter for letter, lowest in letters.items() if percent >= lowest]
    return max(earned, key=letters.__getitem__, default="")


def rounded(percent: Fraction, letters: Mapping[str, Decimal]) -> Fraction:
    """To two decimals, but never across a letter's boundary: 89.996 with a B is shown as 89.99."""
    letter = letter_for(percent, letters)
    nearby = (round(percent, 2), Fraction(floor(percent * 100), 100), Fraction(ceil(percent * 100), 100))
    return next((each for each in nearby if letter_for(each, letters) == letter), nearby[0])
