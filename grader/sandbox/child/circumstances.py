"""All that some statements can see when they start: values, files, settings and the random generators.

Statements that start in equal circumstances give equal results, which is what lets a class share them.
"""

import decimal
import dis
import os
import pickle
import random
import sys
import warnings
from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.child.skipping import Unset
from grader.submission.statements import names_in

# Comparing more than this would take longer than most statements do. Arrays of numbers count for little.
MAX_PICKLED_BYTES = 16 << 20
_OWN_FOLDER = ("HOME", "TMPDIR")
# The state that these keep is compared here. Another library may keep any, such as a generator of its own.
_COMPARED = {"dateutil", "numpy", "pandas", "patsy", "requests", "scipy", "seaborn", "sklearn", "statsmodels"}
_COMPARED |= sys.stdlib_module_names - {
    "ctypes",
    "importlib",
    "inspect",
    "locale",
    "sqlite3",
    "sys",
    "threading",
}


def is_own(module_name: str | None) -> bool:
    """Whether a module is the notebook or one beside it, and no library."""
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    return module_name == "__main__" or str(file).startswith(os.environ["HOME"] + os.sep)


def digest_of_values(namespace: dict[str, Any], names: Iterable[str]) -> bytes | None:
    return digest([(name, namespace[name]) for name in names if name in namespace])


def digest(value: object) -> bytes | None:
    """With the code and the globals of any function in it. None if it cannot be compared."""
    written = _Digest()
    try:
        _Describer(written).dump(value)
    except Exception:
        return None
    return written.hash.digest()


def values_reached(namespace: dict[str, Any], names: Iterable[str]) -> list[Any]:
    """Those of the names, and the globals of the notebook's and the course's code among them."""
    values = [namespace[name] for name in names if name in namespace]
    seen = set(map(id, values))
    for value in values:
        for _, each in _globals_of(value) or ():
            values += [each] * (id(each) not in seen)
            seen.add(id(each))
    return values


def files_in(folder: Path) -> dict[str, bytes]:
    """The course's data is linked in and cannot change, so a link need not be read."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink():
            found[name] = b"link to " + bytes(path.readlink())
        elif path.is_dir():
            found[name] = b"folder"
        else:
            with path.open("rb") as file:
                found[name] = file_digest(file, "sha256").digest()
    return found


def settings(folder: Path) -> str:
    """Those that can change what is computed."""
    pandas, sklearn = sys.modules.get("pandas"), sys.modules.get("sklearn")
    return repr(
        (
            os.path.relpath(Path.cwd(), folder),
            {name: value for name, value in os.environ.items() if name not in _OWN_FOLDER},
            (type(sys.stdout), sys.getrecursionlimit()),
            [each for each in warnings.filters if each[0] == "error"],
            (np.geterr(), np.get_printoptions(), decimal.getcontext()),
            # Those for display count too, since `to_string` follows them. One may be a function.
            pandas and (digest(pandas.options.d) or pandas.options.d),
            sklearn and sklearn.get_config(),
        )
    )


def looks() -> str:
    """The settings that only change how figures look."""
    matplotlib = sys.modules.get("matplotlib")
    return repr(matplotlib and list(dict.values(matplotlib.rcParams)))


def random_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def _globals_of(value: object) -> list[tuple[str, Any]] | None:
    """None unless it is a function or a module of the notebook's or the course's own."""
    if type(value) is FunctionType and is_own(value.__globals__.get("__name__")):
        names = dict.fromkeys(names_in(value.__code__))
        found = [(name, value.__globals__[name]) for name in names if name in value.__globals__]
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        own = (*closure, *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        return [*found, *vars(value).items(), *(("", each) for each in own)]
    if type(value) is ModuleType and is_own(value.__name__):
        return [(name, each) for name, each in vars(value).items() if not name.startswith("__")]
    return None


class _Digest:
    def __init__(self) -> None:
        self.hash, self._size = sha256(), 0

    def write(self, content: bytes) -> None:
        self._size += len(content)
        if self._size > MAX_PICKLED_BYTES:
            raise OverflowError
        self.hash.update(content)

    def add_array(self, buffer: pickle.PickleBuffer) -> None:
        self.hash.update(buffer.raw())


class _Describer(pickle.Pickler):
    """Its pickles are never loaded. They are equal for equal values, in whichever process and on whichever line."""

    def __init__(self, digest: _Digest) -> None:
        super().__init__(digest, pickle.HIGHEST_PROTOCOL, buffer_callback=digest.add_array)
        self.fast = True  # Otherwise they would differ by which equal strings are one object.
        self._described: dict[int, int] = {}

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Unset:
            raise pickle.PicklingError
        if id(value) in self._described:  # Functions may call each other.
            return tuple, ((self._described[id(value)],),)
        if (names := _globals_of(value)) is not None:
            self._described[id(value)] = len(self._described)
            return tuple, ((getattr(value, "__code__", None), names),)
        if kind is CodeType:
            for instruction in dis.get_instructions(value):
                if instruction.opname == "IMPORT_NAME":
                    _require_compared(instruction.argval)
            form = (value.co_names, value.co_varnames, value.co_argcount, value.co_kwonlyargcount)
            return tuple, ((value.co_code, value.co_consts, value.co_exceptiontable, value.co_flags, form),)
        if isinstance(value, ModuleType):
            _require_compared(value.__name__)
            return tuple, ((value.__name__,),)
        _require_compared((callable(value) and getattr(value, "__module__", None)) or kind.__module__)
        return NotImplemented


def _require_compared(module: str) -> None:
    """Nor may it be the notebook's own: a pickle would name its code, and not show it."""
    if is_own(module) or module.partition(".")[0] not in _COMPARED:
        raise pickle.PicklingError
