import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from reference.empirical_bayes import solution

GRID = np.linspace(0, 1, 4001)


def test_posterior_on_a_grid_is_the_conjugate_beta():
    prior, exact = stats.beta.pdf(GRID, 3, 8), stats.beta.pdf(GRID, 7, 10)
    assert_allclose(solution.posterior(prior / prior.sum(), stats.binom.pmf(4, 6, GRID)), exact / exact.sum())


def test_the_fitted_prior_has_the_moments_of_the_rates():
    rates = np.random.default_rng(0).beta(4, 9, 50)
    assert_allclose(stats.beta.stats(*solution.fit_beta_prior(rates)), (rates.mean(), rates.var()))


def test_shrunken_rates_are_posterior_means_on_a_grid():
    successes, trials = np.array([0, 2, 30]), np.array([0, 2, 50])
    weights = stats.beta.pdf(GRID, 3, 8) * stats.binom.pmf(successes[:, None], trials[:, None], GRID)
    assert_allclose(solution.shrink_rates(successes, trials, 3, 8), weights @ GRID / weights.sum(axis=1))


def test_normal_posterior_matches_a_grid():
    data, means = np.array([13.0, 15.0, 11.0, 17.0]), 30 * GRID
    weights = stats.norm.pdf(means, 10, 2) * stats.norm.pdf(data[:, None], means, 3).prod(axis=0)
    expected = np.average(means, weights=weights), np.cov(means, aweights=weights, ddof=0)
    assert_allclose(solution.normal_posterior(14, 4, 9, 10, 4), expected)
