"""What a check sees of a solution: the `student` and `reference` fixtures, and what they give."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

from grader.course.topic import Topic
from grader.sandbox.parent.supervision import Stopped
from grader.sandbox.protocol.wire import MAX_ITEMS


class Asker(Protocol):
    """The part of a `Conversation` that a proxy uses."""

    topic: Topic
    calls: list[Any]
    stopped: Stopped | None

    @property
    def ask(self) -> Callable[..., Any]: ...


class Solution:
    """A solution's functions, classes and variables, as attributes."""

    def __init__(self, conversation: Asker) -> None:
        self._conversation = conversation

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        task = self._conversation.topic.task(name)
        if task and task.kind in ("function", "class"):
            return RemoteFunction(self._conversation, name)
        return self._conversation.ask("read", name)


class RemoteFunction:
    """A graded function or class. Every call gets its own copy of the arguments."""

    def __init__(self, conversation: Asker, name: str) -> None:
        self._conversation = conversation
        self.__name__ = self.__doc__ = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._conversation.ask("call", self.__name__, None, (args, kwargs))

    def repeat(self, times: int, /, *args: Any, **kwargs: Any) -> list[Any]:
        """The results of many calls, made in one round trip. A generator is seeded anew for each."""
        results = self._conversation.ask("call", self.__name__, None, (args, kwargs), times=times)
        assert isinstance(results, list) and len(results) == times
        return results

    def changes_arguments(self, *args: Any, **kwargs: Any) -> bool:
        """Calls it, and tells whether it altered what it was given."""
        self._conversation.ask("call", self.__name__, None, (args, kwargs), watch=True)
        return bool(self._conversation.calls[-1].changed_arguments())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._conversation.ask("read", self.__name__, name)


class Handle:
    """An object that is not data, such as a fitted pipeline. It stays with the solution.

    Its attributes and methods can be used. Whether it is true, or equal to anything, is never asked of it.
    """

    __array_ufunc__ = None

    def __init__(self, conversation: Asker, number: int, kind: str) -> None:
        self._conversation, self._number, self._kind = conversation, number, kind

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._conversation.ask("read", self._number, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._conversation.ask("call", self._number, None, (args, kwargs))

    def __getitem__(self, key: Any) -> Any:
        return self._do("__getitem__", key)

    def __len__(self) -> int:
        length: int = self._do("__len__")
        if length > MAX_ITEMS:  # `list` would set aside that much at once.
            raise TypeError("this object is too long to be measured")
        return length

    def __iter__(self) -> Iterator[Any]:
        iterator = self._do("__iter__")
        if not isinstance(iterator, Handle):
            raise TypeError("this object cannot be iterated over")
        return _steps(iterator)

    def __next__(self) -> Any:
        return self._do("__next__")

    def __contains__(self, item: Any) -> bool:
        """Only a graded class is taken at its word; any other object could say yes to everything."""
        task = self._conversation.topic.task(self._kind)
        if isinstance(item, Handle) or (task and task.kind == "class"):
            return self._do("__contains__", item) is True
        return item in iter(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        """To numpy it is one object, not a sequence to be searched for numbers."""
        array = np.empty((), object)
        array[()] = self
        return array

    def _do(self, method: str, *args: Any) -> Any:
        lazy = True if method == "__iter__" else None
        return self._conversation.ask("call", self._number, method, (args, {}), lazy=lazy)

    def __bool__(self) -> bool:
        raise TypeError("the answer is an object, not True or False")

    def __ne__(self, other: object) -> bool:
        raise TypeError("the answer is an object that cannot be compared")

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


class Stream(Handle):
    """A generator that makes each item only when it is asked for one. Used as a list, it is read to its end."""

    _rest: list[Any] | None = None

    def rest(self) -> list[Any]:
        if self._rest is None:
            items = self._conversation.ask("read", self._number, lazy=False)
            if not isinstance(items, list):
                self._conversation.stopped = Stopped("size", "The answer yields items without end.")
                raise self._conversation.stopped
            self._rest = items
        return self._rest

    def __next__(self) -> Any:
        if self._rest is None:
            return super().__next__()
        if not self._rest:
            raise StopIteration
        return self._rest.pop(0)

    def __iter__(self) -> Iterator[Any]:
        yield from _steps(self) if self._rest is None else self._rest

    def __len__(self) -> int:
        return len(self.rest())

    def __getitem__(self, key: Any) -> Any:
        return self.rest()[key]

    def __contains__(self, item: Any) -> bool:
        return item in iter(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.rest(), dtype)

    def __bool__(self) -> bool:
        return bool(self.rest())

    def __eq__(self, other: Any) -> Any:
        return self.rest() == other

    def __ne__(self, other: Any) -> Any:
        return self.rest() != other

    __hash__ = None  # type: ignore[assignment]


def _steps(iterator: Handle) -> Iterator[Any]:
    while True:
        try:
            item = next(iterator)
        except StopIteration:
            return
        yield item
