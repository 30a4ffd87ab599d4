"""Arguments on their way to the child: pickled, so that every call gets its own copy."""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from grader.errors import GraderError
from grader.sandbox.protocol.wire import Snapshot


class Reference(NamedTuple):
    """Stands in a pickle for what does not travel."""

    kind: str  # "handle", "callback" or "seed"
    number: int


def _resolve(kind: str, number: int) -> Any:
    raise NotImplementedError("only an Unpacker reads these pickles")


class Packer(pickle.Pickler):
    def __init__(self, refer: Callable[[Any], Reference | None]) -> None:
        """`refer` gives the reference for an object that must stay behind, and None for any other."""
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, pickle.HIGHEST_PROTOCOL)
        self._refer = refer

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.random.Generator):
            # A copy would repeat its draws, and its state would tell the child the check's later inputs.
            return _resolve, ("seed", int.from_bytes(sha256(value.bytes(16)).digest()[:6]))
        if type(value) is np.ndarray and not value.flags.writeable:  # pandas hands out such views.
            return value.copy().__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        if isinstance(value, Snapshot):
            with suppress(GraderError, TypeError):  # Only its own solution has the object itself.
                return self.reducer_override(value._handle)
            return dict, (dict(value),)
        reference = None if value is _resolve else self._refer(value)
        return NotImplemented if reference is None else (_resolve, tuple(reference))

    def pack(self, value: Any) -> bytes:
        self.dump(value)
        return self._buffer.getvalue()


# Pickle goes through the import system for each class that it meets, in every call.
_found: dict[tuple[str, str], Any] = {}


class Unpacker(pickle.Unpickler):
    def __init__(self, content: bytes, resolve: Callable[[str, int], Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._resolve = resolve

    def find_class(self, module: str, name: str) -> Any:
        if (found := _found.get((module, name))) is None:
            found = _found[module, name] = super().find_class(module, name)
        return self._resolve if found is _resolve else found


def is_importable(function: FunctionType | MethodType) -> bool:
    """Whether a pickle can name it, as it can a library's function but not a lambda."""
    owner = sys.modules.get(function.__module__)
    return (
        getattr(owner, function.__qualname__.partition(".")[0], None) is not None
        and "<" not in function.__qualname__
    )
