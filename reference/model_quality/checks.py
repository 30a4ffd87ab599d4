import numpy as np
import pandas as pd
import pytest

from grader import close_to

from ..inputs import linear_data


def houses(rng, target):
    """Correlated features, with the target among them."""
    X, y = linear_data(rng, noise=3)
    X[:, 1:] += X[:, :1]
    df = pd.DataFrame(X, columns=["rooms", "area", "garden", "age", "floor"][: X.shape[1]])
    df.insert(1, target, y)
    return df


@pytest.mark.parametrize("bias", [1, 40])
def test_r_squared_of_any_predictions(student, reference, rng, bias):
    """Scores good predictions, and goes negative for bad ones"""
    y = rng.normal(30, 8, rng.size(4, 60))
    pred = y + rng.normal(bias, 3, len(y))
    assert student.r_squared(y, pred) == close_to(reference.r_squared(y, pred))


@pytest.mark.parametrize("scores", [(0.5, 0.9), (0.01, 0.05)])
def test_adjusted_r_squared_of_fits(student, reference, rng, scores):
    """Adjusts a good fit, and goes negative for a poor one"""
    fit = rng.uniform(*scores), rng.size(12, 40), int(rng.integers(3, 9))
    assert student.adjusted_r_squared(*fit) == close_to(reference.adjusted_r_squared(*fit))


@pytest.mark.parametrize("columns", [2, 4])
def test_nested_rmse_as_columns_are_added(student, reference, rng, columns):
    """Refits with each number of columns, starting from none"""
    X, y = linear_data(rng, columns=columns, noise=3)
    assert student.nested_rmse(X, y) == close_to(reference.nested_rmse(X, y))


def assert_importance(student, reference, df, target):
    expected = reference.drop_one_importance(df, target)
    assert student.drop_one_importance(df, target) == close_to(expected, ordered=False)


@pytest.mark.weight(3)
def test_drop_one_importance_of_correlated_features(student, reference, rng):
    """Refits without each feature in turn"""
    assert_importance(student, reference, houses(rng, "price"), "price")


@pytest.mark.weight(2)
def test_drop_one_importance_of_near_copies(student, reference, rng):
    """Gives two near-copies little importance each"""
    df = houses(rng, "rent")
    df["surveyed_area"] = df["area"] + rng.normal(0, 0.3, len(df))
    assert_importance(student, reference, df, "rent")


def test_drop_one_importance_leaves_df_alone(student, rng):
    """Leaves its argument unchanged"""
    assert not student.drop_one_importance.changes_arguments(houses(rng, "price"), "price"), (
        "df.pop and inplace=True alter the caller's frame."
    )


@pytest.mark.parametrize("spare", [0, 2])
def test_residual_profile_of_a_funnel(student, reference, rng, spare):
    """Summarises equal and unequal bins, in order of fitted value"""
    bins = rng.size(3, 6)
    n = bins * rng.size(2, 12) + spare
    # Skewed, so that bins of equal width would not have equal counts.
    fitted = np.roll(np.sort(rng.choice(np.arange(10, 200), n, replace=False)) ** 2 / 100, 3)
    plot = fitted, rng.normal(0, fitted / 4), bins
    assert student.residual_profile(*plot) == close_to(reference.residual_profile(*plot))
