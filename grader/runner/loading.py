"""Runs a student's top-level statements in the child, going on past those that fail."""

import builtins
import marshal
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.runner.host import Callback, Host
from grader.runner.protocol import IN_A_MODULE, Load, Raised, Step

_PACKAGE = "_submission"


class StudentLoader(Loader):
    """It is also the importer of the student's own modules, which get the same treatment."""

    def __init__(self, host: Host, load: Load, folder: str) -> None:
        self._host, self._load, self._folder = host, load, folder
        self._modules = {str(Path(folder, name)): steps for name, steps in load.modules.items()}
        self._helpers = {
            name: pickle.loads(value) if value else Callback(host, name)
            for name, value in load.helpers.items()
        }
        self._failures: list[tuple[int, Raised]] = []
        self._displaced: dict[str, ModuleType] = {}

    def run(self, before_step: Callable[[int, Step], None]) -> list[tuple[int, Raised]]:
        for name, content in self._load.files.items():
            with suppress(OSError, ValueError):
                self._write(name, content)
        if self._modules:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            self._make_way()
            # For `from .tools import ...`.
            sys.modules[_PACKAGE] = package = ModuleType(_PACKAGE)
            package.__path__, self._host.namespace["__package__"] = [self._folder], _PACKAGE
        for module in self._load.imports:
            if module not in sys.modules:
                with suppress(BaseException):  # The statement that names it reports the failure.
                    import_module(module)
        namespace = self._host.namespace
        namespace.update(self._helpers)
        for index, step in enumerate(self._load.steps):
            before_step(index, step)
            self._run_step(index, step, namespace)
            namespace.update(self._helpers)
        return self._failures

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin not in self._modules:
            return None
        spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        if displaced := self._displaced.get(module.__name__):
            namespace["__getattr__"] = partial(_standard_name, displaced)
        for step in self._modules[namespace["__file__"]]:
            self._run_step(IN_A_MODULE, step, namespace)
            namespace.update(
                {name: helper for name, helper in self._helpers.items() if name in step.replaces}
            )

    def _make_way(self) -> None:
        """As in a plain run, a student's `statistics.py` comes before the standard module, imported or not."""
        own = {path.partition("/")[0].removesuffix(".py") for path in self._load.modules}
        for name in own & sys.stdlib_module_names & sys.modules.keys():
            specs = (PathFinder.find_spec(name, [self._folder]), sys.modules[name].__spec__)
            if all(spec and spec.has_location for spec in specs):  # Neither a bare folder nor built in.
                self._displaced[name] = sys.modules.pop(name)

    def _run_step(self, index: int, step: Step, namespace: dict[str, Any]) -> None:
        earlier = {name: namespace.get(name, vars(builtins).get(name)) for name in step.restores}
        has_failed = not step.code
        try:
            if step.code:
                exec(marshal.loads(step.code), namespace)
        except BaseException as error:
            self._failures.append((index, self._host.describe(error)))
            has_failed = True
        for name in step.replaces if has_failed else ():
            namespace.pop(name, None)
        for name, value in earlier.items():
            if callable(value) and not callable(namespace.get(name)):
                namespace[name] = value

    def _write(self, name: str, content: bytes) -> None:
        path = Path(self._folder, name).resolve()
        if path.is_relative_to(Path(self._folder).resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _standard_name(module: ModuleType, name: str) -> Any:
    """For libraries, which still mean the standard module. `__all__` and `__path__` must stay the student's."""
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(module, name)
