"""Plots as checks see them, and `same_plot`, which compares their data, labels and kinds of mark."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grader.errors import GraderError
from grader.judge.compare import Difference, Tolerance, difference
from grader.judge.conversation import Conversation
from grader.judge.matchers import Matcher
from grader.judge.probing import ask, ask_about
from grader.judge.proxies import Handle

RTOL = 1e-6
_SIDEWAYS = {
    "bars": "horizontal bars",
    "stacked bars": "stacked horizontal bars",
    "boxes": "horizontal boxes",
}
_SIDEWAYS |= {"vertical rule": "horizontal rule"}
_SIDEWAYS |= {second: first for first, second in _SIDEWAYS.items()}
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?")


@dataclass(frozen=True)
class Axis:
    label: str
    scale: str
    names: dict[float, str]  # Of the ticks, where they stand for categories.
    epoch: str  # The date that 0 stands for, on an axis that counts days.
    period: str  # What is counted, on the axis of one of pandas' time series.

    @property
    def spells_its_places(self) -> bool:
        with suppress(ValueError):
            return all(float(name.replace("−", "-")) == tick for tick, name in self.names.items())
        return False

    def values(self, places: np.ndarray, reach: float) -> np.ndarray:
        """The numbers, dates or names at these places. A name holds within `reach` of its tick."""
        if self.period:
            import pandas as pd

            periods = pd.PeriodIndex.from_ordinals(places.round().astype(int), freq=self.period)
            return np.asarray(periods.to_timestamp(), "datetime64[us]")
        if self.epoch:
            elapsed = (places * 86_400e3).round().astype("timedelta64[ms]")
            return np.asarray(np.datetime64(self.epoch, "us") + elapsed)
        if not any(self.names.values()):
            return places
        ticks = np.array(sorted(self.names))
        nearest = np.searchsorted((ticks[1:] + ticks[:-1]) / 2, places)
        if np.any(np.abs(ticks[nearest] - places) > reach):
            return places
        names = np.array([self.names[tick].strip().replace("−", "-") for tick in ticks])[nearest]
        with suppress(ValueError):  # pandas writes even numbers and dates under its bars as names.
            return names.astype("datetime64[us]" if all(map(_DATE.fullmatch, names)) else float)
        return np.asarray(names)


@dataclass(frozen=True, eq=False)
class Mark:
    """One line, or the points, bars or boxes of one series."""

    kind: str
    label: str  # Its entry in the legend, or the name of a slice.
    rows: np.ndarray
    axes: tuple[Axis, Axis]

    @cached_property
    def x(self) -> np.ndarray:
        return self._values(0)

    @cached_property
    def y(self) -> np.ndarray:
        return self._values(1)

    def _values(self, column: int) -> np.ndarray:
        places, axis = self.rows[:, column], self.axes[column]
        has_sides = self.kind.endswith(("bars", "boxes", "rule"))
        is_sideways = ("horizontal" in self.kind) == (column == 0)
        if (has_sides and is_sideways) or self.kind in ("slices", "endless line"):
            return places  # A length is a number, whatever its ticks are called.
        # Grouped bars and jittered points lie beside their category's tick. A histogram's bars keep their places.
        counts_up, is_numeric = list(axis.names) == [*range(len(axis.names))], axis.spells_its_places
        is_jittered = self.kind == "points" and counts_up and not is_numeric
        is_spread = is_jittered or (has_sides and (counts_up or not is_numeric))
        return axis.values(places, 0.5 if is_spread else 1e-9)


@dataclass(frozen=True, eq=False)
class Plot:
    """One pair of axes with something drawn on it."""

    title: str
    legend: list[str]
    axes: tuple[Axis, Axis]
    marks: list[Mark]

    @classmethod
    def read(cls, reply: Any) -> "Plot":
        x, y = (
            Axis(
                str(axis["label"]),
                str(axis["scale"]),
                {float(tick): str(name) for tick, name in axis["names"].items()},
                str(axis["epoch"]),
                str(axis["period"]),
            )
            for axis in (reply["x"], reply["y"])
        )
        marks = [
            Mark(str(kind), str(name), np.array(rows, float), (x, y)) for kind, name, rows in reply["marks"]
        ]
        return cls(str(reply["title"]), [*map(str, reply["legend"])], (x, y), marks)

    @property
    def xlabel(self) -> str:
        return self.axes[0].label

    @property
    def ylabel(self) -> str:
        return self.axes[1].label

    @property
    def kinds(self) -> set[str]:
        return {mark.kind for mark in self.marks}

    def swapped(self) -> "Plot":
        axes = (self.axes[1], self.axes[0])
        marks = [
            Mark(
                _SIDEWAYS.get(mark.kind, mark.kind),
                mark.label,
                mark.rows.T if mark.kind == "grid" else np.hstack([mark.rows[:, 1::-1], mark.rows[:, 2:]]),
                axes,
            )
            for mark in self.marks
        ]
        return replace(self, axes=axes, marks=marks)

    def __repr__(self) -> str:
        return f"<plot of {_listed(self.kinds)}>"


class Plots:
    """The `plots` fixture."""

    def __init__(self, student: Conversation, reference: Conversation) -> None:
        self._student, self._reference = student, reference

    @cached_property
    def student(self) -> list[Plot]:
        """What the question's cells drew, in order."""
        return [*map(Plot.read, ask(self._student, "plots"))]

    @cached_property
    def reference(self) -> list[Plot]:
        return [*map(Plot.read, ask(self._reference, "plots"))]

    @staticmethod
    def drawn_by(function: Any, /, *args: Any, **kwargs: Any) -> list[Plot]:
        return [*map(Plot.read, ask_about("plots_of_call", function, *args, **kwargs))]

    @staticmethod
    def of(value: Any) -> list[Plot]:
        """Those on a solution's axes or figure, or on several."""
        items = [*_flattened(value)]
        if handles := [item for item in items if isinstance(item, Handle)]:
            return [*map(Plot.read, ask(handles[0]._conversation, "plots_in", handles))]
        return [item for item in items if isinstance(item, Plot)]


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value.flat if isinstance(value, np.ndarray) else value:
            yield from _flattened(item)
    else:
        yield value


def same_plot(
    expected: Any,
    *,
    labels: bool = False,
    extras: bool = False,
    rtol: float = RTOL,
    atol: float | None = None,
) -> Any:
    """Plots among which is each expected one: the same kinds of mark, on the same data and scales.

    With `labels=True`, the title, axis labels and legend that the expected plot has must be the same too.
    With `extras=True`, a plot may also have more lines, and other kinds of mark, such as a rule at zero.
    """
    wanted, tolerance = Plots.of(expected), Tolerance(rtol, atol)
    if not wanted:
        raise GraderError("same_plot was given no plot to compare with.")

    def compare(got: Any) -> Difference | None:
        left = Plots.of(got)
        if len(left) < len(wanted):
            return Difference("There are too few plots." if left else "Nothing is plotted.")
        for right in wanted:
            found = {
                mine: _difference(
                    _without_extras(mine, right, tolerance) if extras else mine, right, tolerance, labels
                )
                for mine in reversed(left)
            }
            nearest = max(found, key=lambda mine: found[mine][0])
            if problem := found[nearest][1]:
                return problem
            left.remove(nearest)
        return None

    return Matcher(wanted, compare, tolerance, unique=False)


def _without_extras(mine: Plot, right: Plot, tolerance: Tolerance) -> Plot:
    """Whatever is missing or wrong is left as it is, so that the comparison can name it."""
    if not right.kinds <= mine.kinds:
        return mine
    marks = [mark for mark in mine.marks if mark.kind in right.kinds]
    lines = [mark for mark in marks if mark.kind == "line"]
    due = [mark for mark in right.marks if mark.kind == "line"]
    matches = [
        next((line for line in lines if not _line_differs(line, each, tolerance)), None) for each in due
    ]
    if all(matches):
        marks = [mark for mark in marks if mark.kind != "line" or mark in matches]
    return replace(mine, marks=marks)


def _difference(mine: Plot, right: Plot, tolerance: Tolerance, labels: bool) -> tuple[int, Difference | None]:
    """With how near it comes, so that a report speaks of the plot that was meant as the answer."""
    if problem := _marks_differ(mine, right, tolerance):
        if not _marks_differ(mine.swapped(), right, tolerance):
            return 2, Difference("The plot has its x and y axes swapped.")
        return int(mine.kinds == right.kinds), problem
    for name, axis, due in zip("xy", mine.axes, right.axes, strict=True):
        if axis.scale != due.scale:
            return 3, Difference(f"The plot's {name} axis has the wrong scale.", f"expected {due.scale}.")
    for part, text, due_text in (
        ("title", mine.title, right.title),
        ("x label", mine.xlabel, right.xlabel),
        ("y label", mine.ylabel, right.ylabel),
        ("legend", ", ".join(sorted(map(_plain, mine.legend))), ", ".join(sorted(map(_plain, right.legend)))),
    ):
        if labels and due_text and _plain(text) != _plain(due_text):
            summary = f"The plot has the wrong {part}." if text else f"The plot has no {part}."
            return 4, Difference(summary, f"got {text[:100]!r}, expected {due_text!r}.")
    return 5, None


def _marks_differ(mine: Plot, right: Plot, tolerance: Tolerance) -> Difference | None:
    if mine.kinds != right.kinds:
        detail = f"got {_listed(mine.kinds)[:200]}, expected {_listed(right.kinds)}."
        return Difference("The plot has the wrong kind of mark.", detail)
    for kind in sorted(right.kinds):
        got, due = ([mark for mark in plot.marks if mark.kind == kind] for plot in (mine, right))
        if problem := _data_differ(got, due, tolerance):
            return Difference(f"The plot shows the wrong data in its {kind}.", problem)
        # A legend may be worded freely, but the expected words must go with the right data.
        names = {_plain(mark.label) for mark in due}
        if len(names) > 1 and names == {_plain(mark.label) for mark in got}:
            for name in sorted(names):
                series = ([mark for mark in marks if _plain(mark.label) == name] for marks in (got, due))
                if _data_differ(next(series), next(series), tolerance):
                    return Difference("The plot gives a series the name of another.", f"see {name!r}.")
    return None


def _data_differ(got: list[Mark], due: list[Mark], tolerance: Tolerance) -> str:
    """Lines and grids are compared one by one. Other marks are pooled, as libraries group them differently."""
    kind = due[0].kind
    if kind not in ("line", "grid"):
        return _rows_differ(got, due, replace(tolerance, ordered=False))
    if len(got) != len(due):
        return f"got {len(got)} of them, expected {len(due)}."
    left = list(got)
    for right in due:
        problems = []
        for mine in left:
            if kind == "grid":
                problem = str(difference(mine.rows, right.rows, tolerance) or "")
            else:
                problem = _line_differs(mine, right, tolerance)
            if not problem:
                left.remove(mine)
                break
            problems.append(problem)
        else:
            return problems[0]
    return ""


def _line_differs(mine: Mark, right: Mark, tolerance: Tolerance) -> str:
    """A line may be drawn from either end, and a straight one through any points between its ends."""
    problem = _rows_differ([mine], [right], tolerance)
    others = ((replace(mine, rows=mine.rows[::-1]), right), (_straightened(mine), _straightened(right)))
    return (
        problem if problem and all(_rows_differ([one], [other], tolerance) for one, other in others) else ""
    )


def _straightened(line: Mark) -> Mark:
    x, y = line.rows[:, :2].T
    ends = line.rows[[x.argmin(), x.argmax()]]
    is_straight = np.allclose(np.interp(x, ends[:, 0], ends[:, 1]), y, rtol=0, atol=1e-9 * np.ptp(y))
    return replace(line, rows=ends) if is_straight and line.x.dtype.kind == "f" else line


def _rows_differ(got: list[Mark], due: list[Mark], tolerance: Tolerance) -> str:
    mine, right = (np.concatenate([mark.rows for mark in marks]) for marks in (got, due))
    if mine.shape != right.shape:
        return f"got {len(mine)} values, expected {len(right)}."
    if due[0].kind.endswith("boxes") and len(right) == 1:  # Each library has its own name for a lone box.
        place = int("horizontal" in due[0].kind)
        mine[:, place] = right[:, place]
        return str(difference(mine, right, tolerance) or "")
    shown, exact = [], []
    for column, name in enumerate("xy"):
        values, due_values = (_joined([getattr(mark, name) for mark in marks]) for marks in (got, due))
        if values.dtype.kind == "U" and due_values.dtype.kind == "f":
            values = mine[:, column]  # Numbers that the student has given names, as 1 to 12 for months.
        if values.dtype.kind != due_values.dtype.kind:
            return f"{name} starts with {str(values[0])[:100]}, expected {due_values[0]}."
        shown.append((values, due_values))
        both = np.concatenate([values, due_values])
        if both.dtype.kind != "f":
            both = _ranks(both, due[0].axes[column].period or got[0].axes[column].period)
            exact.append(column)
        mine[:, column], right[:, column] = np.split(both, 2)
    if not (exact or tolerance.ordered or difference(mine, right, tolerance)):
        return ""
    keys = [*reversed(range(right.shape[1])), *exact]
    one, other = (
        np.arange(len(rows)) if tolerance.ordered else np.lexsort(rows.T[keys]) for rows in (mine, right)
    )
    for column in range(right.shape[1]):
        values, due_values = mine[one, column], right[other, column]
        if difference(
            values, due_values, Tolerance(0, 0) if column in exact else replace(tolerance, ordered=True)
        ):
            at = np.argmax(np.abs(values - due_values))
            (x, due_x), (y, due_y) = ((str(a[one[at]])[:100], b[other[at]]) for a, b in shown)
            if column > 1:
                return f"at ({x}, {y}), got {values[at]:.6g}, expected {due_values[at]:.6g}."
            return f"got ({x}, {y}), expected ({due_x}, {due_y})."
    return ""


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    is_mixed = len({part.dtype.kind for part in parts}) > 1
    return np.concatenate([part.astype(str) if is_mixed else part for part in parts])


def _ranks(values: np.ndarray, period: str) -> np.ndarray:
    """Of names, or of dates. Where pandas has kept only the period of a date, that is all that counts."""
    if values.dtype.kind == "U":
        values = np.array([*map(_plain, values)])
    elif period:
        import pandas as pd

        values = np.asarray(pd.DatetimeIndex(values).to_period(period).astype("int64"))
    return np.asarray(np.unique(values, return_inverse=True)[1])


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


def _listed(kinds: set[str]) -> str:
    return " and ".join(sorted(kinds))
