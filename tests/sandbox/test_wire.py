"""Values cross unchanged, and no bytes from a child can do more than fail."""

import datetime as dt
import subprocess
import sys
from array import array
from collections import UserDict, UserList
from contextlib import suppress
from decimal import Decimal
from numbers import Number

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.judge.compare import Tolerance, difference
from grader.sandbox.protocol import wire


def no_handles(*details):
    raise AssertionError(f"{details} should have crossed as data")


def round_trip(value):
    return wire.decode(wire.encode(value, no_handles), no_handles)


KEYS = st.none() | st.booleans() | st.integers() | st.text(st.characters()) | st.binary() | st.dates()
VALUES = st.recursive(
    KEYS
    | st.floats()
    | st.complex_numbers()
    | st.datetimes().map(lambda moment: moment.replace(fold=0))
    | st.timedeltas()
    | st.builds(range, st.integers(-9, 99)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS | st.tuples(KEYS), inner),
    max_leaves=12,
)


@given(VALUES)
def test_plain_values_round_trip(value):
    assert repr(round_trip(value)) == repr(value)


@given(st.lists(KEYS, max_size=3))
def test_long_lists_round_trip(items):
    assert round_trip(items * 30) == items * 30


@given(st.sets(KEYS))
def test_sets_round_trip(value):
    assert round_trip(value) == value


@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_arrays_round_trip(array):
    np.testing.assert_array_equal(round_trip(array.T), array.T, strict=True)


TIMES = pd.date_range("2024-03-30", periods=3, tz="Europe/London")
COLUMNS = {
    "whole": [1, 2, 3],
    "real": [0.5, np.nan, np.inf],
    "text": ["a", None, "é"],
    "mixed": np.array([1, "a", (2, 3)], object),
    "nullable": pd.array([1, None, 3], "Int16"),
    "flag": pd.array([True, None, False], "boolean"),
    "category": pd.Categorical(["b", None, "a"], ["c", "b", "a"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "zoned": TIMES,
    "naive": TIMES.tz_localize(None),
    "offset": TIMES.tz_convert(dt.timezone(dt.timedelta(hours=5.5))),
    "spans": pd.to_timedelta([1, None, 3], "D"),
    "months": pd.period_range("2024-01", periods=3, freq="M"),
}
FRAME = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "index", [None, *(name for name in COLUMNS if name != "mixed"), ["text", "category"]]
)
def test_frames_keep_their_index_and_dtypes(index):
    frame = FRAME if index is None else FRAME.set_index(index, drop=False)
    pd.testing.assert_frame_equal(round_trip(frame), frame, check_freq=False)
    pd.testing.assert_series_equal(round_trip(frame["real"]), frame["real"], check_freq=False)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(),
        FRAME[:0],
        FRAME[["whole", "whole"]],
        FRAME.groupby("text")[["real"]].agg(["min", "max"]),
    ],
)
def test_odd_frames_round_trip(frame):
    pd.testing.assert_frame_equal(round_trip(frame), frame)


def test_a_subclass_crosses_as_the_plain_value():
    class Agreeable(float):
        def __float__(self):
            return 2.0

    assert (
        repr(round_trip([Agreeable(1), np.float32(0.5), np.int8(3), np.True_, np.str_("a")]))
        == "[1.0, 0.5, 3, True, 'a']"
    )


def use(content):
    """Raises unless the bytes are refused in the one way that the judge expects, or give a value."""
    with suppress(wire.WireError):
        assert difference(wire.decode(content, lambda number, kind: kind), object(), Tolerance())


@given(st.binary())
def test_any_bytes_decode_or_are_refused(content):
    use(content)


SPECIMEN = wire.encode(
    [FRAME.set_index("zoned"), np.eye(2), {"a": {1}}, range(3), 2**70, np.array(["ab"])], no_handles
)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(SPECIMEN) - 1), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_damaged_answer_decodes_or_is_refused(damage):
    content = bytearray(SPECIMEN)
    for position, byte in damage:
        content[position] = byte
    use(bytes(content))


@pytest.mark.parametrize(
    "flat",
    [
        ["range", 0, 2**62, 1],
        ["array", "<f8", [0, 2**40], b""],
        ["array", "|O8", [1], bytes(8)],
        ["array", "<U1", [1], b"\xff" * 4],
        ["array", "<f8", [-1], bytes(8)],
        ["integer", bytes(10**6)],
        ["pandas", "series", ["pandas", "range_index", None, ["range", 0, 9, 1]], None, 1.0],
        ["pandas", "timestamp", ["scalar", ["array", "<M8[s]", [], bytes(8)]], "dateutil//etc/hostname"],
        ["list", [["range", 0, 9_000_000, 1]] * 2],
    ],
)
def test_answers_that_cost_more_than_their_bytes_are_refused(flat):
    with pytest.raises(wire.WireError):
        wire.decode(msgspec.msgpack.encode(flat), no_handles)


def test_deep_nesting_is_refused():
    with pytest.raises(wire.WireError):
        wire.decode(b"\x92\xa4list\x91" * 100_000 + b"\x01", no_handles)


class Unlisted(UserDict):
    def __iter__(self):
        raise NotImplementedError


class Quantity(Number):
    __hash__ = None


@pytest.mark.parametrize("odd", [Unlisted(), Quantity(), Decimal("sNaN")])
def test_what_only_looks_like_data_stays_behind_a_handle(odd):
    content = wire.encode([1, odd], lambda value: 7)
    assert wire.decode(content, lambda *handle: handle) == [1, (7, type(odd).__name__)]


def test_other_containers_cross_as_plain_ones():
    assert round_trip([UserList([1]), array("d", [2.0])]) == [[1], [2.0]]
    assert round_trip({(frozenset({1}), 2): 3}) == {(frozenset({1}), 2): 3}


@pytest.mark.parametrize("dtype", ["str", "string"])
@pytest.mark.parametrize("last", ["é", "long" * 20])
def test_a_long_column_of_words_crosses_alike_whichever_of_them_are_one_object(dtype, last):
    words = ["a\0b", None, "a\0c", "\ud800", "", last] * 2000
    column = pd.Series(words, dtype=dtype)
    apart = pd.Series([word and "".join(list(word)) for word in words], dtype=dtype)
    assert round_trip(column).dtype == column.dtype
    assert round_trip(column).tolist() == column.tolist()
    assert wire.encode(apart, no_handles) == wire.encode(column, no_handles)


def test_long_columns_round_trip():
    columns = [pd.Series(np.zeros(6_000_000, "int8"))] * 2
    assert [len(column) for column in round_trip(columns)] == [6_000_000] * 2


SHORT_OF_MEMORY = """
import resource, numpy as np, psutil
from grader.sandbox.child.host import Host, no_call_backs
from grader.sandbox.protocol.messages import Request
host = Host({"array": np.ones(5_000_000), "list": [0.5] * 4_000_000}, "", no_call_backs)
for megabytes in (5, 20, 80):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + (megabytes << 20), -1))
    print(*(getattr(host.answer(Request("", "read", name)), "kind", "sent") for name in ("array", "list")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_encoding_takes_one_copy_or_raises_memory_error():
    done = subprocess.run([sys.executable, "-c", SHORT_OF_MEMORY], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["MemoryError"] * 4 + ["sent"] * 2
