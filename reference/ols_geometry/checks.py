from pathlib import Path

import numpy as np
import pytest

from grader import close_to

from ..inputs import linear_data

# US economic series for 1947-62, from Longley (1967), as distributed with statsmodels. Public domain.
LONGLEY = np.loadtxt(Path(__file__).with_name("longley.csv"), delimiter=",", skiprows=1)


def with_ones(X):
    return np.insert(X, 0, 1, axis=1)


def redundant_data(rng, kind):
    """Whole-number features, of which one adds nothing to the span.

    Rounding must not decide a grade. So the draw is repeated until elimination meets an exact zero, which
    always stops `inv` and `solve`, and the least singular value is far below every library's cut-off.
    """
    while True:
        X, y = linear_data(rng, columns=2)
        X = X.round()
        dummy = rng.permutation(len(X)) % 2
        extra = {"copy": [X[:, 0]], "dummies": [dummy, 1 - dummy]}[kind]
        X = np.column_stack([*extra, X])
        design = with_ones(X)
        gram = design.T @ design
        is_clear = all(np.linalg.cond(matrix) > 2e16 for matrix in (design, gram))
        if is_clear and np.linalg.det(gram) == 0 and np.linalg.matrix_rank(design) == X.shape[1]:
            return X, y


def assert_uniqueness(student, unique, not_unique):
    assert student.has_unique_solution(unique) == close_to(True), "These columns are independent."
    assert student.has_unique_solution(not_unique) == close_to(False), (
        "With the ones, these columns are not independent."
    )


@pytest.mark.weight(2)
def test_design_matrix_of_a_table(student, rng):
    """Puts ones before the columns, even if one is constant"""
    X, _ = linear_data(rng)
    assert student.design_matrix(X) == close_to(with_ones(X))
    X[:, -1] = rng.integers(2, 9)
    assert student.design_matrix(X) == close_to(with_ones(X))


def test_design_matrix_of_one_feature(student, reference, rng):
    """Treats a 1-D array as one column"""
    x = rng.normal(10, 3, rng.size(3, 30))
    assert student.design_matrix(x) == close_to(reference.design_matrix(x))


@pytest.mark.weight(2)
@pytest.mark.parametrize("columns", [1, None])
def test_ols_fit_at_full_rank(student, reference, rng, columns):
    """Finds the coefficients for one feature and for several"""
    X, y = linear_data(rng, columns=columns)
    assert student.ols_fit(X, y) == close_to(reference.ols_fit(X, y), atol=1e-7)


@pytest.mark.parametrize("kind", ["copy", "dummies"])
def test_ols_fit_with_a_redundant_column(student, reference, rng, kind):
    """Gives the right fitted values when a column is redundant"""
    X, y = redundant_data(rng, kind)
    theta, design = student.ols_fit(X, y), with_ones(X)
    assert np.shape(theta) == (design.shape[1],), "Return the intercept and one slope for every column."
    assert design @ np.asarray(theta) == close_to(design @ reference.ols_fit(X, y), atol=1e-6), (
        "Any coefficients will do, but their fitted values must be the projection of y."
    )


@pytest.mark.parametrize("columns", [1, None])
def test_residuals_of_any_coefficients(student, reference, rng, columns):
    """Gives observed minus predicted for the coefficients that it is given"""
    X, y = linear_data(rng, columns=columns)
    theta = rng.uniform(1, 4, X.shape[1] + 1)
    assert student.residuals(X, y, theta) == close_to(reference.residuals(X, y, theta))


@pytest.mark.weight(2)
def test_hat_matrix_at_full_rank(student, reference, rng):
    """Projects on the span of the ones and the features"""
    X = linear_data(rng)[0][:15]
    assert student.hat_matrix(X) == close_to(reference.hat_matrix(X), atol=1e-8)


@pytest.mark.parametrize("kind", ["copy", "dummies"])
def test_hat_matrix_with_a_redundant_column(student, reference, rng, kind):
    """Still projects when a column is redundant"""
    X, _ = redundant_data(rng, kind)
    assert student.hat_matrix(X) == close_to(reference.hat_matrix(X), atol=1e-8)


def test_has_unique_solution_with_a_combination(student, rng):
    """Notices a column that is a combination of the others"""
    while True:
        X, _ = linear_data(rng)
        combined = np.column_stack([X, X @ rng.uniform(0.1, 0.9, X.shape[1])])
        design = with_ones(combined)
        # Rounding hides the dependence from the determinant, but not from the rank.
        if np.linalg.det(design.T @ design) != 0 and np.linalg.cond(design) > 5e15:
            break
    assert_uniqueness(student, X, combined)


def test_has_unique_solution_counts_the_ones(student, rng):
    """Notices dummies that add up to the column of ones"""
    X, _ = redundant_data(rng, "dummies")
    assert_uniqueness(student, X[:, 1:], X)


def test_has_unique_solution_with_few_rows(student, rng):
    """Needs as many rows as coefficients, and no more"""
    columns = rng.size(2, 5)
    X = np.vstack([np.diag(rng.uniform(5, 9, columns)), -rng.uniform(1, 4, columns)])
    assert_uniqueness(student, X, X[:-1])


def test_has_unique_solution_in_small_units(student, rng):
    """Is not misled by a change of units"""
    X, _ = redundant_data(rng, "copy")
    assert_uniqueness(student, X[:, 1:] / 2**17, X / 2**17)


def test_has_unique_solution_on_longley(student, rng):
    """Tells Longley's nearly dependent economic series from dependent ones"""
    X = rng.permutation(LONGLEY[:, 1:])
    assert_uniqueness(student, X, np.column_stack([X, X[:, -1] - 1946]))
