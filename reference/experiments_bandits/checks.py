import numpy as np
import pytest

from grader import close_to, frequencies

from ..inputs import redrawn
from . import solution


def runs_and_responses(rng, half):
    design = solution.factorial_design(rng.size(2, 4) + half, half)
    design = rng.permutation(np.vstack([design, design]))
    return design, 50 + design @ rng.integers(1, 6, design.shape[1]) + rng.normal(0, 2, len(design))


def arms_played(student, times, means, eps, rng):
    arms = student.epsilon_greedy.repeat(times, means, eps, rng)
    assert np.ndim(arms) == 1 and set(arms) <= set(range(len(means))), "Return the index of one arm."
    return np.bincount(np.array(arms, int), minlength=len(means))


@pytest.mark.parametrize("lift", [0.1, -0.1])
def test_ab_test_on_unequal_groups(student, reference, rng, lift):
    """Gives z and p when B is better, and when it is worse"""
    n_a, n_b, rate = int(rng.integers(60, 120)), int(rng.integers(150, 300)), rng.uniform(0.2, 0.35)
    arguments = round(n_a * rate), n_a, round(n_b * (rate + lift)), n_b
    assert student.ab_test(*arguments) == close_to(reference.ab_test(*arguments))


@pytest.mark.weight(2)
def test_factorial_design_in_full(student, reference, rng):
    """Lists every combination once"""
    k = rng.size(2, 6)
    assert student.factorial_design(k) == close_to(reference.factorial_design(k), ordered=False)


@pytest.mark.weight(3)
@pytest.mark.parametrize("odd", [0, 1])
def test_factorial_design_half_fraction(student, reference, rng, odd):
    """Keeps the balanced half whose product is +1"""
    k = 2 * rng.size(1, 3) + odd
    assert student.factorial_design(k, True) == close_to(reference.factorial_design(k, True), ordered=False)


@pytest.mark.parametrize("half", [False, True])
def test_main_effects_without_blocks(student, reference, rng, half):
    """Gives high less low, in full and half designs"""
    arguments = runs_and_responses(rng, half)
    assert student.main_effects(*arguments) == close_to(reference.main_effects(*arguments))


def test_main_effects_with_blocks(student, reference, rng):
    """Allows for blocks that do not share the levels evenly"""
    design, y = runs_and_responses(rng, False)

    def is_estimable(blocks):
        columns = np.column_stack([design, np.eye(3)[blocks]])
        return np.linalg.matrix_rank(columns) == columns.shape[1] and (design.T @ columns[:, -3:]).any()

    (blocks,) = redrawn(lambda: (rng.integers(3, size=len(y)),), is_estimable)
    arguments = design, y + np.array([0, 20, 5])[blocks], blocks + 1
    assert student.main_effects(*arguments) == close_to(reference.main_effects(*arguments))


@pytest.mark.parametrize("growth", [0, 1])
def test_anova_f_of_groups(student, reference, rng, growth):
    """Gives F and its degrees of freedom, for equal and unequal groups"""
    size = rng.size(2, 10)
    groups = [rng.normal(rng.integers(10, 16), 2, size + growth * g) for g in range(rng.size(3, 5))]
    assert student.anova_f(groups) == close_to(reference.anova_f(groups))


@pytest.mark.weight(3)
@pytest.mark.parametrize("lead", [0.01, -0.01, 2e-5, -2e-5])
def test_ucb1_choice_in_close_races(student, reference, rng, lead):
    """Weighs mean against bonus, when two arms' bounds are close"""
    counts = np.array([rng.integers(6, 12), *rng.integers(40, 90, rng.size(2, 5))])
    bonus = np.sqrt(2 * np.log(counts.sum()) / counts)
    means = rng.uniform(0, 0.1, len(counts))
    means[1] = round(means[0] + bonus[0] - bonus[1] + lead, 3 if abs(lead) > 0.001 else 6)
    # The two leaders stand at 0 and 1, or at 2 and 1, so that no one index always wins.
    if lead < 0:
        counts[[0, 2]], means[[0, 2]] = counts[[2, 0]], means[[2, 0]]
    assert student.ucb1_choice(counts, means) == close_to(reference.ucb1_choice(counts, means))


def test_ucb1_choice_with_untried_or_tied_arms(student, rng):
    """Plays the first untried arm, and the first of tied arms"""
    n = rng.size(4, 9)
    counts, means = rng.integers(1, 3, n), rng.uniform(0.5, 0.9, n)
    counts[-2:], means[-2:] = 0, 0
    assert student.ucb1_choice(counts, means) == close_to(n - 2)
    assert student.ucb1_choice(0 * counts, 0 * means) == close_to(0)
    means[-2:] = 0.95
    assert student.ucb1_choice(np.full(n, 5), means) == close_to(n - 2)


def test_epsilon_greedy_without_exploring(student, rng):
    """Always plays the best arm when eps is 0"""
    means = rng.uniform(0, 0.8, rng.size(3, 8))
    best = rng.integers(1, len(means))
    means[best] = 0.9
    assert arms_played(student, 20, means, 0.0, rng)[best] == 20, (
        "With eps = 0, always play the highest mean."
    )


@pytest.mark.weight(3)
def test_epsilon_greedy_frequencies(student, rng):
    """Explores with probability eps, evenly over all the arms"""
    means, eps = rng.permutation(rng.uniform([0, 0.3, 0.6], [0.2, 0.5, 0.9])), rng.uniform(0.7, 0.8)
    chances = eps / 3 + (1 - eps) * (means == means.max())
    names = [f"arm {arm}" for arm in range(3)]
    assert arms_played(student, 1000, means, eps, rng) == frequencies(chances, trials=1000, names=names), (
        "Each arm should get eps / 3 of the plays, and the best one a further 1 - eps."
    )


def test_epsilon_greedy_repeats_with_a_seed(student, rng):
    """Takes all of its randomness from rng"""
    means = rng.permutation(40) / 40
    for seed in rng.integers(10**6, size=8):
        one, other = (student.epsilon_greedy(means, 0.9, np.random.default_rng(seed)) for _ in range(2))
        assert one == close_to(other), "The same seed must give the same arm. Draw only from rng."
