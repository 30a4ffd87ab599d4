"""A rough chart in ASCII, so that a question can be answered where there is no browser."""

from collections.abc import Iterator
from itertools import pairwise

from grader.charts import Chart, Layer
from grader.report.axis import AxisRange

_ROWS = 17
_COLUMNS = 60
_MARGIN = 7
_POINTS = "o*+#@%"
_STROKES = ".~:=^'"

GridPoint = tuple[float, float]


def sketch(chart: Chart, width: int = 80) -> str:
    layers = [layer for layer in chart.layers if layer.x]
    columns = max(20, min(_COLUMNS, width - _MARGIN - 4))
    xs, ys = [x for layer in layers for x in layer.x], [y for layer in layers for y in layer.y]
    across, up = (
        AxisRange.around(xs),
        AxisRange.around(ys, from_zero=any(layer.style == "bars" for layer in layers)),
    )
    if chart.equal_scales:  # A character is about twice as tall as it is wide.
        unit = max(across.width / columns, up.width / (2 * _ROWS))
        across, up = across.widened_to(unit * columns), up.widened_to(unit * 2 * _ROWS)

    def cell(x: float, y: float) -> GridPoint:
        return (x - across.low) / across.width * columns, (1 - (y - up.low) / up.width) * _ROWS

    grid = [[" "] * (columns + 1) for _ in range(_ROWS + 1)]
    signs = _signs(layers)
    for layer in sorted(layers, key=lambda layer: layer.style in ("points", "crosses")):  # Points go on top.
        for column, row in _covered(layer, [*map(cell, layer.x, layer.y)], floor=cell(0, 0)[1]):
            grid[round(row)][round(column)] = signs[layer.style, layer.label]
    for layer in layers:
        for (column, row), text in zip(map(cell, layer.x, layer.y), layer.texts, strict=False):
            start = round(column) + 1
            grid[round(row)][start : start + len(text)] = text

    heights = {round(cell(0, value)[1]): label for value, label in up.ticks(5, whole=False)}
    lines = [
        f"{heights.get(row, ''):>{_MARGIN}} {'+' if row in heights else '|'}{''.join(cells)}"
        for row, cells in enumerate(grid)
    ]
    axis, labels = ["-"] * (columns + 1), ""
    for value, label in across.ticks(columns // 8, whole=all(x % 1 == 0 for x in xs)):
        column = round(cell(value, 0)[0])
        axis[column] = "+"
        labels = f"{labels} ".ljust(_MARGIN + 2 + column - len(label) // 2) + label
    by_label: dict[str, str] = {}  # A line and its points may share a label.
    for (_, label), sign in signs.items():
        by_label[label] = by_label.get(label, "") + sign
    legend = "   ".join(f"{shown} {label}" for label, shown in by_label.items() if label)
    lines = [f"{chart.y_label:>{_MARGIN + 2}}", *lines, " " * (_MARGIN + 2) + "".join(axis), labels]
    lines += [" " * (_MARGIN + 2) + text for text in (chart.x_label.center(columns), legend)]
    return "\n".join(line.rstrip() for line in lines if line.strip())


def _signs(layers: list[Layer]) -> dict[tuple[str, str], str]:
    signs: dict[tuple[str, str], str] = {}
    for layer in layers:
        choices = {"points": _POINTS, "crosses": "xX", "bars": "#=%"}.get(layer.style, _STROKES)
        free = [sign for sign in choices if sign not in signs.values()]
        signs.setdefault((layer.style, layer.label), (free or choices)[0])
    return signs


def _covered(layer: Layer, cells: list[GridPoint], floor: float) -> Iterator[GridPoint]:
    yield from cells
    if layer.style == "bars":
        strokes = [(top, (top[0], floor)) for top in cells]
    elif layer.style == "steps":
        strokes = [pair for one, two in pairwise(cells) for pair in pairwise([one, (two[0], one[1]), two])]
    else:
        strokes = [] if layer.style in ("points", "crosses") else list(pairwise(cells))
    for (left, top), (right, bottom) in strokes:
        count = int(max(abs(right - left), abs(bottom - top))) + 1
        for step in range(count):
            yield left + (right - left) * step / count, top + (bottom - top) * step / count
