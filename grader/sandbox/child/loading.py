"""Runs a student's top-level statements in the child, going on past those that fail."""

import builtins
import errno
import marshal
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from inspect import CO_COROUTINE
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from grader.sandbox.child import probes
from grader.sandbox.child.host import Callback, Host
from grader.sandbox.child.sharing import Recorder, Sharer
from grader.sandbox.child.skipping import Skipper
from grader.sandbox.protocol.messages import IN_A_MODULE, SAVE_SHARED, Load, Raised, Run, Step

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_PACKAGE = "_submission"
DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT)


class StudentLoader(Loader):
    """It is also the importer of the student's own modules, which get the same treatment."""

    def __init__(self, host: Host, load: Load, root: str, skipper: Skipper) -> None:
        # Paths are strings here, since each child pays for every page that `pathlib` touches.
        self._host, self._load, self._root = host, load, root
        self._file = os.path.normpath(f"{root}/{load.file_name}")
        self._folder = os.path.dirname(self._file)  # noqa: PTH120
        self._modules = {str(Path(root, name)): steps for name, steps in load.modules.items()}
        self._helpers = {name: self._stand_in(name, value) for name, value in load.helpers.items()}
        self._failures: list[tuple[int, Raised]] = []
        self._displaced: dict[str, ModuleType] = {}
        self._skipper, self._sharer = skipper, Sharer(host.namespace, self._folder)
        if load.records:
            self._sharer = recorder = Recorder(host.namespace, self._folder, host.services["<plots>"])
            host.services[SAVE_SHARED] = recorder.save

    def lay_out(self) -> Raised | None:
        """Writes the student's files, and enters the graded file's folder. Returns the error of a full disk."""
        for name, content in self._load.files.items():
            try:
                self._write(name, content)
            except (OSError, ValueError) as error:  # Any other is a name that this system cannot hold.
                if getattr(error, "errno", None) in DISK_IS_FULL:
                    return self._host.describe(error)
        if self._folder != self._root:
            with suppress(OSError, ValueError):
                Path(self._folder).mkdir(parents=True, exist_ok=True)
                os.chdir(self._folder)
        sys.path[:0] = dict.fromkeys([self._folder, self._root])
        # The student's editor may have found modules in other folders. They come last, and displace nothing.
        sys.path += sorted({str(Path(name).parent) for name in self._modules} - set(sys.path))
        sys.argv = [self._load.file_name]
        self._host.namespace["__file__"] = self._file
        return None

    def import_libraries(self) -> None:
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

    def run(self, run: Run, before_step: Callable[[int, Step], None]) -> list[tuple[int, Raised]]:
        namespace, self._failures = self._host.namespace, []
        namespace.update(self._helpers)
        for index, step in enumerate(run.steps, run.first):
            for name, value in step.lent.items():
                with suppress(Exception):  # It may be of a class that this notebook lacks.
                    namespace[name] = self._stand_in(name, value)
            if step.seed is not None:
                probes.seed(step.seed)
            before_step(index, step)
            _call_each(self._host.after_place if step.follows_place else [])
            _call_each(self._host.before_cell if step.starts_cell else [])
            self._skipper.arrive_at(step)
            if not (self._sharer.has_done(index, step) or self._skipper.skips(index, step)):
                self._run_step(index, step, namespace)
            self._sharer.after(index)
            namespace.update(self._helpers)
            _call_each(self._host.after_cell if step.ends_cell else [])
        return self._failures

    def _stand_in(self, name: str, pickled: bytes | None) -> Any:
        return pickle.loads(pickled) if pickled else Callback(self._host, name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        origin = Path(os.path.normpath((spec and spec.origin) or ""))
        if spec is None or str(origin) not in self._modules:
            return None
        if origin.read_bytes() != self._load.files[origin.relative_to(self._root).as_posix()]:
            return None  # A cell has rewritten it.
        spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        if displaced := self._displaced.get(module.__name__):
            namespace["__getattr__"] = partial(_standard_name, displaced)
        for step in self._modules[os.path.normpath(namespace["__file__"])]:
            self._run_step(IN_A_MODULE, step, namespace)
            namespace.update(
                {name: helper for name, helper in self._helpers.items() if name in step.replaces}
            )

    def _make_way(self) -> None:
        """As in a plain run, a student's `statistics.py` comes before the standard module, imported or not."""
        own = {part.removesuffix(".py") for path in self._load.modules for part in PurePosixPath(path).parts}
        for name in own & sys.stdlib_module_names & sys.modules.keys():
            specs = (PathFinder.find_spec(name, [self._folder]), sys.modules[name].__spec__)
            if all(spec and spec.has_location for spec in specs):  # Neither a bare folder nor built in.
                self._displaced[name] = sys.modules.pop(name)

    def _run_step(self, index: int, step: Step, namespace: dict[str, Any]) -> None:
        earlier = {name: namespace.get(name, vars(builtins).get(name)) for name in step.restores}
        has_failed = not step.code
        try:
            if step.code:
                execute(marshal.loads(step.code), namespace)
        except BaseException as error:
            self._failures.append((index, self._host.describe(error)))
            has_failed = True
        for name in step.replaces if has_failed else ():
            namespace.pop(name, None)
        for name, value in earlier.items():
            if callable(value) and not callable(namespace.get(name)):
                namespace[name] = value

    def _write(self, name: str, content: bytes) -> None:
        path = Path(self._root, name).resolve()
        if path.is_relative_to(Path(self._root).resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _call_each(hooks: list[Callable[[], None]]) -> None:
    for hook in hooks:
        with suppress(Exception):  # The student's code may have broken the library that it uses.
            hook()


def execute(code: CodeType, namespace: dict[str, Any]) -> object:
    outcome = eval(code, namespace)
    if code.co_flags & CO_COROUTINE:  # It has a top-level `await`.
        return _event_loop().run_until_complete(outcome)
    return outcome


@cache
def _event_loop() -> "AbstractEventLoop":
    """As in Jupyter, there is one for all cells, so a later one can await what an earlier one started."""
    import asyncio

    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    return loop


def _standard_name(module: ModuleType, name: str) -> Any:
    """For libraries, which still mean the standard module. `__all__` and `__path__` must stay the student's."""
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(module, name)
