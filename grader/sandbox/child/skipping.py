"""Leaves out the statements that the judge has marked, if their names stand for what the text suggested.

The names that they would have bound get a stand-in. If anything uses one after all, the judge is told, and grades
the notebook again without shortcuts.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from grader.sandbox.child.host import open_figures
from grader.sandbox.protocol.messages import Skip, Step
from grader.submission.harmless_words import METHODS

MAX_ITEMS = 100_000  # That are looked through in lists, dicts and columns. With more, the statements are run.
_SINGLE = (bool, int, float, complex, str, bytes, range, slice, type(None), type(...))
_DATA_PACKAGES = ("numpy", "pandas")
_MODEL_PACKAGES = ("scipy", "sklearn", "statsmodels")
# These draw random numbers or use files, as a splitter does in `split`.
_NOT_DATA = ("numpy.random", "pandas.io", "sklearn.model_selection")
# These keep what they first work out from their frame, which may have changed by their next use.
_REMEMBERING = ("pandas.api.typing", "pandas.core.groupby", "pandas.core.resample", "pandas.core.window")
_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow and or xor lshift rshift"
_USES = """
    getattribute setattr delattr call repr str format bool hash len iter next contains getitem setitem delitem
    eq ne lt le gt ge neg pos abs invert int float index round enter exit
"""


class Unset:
    """Stands for a value that was never worked out."""

    on_use: Callable[[], None]

    def _use(self, *args: object, **kwargs: object) -> NoReturn:
        Unset.on_use()
        raise NameError("a statement that was left out is needed")

    vars().update(dict.fromkeys(map("__{}__".format, (_USES + _OPERATORS).split()), _use))
    vars().update(dict.fromkeys(map("__r{}__".format, _OPERATORS.split()), _use))


UNSET = Unset()


class Skipper:
    def __init__(self, namespace: dict[str, Any], on_need: Callable[[], None]) -> None:
        self._namespace, self._on_need = namespace, on_need
        self._until = 0  # The end of the stretch that is being left out.
        self._cell_lacks_a_figure = self._question_lacks_a_figure = False
        Unset.on_use = on_need

    def arrive_at(self, step: Step) -> None:
        self._cell_lacks_a_figure &= not step.starts_cell
        self._question_lacks_a_figure &= not step.follows_place

    def skips(self, index: int, step: Step) -> bool:
        if step.skip and self._may_skip(step.skip):
            self._until = index + step.skip.count
            self._namespace.update(dict.fromkeys(step.skip.binds, UNSET))
            self._cell_lacks_a_figure |= step.skip.draws
            self._question_lacks_a_figure |= step.skip.draws
        elif step.skip and self._cell_lacks_a_figure:
            self._on_need()
        if index < self._until:
            return True
        self._require(step.needs)
        return False

    def before_answering(self, target: str) -> None:
        self._require([target])
        if target == "<plots>" and self._question_lacks_a_figure:
            self._on_need()

    def _require(self, names: Iterable[str]) -> None:
        if any(self._namespace.get(name) is UNSET for name in names):
            self._on_need()

    def _may_skip(self, skip: Skip) -> bool:
        """A name that is undefined only makes a statement fail, which changes nothing either."""
        names = self._namespace
        return (
            not (skip.draws and open_figures())  # It would add to a figure that something may hold.
            and all(names[name] is _found(path) for name, path in skip.imported.items() if name in names)
            and all(self._is_own_function(names[name]) for name in skip.functions if name in names)
            and _is_data([names.get(name) for name in skip.reads])
        )

    def _is_own_function(self, value: object) -> bool:
        return type(value) is FunctionType and value.__globals__ is self._namespace


def _found(path: str) -> object:
    module, _, name = path.rpartition(".")
    return sys.modules.get(path) or getattr(sys.modules.get(module), name, None)


def _is_data(values: list[Any]) -> bool:
    """Whether looking at them runs none of the student's code, and uses nothing up."""
    for value in values:
        kind = type(value)
        if kind in _SINGLE or kind is Unset:
            continue
        if kind in (list, tuple, set, frozenset, dict):
            if len(values) + len(value) > MAX_ITEMS:
                return False
            values += value.items() if kind is dict else value
        elif not (kind in (date, timedelta) or _is_a_librarys_data(value)):
            return False
        else:
            values += _held_by(value)
    return True


def _is_a_librarys_data(value: object) -> bool:
    module = type(value).__module__
    package = module.partition(".")[0]
    if module.startswith(_NOT_DATA + _REMEMBERING) or callable(value) or isinstance(value, Iterator):
        return False
    if package in _MODEL_PACKAGES:
        # A method that is harmless on a table or a plot may not be so here, as a solver's `step` is not.
        return isinstance(value, dict | tuple) or METHODS.isdisjoint(dir(value))
    return package in _DATA_PACKAGES


def _held_by(value: Any) -> list[Any]:
    """The parts of a library's value that may be any object, such as a column of iterators."""
    if isinstance(value, dict | tuple):  # Such as scipy's results.
        return [*(value.values() if isinstance(value, dict) else value)]
    if isinstance(value, np.ndarray):  # Such as the axes that `subplots` gives.
        return [value.ravel()[:MAX_ITEMS].tolist()] if value.dtype == object else []
    if not (pandas := sys.modules.get("pandas")):
        return []
    if isinstance(value, pandas.DataFrame):
        return [value.iloc[:, at] for at, dtype in enumerate(value.dtypes) if dtype == np.dtype(object)]
    if isinstance(value, pandas.Series) and pandas.api.types.infer_dtype(value).startswith(
        ("mixed", "unknown")
    ):
        return [value.to_numpy()]
    return []
