"""Reads the marks on matplotlib's axes as plain data, the same whichever library drew them.

A mark is `(kind, series, rows)`. Each row starts with an x and a y, in the numbers of the axes. The judge
turns those into names or dates by what `_axis` reports.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

Mark = tuple[str, str, np.ndarray]


def describe(axes: Any) -> dict[str, Any]:
    legends = [legend for legend in (axes.get_legend(), *axes.figure.legends) if legend]
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    return {
        "title": next(filter(None, titles), axes.figure.get_suptitle()),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "x": _axis(axes.xaxis, "x", axes.get_shared_x_axes()),
        "y": _axis(axes.yaxis, "y", axes.get_shared_y_axes()),
        "marks": [mark for mark in _Reader(axes, legends).marks() if mark[2].size],
    }


def _axis(axis: Any, name: str, shared: Any) -> dict[str, Any]:
    from matplotlib import rcParams, ticker

    converter = type(axis.get_converter() if hasattr(axis, "get_converter") else axis.converter)
    formatter, ticks = axis.get_major_formatter(), axis.get_majorticklocs()
    is_named = converter.__name__ == "StrCategoryConverter" or (
        isinstance(axis.get_major_locator(), ticker.FixedLocator)
        and isinstance(formatter, ticker.FixedFormatter | ticker.FuncFormatter)
    )
    # pandas counts a regular time series in periods, where matplotlib counts days.
    period = getattr(axis, "freq", None) if converter.__name__ == "PeriodConverter" else None
    if converter.__name__ == "PeriodConverter" and period is None:
        period = getattr(axis.axes, "freq", None)
    is_date = "Date" in converter.__name__ and not is_named
    # In a grid of plots, only those at the edge carry the label that all share.
    labels = (getattr(other, f"get_{name}label")() for other in shared.get_siblings(axis.axes))
    return {
        "label": axis.get_label_text() or next(filter(None, labels), ""),
        "scale": axis.get_scale(),
        "names": dict(zip(map(float, ticks), formatter.format_ticks(ticks), strict=True)) if is_named else {},
        "epoch": rcParams["date.epoch"] if is_date else "",
        "period": _period_name(period) if period else "",
    }


def _period_name(frequency: Any) -> str:
    import pandas as pd

    return str(pd.Period(ordinal=0, freq=frequency).freqstr)


class _Reader:
    def __init__(self, axes: Any, legends: list[Any]) -> None:
        self._axes = axes
        # seaborn and `legend([...])` name a series only by its colour.
        entries = [
            (_colour(handle), text.get_text())
            for legend in legends
            for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        ]
        colours = [colour for colour, _ in entries]
        self._series = {colour: name for colour, name in entries if colour and colours.count(colour) == 1}
        self._left = dict.fromkeys([*axes.lines, *axes.patches, *axes.collections, *axes.images])

    def marks(self) -> Iterator[Mark]:
        for container in self._axes.containers:
            if type(container).__name__ == "ErrorbarContainer":
                self._take(*container.lines[1], *container.lines[2])
        self._take(*(artist for artist in self._left if not artist.get_visible()))
        yield from self._bars()
        yield from self._boxes()
        for along, axis in enumerate((self._axes.xaxis, self._axes.yaxis)):
            if type(axis.get_units()).__name__ == "UnitData":  # Categories, as in seaborn's `pointplot`.
                marked = [points for line, points in self._data_lines().items() if _has_marker(line)]
                self._take_error_bars(along, np.concatenate([np.empty((0, 2)), *marked])[:, along])
        marks = [mark for artist in self._left for mark in self._read(artist) if mark[2].size]
        # The band round a line is often drawn from random resamples.
        has_line = any(kind == "line" for kind, _, _ in marks)
        yield from (mark for mark in marks if not (has_line and mark[0] == "area"))

    def _take(self, *artists: Any) -> None:
        for artist in artists:
            self._left.pop(artist, None)

    def _name(self, artist: Any) -> str:
        return str(self._series.get(_colour(artist), ""))

    def _data_lines(self) -> dict[Any, np.ndarray]:
        lines = (line for line in self._axes.lines if line.get_transform() is self._axes.transData)
        return {line: _finite(line.get_xydata()) for line in lines if line in self._left}

    def _take_error_bars(self, along: int, centres: np.ndarray) -> None:
        for line, points in self._data_lines().items():
            if not _has_marker(line) and _is_error_bar(points[:, along], len(line.get_xydata()), centres):
                self._take(line)

    def _bars(self) -> Iterator[Mark]:
        for kind, along in (("vertical", 0), ("horizontal", 1)):
            groups = [
                [bar for bar in container if bar in self._left]
                for container in self._axes.containers
                if getattr(container, "orientation", None) == kind and hasattr(container, "datavalues")
            ]
            bars = [bar for group in groups for bar in group]
            if not bars:
                continue
            self._take(*bars)
            corners = np.array([bar.get_xy() for bar in bars], float)
            sizes = np.array([(bar.get_width(), bar.get_height()) for bar in bars], float)
            rows = sizes.copy()
            rows[:, along] = centres = corners[:, along] + sizes[:, along] / 2
            self._take_error_bars(along, centres)
            rows[:, along] = _group_centres(centres, sizes[:, along], [*map(len, groups)])
            is_drawn = np.nan_to_num(sizes[:, 1 - along]) != 0
            is_stacked = len(groups) > 1 and bool(corners[is_drawn, 1 - along].any())
            name = f"{'stacked ' * is_stacked}{'horizontal ' * along}bars"
            yield from _by_series(name, np.array([*map(self._name, bars)])[is_drawn], rows[is_drawn])

    def _boxes(self) -> Iterator[Mark]:
        """A box is a rectangle with a whisker from the middle of two opposite sides."""
        lines = self._data_lines()
        outlines = {
            patch: patch.get_path().vertices for patch in self._axes.patches if _is(patch, "PathPatch")
        }
        strokes = [points for points in lines.values() if len(points) == 2]
        for box, outline in (lines | outlines).items():
            if len(outline) not in (5, 6) or not np.array_equal(outline[0], outline[4]):
                continue
            low, high = outline[:5].min(0), outline[:5].max(0)
            for along, across in ((0, 1), (1, 0)):
                centre = (low[along] + high[along]) / 2
                whiskers = [ends[:, across] for ends in strokes if np.allclose(ends[:, along], centre)]
                sides = [low[along], high[along]]
                medians = [ends[0, across] for ends in strokes if np.allclose(np.sort(ends[:, along]), sides)]
                if len(whiskers) != 2 or not medians:
                    continue
                for line, points in lines.items():
                    if np.all(np.abs(points[:, along] - centre) <= (sides[1] - centre) * 1.001):
                        self._take(line)
                self._take(box)
                place = [medians[0], centre] if along else [centre, medians[0]]
                row = [*place, np.min(whiskers), low[across], high[across], np.max(whiskers)]
                yield f"{'horizontal ' * along}boxes", self._name(box), np.array([row])
                break

    def _read(self, artist: Any) -> Iterator[Mark]:
        if _is(artist, "Line2D"):
            yield self._line(artist)
        elif _is(artist, "PathCollection"):
            points = _unmasked(artist.get_offsets())
            colours = artist.get_facecolor()
            names = [self._series.get(_rgb(colour), "") for colour in colours] if self._series else []
            yield from _by_series("points", np.resize(np.array(names or [""]), len(points)), points)
        elif _is(artist, "Wedge"):
            yield "slices", artist.get_label(), np.array([[0, (artist.theta2 - artist.theta1) / 360]], float)
        elif _is(artist, "AxesImage") or _is(artist, "QuadMesh"):
            grid = _unmasked(artist.get_array())
            if grid.ndim == 1:
                grid = grid.reshape(np.subtract(artist.get_coordinates().shape[:2], 1))
            yield "grid", "", grid.reshape(len(grid), -1)
        elif _is(artist, "Collection"):
            corners = np.concatenate([np.empty((0, 2)), *(path.vertices for path in artist.get_paths())])
            if len(artist.get_offsets()) > 1 and artist.get_array() is not None:  # As `hexbin` draws.
                yield "cells", "", _finite(np.column_stack([artist.get_offsets(), artist.get_array()]))
            else:
                kind = "area" if _is(artist, "PolyCollection") else "shape"
                yield kind, self._name(artist), np.unique(_finite(corners), axis=0)
        elif _is(artist, "Patch"):
            corners = artist.get_patch_transform().transform(artist.get_path().vertices)
            if np.ptp(corners, axis=0).any():  # seaborn makes its legends from rectangles of no size.
                yield "shape", self._name(artist), np.unique(_finite(corners), axis=0)

    def _line(self, line: Any) -> Mark:
        points = _finite(line.get_xydata())
        if type(line).__name__ == "AxLine":
            (x, y), through = line.get_xy1(), line.get_xy2()
            slope = line.get_slope() if through is None else np.divide(through[1] - y, through[0] - x)
            if np.isfinite(slope):
                return "endless line", "", np.array([[0, y - slope * x, slope]], float)
            return "vertical rule", "", np.array([[x, 0]], float)
        if line.get_transform() is self._axes.get_xaxis_transform("grid"):
            return "vertical rule", "", points[:1] * [1, 0]
        if line.get_transform() is self._axes.get_yaxis_transform("grid"):
            return "horizontal rule", "", points[:1] * [0, 1]
        if line.get_linestyle() in ("None", "", " ") or len(points) == 1:
            return "points", self._name(line), points if _has_marker(line) else points[:0]
        return "line" if line.get_drawstyle() == "default" else "steps", self._name(line), points


def _has_marker(line: Any) -> bool:
    return line.get_marker() not in ("None", "none", "", " ", None)


def _is_error_bar(places: np.ndarray, length: int, centres: np.ndarray) -> bool:
    """seaborn draws one as a stroke along its bar, or as three strokes with gaps if it has caps."""
    has_form = (len(places), length) == (6, 8) or (len(places) == 2 and places[0] == places[1])
    return has_form and bool(np.isclose(centres, places.mean()).any())


def _group_centres(centres: np.ndarray, widths: np.ndarray, counts: list[int]) -> np.ndarray:
    """Bars that stand side by side all belong to the middle of their group."""
    if len(counts := [count for count in counts if count]) < 2 or len(set(counts)) > 1:
        return centres
    table = centres.reshape(len(counts), -1)
    offsets = table - table.mean(0)
    pitch = np.diff(np.sort(table[0])).min(initial=np.inf)
    is_beside = np.diff(np.sort(offsets[:, 0])).min() >= 0.99 * np.abs(widths).min()
    is_grouped = np.allclose(offsets, offsets[:, :1]) and is_beside and np.ptp(offsets) < pitch < np.inf
    return np.tile(table.mean(0), len(counts)) if is_grouped else centres


def _by_series(kind: str, names: np.ndarray, rows: np.ndarray) -> Iterator[Mark]:
    for name in dict.fromkeys(names.tolist()):
        yield kind, name, _finite(rows[names == name])


def _unmasked(values: Any) -> np.ndarray:
    return np.asarray(np.ma.asarray(values, float).filled(np.nan))


def _finite(rows: Any) -> np.ndarray:
    array = np.asarray(rows, float)
    return np.asarray(array[np.isfinite(array).all(axis=1)])


def _is(artist: Any, kind: str) -> bool:
    return any(base.__name__ == kind for base in type(artist).__mro__)


def _colour(artist: Any) -> tuple[float, ...]:
    from matplotlib.colors import to_rgba_array

    getter = getattr(artist, "get_facecolor", None) or getattr(artist, "get_color", None)
    colours = to_rgba_array(getter()) if getter else np.empty((0, 4))
    return _rgb(colours[0]) if len(colours) else ()


def _rgb(colour: Any) -> tuple[float, ...]:
    return tuple(round(float(part), 3) for part in colour[:3])
