"""Notices when student code calls a library function that its task forbids.

The function itself is wrapped, wherever its library shows it, so no alias or `getattr` avoids the notice.
A library's own use of it does not count.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from inspect import getargvalues
from itertools import islice
from types import FrameType, ModuleType
from typing import Any


class Watch:
    def __init__(self) -> None:
        self.on_call: Callable[[str, object, FrameType], None] = lambda name, function, caller: None
        self._known: set[str] = set()
        self._waiting: set[str] = set()  # Their modules are not imported yet.

    def add(self, names: Iterable[str]) -> None:
        new = set(names) - self._known
        if new:
            if self not in sys.meta_path:
                sys.meta_path.insert(0, self)
            self._known |= new
            self._waiting |= new
            self._wrap_available()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As an import hook: wraps what a module brings as soon as it has been imported."""
        if not any(waiting.startswith(f"{name}.") for waiting in self._waiting):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_wrap(module: ModuleType) -> None:
            execute(module)
            self._wrap_available()

        spec.loader.exec_module = execute_and_wrap  # type: ignore[method-assign]
        return spec

    def _wrap_available(self) -> None:
        for name in sorted(self._waiting):
            if found := _find(name):
                self._waiting.discard(name)
                self._wrap(name, *found)

    def _wrap(self, name: str, owner: Any, attribute: str) -> None:
        original = getattr(owner, attribute)
        if isinstance(original, type):
            owner, attribute, original = original, "__init__", original.__init__  # type: ignore[misc]

        @wraps(original)
        def watched(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1)
            while caller.f_code == sys._getframe().f_code and caller.f_back:  # One function under two names.
                caller = caller.f_back
            self.on_call(name, watched, caller)
            return original(*args, **kwargs)

        if isinstance(owner, type):
            with suppress(TypeError):  # A compiled class. `grader verify` tells the author.
                setattr(owner, attribute, watched)
            return
        package = name.partition(".")[0]
        for module_name, module in list(sys.modules.items()):
            if module_name.partition(".")[0] == package:
                members = getattr(module, "__dict__", {})
                members.update({alias: watched for alias, value in members.items() if value is original})


def chose_to_call(function: object, caller: FrameType, is_students: Callable[[FrameType], bool]) -> bool:
    """Whether student code calls the function, or has handed it to a library, as in `df.apply(zscore)`."""
    if is_students(caller):
        return True
    entry = caller
    while entry.f_back and not is_students(entry.f_back):
        entry = entry.f_back
    arguments = getargvalues(entry)
    given = [
        arguments.locals.get(name or "") for name in (*arguments.args, arguments.varargs, arguments.keywords)
    ]
    parts = (part for value in given if isinstance(value, list | tuple | dict) for part in _members(value))
    return any(value is function for value in (*given, *parts))


def _members(collection: Any) -> Iterable[Any]:
    return islice(collection.values() if isinstance(collection, dict) else collection, 100)


def _find(name: str) -> tuple[Any, str] | None:
    """The module or class that holds a dotted name, without importing anything."""
    *path, attribute = name.split(".")
    for size in range(len(path), 0, -1):
        if module := sys.modules.get(".".join(path[:size])):
            owner: Any = module
            for part in path[size:]:
                owner = getattr(owner, "__dict__", {}).get(part)
            holds = (
                hasattr(owner, attribute)
                if isinstance(owner, type)
                else attribute in getattr(owner, "__dict__", {})
            )
            return (owner, attribute) if holds else None
    return None


WATCH = Watch()  # Libraries are patched for the whole process, so there is one.
