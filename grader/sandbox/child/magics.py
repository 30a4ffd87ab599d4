"""Does in the child what those of IPython's magics do that later code can depend on.

`jupyter` turns a magic into a call of a function here, with the student's globals and the rest of its line.
The fork server imports this module, because a child may not read the package.
"""

import importlib
import os
import re
import runpy
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from timeit import Timer
from types import SimpleNamespace
from typing import Any

from grader.sandbox.child.loading import StudentLoader
from grader.sandbox.child.shell import perform
from grader.sandbox.child.sql import SESSION
from grader.submission.jupyter import appends, shell_commands, split_arguments
from grader.submission.source import read_source
from grader.submission.statements import examine

Namespace = dict[str, Any]

_FIELD = re.compile(r"\{\{|\}\}|\$\$|\$?\{([^{}]++)\}|\$([\w.]++)")
_TIMEIT_OPTIONS = re.compile(r"(?>-[nrpv]\s*+\w++\s*+|-[tcqo]++(?:\s++|$))*+")

_visited: list[Path] = []
_pushed: list[Path] = []
_reloads = False


class _Module:
    """Unlike a real module, it can be given another's names."""


def cd(namespace: Namespace, line: str) -> None:
    _enter(" ".join(split_arguments(_expanded(namespace, line))[1]) or "~")


def pushd(namespace: Namespace, line: str) -> None:
    _pushed.append(Path.cwd())
    cd(namespace, line)


def popd(namespace: Namespace, line: str) -> None:
    if _pushed:
        _enter(str(_pushed.pop()))


def pwd(namespace: Namespace, line: str) -> str:
    return str(Path.cwd())


def mkdir(namespace: Namespace, line: str) -> None:
    for name in split_arguments(_expanded(namespace, line))[1]:
        with suppress(OSError):
            Path(name).expanduser().mkdir(parents=True, exist_ok=True)


def env(namespace: Namespace, line: str) -> str | dict[str, str] | None:
    name, *value = re.split("=" if "=" in line else " ", _expanded(namespace, line), maxsplit=1)
    if not value:
        return os.environ[name] if name else dict(os.environ)
    os.environ[name.strip()] = value[0].strip()
    return None


def autoreload(namespace: Namespace, line: str) -> None:
    global _reloads
    _reloads = line not in ("0", "off")


def writefile(namespace: Namespace, line: str, body: str) -> None:
    options, operands = split_arguments(_expanded(namespace, line))
    path = Path(operands[0]).expanduser().absolute()
    path.parent.mkdir(parents=True, exist_ok=True)  # The student may have made it by hand.
    with path.open("a" if appends(options, operands) else "w", encoding="utf-8", newline="") as file:
        file.write(body)
    importlib.invalidate_caches()
    module = sys.modules.get(path.stem) or sys.modules.get(f"{path.parent.name}.{path.stem}")
    if _reloads and module and getattr(module, "__file__", None) == str(path):
        old = {id(value): (name, value) for name, value in vars(module).items() if callable(value)}
        importlib.reload(module)
        for name, value in namespace.items():
            if id(value) in old:
                namespace[name] = getattr(module, old[id(value)][0], value)


def timeit(namespace: Namespace, line: str, body: str | None = None) -> SimpleNamespace:
    """Runs the code once. What it assigns is forgotten, and what it changes in place stays changed."""
    code = _TIMEIT_OPTIONS.sub("", line, count=1)
    timer = Timer(code, globals=namespace) if body is None else Timer(body, code, globals=namespace)
    took = timer.timeit(1)
    return SimpleNamespace(average=took, best=took, worst=took, stdev=0.0, timings=[took], all_runs=[took])


def shell(namespace: Namespace, line: str) -> None:
    """As in Jupyter, a command that fails raises nothing."""
    for name, *arguments in shell_commands(_expanded(namespace, line)):
        with suppress(Exception):
            if name == "mkdir":
                mkdir({}, shlex.join(arguments))
            else:
                perform(name, arguments)


def sql(namespace: Namespace, line: str, body: str = "") -> Any:
    variables = {**namespace, **sys._getframe(1).f_locals}
    return SESSION.run(variables, line, body, lambda text: _expanded(variables, text))


def configure_sql(namespace: Namespace, line: str) -> None:
    SESSION.configure(line)


def run(namespace: Namespace, line: str) -> None:
    options, (name, *arguments) = split_arguments(_expanded(namespace, line))
    if "m" in options:
        namespace.update(runpy.run_module(name, run_name="__main__"))
        return
    path = Path(name).expanduser()
    path = (path if path.is_file() else path.with_name(f"{path.name}.py")).resolve(strict=True)
    shares_names = "i" in options or path.suffix in (".ipynb", ".ipy")
    scope = namespace if shares_names else {}
    own = {"__name__": path.stem if "n" in options else "__main__", "__file__": str(path)}
    before = {key: namespace[key] for key in own if key in namespace}
    argv, sys.argv = sys.argv, [name, *arguments]
    sys.path.insert(0, str(path.parent))
    try:
        scope.update(own)
        _execute(path, scope)
    finally:
        sys.argv = argv
        sys.path.remove(str(path.parent))
        namespace.update({key: value for key, value in scope.items() if not key.startswith("__")} | before)


def _execute(path: Path, scope: Namespace) -> None:
    """A file gets the repairs that the main file gets, and goes on past statements that fail."""
    for loader in sys.meta_path if path.suffix == ".py" else ():
        if isinstance(loader, StudentLoader) and loader.find_spec(path.stem, [str(path.parent)]):
            module: Any = _Module()
            module.__dict__ = scope
            loader.exec_module(module)
            return
    for statement in examine(read_source(str(path), path.read_bytes())):
        with suppress(Exception, SystemExit):
            exec(statement.code or "", scope)


def _enter(name: str) -> None:
    """A folder that is absent here, such as one on the student's laptop, leaves the work where it is."""
    here = Path.cwd()
    with suppress(OSError, RuntimeError):
        folder = _visited[-1] if name == "-" and _visited else Path(name).expanduser().resolve()
        if folder.is_relative_to(Path.home().resolve()):
            os.chdir(folder)
            _visited.append(here)
            # In Jupyter, imports follow the working folder.
            sys.path.insert(0, str(folder))


def _expanded(namespace: Namespace, line: str) -> str:
    """Fills in `$name` and `{expression}`. If one of them fails, the line stays as it is."""

    def filled(field: re.Match[str]) -> str:
        expression = field[1] or field[2]
        return str(eval(expression, namespace)) if expression else field[0][0]

    try:
        return _FIELD.sub(filled, line)
    except Exception:
        return line
