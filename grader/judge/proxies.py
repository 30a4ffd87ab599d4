"""What a check sees of a solution: the `student` and `reference` fixtures, and what they give."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.judge.conversation import Conversation


class Solution:
    """A solution's functions, classes and variables, as attributes."""

    def __init__(self, conversation: "Conversation") -> None:
        self._conversation = conversation

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        task = self._conversation.topic.task(name)
        if task and task.kind != "variable":
            return RemoteFunction(self._conversation, name)
        return self._conversation.ask("read", name)


class RemoteFunction:
    """A graded function or class. Every call gets its own copy of the arguments."""

    def __init__(self, conversation: "Conversation", name: str) -> None:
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

    def __init__(self, conversation: "Conversation", number: int, kind: str) -> None:
        self._conversation, self._number, self._kind = conversation, number, kind

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._conversation.ask("read", self._number, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._conversation.ask("call", self._number, None, (args, kwargs))

    def __getitem__(self, key: Any) -> Any:
        return self._conversation.ask("call", self._number, "__getitem__", ((key,), {}))

    def __iter__(self) -> Iterator[Any]:
        items = self._conversation.ask("call", self._number, "__iter__", ((), {}))
        if not isinstance(items, list):
            raise TypeError("this object cannot be iterated over")
        return iter(items)

    def __bool__(self) -> bool:
        raise TypeError("the answer is an object, not True or False")

    def __ne__(self, other: object) -> bool:
        raise TypeError("the answer is an object that cannot be compared")

    def __repr__(self) -> str:
        return f"<{self._kind} object>"
