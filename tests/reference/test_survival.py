import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

from reference.survival import solution

rng = np.random.default_rng(0)
X, BETA = rng.normal(size=(60, 2)), np.array([0.7, -0.4])
TIME, EVENT = np.ceil(rng.exponential(8 * np.exp(-X @ BETA))), (rng.random(60) < 0.7).astype(int)


def test_kaplan_meier_matches_scipy():
    curve = solution.kaplan_meier(TIME, EVENT)
    oracle = stats.ecdf(stats.CensoredData.right_censored(TIME, EVENT == 0)).sf
    assert list(curve.index) == sorted(set(TIME[EVENT == 1]))
    assert_allclose(curve, oracle.evaluate(curve.index), atol=1e-12)


def test_partial_likelihood_matches_statsmodels_with_ties():
    oracle = PHReg(TIME, X, EVENT, ties="breslow").loglike(BETA)
    assert solution.cox_partial_loglik(BETA, X, TIME, EVENT) == pytest.approx(oracle)


def test_ratio_and_survival_match_weibull_lifetimes():
    # Weibull lifetimes of one shape have proportional hazards.
    t = np.array([0.5, 1.0, 2.0])
    base, one, other = (stats.weibull_min(2, scale=np.exp(-BETA @ x / 2)) for x in (np.zeros(2), *X[:2]))
    assert_allclose(solution.cox_survival(base.sf(t), BETA, X[0]), one.sf(t))
    ratios = one.pdf(t) / one.sf(t) / (other.pdf(t) / other.sf(t))
    assert_allclose(ratios, solution.hazard_ratio(BETA, X[0], X[1]))


def test_concordance_without_censoring_is_somers_d_rescaled():
    risk = (X @ BETA).round()
    expected = (1 - stats.somersd(TIME, risk).statistic) / 2
    assert solution.concordance(TIME, np.ones(60, int), risk) == pytest.approx(expected)


def test_concordance_with_censoring_matches_a_count_by_hand():
    # Row 0 beats rows 1 and 2 and ties with row 3. Row 2 loses to row 3. Row 1 starts no pair.
    time, event, risk = np.array([2, 2, 5, 6]), np.array([1, 0, 1, 0]), np.array([3.0, 1, 2, 3])
    assert solution.concordance(time, event, risk) == 2.5 / 4
