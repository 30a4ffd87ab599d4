from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from reference.dynamic_programming import solution

rng = np.random.default_rng(0)
P, R, STATES = rng.dirichlet(np.full(3, 0.4), (2, 3)), rng.normal(size=(3, 2)), np.arange(3)
POLICIES = np.array(list(product(range(2), repeat=3)))


def expected_rewards(policies):
    """For each period, from each starting state: carried forwards, where the solution works backwards."""
    reached = np.eye(3)
    for policy in policies:
        yield reached @ R[STATES, policy]
        reached = reached @ P[policy, STATES]


@pytest.mark.parametrize("capacity", [0, 17, 90])
def test_knapsack_matches_milp(capacity):
    values, weights = np.random.default_rng(1).integers(1, 30, (2, 20))
    oracle = optimize.milp(-values, integrality=1, bounds=(0, 1), constraints=(weights, 0, capacity))
    assert solution.knapsack(values, weights, capacity) == pytest.approx(-oracle.fun)


def test_backward_induction_matches_the_best_of_all_plans():
    totals = [sum(expected_rewards(plan)) for plan in product(POLICIES, repeat=3)]
    assert_allclose(solution.backward_induction(P, R, 3), np.max(totals, axis=0))


def test_a_policys_value_is_its_discounted_sum():
    rewards = np.array(list(expected_rewards([POLICIES[5]] * 200)))
    assert_allclose(solution.evaluate_policy(P, R, POLICIES[5], 0.8), 0.8 ** np.arange(200) @ rewards)


def test_value_iteration_matches_the_linear_program():
    oracle = optimize.linprog(np.ones(3), np.vstack(0.9 * P - np.eye(3)), -R.T.ravel(), bounds=(None, None))
    values, policy = solution.value_iteration(P, R, 0.9)
    assert_allclose(values, oracle.x, atol=1e-6)
    assert_allclose(solution.evaluate_policy(P, R, policy, 0.9), oracle.x)
