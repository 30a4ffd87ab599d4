"""The class's scores in a few figures and a histogram."""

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
    full_marks: int
    chart: Chart


def distribution(scores: list[Fraction], max_score: Fraction) -> Distribution | None:
    if not scores or not max_score:
        return None
    values = sorted(map(float, scores))
    low, _, high = quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    heights = [0] * BANDS
    for score in scores:
        heights[min(max(score * BANDS // max_score, 0), BANDS - 1)] += 1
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
    full_marks = sum(score >= max_score for score in scores)
    return Distribution(fmean(values), median(values), (low, high), full_marks, chart)
