import numpy as np
import pandas as pd
import pytest

from grader import close_to

# On a square table the wrong axis raises no error, so only the values give it away.
shapes = pytest.mark.parametrize("shape", ["square", "tall", "wide", "one row"])


def draw_shape(rng, shape):
    n = rng.size(2, 8)
    return {"square": (n, n), "tall": (n + 1, n), "wide": (n, n + 1), "one row": (1, n)}[shape]


def staff(rng):
    """A frame whose labels, teams and ages are in no order. No two ages are equal."""
    n = rng.size(6, 30)
    columns = {
        "team": ["west", "east", "west", "north", *rng.choice(["east", "west"], n - 4)],
        "age": rng.choice(np.arange(18, 70), n, replace=False),
        "pay": rng.normal(50, 10, n),
    }
    return pd.DataFrame(columns, index=np.roll(np.sort(rng.choice(np.arange(100, 999), n, replace=False)), 2))


@shapes
def test_column_ranges_of_each_shape(student, reference, rng, shape):
    """Gives one range for each column"""
    table = rng.normal(0, 10, draw_shape(rng, shape))
    assert student.column_ranges(table) == close_to(reference.column_ranges(table))


@shapes
def test_row_shares_of_each_shape(student, reference, rng, shape):
    """Divides each row of whole numbers by its own total"""
    counts = rng.integers(1, 50, draw_shape(rng, shape))
    assert student.row_shares(counts) == close_to(reference.row_shares(counts))


@pytest.mark.weight(0.5)
def test_row_shares_leaves_its_argument_alone(student, rng):
    """Leaves its argument unchanged"""
    counts = rng.uniform(1, 50, draw_shape(rng, "square"))
    assert not student.row_shares.changes_arguments(counts), "On an array, /= works in place."


@pytest.mark.parametrize("axes", [1, 2])
def test_mark_missing_wherever_the_code_is(student, reference, rng, axes):
    """Replaces every reading that equals the code, and no other"""
    code = float(rng.integers(-99, -9))
    readings = rng.permutation([code, code, code - 1, 0, *rng.normal(0, 10, 2 * rng.size(1, 10))])
    if axes == 2:
        readings = readings.reshape(2, -1)
    assert student.mark_missing(readings, code) == close_to(reference.mark_missing(readings, code))


def test_mark_missing_leaves_its_argument_alone(student, rng):
    """Leaves its argument unchanged"""
    readings = rng.normal(0, 10, rng.size(3, 20))
    assert not student.mark_missing.changes_arguments(readings, readings[1]), (
        "Neither y = x nor y = x[:] copies an array. Use x.copy()."
    )


@pytest.mark.parametrize("margin", [0.5, 0], ids=["limits between values", "limits at values"])
def test_rows_between_two_limits(student, reference, rng, margin):
    """Keeps the rows within the limits, with their labels"""
    df = staff(rng)
    _, low, *_, high, _ = sorted(df["age"].tolist())
    arguments = df, "age", low - margin, high + margin
    assert student.rows_between(*arguments) == close_to(reference.rows_between(*arguments))


@pytest.mark.weight(0.5)
def test_rows_between_with_one_match_or_none(student, rng):
    """Returns a frame when one row matches, or none"""
    df = staff(rng)
    pay, top = df["pay"].iloc[2], df["pay"].max()
    assert student.rows_between(df, "pay", pay, pay) == close_to(df.iloc[[2]])
    assert student.rows_between(df, "pay", top + 1, top + 2) == close_to(df.iloc[:0])


@pytest.mark.parametrize(("by", "col"), [("team", "pay"), ("site", "age")])
def test_gaps_from_group_mean_for_each_row(student, reference, rng, by, col):
    """Compares each row with its own group, and keeps the rows' labels"""
    df = staff(rng).rename(columns={"team": by})
    assert student.gaps_from_group_mean(df, by, col) == close_to(reference.gaps_from_group_mean(df, by, col))


@pytest.mark.weight(0.5)
def test_gaps_from_group_mean_leaves_its_argument_alone(student, rng):
    """Leaves its argument unchanged"""
    assert not student.gaps_from_group_mean.changes_arguments(staff(rng), "team", "pay"), (
        "Assigning to a column changes the caller's frame."
    )


@shapes
def test_basket_costs_of_each_shape(student, reference, rng, shape):
    """Gives a row for each basket, and a column for each shop"""
    count, goods = draw_shape(rng, shape)
    shops = goods if shape == "square" else goods + 2
    baskets, prices = rng.integers(1, 9, (count, goods)), rng.uniform(1, 9, (shops, goods))
    assert student.basket_costs(baskets, prices) == close_to(reference.basket_costs(baskets, prices))
