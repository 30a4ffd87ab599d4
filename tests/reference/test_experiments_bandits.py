from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportions_ztest

from reference.experiments_bandits import solution

# NIST's reference data set SiRstv: the resistivity of silicon, by five instruments.
SIRSTV = [
    [196.3052, 196.1240, 196.1890, 196.2569, 196.3403],
    [196.3042, 196.3825, 196.1669, 196.3257, 196.0422],
    [196.1303, 196.2005, 196.2889, 196.0343, 196.1811],
    [196.2795, 196.1748, 196.1494, 196.1485, 195.9885],
    [196.2119, 196.1051, 196.1850, 196.0052, 196.2090],
]


def test_ab_test_matches_statsmodels():
    assert_allclose(solution.ab_test(31, 200, 75, 340), proportions_ztest([75, 31], [340, 200]))


@pytest.mark.parametrize(("k", "half"), [(2, False), (5, False), (3, True), (6, True)])
def test_designs_are_balanced_in_every_pair_of_factors(k, half):
    runs = solution.factorial_design(k, half)
    assert len(np.unique(runs, axis=0)) == len(runs) == 2 ** (k - half)
    for pair in combinations(range(k), 2):
        assert np.unique(runs[:, pair], axis=0, return_counts=True)[1].tolist() == [len(runs) / 4] * 4


def test_main_effects_match_differences_of_means_and_statsmodels():
    rng = np.random.default_rng(0)
    design, y, blocks = solution.factorial_design(4), rng.normal(size=16), rng.integers(3, size=16)
    assert_allclose(solution.main_effects(design, y), [y[x > 0].mean() - y[x < 0].mean() for x in design.T])
    fit = OLS(y, np.column_stack([design > 0, np.ones(16), blocks == 1, blocks == 2])).fit()
    assert_allclose(solution.main_effects(design, y, blocks), fit.params[:4])


def test_anova_matches_nist_and_scipy():
    assert_allclose(solution.anova_f(list(np.array(SIRSTV))), (1.18046237440255, 4, 20), rtol=1e-9)
    uneven = [np.array(group[:size]) for size, group in enumerate(SIRSTV[:3], 3)]
    assert solution.anova_f(uneven)[0] == pytest.approx(stats.f_oneway(*uneven).statistic)


def test_ucb1_switches_where_the_bounds_cross():
    # With N = 100, the bonuses are 0.3393 and 0.6786.
    assert solution.ucb1_choice(np.array([80, 20]), np.array([0.54, 0.2])) == 0
    assert solution.ucb1_choice(np.array([80, 20]), np.array([0.538, 0.2])) == 1
    assert solution.ucb1_choice(np.array([3, 0, 0]), np.array([0.9, 0, 0])) == 1


def test_epsilon_greedy_has_the_exact_arm_probabilities():
    rng, means = np.random.default_rng(0), np.array([0.1, 0.9, 0.5, 0.2])
    counts = np.bincount([solution.epsilon_greedy(means, 0.4, rng) for _ in range(4000)])
    assert stats.chisquare(counts, [400, 2800, 400, 400]).pvalue > 0.001
