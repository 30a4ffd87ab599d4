"""How the markers of a question compare."""

from fractions import Fraction
from statistics import mean
from typing import NamedTuple

from grader.marking.desk import Marking
from grader.submission.written_key import BLANK


class MarkerMean(NamedTuple):
    marker: str
    answers: int
    mean: Fraction


def marker_means(marking: Marking, part: str) -> list[MarkerMean]:
    """Over distinct answers, and without the blank one, which says nothing of how strict its marker is."""
    points: dict[str, list[Fraction]] = {}
    for key, given in marking.given(part).items():
        if key != BLANK:
            points.setdefault(given.marker, []).append(given.applied.points)
    return [MarkerMean(marker, len(own), mean(own)) for marker, own in sorted(points.items())]
