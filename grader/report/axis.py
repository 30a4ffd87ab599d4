"""Where an axis starts and ends, and which round numbers it marks."""

from math import ceil, floor, log10
from typing import NamedTuple

# Beyond this, the width of a range would overflow. A mark further out is drawn here.
FARTHEST = 1e300


class AxisRange(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: list[float], *, from_zero: bool = False) -> "AxisRange":
        """The values' range with a margin, never of no width. Bars stand on zero, with no margin below."""
        low, high = (min(values), max(values)) if values else (0.0, 1.0)
        if from_zero:
            low, high = min(low, 0.0), max(high, 0.0)
        size = max(abs(low), abs(high))
        margin = (high - low) * 0.05
        if margin <= max(size * 1e-13, 1 / FARTHEST):
            margin = size * 0.1 if size > 1 / FARTHEST else 1.0
        return cls(low if from_zero and low == 0 else low - margin, high + margin)

    @property
    def width(self) -> float:
        return self.high - self.low

    def widened_to(self, width: float) -> "AxisRange":
        extra = (width - self.width) / 2
        return AxisRange(self.low - extra, self.high + extra)

    def ticks(self, most: int, *, whole: bool = False) -> list[tuple[float, str]]:
        """At most about `most` multiples of 1, 2 or 5 times a power of ten, with labels that all differ."""
        rough = self.width / most
        power = floor(log10(rough))
        step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= rough * 0.999)
        if whole:
            step = max(step, 1.0)
        values = [count * step for count in range(ceil(self.low / step), floor(self.high / step) + 1)]
        return [(value, _label(value, step, max(abs(self.low), abs(self.high)))) for value in values]


def _label(value: float, step: float, largest: float) -> str:
    if value == 0:
        return "0"
    last_place = floor(log10(step) + 1e-9)
    if largest >= 1e7 or largest < 1e-4:
        figures = max(floor(log10(abs(value)) + 1e-9) - last_place, 0)
        mantissa, exponent = f"{value:.{figures}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    else:
        text = f"{value:{',' if largest >= 1e4 else ''}.{max(-last_place, 0)}f}"  # Years take no comma.
    return text.replace("-", "−")
