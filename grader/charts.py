"""A chart as plain data, so that it can be stored in a result and drawn wherever it is shown."""

from collections.abc import Iterable
from math import isfinite
from typing import Any, Literal

from msgspec import Struct

Style = Literal["points", "line", "dashed", "steps", "bars", "crosses"]


class Layer(Struct, frozen=True, omit_defaults=True):
    """One set of marks. Layers with the same label share a colour and a legend entry."""

    style: Style
    x: tuple[float, ...]
    y: tuple[float, ...]
    label: str = ""
    texts: tuple[str, ...] = ()  # A caption beside each mark.

    @classmethod
    def of(
        cls, style: Style, x: Iterable[Any], y: Iterable[Any], label: str = "", texts: Iterable[str] = ()
    ) -> "Layer":
        """A layer from any two sequences of numbers. Marks that are not finite are left out."""
        marks = [(float(across), float(up)) for across, up in zip(x, y, strict=True)]
        kept = [place for place, mark in enumerate(marks) if all(map(isfinite, mark))]
        captions = list(texts)
        return cls(
            style,
            tuple(marks[place][0] for place in kept),
            tuple(marks[place][1] for place in kept),
            label,
            tuple(captions[place] for place in kept) if captions else (),
        )


class Chart(Struct, frozen=True, omit_defaults=True):
    description: str  # For readers who cannot see it.
    layers: list[Layer]
    x_label: str = ""
    y_label: str = ""
    equal_scales: bool = False  # For pictures in which angles or distances matter.
