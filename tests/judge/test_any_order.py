"""`close_to(..., ordered=False)` passes exactly the answers whose rows can be paired with the right ones."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from grader import close_to

ORDERS = pd.DataFrame({"shop": ["b", "a", "b", None, "b"], "price": [2.5, np.nan, 2.5, 1.0, 0.3]})
SHOPS = pd.DataFrame({"shop": ["a", "b"], "opened": pd.to_datetime(["2020-01-01", None])})
LABELLED = pd.Series([1.0, 2.0, 3.0], ["x", "x", "y"])
COUNTS = pd.Series([0, 0, 0, 1, 1, 2]).value_counts()


def fresh(table):
    return table.reset_index(drop=True)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (SHOPS.merge(ORDERS), ORDERS.merge(SHOPS)),
        (SHOPS.merge(ORDERS).sort_values("price"), ORDERS.merge(SHOPS)),
        (fresh(ORDERS[::-1]).astype({"shop": "category", "price": "Float64"}), ORDERS),
        (fresh(ORDERS.price[::-1]) * (1 + 1e-12), ORDERS.price),
        (LABELLED[::-1], LABELLED),
        (LABELLED.iloc[[1, 0, 2]], LABELLED),
        (
            ORDERS.set_index(["shop", "price"], drop=False)[::-1],
            ORDERS.set_index(["shop", "price"], drop=False),
        ),
        (pd.Series([2, 1], [0.7, 0.1 + 0.2]), pd.Series([1, 2], [0.3, 0.7])),
        (
            pd.DataFrame({"x": [0.1 + 0.2, 0.3], "y": ["p", "q"]}),
            pd.DataFrame({"x": [0.1 + 0.2, 0.3], "y": ["q", "p"]}),
        ),
        (
            pd.DataFrame({"id": [2**60 + 1, 2**60], "y": [1, 2]}),
            pd.DataFrame({"id": [2**60, 2**60 + 1], "y": [2, 1]}),
        ),
        ([np.nan, 2.0, np.inf, 1.0], [1.0, np.inf, np.nan, 2.0]),
        ([["b", 0.1 + 0.2], ["a", np.float64(1)]], [("a", 1), ("b", 0.3)]),
        ([{"n": 2, "k": "b"}, {"k": "a", "n": 1}], [{"k": "a", "n": 1}, {"k": "b", "n": 2}]),
        ([[1], [], [2, 3], 10**30], [10**30, [2, 3], [1], []]),
        ([1j, -1j], [-1j, 1j]),
        ({1: 2, 0: 1}, pd.Series([1, 2])),
        (ORDERS[:0][["price", "shop"]].astype(object), ORDERS[:0]),
    ],
)
def test_the_same_rows_pass(got, expected):
    assert got == close_to(expected, ordered=False)


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        (fresh(ORDERS.iloc[[0, 1, 1, 3, 4]]), ORDERS, "column"),
        (ORDERS.drop_duplicates(), ORDERS, "missing rows"),
        (ORDERS.assign(price=ORDERS.price.to_numpy()[::-1]), ORDERS, "column"),
        (fresh(ORDERS.replace(0.3, 9.0)[::-1]), ORDERS, "1 of 5 values differ. At 4: got 9.0, expected 0.3"),
        (pd.Series([3.0, 2.0, 1.0], LABELLED.index), LABELLED, "wrong value"),
        (fresh(LABELLED), LABELLED, "wrong labels"),
        (pd.Series([1, 2, 3]), COUNTS, "wrong value"),
        (pd.Series([2, 1]), pd.Series([1, 2]).rename_axis("class"), "wrong value"),
        (pd.Series([2, 1]), pd.Series([1, 2]).groupby(np.arange(2)).sum(), "wrong value"),
        ({0: 2, 1: 1}, pd.Series([1, 2]), "wrong value"),
        ([1, 1, 2], [1, 2, 2], "wrong value"),
        ([(2, 1), (3, 4)], [(1, 2), (3, 4)], "wrong value"),
    ],
)
def test_other_rows_fail(got, expected, words):
    matcher = close_to(expected, ordered=False)
    assert (got == matcher) is False
    assert words in str(matcher.difference)


def test_the_verdict_is_that_of_trying_every_order():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(300):
        expected = rng.choice([0, 0.7, 1.4, 2.1, np.nan], (4, 2), p=[0.3, 0.3, 0.2, 0.1, 0.1])
        got = rng.permutation(expected) + rng.uniform(-1.15, 1.15, (4, 2))
        right = any(np.allclose(order, expected, 0, 1, equal_nan=True) for order in permutations(got))
        for form in (np.array, pd.DataFrame):
            assert (form(got) == close_to(form(expected), rtol=0, atol=1, ordered=False)) is right
        verdicts.append(right)
    assert 50 < sum(verdicts) < 250


def test_no_tolerance_turns_true_into_false():
    assert (102, True) == close_to((100, True), atol=5) != (100, False)
