import numpy as np
import pandas as pd
import pytest

from grader import close_to, frequencies, same_partition, up_to_sign
from grader.judge.formatting import as_code

SERIES = pd.Series([1.0, 2.0], ["a", "b"])
FRAME = pd.DataFrame({"x": [1, 2], "y": ["p", None]}, ["a", "b"])


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (0.1 + 0.2, 0.3),
        (np.array(2), 2.0),
        (np.nan, np.nan),
        (np.inf, np.inf),
        (np.array([1, 2], "int32"), np.array([1, 2], "int64")),
        ([1, 2], (1.0, 2.0)),
        (range(2), np.arange(2)),
        (SERIES, np.array([1, 2])),
        (pd.Index([1, 2]), [1, 2]),
        ({"a": 1, "b": 2}, SERIES),
        (SERIES, {"b": 2, "a": 1}),
        (FRAME[["y", "x"]].astype({"x": "Float64", "y": "category"}), FRAME),
        ([[0, 1], [2, 3]], {(2, 3), (0, 1)}),
        ([], np.empty((0, 2))),
        ([([0], np.array([1, 2]))], [(np.array([0]), [1, 2])]),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.datetime64("2024-01-01"), pd.Timestamp("2024-01-01")),
        (np.array([1e9, 1e-5]), np.array([1e9, 0.0])),
    ],
)
def test_equal_values_match(got, expected):
    assert got == close_to(expected)


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (None, np.nan, "None"),
        ("1", 1, "text where a number"),
        (np.array([]), 1.0, "an array where a number"),
        (np.ones((3, 1)), 1.0, "an array where a number"),
        (1.0, np.ones(3), "a number where an array"),
        (np.ones((3, 1)), np.ones(3), "(n, 1)"),
        (np.arange(6).reshape(2, 3).T, np.arange(6).reshape(2, 3), "transposed"),
        (10**12 + 1, 10**12, "wrong value"),
        (np.array([2**60 + 1]), np.array([2**60]), "wrong value"),
        (10**400, 1.0, "wrong value"),
        ((1e12, 0.5), (1e12, 0.6), "item 1"),
        (-np.inf, np.inf, "wrong value"),
        (1 + 1j, 1.0, "wrong value"),
        ([1, 2, 2], {1, 2}, "extra members"),
        ({"a": 1}, {"a": 1, "b": 2}, "missing keys"),
        (SERIES.to_numpy(), SERIES, "an array where a Series"),
        (SERIES.reset_index(drop=True), SERIES, "index"),
        (SERIES[::-1], SERIES, "another order"),
        (FRAME[["x"]].assign(z=0), FRAME, "missing and extra columns"),
        (FRAME[:1], FRAME, "missing rows"),
        (FRAME.T, FRAME, "transposed"),
        (FRAME.assign(x=[1, 3]), FRAME, "In column 'x': 1 of 2 values differ. At 'b': got 3, expected 2"),
        (FRAME.assign(y="p"), FRAME, "column 'y'"),
    ],
)
def test_a_difference_is_explained(got, expected, words):
    matcher = close_to(expected)
    assert (got == matcher) is False
    assert words in str(matcher.difference)


def test_a_narrow_dtype_is_shown():
    assert eval(as_code(np.array([1], "int32"))).dtype == "int32"
    assert eval(as_code(pd.DataFrame({"a": np.array([1], "float32")})))["a"].dtype == "float32"


def test_stated_tolerances():
    assert 103 == close_to(100, rtol=0.05) != 106
    assert close_to(1e-12) == 0.0
    assert close_to(1e-12, atol=0) != 0.0


def test_any_order():
    assert SERIES[::-1] == close_to(SERIES, ordered=False)
    assert [[1, -1], [-1, 1]] == close_to(np.array([[-1, 1], [1, -1]]), ordered=False) != [[1, -1], [1, -1]]


def test_columns_up_to_sign():
    right = np.array([[1.0, 2.0], [3.0, -4.0]])
    assert right * [-1, 1] == up_to_sign(right) != right * [[-1], [1]]


def test_partitions_up_to_labels():
    assert ["b", "b", "a"] == same_partition([0, 0, 1]) != [0, 1, 1]
    assert [0, 0, 0] != same_partition([0, 0, 1]) != [[0], [0], [1]]


def test_frequencies_pass_a_fair_die_and_fail_a_loaded_one():
    rng, fair = np.random.default_rng(0), np.full(6, 1 / 6)
    assert all(counts == frequencies(fair, trials=2000) for counts in rng.multinomial(2000, fair, 2000))
    assert rng.multinomial(2000, [0.25, *[0.15] * 5]) != frequencies(fair, trials=2000)
    assert [1, 99] != frequencies([0, 1], trials=100) == [0, 100]


@pytest.mark.parametrize(
    "value",
    [
        (np.array([[1.5, np.nan]]), {"a": {1}}, [None, -np.inf], ("x",)),
        FRAME,
        SERIES.rename("s"),
        pd.DataFrame({"t": pd.to_datetime(["2024-01-01", None]), "c": pd.Categorical(["a", "b"])}),
        np.array(["2024-01-01"], "datetime64[D]"),
    ],
)
def test_shown_values_can_be_pasted(value):
    assert eval(as_code(value)) == close_to(value)
