import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.datasets import elnino
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from reference.exp_smoothing import solution

# NIST/SEMATECH e-Handbook of Statistical Methods, section 6.4.3.1.
NIST = np.array([71.0, 70, 69, 68, 64, 65, 72, 78, 75, 75, 75, 70])
SEA = elnino.load_pandas().data.iloc[:5, 1:].to_numpy().ravel()


def fitted(x, level, constants, **model):
    known = ExponentialSmoothing(x, initialization_method="known", initial_level=level, **model)
    return known.fit(*constants, optimized=False)


def test_ses_matches_the_nist_table():
    forecasts = solution.ses(NIST, 0.1)[:-1]
    published = [71.00, 70.90, 70.71, 70.44, 69.80, 69.32, 69.58, 70.43, 70.88, 71.29, 71.67]
    assert_allclose(forecasts, published, atol=0.005)
    assert np.mean((NIST[1:] - forecasts) ** 2) == pytest.approx(18.98349)


def test_holt_matches_statsmodels():
    fit = fitted(SEA, SEA[0], (0.3, 0.2), trend="add", initial_trend=0)
    assert_allclose(solution.holt(SEA, 0.3, 0.2), (fit.level, fit.trend), atol=1e-10)


def test_additive_seasons_and_forecasts_match_statsmodels():
    # statsmodels updates factors from the old level, which gamma(1 - alpha) undoes, and in the first cycle too.
    S, T, C = solution.holt_winters(SEA, 12, 0.3, 0.2, 0.6, "additive")
    model = {"trend": "add", "seasonal": "add", "seasonal_periods": 12}
    fit = fitted(
        SEA[12:], S[11], (0.3, 0.2, 0.6 * 0.7), initial_trend=T[11], initial_seasonal=C[:12], **model
    )
    assert_allclose((S[12:], T[12:], C[12:]), (fit.level, fit.trend, fit.season), atol=1e-10)
    # At whole cycles ahead it uses a stale factor.
    sound = np.arange(1, 31) % 12 != 0
    assert_allclose(
        solution.hw_forecast(S[-1], T[-1], C[-12:], 30, "additive")[sound], fit.forecast(30)[sound]
    )


def test_multiplicative_seasons_match_a_table_worked_by_hand():
    S, T, C = solution.holt_winters(np.array([8.0, 8, 24, 12, 25]), 2, 0.5, 0.25, 0.5, "multiplicative")
    assert_allclose(S, [8, 8, 16, 15, 18.125])
    assert_allclose(T, [0, 0, 2, 1.25, 1.71875])
    assert_allclose(C, [1, 1, 1.25, 0.9, 12.5 / 18.125 + 0.625])
    assert_allclose(solution.hw_forecast(15, 1.25, C[2:4], 3, "multiplicative"), [20.3125, 15.75, 23.4375])


def test_best_alpha_has_the_least_error_in_statsmodels():
    rng = np.random.default_rng(0)
    x, grid = rng.normal(size=60).cumsum() + rng.normal(0, 2, 60), np.arange(1, 10) / 10
    assert solution.best_alpha(x, grid) == min(grid, key=lambda alpha: fitted(x, x[0], [alpha]).sse)
