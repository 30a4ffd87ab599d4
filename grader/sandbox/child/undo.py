"""Keeps a notebook's checks from changing anything that later cells or checks see.

A confined child cannot fork. So a check works on copies of the variables that it can reach, and afterwards the
originals and the random generators are put back. What cannot be copied, such as a connection, is used as it is.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.submission.statements import names_in

# Copying these is slow or has effects of its own, and checks only look at them.
_ONLY_LOOKED_AT = ("matplotlib", "seaborn", "plotly", "sqlalchemy")


class Undo:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._saved: tuple[dict[str, Any], Any, Any] | None = None

    def begin(self) -> None:
        """Starts a check."""
        self.restore()
        self._saved = (dict(self._namespace), random.getstate(), np.random.get_state())
        self._copied: set[str] = set()
        self._copies: dict[int, Any] = {}  # Shared, so that two names for one object stay so.

    def restore(self) -> None:
        if self._saved:
            (names, python_state, numpy_state), self._saved, self._copies = self._saved, None, {}
            self._namespace.clear()
            self._namespace.update(names)
            random.setstate(python_state)
            np.random.set_state(numpy_state)

    def protect(self, name: str) -> None:
        """Puts copies in the place of a variable that a check asks for, and of those that its code mentions."""
        if _is_table(self._namespace.get(name)):
            return  # The check gets it as data, which is a copy already.
        waiting = [name]
        while waiting:
            name = waiting.pop()
            if name in self._namespace and name not in self._copied:
                self._copied.add(name)
                waiting += self._mentioned_by(value := self._namespace[name])
                with suppress(Exception):
                    self._namespace[name] = self._copy(value)

    def _copy(self, value: Any) -> Any:
        if isinstance(value, ModuleType) or type(value).__module__.startswith(_ONLY_LOOKED_AT):
            return value
        pandas = sys.modules.get("pandas")
        # From version 3, pandas copies a frame's data only when it is written to.
        if (
            pandas
            and isinstance(value, pandas.DataFrame | pandas.Series)
            and not pandas.__version__.startswith("2.")
        ):
            return self._copies.setdefault(id(value), value.copy(deep=False))
        return deepcopy(value, self._copies)

    def _mentioned_by(self, value: Any) -> Iterator[str]:
        """The global names in a function, or in the methods of a class or of an object's class."""
        classes = (value if isinstance(value, type) else type(value)).__mro__
        members = [
            member for kind in classes if kind.__module__ == "__main__" for member in vars(kind).values()
        ]
        for each in (value, *members):
            inner = (
                (getattr(each, "__dict__", {}).get("__wrapped__"), getattr(each, "__func__", None))
                if callable(each)
                else ()
            )
            for function in (each, *inner):
                if isinstance(function, FunctionType) and function.__globals__ is self._namespace:
                    yield from names_in(function.__code__)


def _is_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, np.ndarray) or bool(
        pandas and isinstance(value, pandas.DataFrame | pandas.Series)
    )
