import numpy as np
import pytest

from grader import close_to

from ..inputs import redrawn
from . import mistakes, solution


def paired_outcomes(rng, only_a, only_b):
    agreeing = rng.size(3, 15)
    pairs = [(1, 0)] * only_a + [(0, 1)] * only_b + [(1, 1)] * agreeing + [(0, 0)] * 2
    return tuple(rng.permutation(pairs).T.copy())


def differences(rng):
    """Whole numbers, so that ties and zeros are exact. Most are positive."""

    def is_telling(d):
        slips = mistakes.zeros_ranked, mistakes.signed_values_ranked, mistakes.always_negative_ranks
        right = solution.signed_rank(d)
        return right % 1 and all(slip(-d) != right for slip in slips) and slips[1](d) != right

    return redrawn(
        lambda: (rng.permutation([0.0, -1, 1, *rng.integers(-5, 12, rng.size(4, 20))]),), is_telling
    )[0]


def assert_row_of_table(student, reference, n_samples, paired):
    for measure in ("means", "ranks", "binary"):
        arguments = n_samples, paired, measure
        assert student.choose_test(*arguments) == close_to(reference.choose_test(*arguments))


def test_midranks_of_distinct_values(student, reference, rng):
    """Ranks values that are all different"""
    n = rng.size(4, 30)
    cycle = rng.permutation(n)  # In one long cycle, the ranks differ from the order that sorts.
    x = np.empty(n)
    x[cycle] = rng.uniform(0.5, 3, n).cumsum()[np.roll(cycle, 1)] - 5
    assert student.midranks(x) == close_to(reference.midranks(x))


def test_midranks_with_ties(student, reference, rng):
    """Gives tied values their average rank"""
    values = rng.uniform(0, 20, rng.size(3, 15))
    x = rng.permutation([*values, values[0], values[0], values[1]])
    assert student.midranks(x) == close_to(reference.midranks(x))


@pytest.mark.weight(3)
@pytest.mark.parametrize("order", [1, -1])
def test_mcnemar_p_with_one_side_ahead(student, reference, rng, order):
    """Tests the disagreeing pairs, whichever side they favour"""
    fewer = rng.size(1, 6)
    arguments = paired_outcomes(rng, fewer, fewer + rng.integers(2, 9))[::order]
    assert student.mcnemar_p(*arguments) == close_to(reference.mcnemar_p(*arguments))


def test_mcnemar_p_with_no_evidence(student, rng):
    """Gives 1 when the disagreements are even, or there are none"""
    for each in (rng.size(1, 6), 0):
        assert student.mcnemar_p(*paired_outcomes(rng, each, each)) == close_to(1.0)


def test_signed_rank_of_distinct_differences(student, reference, rng):
    """Ranks differences with no ties or zeros"""
    x = rng.uniform(0.5, 2, rng.size(5, 20)).cumsum()
    x[1::3] *= -1
    x = rng.permutation(x)
    assert student.signed_rank(x) == close_to(reference.signed_rank(x))


def test_signed_rank_about_a_median(student, reference, rng):
    """Tests one sample against m, with ties and zeros"""
    m = float(rng.integers(20, 60))
    x = m - differences(rng)
    assert student.signed_rank(x, m=m) == close_to(reference.signed_rank(x, m=m))


@pytest.mark.parametrize("m", [0, 3])
def test_signed_rank_of_pairs(student, reference, rng, m):
    """Tests paired samples, with ties and zeros"""
    d = differences(rng)
    y = rng.integers(20, 60, len(d)).astype(float)
    assert student.signed_rank(y + d + m, y, m) == close_to(reference.signed_rank(y + d + m, y, m))


@pytest.mark.weight(0.25)
def test_signed_rank_leaves_its_arguments(student, rng):
    """Leaves the samples unchanged"""
    d = differences(rng)
    y = rng.integers(20, 60, len(d)).astype(float)
    assert not student.signed_rank.changes_arguments(y + d + 3, y, 3)


@pytest.mark.parametrize("ties", [False, True])
def test_mann_whitney_u_of_two_samples(student, reference, rng, ties):
    """Counts the pairs that x wins, with and without ties"""

    def draw():
        n = rng.size(3, 20)
        x, y = rng.normal(12, 3, n), rng.normal(10, 3, n + 1)
        return (np.append(x, y[0]).round(), np.append(y, 5).round()) if ties else (x, y)

    x, y = redrawn(draw, lambda x, y: 0.5 < solution.mann_whitney_u(x, y) / (len(x) * len(y)) < 1)
    assert student.mann_whitney_u(x, y) == close_to(reference.mann_whitney_u(x, y))


# A fixed call is never shown as an example, so each row of the table has a title of its own.
def test_choose_test_for_one_sample(student, reference):
    """Names the three tests for one sample"""
    assert_row_of_table(student, reference, 1, False)


def test_choose_test_for_pairs(student, reference):
    """Names the three tests for two paired samples"""
    assert_row_of_table(student, reference, 2, True)


def test_choose_test_for_two_samples(student, reference):
    """Names the three tests for two independent samples"""
    assert_row_of_table(student, reference, 2, False)


def test_choose_test_for_three_samples(student, reference):
    """Names the three tests for three independent samples"""
    assert_row_of_table(student, reference, 3, False)


def test_choose_test_for_many_samples(student, reference, rng):
    """Names the three tests for many independent samples"""
    assert_row_of_table(student, reference, rng.size(4, 12), False)
