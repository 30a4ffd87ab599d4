"""Values as plain data, for the way from the child to the judge.

A value is msgpack: None, booleans, small integers, floats, text and bytes stand for themselves, and all else
is a list that starts with a tag. Decoding builds only the types named here and runs nothing that it is sent.
"""

import datetime as dt
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from itertools import islice
from math import prod
from numbers import Integral, Number
from typing import Any

import msgspec
import numpy as np

from grader.runner.wire_pandas import build_pandas, flatten_pandas

MAX_DEPTH = 100
MAX_ITEMS = 10_000_000  # In anything that is not paid for byte by byte: a range, a generator, an empty array.
MAX_INTEGER_BYTES = 100_000

_PLAIN = frozenset({type(None), bool, float, bytes})
_CONTAINERS = (("list", list | deque | MappingView), ("tuple", tuple), ("set", set | frozenset))
_LONG = 20  # From here on, it pays to see whether a whole list is plain.
_DTYPE = re.compile(r"[<>|][biufcmMSU][1-9]\d{0,5}(\[\w{1,4}\])?")
_encode_into = msgspec.msgpack.Encoder().encode_into

Keep = Callable[[Any], int]
Fetch = Callable[[int, str], Any]


class WireError(Exception):
    """A value that cannot cross, or bytes that are not a value."""


def encode(value: Any, keep: Keep) -> bytes:
    """`keep` stores an object that is not data, and gives its handle."""
    return bytes(pack(Encoder(keep).flatten(value, 0)))


def pack(plain: Any) -> bytearray:
    """As msgpack. Out of memory, this raises MemoryError, where msgspec's own `encode` ends the process."""
    buffer = bytearray()
    _encode_into(plain, buffer)
    return buffer


def decode(content: bytes, fetch: Fetch) -> Any:
    """`fetch` makes a stand-in from a handle and the name of its class."""
    try:
        return Decoder(fetch).build(msgspec.msgpack.decode(content), 0)
    except WireError:
        raise
    except Exception as error:  # Any fault in hostile bytes, whichever library meets it.
        raise WireError("the answer is not well formed") from error


class Encoder:
    def __init__(self, keep: Keep) -> None:
        self._keep = keep

    def flatten(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN or (kind is int and -(2**63) <= value < 2**63) or (kind is str and value.isascii()):
            return value
        if depth > MAX_DEPTH:
            raise WireError(f"the answer is nested more than {MAX_DEPTH} deep, or contains itself")
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        # A subclass crosses as the plain value that it holds, whatever its methods claim.
        if isinstance(value, float):
            return float.__float__(value)
        for tag, container in _CONTAINERS:
            if isinstance(value, container):
                return [tag, self.each(value, depth)]
        if isinstance(value, Mapping):
            return ["dict", self.each(value.keys(), depth), self.each(value.values(), depth)]
        if "pandas" in sys.modules and (flat := flatten_pandas(self, value, depth + 1)) is not None:
            return flat
        return self._other(value, depth)

    def each(self, values: Any, depth: int) -> list[Any]:
        if type(values) is list and len(values) > _LONG:
            kinds = set(map(type, values))
            if kinds <= _PLAIN or (kinds <= {str, type(None)} and "".join(filter(None, values)).isascii()):
                return values
        return [self.flatten(value, depth + 1) for value in values]

    def _array(self, array: Any, depth: int) -> Any:
        if type(array) is not np.ndarray and hasattr(array, "filled"):  # What is masked is missing.
            masked: Any = array
            array = masked.astype(float).filled(np.nan) if masked.mask.any() else masked.data
        array = np.asarray(array)
        if _DTYPE.fullmatch(array.dtype.str):
            return ["array", array.dtype.str, array.shape, array.tobytes()]
        return ["objects", array.shape, self.each(array.ravel().tolist(), depth)]

    def _other(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.datetime64 | np.timedelta64):
            return ["scalar", self._array(np.asarray(value), depth)]
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, str):
            return ["text", str.encode(value, errors="surrogatepass")]
        if isinstance(value, Integral):
            whole = int.__int__(value) if isinstance(value, int) else int(value)
            if -(2**63) <= whole < 2**63:
                return whole
            return ["integer", whole.to_bytes(whole.bit_length() // 8 + 1, signed=True)]
        if isinstance(value, complex | np.complexfloating):
            return ["complex", float(value.real), float(value.imag)]
        if isinstance(value, Number):
            return float(value)  # type: ignore[arg-type]
        if isinstance(value, range):
            return ["range", value.start, value.stop, value.step]
        if isinstance(value, dt.date | dt.time):
            kind = next(kind for kind in (dt.datetime, dt.date, dt.time) if isinstance(value, kind))
            return [kind.__name__, value.isoformat()]
        if isinstance(value, dt.timedelta):
            return ["timedelta", value.days, value.seconds, value.microseconds]
        if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
            items = list(islice(value, MAX_ITEMS + 1))
            if len(items) > MAX_ITEMS:
                raise WireError(f"the answer yields more than {MAX_ITEMS:,} items")
            return ["list", self.each(items, depth)]
        return ["handle", self._keep(value), type(value).__name__]


class Decoder:
    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch
        self._free_items = MAX_ITEMS

    def build(self, flat: Any, depth: int) -> Any:
        if type(flat) in _PLAIN or type(flat) in (int, str):
            return flat
        if depth > MAX_DEPTH + 5:
            raise WireError("the answer is nested too deeply")
        match flat:
            case ["array", str(dtype), list(shape), bytes(content)] if _DTYPE.fullmatch(dtype):
                return _checked(np.frombuffer(content, dtype).reshape(self._shape(shape)).copy())
            case ["list", list(items)]:
                return self.each(items, depth)
            case ["tuple", list(items)]:
                return tuple(self.each(items, depth))
            # Filled one by one, so that the judge's timer can stop keys that were chosen to collide.
            case ["set", list(items)]:
                return {_hashable(item) for item in self.each(items, depth)}
            case ["dict", list(keys), list(values)]:
                pairs = zip(self.each(keys, depth), self.each(values, depth), strict=True)
                return {_hashable(key): value for key, value in pairs}
            case ["objects", list(shape), list(items)]:
                return np.fromiter(self.each(items, depth), object, len(items)).reshape(self._shape(shape))
            case ["handle", int(number), str(kind)]:
                return self._fetch(number, kind[:80])
            case ["pandas", *parts]:
                return build_pandas(self, parts, depth + 1)
        return self._other(flat, depth)

    def each(self, items: list[Any], depth: int) -> list[Any]:
        if len(items) > _LONG and set(map(type, items)) <= {*_PLAIN, int, str}:
            return items
        return [self.build(item, depth + 1) for item in items]

    def _other(self, flat: Any, depth: int) -> Any:
        match flat:
            case ["text", bytes(content)]:
                return content.decode(errors="surrogatepass")
            case ["integer", bytes(content)] if len(content) <= MAX_INTEGER_BYTES:
                return int.from_bytes(content, signed=True)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["scalar", ["array", *_] as array]:
                return self.build(array, depth + 1)[()]
            case ["range", int(start), int(stop), int(step)]:
                self._spend(len(range(start, stop, step)))
                return range(start, stop, step)
            case ["datetime" | "date" | "time" as kind, str(text)]:
                return getattr(dt, kind).fromisoformat(text)
            case ["timedelta", int(days), int(seconds), int(microseconds)]:
                return dt.timedelta(days, seconds, microseconds)
        raise WireError("the answer is not well formed")

    def _shape(self, shape: list[Any]) -> list[int]:
        if not all(type(size) is int and size >= 0 for size in shape):
            raise WireError("the answer is not well formed")
        if 0 in shape:
            self._spend(prod(size for size in shape[:64] if size))
        return shape

    def _spend(self, items: int) -> None:
        self._free_items -= items
        if self._free_items < 0:
            raise WireError(f"the answer has more than {MAX_ITEMS:,} items")


def _checked(array: Any) -> Any:
    """Refuses bytes that numpy would take on trust."""
    if array.dtype.kind == "b":
        return array.view(np.uint8).astype(bool)
    if array.dtype.kind == "U" and array.size:
        code_points = array.reshape(-1).view(array.dtype.str[0] + "u4")
        if code_points.max() > sys.maxunicode:
            raise WireError("the answer is not well formed")
    return array


def _hashable(key: Any) -> Any:
    return frozenset(key) if isinstance(key, set) else key
