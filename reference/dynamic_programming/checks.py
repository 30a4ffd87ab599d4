import numpy as np
import pytest

from grader import close_to

from ..inputs import knapsack_trap, redrawn

# Rewards stay within 1, and so discounted values within 10. Then backing up until np.allclose holds, whose
# tolerance is relative, is right to 0.001.


def process(rng, square):
    """(P, R). No column of P totals 1. With `square`, R's axes can be mixed up without an error."""
    states = rng.size(2, 5)
    actions = states if square else states + 1
    P = rng.multinomial(10, rng.dirichlet(np.full(states, 0.6), (actions, states))) / 10
    return P, rng.uniform(-0.4, 0.9, (states, actions))


def is_lopsided(P, R):
    return np.all(abs(P.sum(axis=1) - 1).max(axis=1) > 0.15) and np.ptp(R.max(axis=1)) > 0.1


def investment(rng):
    """Action 0 pays most now, but leads to the poor state 0. Action 1 leaves it. Action 2 is a copy of 1."""
    n = rng.size(2, 5)
    P, R = np.zeros((2, n, n)), np.empty((n, 2))
    P[0, :, 0], P[1, :, 0] = 1, 0.1
    P[1, :, 1:] = rng.multinomial(9, np.full(n - 1, 1 / (n - 1)), n) / 10
    R[:, 1] = np.append(-rng.uniform(0.1, 0.2), rng.uniform(0.7, 0.85, n - 1))
    R[:, 0] = R[:, 1] + rng.uniform(0.03, 0.09, n)
    return P[[0, 1, 1]], R[:, [0, 1, 1]]


def running_costs(rng):
    """(P, R) in which every reward is negative, so that values fall from 0, and are slow to settle."""
    P, R = redrawn(lambda: process(rng, False), is_lopsided)
    return P, -rng.uniform(0.5, 0.9, R.shape)


def assert_optimal(student, reference, P, R, gamma):
    values, policy = student.value_iteration(P, R, gamma)
    best = reference.value_iteration(P, R, gamma)[0]
    assert values == close_to(best, atol=1e-3)
    assert np.shape(policy) == (len(R),) and set(policy) <= set(range(len(P))), "Name one action per state."
    achieved = (R + gamma * (P @ best).T)[range(len(R)), np.asarray(policy, int)]
    # Values that are right to 0.001 cannot tell closer actions apart.
    assert np.all(achieved >= best - 2e-3), "The values are right, but the policy does not achieve them."


@pytest.mark.weight(2)
def test_knapsack_where_greed_fails(student, reference, rng):
    """Beats greedy choices, and uses no item twice"""
    arguments = knapsack_trap(rng)
    assert student.knapsack(*arguments) == close_to(reference.knapsack(*arguments))


@pytest.mark.weight(2)
def test_knapsack_with_many_items(student, reference, rng):
    """Packs many items, one that just fits, and nothing when none does"""
    n = rng.size(5, 40)
    values, weights = rng.integers(1, 60, n), rng.integers(2, 20, n)
    for capacity in (min(200, int(weights.sum()) // 2), int(weights.min()), 1, 0):
        assert student.knapsack(values, weights, capacity) == close_to(
            reference.knapsack(values, weights, capacity)
        )


def test_knapsack_when_everything_fits(student, rng):
    """Takes every item, the first and the last included, though two are alike"""
    n = rng.size(3, 10)
    values, weights = rng.integers(1, 60, n), rng.integers(2, 20, n)
    values[1], weights[1] = values[0], weights[0]
    assert student.knapsack(values, weights, int(weights.sum())) == close_to(int(values.sum()))


@pytest.mark.parametrize("square", [True, False])
def test_backward_induction_of_random_processes(student, reference, rng, square):
    """Backs up expected values over several periods"""
    arguments = *redrawn(lambda: process(rng, square), is_lopsided), rng.size(2, 6)
    assert student.backward_induction(*arguments) == close_to(reference.backward_induction(*arguments))


def test_backward_induction_with_an_investment(student, reference, rng):
    """Gives up reward now for more later, except in the last period"""
    P, R = investment(rng)
    for horizon in (rng.size(2, 6), 1):
        assert student.backward_induction(P, R, horizon) == close_to(
            reference.backward_induction(P, R, horizon)
        )


@pytest.mark.parametrize("square", [True, False])
def test_evaluate_policy_of_random_processes(student, reference, rng, square):
    """Values a given policy, whether or not it is the best"""

    def draw():
        P, R = process(rng, square)
        return P, R, rng.permutation(len(P))[: len(R)], rng.uniform(0.6, 0.9)

    def is_telling(P, R, policy, gamma):
        chain = P[policy, range(len(R))]
        return abs((chain - chain.T) @ R[range(len(R)), policy]).max() > 0.05

    arguments = redrawn(draw, is_telling)
    assert student.evaluate_policy(*arguments) == close_to(reference.evaluate_policy(*arguments), atol=1e-3)


def test_evaluate_policy_with_running_costs(student, reference, rng):
    """Values a policy whose rewards are all negative, with the mildest discount"""
    P, R = running_costs(rng)
    arguments = P, R, rng.integers(len(P), size=len(R)), 0.9
    assert student.evaluate_policy(*arguments) == close_to(reference.evaluate_policy(*arguments), atol=1e-3)


@pytest.mark.parametrize("square", [True, False])
def test_value_iteration_of_random_processes(student, reference, rng, square):
    """Finds the best values, and a policy that achieves them"""
    assert_optimal(
        student, reference, *redrawn(lambda: process(rng, square), is_lopsided), rng.uniform(0.6, 0.9)
    )


def test_value_iteration_with_an_investment(student, reference, rng):
    """Gives up reward now for more later, and copes with tied actions"""
    assert_optimal(student, reference, *investment(rng), 0.9)


def test_value_iteration_with_running_costs(student, reference, rng):
    """Goes on until the values settle, when every reward is negative"""
    assert_optimal(student, reference, *running_costs(rng), 0.9)
