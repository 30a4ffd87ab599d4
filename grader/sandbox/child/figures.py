"""Keeps the figures that a question's cells draw, as Jupyter would show them. Nothing is read until asked for."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

import numpy as np

from grader.sandbox.child import marks
from grader.sandbox.child.host import close_figures
from grader.sandbox.child.probes import Namespace, find

MAX_FIGURES = 30  # The latest of one question.

_recording: "deque[Any] | None" = None  # Where new figures go, while a cell or a watched call runs.
_listeners: list[Callable[[Any], None]] = []


def listen(listener: Callable[[Any], None]) -> None:
    """For a live kernel, whose figures must stay open and be shown as ever: tells of each new one."""
    _listeners.append(listener)
    _PyplotWatch.install()


class Gallery:
    def __init__(self) -> None:
        self._figures: deque[Any] = deque(maxlen=MAX_FIGURES)

    def start(self) -> None:
        global _recording
        close_figures()
        _PyplotWatch.install()
        _recording = self._figures

    def stop(self) -> None:
        global _recording
        _recording = None
        close_figures()

    def clear(self) -> None:
        self._figures.clear()

    def plots(self) -> list[dict[str, Any]]:
        return plots_in(list(self._figures))

    def pictures(self) -> list[bytes]:
        """As PNG, for a person to look at."""
        pictures = []
        for figure in self._figures:
            if figure.axes:
                figure.savefig(picture := BytesIO(), format="png", dpi=100, bbox_inches="tight")
                pictures.append(picture.getvalue())
        return pictures


def plots_of_call(namespace: Namespace, function: Any, /, *args: Any, **kwargs: Any) -> list[dict[str, Any]]:
    """On new figures, and on any that the function is given or returns."""
    gallery = Gallery()
    gallery.start()
    try:
        result = find(namespace, function)(*args, **kwargs)
    finally:
        gallery.stop()
    return plots_in([*args, *kwargs.values(), *gallery._figures, result])


def plots_in(value: Any) -> list[dict[str, Any]]:
    described = []
    for axes in dict.fromkeys(_axes_in(value)):
        with suppress(Exception):  # A trial plot that cannot be read must not cost the answer beside it.
            described.append(marks.describe(axes))
    return [plot for plot in described if plot["marks"]]


def _axes_in(value: Any) -> Iterator[Any]:
    """In axes, a figure, one of seaborn's grids, what `plt.plot` returns, or a collection of those."""
    if "matplotlib.figure" not in sys.modules:
        return
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    if isinstance(value, Axes):
        if not hasattr(value, "_colorbar"):
            yield value
    elif isinstance(value, Artist):  # A figure too, whose `axes` is a list.
        yield from _axes_in(value.axes)
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value.flat if isinstance(value, np.ndarray) else value:
            yield from _axes_in(item)
    elif type(value).__module__.startswith("seaborn."):
        yield from _axes_in(getattr(value, "figure", None))


class _PyplotWatch:
    """An importer that imports nothing: it waits for pyplot, which takes too long to import just in case."""

    _is_installed = False

    @classmethod
    def install(cls) -> None:
        if not cls._is_installed:
            cls._is_installed = True
            if "matplotlib.pyplot" in sys.modules:
                _watch_figures()
            else:
                sys.meta_path.insert(0, cls())

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "matplotlib.pyplot":
            _watch_figures()


def _watch_figures() -> None:
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.backend_bases import FigureManagerBase
    from matplotlib.figure import Figure

    start_manager = FigureManagerBase.__init__

    def record(manager: Any, canvas: Any, *args: Any, **kwargs: Any) -> None:
        start_manager(manager, canvas, *args, **kwargs)
        if _recording is not None:
            _recording.append(canvas.figure)
        for listener in _listeners:
            listener(canvas.figure)

    def show(manager: Any) -> None:
        """In Jupyter, what is drawn after `plt.show()` goes on a new figure. `figure.show()` does nothing."""
        if _recording is not None:
            Gcf.destroy(manager)

    patches: list[tuple[type, str, Any]] = [(FigureManagerBase, "__init__", record)]
    if not _listeners:
        patches += [(FigureManagerBase, "show", show), (Figure, "show", lambda *args, **kwargs: None)]
    for owner, name, method in patches:
        setattr(owner, name, method)
