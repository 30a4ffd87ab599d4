import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reference.random_variables import solution

XS, YS = np.array([-1.0, 4.0]), np.array([0.0, 2.0, 7.0])
JOINT = np.array([[0.05, 0.3, 0.1], [0.25, 0.1, 0.2]])


@pytest.mark.parametrize(
    ("p", "valid"),
    [
        (stats.binom(20, 0.3).pmf(range(21)), True),
        ([0, 1], True),
        ([0.5, 0.499999], False),
        ([1, 0.1, -0.1], False),
    ],
)
def test_is_pmf(p, valid):
    assert solution.is_pmf(np.array(p)) is valid


def test_mean_and_variance_agree_with_scipy():
    probs = np.array([0.2, 0.7, 0.1])
    assert_allclose(solution.mean_var(YS, probs), stats.rv_discrete(values=(YS, probs)).stats(moments="mv"))


def test_marginals_agree_with_scipy():
    for mine, theirs in zip(solution.marginals(JOINT), stats.contingency.margins(JOINT), strict=True):
        assert_allclose(mine, theirs.ravel())


def test_only_the_table_of_expected_frequencies_is_independent():
    assert solution.is_independent(stats.contingency.expected_freq(JOINT))
    assert not solution.is_independent(JOINT)


def test_covariance_agrees_with_weighted_observations():
    expected = np.cov(np.repeat(XS, 3), np.tile(YS, 2), aweights=JOINT.ravel(), ddof=0)[0, 1]
    assert solution.covariance(XS, YS, JOINT) == pytest.approx(expected)


def test_linear_combo_agrees_with_combining_the_outcomes():
    outcomes, a = np.random.default_rng(0).normal(size=(9, 3)), np.array([2.0, -3.0, 0.5])
    combined = outcomes @ a + 7
    answer = solution.linear_combo(a, 7, outcomes.mean(axis=0), np.cov(outcomes.T, ddof=0))
    assert_allclose(answer, (combined.mean(), combined.var()))
