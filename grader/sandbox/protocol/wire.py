"""Values as plain data, for the way from the child to the judge.

A value is msgpack: None, booleans, small integers, floats, text and bytes stand for themselves, and all else
is a list that starts with a tag. Decoding builds only the types named here and runs nothing that it is sent.
"""

import datetime as dt
import re
import sys
from array import array as TypedList
from collections import UserList, deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from contextlib import suppress
from itertools import count, cycle, islice
from math import prod
from numbers import Integral, Number
from typing import Any

import msgspec
import numpy as np

from grader.sandbox.protocol.wire_exact import build_exact, flatten_exact
from grader.sandbox.protocol.wire_pandas import build_pandas, flatten_pandas

MAX_DEPTH = 100
MAX_ITEMS = 10_000_000  # In anything that is not paid for byte by byte: a range, a generator, an empty array.
MAX_INTEGER_BYTES = 100_000
MAX_YIELDED_BYTES = 1 << 30
ITERATOR = "iterator"  # What the handle of any generator or built-in iterator calls its class.

_PLAIN = frozenset({type(None), bool, float, bytes})
_CONTAINERS = (
    ("list", list | deque | MappingView | UserList | TypedList),
    ("tuple", tuple),
    ("set", set | frozenset),
)
_LONG = 20  # From here on, it pays to see whether a whole list is plain.
_DTYPE = re.compile(r"[<>|][biufcmMSU][1-9]\d{0,5}(\[\w{1,4}\])?")
_REFUSALS = {
    "depth": f"the answer is nested more than {MAX_DEPTH} deep, or contains itself",
    "length": "the answer yields items without end, or far too many",
    "integer": f"the answer has an integer of more than {MAX_INTEGER_BYTES:,} bytes",
}
_encode_into = msgspec.msgpack.Encoder().encode_into

Keep = Callable[[Any], int]
Read = Callable[[Iterator[Any]], list[Any]]
Fetch = Callable[[int, str], Any]


class WireError(Exception):
    """A value that cannot cross, or bytes that are not a value."""


class TooLarge(WireError):
    """A value that is past one of the limits."""


class Snapshot(dict[Any, Any]):
    """The items of a mapping that is no dict, such as a table. Its other attributes are those of its handle."""

    def __init__(self, items: dict[Any, Any], handle: Any) -> None:
        super().__init__(items)
        self._handle = handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._handle, name)


def drain(iterator: Iterator[Any]) -> list[Any]:
    items: list[Any] = []
    size = 0
    while len(batch := list(islice(iterator, 1000))) == 1000:
        items += batch
        size += 1000 * sys.getsizeof(batch[-1])
        if len(items) > MAX_ITEMS or size > MAX_YIELDED_BYTES:
            raise TooLarge("length")
    items += batch
    return items


def encode(value: Any, keep: Keep, read: Read | None = drain) -> bytes:
    return bytes(Encoder(keep, read).encode(value))


def pack(plain: Any) -> bytearray:
    """As msgpack. Out of memory, this raises MemoryError, where msgspec's own `encode` ends the process."""
    buffer = bytearray()
    _encode_into(plain, buffer)
    return buffer


def decode(content: bytes, fetch: Fetch) -> Any:
    """`fetch` makes a stand-in from a handle and the name of its class."""
    try:
        return Decoder(fetch, len(content)).build(msgspec.msgpack.decode(content), 0)
    except (WireError, MemoryError):
        raise
    except msgspec.DecodeError:
        raise WireError("the answer is not well formed") from None
    except Exception as error:  # Any fault in hostile bytes, whichever library meets it.
        raise WireError("the answer is not well formed") from error


class Encoder:
    def __init__(
        self, keep: Keep, read: Read | None, stays: type | None = None, *, exact: bool = False
    ) -> None:
        """`keep` stores an object that is not data, and gives its handle. `read` lists an iterator's items;
        without it, an iterator is kept too. So is every instance of the class `stays`. With `exact`, a value
        such as an `np.int64` or a `Counter` keeps its type."""
        self._keep, self._read, self._stays, self._exact = keep, read, stays, exact
        self._yielded_error: Exception | None = None

    def encode(self, value: Any) -> bytearray:
        try:
            return pack(self.flatten(value, 0))
        except TooLarge as refusal:
            return pack(["refused", str(refusal)])
        except (msgspec.EncodeError, OverflowError, TypeError, UnicodeError) as error:
            if error is self._yielded_error:
                raise
            return pack(self._handle(value))

    def flatten(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN or (kind is int and -(2**63) <= value < 2**63) or (kind is str and value.isascii()):
            return value
        if depth > MAX_DEPTH:
            raise TooLarge("depth")
        try:
            return self._handle(value) if kind is self._stays else self._data(value, depth)
        except (TooLarge, MemoryError):
            raise
        except Exception as error:
            if error is self._yielded_error:
                raise
            return self._handle(value)  # It only looks like data, which is no fault of the solution's.

    def _data(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if self._exact and (flat := flatten_exact(value, lambda parts: self.each(parts, depth + 1))):
            return flat
        # A subclass crosses as the plain value that it holds, whatever its methods claim.
        if isinstance(value, float):
            return float.__float__(value)
        for tag, container in _CONTAINERS:
            if isinstance(value, container):
                return [tag, self.each(value, depth)]
        if isinstance(value, Mapping):
            return self._mapping(value, depth)
        if "pandas" in sys.modules and (flat := flatten_pandas(value, self.flatten, depth + 1)) is not None:
            return flat
        return self._other(value, depth)

    def each(self, values: Any, depth: int) -> list[Any]:
        if type(values) is list and len(values) > _LONG:
            kinds = set(map(type, values))
            if kinds <= _PLAIN or (
                kinds <= {str, type(None)} and all(map(str.isascii, filter(None, values)))
            ):
                return values
        return [self.flatten(value, depth + 1) for value in values]

    def _mapping(self, mapping: Mapping[Any, Any], depth: int) -> Any:
        if isinstance(mapping, dict):
            return ["dict", self.each(mapping.keys(), depth), self.each(mapping.values(), depth)]
        keys = list(mapping)  # A table may have its own meaning for `values` and `items`.
        items = ["dict", self.each(keys, depth), self.each([mapping[key] for key in keys], depth)]
        return ["mapping", items, self._handle(mapping)]

    def _array(self, array: Any, depth: int) -> Any:
        if type(array) is not np.ndarray and hasattr(array, "filled"):  # What is masked is missing.
            masked: Any = array
            array = masked.astype(float).filled(np.nan) if masked.mask.any() else masked.data
        array = np.asarray(array)
        if _DTYPE.fullmatch(array.dtype.str):
            return ["array", array.dtype.str, array.shape, _bytes_of(array)]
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
            if whole.bit_length() >= 8 * MAX_INTEGER_BYTES:
                raise TooLarge("integer")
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
            return self._iterator(value, depth)
        return self._handle(value)

    def _iterator(self, iterator: Iterator[Any], depth: int) -> Any:
        if self._read is None or isinstance(iterator, count | cycle):
            return ["handle", self._keep(iterator), ITERATOR]
        try:
            items = self._read(iterator)
        except Exception as error:
            self._yielded_error = error  # A generator's body is the solution's code.
            raise
        return ["list", self.each(items, depth)]

    def _handle(self, value: Any) -> Any:
        return ["handle", self._keep(value), type(value).__name__]


class Decoder:
    def __init__(self, fetch: Fetch, size: int) -> None:
        self._fetch = fetch
        self._free_items = MAX_ITEMS + size  # The rows of a long frame pay for its range of labels.

    def build(self, flat: Any, depth: int) -> Any:
        if type(flat) in _PLAIN or type(flat) in (int, str):
            return flat
        if depth > MAX_DEPTH + 5:
            raise TooLarge("the answer is nested too deeply")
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
                return build_pandas(self.each(parts, depth + 1))
        return self._other(flat, depth)

    def each(self, items: list[Any], depth: int) -> list[Any]:
        if len(items) > _LONG and set(map(type, items)) <= {*_PLAIN, int, str}:
            return items
        return [self.build(item, depth + 1) for item in items]

    def _other(self, flat: Any, depth: int) -> Any:
        match flat:
            case ["mapping", ["dict", *_] as items, ["handle", *_] as handle]:
                plain = self.build(items, depth)
                with suppress(WireError):  # Where a handle cannot be used, the items still can.
                    return Snapshot(plain, self.build(handle, depth))
                return plain
            case ["exact", *parts]:
                return build_exact(self.each(parts, depth + 1))
            case ["refused", str(limit)]:
                raise TooLarge(_REFUSALS[limit])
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
            raise TooLarge(f"the answer has more than {MAX_ITEMS:,} items")


def _bytes_of(array: Any) -> bytes | memoryview:
    """Without a copy, where the array is large and lies in one piece."""
    if array.nbytes > 1 << 16 and array.flags.c_contiguous:
        return memoryview(array.reshape(-1).view(np.uint8))
    content: bytes = array.tobytes()
    return content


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
    """Gives back the frozen sets in a key, which crossed as sets."""
    if isinstance(key, tuple | list):
        return tuple(map(_hashable, key))
    return frozenset(key) if isinstance(key, set) else key
