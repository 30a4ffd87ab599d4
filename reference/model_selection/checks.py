import numpy as np
import pandas as pd
import pytest

from grader import close_to

from ..inputs import linear_data

NAMES = ["age", "dose", "height", "pulse", "sleep", "weight"]


def uncorrelated(rng, n, count):
    """Rows of n values with mean 0 and SD 1, exactly uncorrelated, so that no draw changes how they fit."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(0, 1, (n, count))]))
    return np.sqrt(n) * basis.T[1:]


def search_problem(rng, kind):
    """A table on which some short cut through a stepwise search goes wrong."""
    n = rng.size(12, 30)
    a, b, c, noise = uncorrelated(rng, n, 4)
    # Adding b raises twice the log-likelihood by 2.2, and then adding c by 1.8. AIC charges 2.
    weak_b, weak_c = np.sqrt(np.exp(1.8 / n) * np.expm1(2.2 / n)), np.sqrt(np.expm1(1.8 / n))
    features, signal = {
        "borderline": ([a, b, c], 3 * a + weak_b * b + weak_c * c),
        "second best is redundant": ([a, b, a + (b + c) / 2], 3 * a + b),
        "best is redundant later": ([a, b, a + b + c / 2], 3 * a + 2.5 * b),
        "near-copies": ([a, b, a + c / 20], 3 * a + 2 * b),
        "useful as a pair": ([a, b + c / 10, b - c / 10], 3 * a + 2 * c),
        "all useless": ([a, b], a / 10),
    }[kind]
    names = rng.choice(NAMES, len(features), replace=False).tolist()
    df = pd.DataFrame(10 * rng.permutation(features).T + 50, columns=names)
    df.insert(1, "score", 10 * (signal + noise) + 100)
    return df.round(2)


def sparse_problem(rng, slopes, pulls, l1_ratio, correlation=0.0):
    """X, y and alpha for which the elastic net's slopes are these multiples of alpha * l1_ratio.

    It is built from the conditions for a minimum. A column's pull, its covariance with the residuals in
    the same units, is the sign of its slope if it is kept, and lies between -1 and 1 if it is not.
    """
    n, alpha, order = rng.size(7, 14), rng.uniform(2, 5), rng.permutation(len(slopes))
    shared, noise, *own = uncorrelated(rng, n, len(slopes) + 2)
    Z = (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * np.array(own)).T
    b = alpha * l1_ratio * np.array(slopes)
    covariances = alpha * (l1_ratio * np.array(pulls) + (1 - l1_ratio) * b)
    y = 30 + Z @ (b + np.linalg.solve(Z.T @ Z / n, covariances)) + noise
    X = (Z + rng.integers(3, 9, len(b))) * [0.1, 20, 0.2, 50]
    return X[:, order].round(5), y.round(3), alpha


@pytest.mark.parametrize("mean", [0, 2])
def test_gaussian_loglik_of_residuals(student, reference, rng, mean):
    """Gives the log-likelihood, whether or not the residuals are centred"""
    resid = rng.normal(0, 3, rng.size(3, 60))
    resid = (resid - resid.mean() + mean).round(2)
    assert student.gaussian_loglik(resid) == close_to(reference.gaussian_loglik(resid))


@pytest.mark.parametrize("sign", [-1, 1])
def test_information_criteria_of_a_fit(student, reference, rng, sign):
    """Gives AIC, AICc and BIC for a log-likelihood of either sign"""
    fit = sign * rng.uniform(20, 90), int(rng.integers(3, 9)), rng.size(12, 80)
    assert student.information_criteria(*fit) == close_to(reference.information_criteria(*fit))


@pytest.mark.parametrize(
    "kind",
    ["borderline", "second best is redundant", "best is redundant later", "useful as a pair", "all useless"],
)
def test_stepwise_forward(student, reference, rng, kind):
    """Adds the best feature at each step, until none lowers the AIC"""
    problem = search_problem(rng, kind), "score", "forward"
    assert student.stepwise(*problem) == close_to(reference.stepwise(*problem))


@pytest.mark.parametrize(
    "kind", ["borderline", "near-copies", "best is redundant later", "useful as a pair", "all useless"]
)
def test_stepwise_backward(student, reference, rng, kind):
    """Removes the least useful feature at each step, until no removal lowers the AIC"""
    problem = search_problem(rng, kind), "score", "backward"
    assert student.stepwise(*problem) == close_to(reference.stepwise(*problem))


@pytest.mark.weight(0.25)
def test_stepwise_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    df = search_problem(rng, "borderline")
    for direction in ("forward", "backward"):
        assert not student.stepwise.changes_arguments(df, "score", direction), (
            "df.pop and inplace=True alter the caller's frame."
        )


@pytest.mark.weight(4)
def test_ridge_fit_shrinks_the_slopes(student, reference, rng):
    """Penalises the slopes, but not the intercept"""
    problem = *linear_data(rng), rng.uniform(5, 50)
    assert student.ridge_fit(*problem) == close_to(reference.ridge_fit(*problem), atol=1e-7)


def test_ridge_fit_without_a_penalty(student, reference, rng):
    """Is least squares when lam is 0"""
    problem = *linear_data(rng), 0.0
    assert student.ridge_fit(*problem) == close_to(reference.ridge_fit(*problem), atol=1e-7)


def test_ridge_fit_with_few_rows(student, reference, rng):
    """Works with more columns than rows"""
    X, y = linear_data(rng, columns=4)
    problem = X[:3], y[:3], rng.uniform(2, 9)
    assert student.ridge_fit(*problem) == close_to(reference.ridge_fit(*problem), atol=1e-7)


@pytest.mark.weight(0.5)
def test_ridge_fit_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.ridge_fit.changes_arguments(*linear_data(rng), 2.0), (
        "Centre a copy: -= alters the caller's array."
    )


def assert_keeps(student, reference, *problem):
    kept, right = student.lasso_support(*problem), reference.lasso_support(*problem)
    if np.ndim(kept) == 1:
        # Too many or too few columns is a wrong choice, and should not be reported as a wrong shape.
        assert set(kept) == close_to(set(right.tolist())), "Return the indices of the columns that are kept."
    assert kept == close_to(right)


@pytest.mark.weight(2)
def test_lasso_support_of_correlated_columns(student, reference, rng):
    """Keeps the right columns, when they are correlated and on very different scales"""
    problem = sparse_problem(rng, [4, 0, -1, 0], [1, 0.4, -1, 0.1], 1, correlation=0.5)
    assert_keeps(student, reference, *problem)


@pytest.mark.weight(2)
@pytest.mark.parametrize("l1_ratio", [1, 0.5])
def test_lasso_support_near_the_threshold(student, reference, rng, l1_ratio):
    """Tells a column that just gets in from one that just misses, for lasso and elastic net"""
    problem = *sparse_problem(rng, [-2, 0, 0.02 * l1_ratio, 0], [-1, 0.98, 1, -0.3], l1_ratio), l1_ratio
    assert_keeps(student, reference, *problem)


def test_lasso_support_under_a_heavy_penalty(student, reference, rng):
    """Keeps nothing when alpha is large enough"""
    assert_keeps(student, reference, *sparse_problem(rng, [0] * 4, [0.8, -0.7, 0.3, 0.5], 1))


@pytest.mark.weight(0.5)
def test_lasso_support_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    problem = sparse_problem(rng, [4, 0, -1, 0], [1, 0.4, -1, 0.1], 1)
    assert not student.lasso_support.changes_arguments(*problem), (
        "Standardise a copy: -= and /= alter the caller's array."
    )
