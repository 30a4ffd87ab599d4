"""The class's scores in a few figures and a histogram."""

from collections import Counter
from fractions import Fraction
from statistics import fmean, median, quantiles
from typing import NamedTuple

from grader.charts import Chart, Layer
from grader.report.wording import count

BANDS = 10


class Distribution(NamedTuple):
    mean: float
    median: float
    middle_half: tuple[float, float]
    full_points: int
    chart: Chart


def distribution(scores: Counter[Fraction], max_score: Fraction) -> Distribution | None:
    """`scores` has the number of students with each."""
    if not scores or not max_score:
        return None
    values = sorted(map(float, scores.elements()))
    low, _, high = quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    heights = [0] * BANDS
    for score, students in scores.items():
        heights[min(max(score * BANDS // max_score, 0), BANDS - 1)] += students
    width = 100 // BANDS
    bands = [
        f"{count(height, 'student')} from {band * width}% to {(band + 1) * width}%"
        for band, height in enumerate(heights)
        if height
    ]
    bars = Layer.of(
        "bars",
        [(band + 0.5) * width for band in range(BANDS)],
        heights,
        texts=[f"{height:,}" if height else "" for height in heights],
    )
    chart = Chart(f"Scores: {', '.join(bands)}.", [bars], "Score (% of the points)", "Students")
    full_points = sum(students for score, students in scores.items() if score >= max_score)
    return Distribution(fmean(values), median(values), (low, high), full_points, chart)
