import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn import metrics

from reference.loss_and_risk import solution

Y = sm.datasets.stackloss.load_pandas().endog.to_numpy()
PRED = np.linspace(35, 5, len(Y))
METRICS = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
}


@pytest.mark.parametrize("kind", METRICS)
def test_average_loss_and_its_best_constant_agree_with_a_search(kind):
    assert solution.average_loss(Y, PRED, kind) == pytest.approx(METRICS[kind](Y, PRED))
    found = optimize.minimize_scalar(lambda theta: METRICS[kind](Y, np.full(len(Y), theta)), (5, 40))
    assert solution.best_constant(Y, kind) == pytest.approx(found.x, abs=1e-5)


@pytest.mark.parametrize("delta", [1, 4, 50])
def test_huber_loss_and_its_best_constant_agree_with_scipy(delta):
    assert solution.huber_loss(Y, PRED, delta) == pytest.approx(special.huber(delta, Y - PRED).mean())
    found = optimize.minimize_scalar(lambda theta: special.huber(delta, Y - theta).mean())
    assert solution.fit_huber_constant(Y, delta) == pytest.approx(found.x, abs=1e-5)


def test_the_huber_constant_moves_from_the_median_to_the_mean():
    y = np.array([1.0, 2, 3, 4, 100])
    assert_allclose([solution.fit_huber_constant(y, delta) for delta in (1, 10, 100)], [3, 5, 22])


def test_risk_parts_agree_with_scipy():
    X, values = stats.binom(6, 0.3), np.arange(7)
    expected = (X.mean() - 4) ** 2, X.var(), X.expect(lambda x: (x - 4) ** 2)
    assert_allclose(solution.risk_parts(values, X.pmf(values), 4), expected)


def test_empirical_risk_agrees_with_scikit_learn():
    expected = [metrics.mean_squared_error(Y, np.full(len(Y), theta)) for theta in PRED[:3]]
    assert_allclose(solution.empirical_risk(Y, PRED[:3]), expected)
