"""Loads a course's files with each library's import put off until one of its names is used.

scikit-learn takes a second to import, and most quiz questions use none of what their topic imports. There are
no stand-ins: Python looks among a module's built-ins for a name that it lacks, and that runs the real import.
"""

import __future__

import ast
import builtins
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from itertools import takewhile
from types import ModuleType
from typing import Any

from grader.course.folder import MODULE_PREFIX
from grader.course.topic import docstring_of

Import = ast.Import | ast.ImportFrom

_AT_HAND = {*sys.stdlib_module_names, "grader", "numpy"}


@contextmanager
def deferred_imports() -> Iterator[None]:
    """Applies to the course's files that are first loaded in the block."""
    sys.meta_path.insert(0, finder := _Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(MODULE_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        tree = ast.parse(self.get_data(self.path), self.path)
        if not (waiting := _deferrable(tree)):
            super().exec_module(module)
            return
        tree.body = [statement for statement in tree.body if statement not in waiting.values()]
        names = _Names(vars(module), waiting, self.path)
        vars(module).update(__builtins__=names, __getattr__=names.attribute)
        # Else `df: pd.DataFrame` in a signature would be a use.
        exec(compile(tree, self.path, "exec", __future__.annotations.compiler_flag), vars(module))


class _Names(dict[str, Any]):
    """A module's built-ins, and behind them the names that it has yet to import."""

    def __init__(self, namespace: dict[str, Any], waiting: dict[str, Import], path: str) -> None:
        super().__init__(vars(builtins))
        self._namespace, self._waiting, self._path = namespace, waiting, path

    def __missing__(self, name: str) -> Any:
        imported: dict[str, Any] = {}
        exec(compile(ast.Module([self._waiting[name]], []), self._path, "exec"), self._namespace, imported)
        return self._namespace.setdefault(name, imported[name])

    def attribute(self, name: str) -> Any:
        """For another file that asks this one for a name, or with `*` for all of them."""
        if name in self._waiting:
            return self[name]
        if name == "__all__":
            for each in self._waiting:
                self.__missing__(each)
        raise AttributeError(f"module {self._namespace['__name__']!r} has no attribute {name!r}")


def _deferrable(tree: ast.Module) -> dict[str, Import]:
    """Of the imports that open a file, those that mean the same later, by the names that they bind."""
    opening = takewhile(lambda statement: isinstance(statement, Import) or docstring_of(statement), tree.body)
    candidates = [each for each in opening if isinstance(each, Import) and _is_of_libraries(each)]
    nodes = list(ast.walk(tree)) if candidates else []
    imported = Counter(_bound(node) for node in nodes if isinstance(node, ast.alias))
    # An import whose name is never used is there for its effect. A name that has another source, be it a
    # second import, a `*` or the built-ins, would never be missed.
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    free = {name for name in used if imported[name] == 1 and not imported["*"]} - vars(builtins).keys()
    deferred = [statement for statement in candidates if free.issuperset(map(_bound, statement.names))]
    return {_bound(alias): statement for statement in deferred for alias in statement.names}


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _is_of_libraries(statement: Import) -> bool:
    """A library that is not installed is imported at once, so that the error comes as it otherwise would."""
    if isinstance(statement, ast.ImportFrom):
        modules = [] if statement.level else [statement.module or ""]
    else:
        modules = [alias.name for alias in statement.names]
    packages = {module.partition(".")[0] for module in modules}
    return bool(packages) and packages.isdisjoint(_AT_HAND) and all(map(find_spec, packages))
