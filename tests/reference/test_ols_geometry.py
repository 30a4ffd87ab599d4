from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from reference.ols_geometry import solution

LONGLEY = sm.datasets.longley.load_pandas()
X, Y = LONGLEY.exog.to_numpy(), LONGLEY.endog.to_numpy()
# NIST's certified values.
COEFFICIENTS = [
    -3482258.63459582, 15.0618722713733, -0.0358191792925910, -2.02022980381683,
    -1.03322686717359, -0.0511041056535807, 1829.15146461355,
]  # fmt: skip
RESIDUAL_SD = 304.854073561965


def test_the_stored_table_is_longleys():
    stored = np.loadtxt(Path(solution.__file__).with_name("longley.csv"), delimiter=",", skiprows=1)
    assert_allclose(stored, np.column_stack([Y, X]))


@pytest.mark.parametrize("features", [X, X[:, 0]])
def test_design_matrix_agrees_with_statsmodels(features):
    assert_allclose(solution.design_matrix(features), sm.add_constant(features))


def test_coefficients_and_residuals_match_the_certified_values():
    theta = solution.ols_fit(X, Y)
    assert_allclose(theta, COEFFICIENTS, rtol=1e-9)
    residuals = solution.residuals(X, Y, theta)
    assert np.sqrt(residuals @ residuals / 9) == pytest.approx(RESIDUAL_SD, rel=1e-9)
    assert_allclose(residuals, sm.OLS(Y, sm.add_constant(X)).fit().resid, atol=1e-4)


def test_hat_matrix_agrees_with_statsmodels():
    fit, hat = sm.OLS(Y, sm.add_constant(X)).fit(), solution.hat_matrix(X)
    assert_allclose(np.diag(hat), fit.get_influence().hat_matrix_diag, atol=1e-7)
    assert_allclose(hat @ Y, fit.fittedvalues, rtol=1e-7)


def test_a_redundant_column_changes_neither_fit_nor_trace():
    copied = X[:, [0, 2, 2]]
    expected = sm.OLS(Y, sm.add_constant(copied[:, :2])).fit().resid
    assert_allclose(solution.residuals(copied, Y, solution.ols_fit(copied, Y)), expected, atol=1e-6)
    assert np.trace(solution.hat_matrix(copied)) == pytest.approx(3)
    assert not solution.has_unique_solution(copied)


def test_longley_has_full_rank_although_its_gram_matrix_seems_not_to():
    design = sm.add_constant(X)
    assert solution.has_unique_solution(X)
    assert np.linalg.matrix_rank(design.T @ design) == 6
