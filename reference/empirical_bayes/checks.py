import numpy as np
import pytest

from grader import close_to


@pytest.mark.parametrize("ruled_out", [0, 1])
def test_posterior_of_hypotheses(student, reference, rng, ruled_out):
    """Updates a prior, also when the data rule a hypothesis out"""
    n = rng.size(2, 7) + ruled_out
    prior = rng.permutation(1 + rng.multinomial(100 - n, 2.0 ** np.arange(n) / (2**n - 1))) / 100
    likelihood = rng.uniform(0.05, 0.9, n)
    likelihood[:ruled_out] = 0
    assert student.posterior(prior, likelihood) == close_to(reference.posterior(prior, likelihood))


@pytest.mark.weight(0.25)
def test_posterior_leaves_its_arguments(student, rng):
    """Leaves the prior and the likelihood unchanged"""
    share = rng.uniform(0.1, 0.4)
    assert not student.posterior.changes_arguments(np.array([share, 1 - share]), rng.uniform(0.05, 0.9, 2))


@pytest.mark.parametrize("bounds", [(0.05, 0.4), (0.6, 0.95)])
def test_fit_beta_prior_to_rates(student, reference, rng, bounds):
    """Matches the moments of low and of high rates"""
    rates = rng.uniform(*bounds, rng.size(4, 50))
    assert student.fit_beta_prior(rates) == close_to(reference.fit_beta_prior(rates))


@pytest.mark.parametrize("newcomers", [0, 1])
def test_shrink_rates_of_records(student, reference, rng, newcomers):
    """Shrinks short, long and empty records"""
    trials = rng.integers(1, 8, rng.size(3, 30)) ** 2
    trials[:newcomers] = 0
    arguments = rng.binomial(trials, 0.4), trials, rng.uniform(2, 5), rng.uniform(6, 15)
    assert student.shrink_rates(*arguments) == close_to(reference.shrink_rates(*arguments))


@pytest.mark.parametrize("tau2", [(0.1, 0.6), (20, 50)])
def test_normal_posterior_with_priors(student, reference, rng, tau2):
    """Weights data and prior by precision, for tight and loose priors"""
    arguments = (
        rng.uniform(60, 90),
        rng.size(2, 12),
        rng.uniform(9, 30),
        rng.uniform(30, 50),
        rng.uniform(*tau2),
    )
    assert student.normal_posterior(*arguments) == close_to(reference.normal_posterior(*arguments))
