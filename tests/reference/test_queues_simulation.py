import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reference.queues_simulation import solution

STATES = np.arange(400)


def stationary(lam, mu, c):
    """The birth-death chain's chance of each number in the system."""
    weights = np.cumprod([1, *lam / (mu * np.minimum(STATES[1:], c))])
    return weights / weights.sum()


def test_mm1_matches_the_birth_death_chain():
    p = stationary(3, 4, 1)
    L, Lq = p @ STATES, p[1:] @ STATES[:-1]
    assert solution.mm1(3, 4) == pytest.approx({"rho": 1 - p[0], "L": L, "Lq": Lq, "W": L / 3, "Wq": Lq / 3})


@pytest.mark.parametrize("c", [1, 3, 12])
def test_erlang_c_matches_the_birth_death_chain(c):
    assert solution.erlang_c(1.6 * c, 2, c) == pytest.approx(stationary(1.6 * c, 2, c)[c:].sum())


def test_one_server_follows_lindleys_recursion():
    gaps, services = np.random.default_rng(0).exponential(1, (2, 200))
    waits = solution.simulate_queue(gaps.cumsum(), services, 1)
    assert_allclose(waits[1:], np.maximum(0, waits[:-1] + services[:-1] - gaps[1:]), atol=1e-9)


def test_a_finite_system_turns_away_the_share_that_theory_gives():
    gaps, services = np.random.default_rng(0).exponential([[0.6], [1]], (2, 15_000))
    p = stationary(1 / 0.6, 1, 2)[:5]
    lost = np.isnan(solution.simulate_queue(gaps.cumsum(), services, 2, 4)).mean()
    assert lost == pytest.approx(p[4] / p.sum(), abs=0.015)
    assert_array_equal(solution.simulate_queue(np.array([0.0, 1, 2]), np.full(3, 2.0), 1, 1), [0, np.nan, 0])


def test_euler_matches_closed_forms():
    k = np.arange(11)
    assert_allclose(solution.euler(lambda t, y: 0.3 * y, 2, 0.1, 10), 2 * 1.03**k)
    assert_allclose(solution.euler(lambda t, y: t, 0, 0.1, 10), 0.01 * k * (k - 1) / 2)


def test_the_interval_matches_scipy():
    runs = np.random.default_rng(0).normal(10, 2, 9)
    low, high = stats.t.interval(0.9, 8, runs.mean(), stats.sem(runs))
    assert solution.validate_simulation(runs, high - 0.01, 0.9) == pytest.approx((low, high, True))
    assert not solution.validate_simulation(runs, low - 0.01, 0.9)[2]
