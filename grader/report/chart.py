"""A chart as SVG. This lays it out and `shared/chart.svg` draws it, in far less time than a plotting library.

All the marks of a layer make one path, and colours are attributes, so the picture needs no style sheet.
"""

from itertools import pairwise
from typing import NamedTuple

from grader.charts import Chart, Layer, Style
from grader.files import printable
from grader.report.axis import FARTHEST, AxisRange

WIDTH = 440
_PLOT_HEIGHT = 220
_LETTER_WIDTH = 7.3  # Of an average letter at the template's font size.
_LEGEND_ROW = 20
# From Okabe and Ito's palette for colour-blind readers, without the yellow that vanishes on white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_NEUTRAL = "#66707c"
# Outlines around the current point. Shapes tell groups apart where colours cannot, as in print.
_MARKERS = (
    "m-3.3 0a3.3 3.3 0 1 0 6.6 0a3.3 3.3 0 1 0-6.6 0",
    "m0-4.4l4.2 7.4h-8.4z",
    "m-3-3h6v6h-6z",
    "m0-4.4l4.4 4.4-4.4 4.4-4.4-4.4z",
    "m0 4.4l4.2-7.4h-8.4z",
)
_CROSS = "m-5-5l10 10m0-10l-10 10"


class LayerPath(NamedTuple):
    style: Style
    colour: str
    path: str


class ChartText(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "start"


class _Frame(NamedTuple):
    """The plotting area, and the mapping of data onto it."""

    left: float
    top: float
    right: float
    bottom: float
    across: AxisRange
    up: AxisRange

    def xs(self, values: list[float] | tuple[float, ...]) -> list[float]:
        low, width, length = self.across.low, self.across.width, self.right - self.left
        return [self.left + (value - low) / width * length for value in values]

    def ys(self, values: list[float] | tuple[float, ...]) -> list[float]:
        low, width, length = self.up.low, self.up.width, self.bottom - self.top
        return [self.bottom - (value - low) / width * length for value in values]


def lay_out(chart: Chart) -> dict[str, object]:
    """The values that `shared/chart.svg` draws."""
    layers = [_drawable(layer) for layer in chart.layers]
    looks = _looks(layers)
    swatches, legend, top = _legend(layers, looks)
    bars = [layer for layer in layers if layer.style == "bars"]
    slot = _bar_slot(bars)
    xs = [value for layer in layers for value in layer.x]
    ys = [value for layer in layers for value in layer.y]
    edges = [value + side * slot / 2 for layer in bars for value in layer.x for side in (-1, 1)]
    across, up = AxisRange.around(xs + edges), AxisRange.around(ys, from_zero=bool(bars))
    whole_x, whole_y = (all(value % 1 == 0 for value in values) for values in (xs, ys))

    bottom, right = top + _PLOT_HEIGHT, WIDTH - 16
    widest = max((len(label) for _, label in up.ticks(6, whole=whole_y)), default=1)
    left: float = round(widest * _LETTER_WIDTH) + (36 if chart.y_label else 16)
    if chart.equal_scales:
        left += _LETTER_WIDTH  # Widening may add a sign to the labels.
        unit = max(across.width / (right - left), up.width / _PLOT_HEIGHT)
        across, up = across.widened_to(unit * (right - left)), up.widened_to(unit * _PLOT_HEIGHT)
    frame = _Frame(left, top, right, bottom, across, up)

    x_ticks = across.ticks(9, whole=whole_x)
    if (longest := max((len(label) for _, label in x_ticks), default=0)) > 4:
        x_ticks = across.ticks(max(int((right - left) / (longest + 2) / _LETTER_WIDTH), 2), whole=whole_x)
    y_ticks = up.ticks(6, whole=whole_y)
    columns = frame.xs([value for value, _ in x_ticks])
    rows = frame.ys([value for value, _ in y_ticks])
    texts = [
        *legend,
        *(ChartText(x, bottom + 18, label, "middle") for x, (_, label) in zip(columns, x_ticks, strict=True)),
        *(ChartText(left - 7, y + 4.5, label, "end") for y, (_, label) in zip(rows, y_ticks, strict=True)),
    ]
    marks = []
    for layer, (colour, marker) in zip(layers, looks, strict=True):
        if layer.style == "bars":
            path = _bars(layer, frame, slot, [other is layer for other in bars].index(True), len(bars))
        else:
            path = _path(layer.style, frame.xs(layer.x), frame.ys(layer.y), marker)
        marks.append(LayerPath(layer.style, colour, path))
        texts += _captions(layer, frame)
    return {
        "description": printable(chart.description),
        "x_label": printable(chart.x_label),
        "y_label": printable(chart.y_label),
        "width": WIDTH,
        "height": bottom + (46 if chart.x_label else 28),
        "frame": frame,
        "grid": "".join(
            [f"M{x:.1f} {top}V{bottom}" for x in columns if not bars]
            + [f"M{left} {y:.1f}H{right}" for y in rows]
        ),
        "marks": [mark for mark in marks if mark.path] + swatches,
        "texts": [(f"{x:.1f}", f"{y:.1f}", text, anchor) for x, y, text, anchor in texts],
    }


def _drawable(layer: Layer) -> Layer:
    """A student's answer can put any number in a chart."""
    if all(-FARTHEST <= value <= FARTHEST for value in (*layer.x, *layer.y)):
        return layer
    finite = Layer.of(layer.style, layer.x, layer.y, layer.label, layer.texts)
    x, y = (tuple(max(-FARTHEST, min(value, FARTHEST)) for value in side) for side in (finite.x, finite.y))
    return Layer(layer.style, x, y, layer.label, finite.texts)


def _looks(layers: list[Layer]) -> list[tuple[str, str]]:
    """Each layer's colour and marker. Beside labelled layers, the unlabelled are background."""
    labels = list(dict.fromkeys(layer.label for layer in layers if layer.label))
    dotted = list(dict.fromkeys(layer.label for layer in layers if layer.style == "points"))
    colours = {label: _COLOURS[place % len(_COLOURS)] for place, label in enumerate(labels)}
    # As in the rest of a report, the student's own answer is the reddish one.
    for label in [label for label in labels if label.lower().startswith("your")][:1]:
        colours[labels[min(1, len(labels) - 1)]], colours[label] = colours[label], _COLOURS[1]
    markers = {label: _MARKERS[place % len(_MARKERS)] for place, label in enumerate(dotted)}
    unlabelled = _NEUTRAL if labels else _COLOURS[0]
    return [(colours.get(layer.label, unlabelled), markers.get(layer.label, "")) for layer in layers]


def _legend(
    layers: list[Layer], looks: list[tuple[str, str]]
) -> tuple[list[LayerPath], list[ChartText], int]:
    """Swatches and labels in rows above the plot, and where the plot then starts."""
    swatches: list[LayerPath] = []
    texts: dict[str, ChartText] = {}
    x, y = 12.0, 14
    for layer, (colour, marker) in zip(layers, looks, strict=True):
        if not layer.label:
            continue
        if layer.label not in texts:
            length = 40 + len(layer.label) * _LETTER_WIDTH
            if texts and x + length > WIDTH:
                x, y = 12.0, y + _LEGEND_ROW
            texts[layer.label] = ChartText(x + 27, y + 4.5, printable(layer.label))
            x += length
        middle, level = texts[layer.label].x - 16, texts[layer.label].y - 4.5
        if layer.style == "bars":
            path = f"M{middle - 6:.1f} {level - 6}h12v12h-12z"
        elif layer.style in ("points", "crosses"):
            path = _path(layer.style, [middle], [level], marker)
        else:
            path = f"M{middle - 11:.1f} {level}h22"
        if (swatch := LayerPath(layer.style, colour, path)) not in swatches:
            swatches.append(swatch)
    return swatches, list(texts.values()), y + 18 if texts else 14


def _bar_slot(bars: list[Layer]) -> float:
    """The room for the bars at one position: the least distance between two positions."""
    positions = sorted({value for layer in bars for value in layer.x})
    return min((after - before for before, after in pairwise(positions)), default=1.0)


def _bars(layer: Layer, frame: _Frame, slot: float, place: int, count: int) -> str:
    room = slot / frame.across.width * (frame.right - frame.left) * 0.88
    width, offset = max(room / count, 0.6), room * (place / count - 0.5)
    [floor] = frame.ys([0.0])
    return "".join(
        f"M{x + offset:.1f} {floor:.1f}V{y:.1f}h{width:.1f}V{floor:.1f}z"
        for x, y in zip(frame.xs(layer.x), frame.ys(layer.y), strict=True)
    )


def _path(style: Style, xs: list[float], ys: list[float], marker: str) -> str:
    points = list(zip(xs, ys, strict=True))
    if style in ("points", "crosses") or len(points) < 2:
        shape = _CROSS if style == "crosses" else marker if style == "points" else _MARKERS[0]
        return "".join([f"M{x:.1f} {y:.1f}{shape}" for x, y in points])
    if style == "steps":  # Each value holds until the next.
        return f"M{xs[0]:.1f} {ys[0]:.1f}" + "".join([f"H{x:.1f}V{y:.1f}" for x, y in points[1:]])
    return "M" + " ".join([f"{x:.1f} {y:.1f}" for x, y in points])


def _captions(layer: Layer, frame: _Frame) -> list[ChartText]:
    captions = []
    for x, y, caption in zip(frame.xs(layer.x), frame.ys(layer.y), layer.texts, strict=False):
        text = printable(caption)
        if layer.style == "bars":
            captions.append(ChartText(x, y - 4, text, "middle"))
        elif x + 7 + len(text) * _LETTER_WIDTH > WIDTH:
            captions.append(ChartText(x - 7, y - 6, text, "end"))
        else:
            captions.append(ChartText(x + 7, y - 6, text))
    return captions
