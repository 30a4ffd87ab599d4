"""For a notebook, values keep their types on the wire."""

from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from grader import close_to
from grader.sandbox.protocol import wire


def crossed(value, *, exact=True):
    content = wire.Encoder(lambda other: 0, None, exact=exact).encode(value)
    return wire.decode(bytes(content), lambda number, kind: f"handle of {kind}")


@pytest.mark.parametrize(
    "value",
    [
        *(np.float64(1.5), np.float32(2), np.int8(3), np.True_, np.str_("é"), np.timedelta64(3, "D")),
        *(np.dtype("O"), np.dtype("M8[s]"), int, np.str_, np.ndarray, pd.DataFrame),
        *(Counter("aab"), OrderedDict(a=1), defaultdict(list, a=[1]), deque([1]), frozenset({(1, 2)})),
        *(Fraction(1, 3), Decimal("0.10"), pd.Timestamp("2020-01-02"), pd.Interval(np.int64(1), np.int64(2))),
    ],
    ids=repr,
)
def test_a_value_keeps_its_type(value):
    [copy] = crossed([value])
    assert type(copy) is type(value) and copy == value


def test_other_topics_still_get_plain_values():
    assert list(map(type, crossed([np.int64(1), np.True_, Counter("a")], exact=False))) == [int, bool, dict]


def test_a_named_tuple_is_read_by_name_or_position():
    point = crossed(namedtuple("Point", "x y")(1, 2))
    assert (point.y, point) == (2, (1, 2))


def test_a_class_that_only_shares_a_known_name_stays_behind():
    assert crossed(type("int", (), {"__module__": "builtins"})) == "handle of type"


def test_exact_types_are_compared_by_value():
    assert crossed((Fraction(1, 4), Decimal("0.5"), deque([1, 2]))) == close_to((0.25, 0.5, [1, 2]))


@pytest.mark.parametrize(
    "flat",
    [["class", "os.system"], ["pandas class", "read_pickle"], ["decimal", "1E+999999999"], ["dtype", "V8"]],
)
def test_nothing_but_the_listed_types_is_built(flat):
    with pytest.raises(wire.WireError):
        wire.decode(bytes(wire.pack(["exact", *flat])), lambda number, kind: None)
