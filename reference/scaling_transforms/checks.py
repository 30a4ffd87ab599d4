from pathlib import Path

import numpy as np
import pytest

from grader import close_to

# The incomes and food spending of 235 Belgian households (Engel, 1857). Public domain, by way of statsmodels.
ENGEL = np.loadtxt(Path(__file__).with_name("engel.csv"), delimiter=",", skiprows=1)


def unlike_columns(rng, rows):
    """One column spans less than 1, and another hundreds."""
    return np.column_stack([rng.uniform(0.1, 0.9, rows), rng.normal(500, 100, rows), rng.normal(-5, 3, rows)])


def around_the_fences(rng, k, offsets):
    """Values at these distances beyond both fences. The quartiles fall between values, and all is exact."""
    q1, iqr = float(rng.integers(20, 90)), 8.0 * rng.integers(1, 4)
    beyond = k * iqr + np.array(offsets)
    middle = q1 + rng.integers(2, iqr - 1, 2 * len(beyond))
    # With 4m + 2 values, each quartile lies a quarter of the way from one value to the next.
    edges = [q1 - 0.25, q1 + 0.75, q1 + iqr - 0.75, q1 + iqr + 0.25]
    return rng.permutation([*(q1 - beyond), *edges, *middle[2:], *(q1 + iqr + beyond)])


@pytest.mark.weight(2)
def test_minmax_scale_each_column(student, reference, rng):
    """Maps each column to the range on its own"""
    arguments = unlike_columns(rng, rng.size(4, 30)), rng.uniform(-5, -1), rng.uniform(2, 9)
    assert student.minmax_scale(*arguments) == close_to(reference.minmax_scale(*arguments))


def test_minmax_scale_with_a_constant_column(student, reference, rng):
    """Turns a constant column into low"""
    X = unlike_columns(rng, rng.size(3, 30))
    X[:, 1] = rng.integers(1, 50)
    assert student.minmax_scale(X, 2.0, 5.0) == close_to(reference.minmax_scale(X, 2.0, 5.0))


@pytest.mark.weight(2)
def test_standardize_by_the_training_rows(student, reference, rng):
    """Scales both sets by the training means and SDs"""
    train, test = unlike_columns(rng, rng.size(4, 30)), unlike_columns(rng, rng.size(2, 9))
    assert student.standardize(train, test) == close_to(reference.standardize(train, test))


def test_standardize_with_a_constant_column(student, reference, rng):
    """Divides by 1 where a training column is constant"""
    train, test = unlike_columns(rng, rng.size(3, 30)), unlike_columns(rng, rng.size(2, 9))
    train[:, 2] = rng.integers(1, 50)
    assert student.standardize(train, test) == close_to(reference.standardize(train, test))


@pytest.mark.parametrize("k", [(), (3.0,)])
def test_iqr_outliers_on_both_sides(student, reference, rng, k):
    """Flags values just beyond either fence, for the default k and for another"""
    x = around_the_fences(rng, k[0] if k else 1.5, [-0.125, 0.125, 40])
    assert student.iqr_outliers(x, *k) == close_to(reference.iqr_outliers(x, *k))


def test_iqr_outliers_on_the_fences(student, reference, rng):
    """Does not flag a value that lies on a fence"""
    x = around_the_fences(rng, 1.5, [0, 5])
    assert student.iqr_outliers(x) == close_to(reference.iqr_outliers(x))


@pytest.mark.weight(3)
@pytest.mark.parametrize("lam", [0.0, 0.5, -1.0, 2.0])
def test_box_cox_for_each_power(student, reference, rng, lam):
    """Transforms by positive and negative powers, and by the log at 0"""
    y = np.array([rng.uniform(0.1, 0.9), *rng.uniform(2, 40, rng.size(2, 20))])
    assert student.box_cox(y, lam) == close_to(reference.box_cox(y, lam))


@pytest.mark.parametrize(("bad", "lam"), [(0.0, 0.5), (-3.0, 0.0), (-3.0, 2.0)])
def test_box_cox_of_values_not_positive(student, rng, bad, lam):
    """Raises ValueError for a zero or a negative value"""
    with pytest.raises(ValueError):
        student.box_cox(np.insert(rng.uniform(2, 40, rng.size(2, 20)), 1, bad), lam)


@pytest.mark.weight(3)
@pytest.mark.parametrize("power", [-0.5, 0.0, 0.5])
def test_best_lambda_for_skewed_values(student, reference, rng, power):
    """Finds the power that makes the values most nearly normal"""
    z = rng.uniform(0.1, 0.9, rng.size(3, 30)) * rng.uniform(0.8, 1.2)
    z = np.concatenate([z, -z, [-1.7, 1.7]])
    y = (50 * (np.exp(z) if power == 0 else (1 + power * z) ** (1 / power))).round(2)
    # Shuffled, so that keeping the first value does not look like picking the least variance.
    grid = rng.permutation(np.arange(-rng.size(4, 8), rng.size(5, 9)) / 4)
    assert student.best_lambda(y, grid) == close_to(reference.best_lambda(y, grid))


def test_best_lambda_for_household_budgets(student, reference, rng):
    """Chooses from a fine grid, for real incomes"""
    y, grid = rng.choice(ENGEL[:, 0], rng.size(6, 200), replace=False), np.arange(-16, rng.size(13, 24)) / 16
    assert student.best_lambda(y, grid) == close_to(reference.best_lambda(y, grid))


@pytest.mark.parametrize("indexed", [False, True])
def test_detrend_at_uneven_times(student, reference, rng, indexed):
    """Removes a line in t, or else inflation"""
    t = np.cumsum([3.0, 1, 7, *rng.integers(1, 5, rng.size(1, 20))])
    y = 50 + 3 * t + rng.normal(0, 4, len(t))
    index = [80 + np.cumsum(rng.uniform(1, 9, len(t)))] if indexed else []
    assert student.detrend(t, y, *index) == close_to(reference.detrend(t, y, *index), atol=1e-7)


@pytest.mark.weight(0.25)
def test_minmax_scale_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.minmax_scale.changes_arguments(unlike_columns(rng, rng.size(3, 9)), 0.0, 1.0)


@pytest.mark.weight(0.25)
def test_standardize_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.standardize.changes_arguments(
        unlike_columns(rng, rng.size(3, 9)), unlike_columns(rng, 2)
    )
