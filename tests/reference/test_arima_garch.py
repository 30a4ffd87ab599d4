import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from statsmodels.datasets import sunspots
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acf

from reference.arima_garch import solution

X = sunspots.load_pandas().data["SUNACTIVITY"].to_numpy()


@pytest.mark.parametrize("d", [0, 1, 3])
def test_difference_matches_numpy(d):
    assert_allclose(solution.difference(X, d), np.diff(X, d))


def test_acf_and_ar_fit_match_statsmodels():
    assert_allclose(solution.acf(X, 20), acf(X, nlags=20))
    assert_allclose(solution.fit_ar(X, 3), AutoReg(X, 3).fit().params)


@pytest.mark.parametrize("d", [0, 1])
def test_forecasts_match_statsmodels(d):
    c, phi, theta = 2.0, np.array([0.6, -0.3]), np.array([0.4, 0.2])
    # Its trend parameter is the mean of the differenced series, not the constant.
    fit = ARIMA(X, order=(2, d, 2), trend="ct"[d]).filter([c / (1 - phi.sum()), *phi, *theta, 1.0])
    assert_allclose(
        solution.arima_forecast(X, fit.resid[d:], c, phi, theta, d, 6), fit.forecast(6), rtol=1e-6
    )


def test_garch_variance_is_a_linear_filter_of_squared_shocks():
    e = np.random.default_rng(0).normal(size=50)
    expected = lfilter([1], [1, -0.8], [2.0, *0.3 + 0.1 * e[:-1] ** 2])
    assert_allclose(solution.garch_variance(e, 0.3, 0.1, 0.8, 2.0), expected)


def test_garch_forecast_is_the_mean_of_simulated_variances():
    rng, v, means = np.random.default_rng(0), np.full(50_000, 9.0), []
    for _ in range(8):
        means.append(v.mean())
        v = 0.3 + 0.1 * rng.normal(0, np.sqrt(v)) ** 2 + 0.8 * v
    assert_allclose(solution.garch_forecast(9.0, 0.3, 0.1, 0.8, 8), means, rtol=0.01)
