import numpy as np
import pytest

from grader import close_to

# From 8 entries on, np.sum and sum round differently, and one mistake would no longer stand for both.
MOST_ENTRIES = 6


def pmf(rng, *shape):
    """Unequal probabilities in hundredths, none of them 0."""
    cells = int(np.prod(shape))
    while True:
        counts = 1 + rng.multinomial(100 - cells, rng.dirichlet(np.full(cells, 2)))
        if np.ptp(counts) > 2:
            return counts.reshape(shape) / 100


def outcomes(rng, count):
    return rng.normal(rng.integers(3, 9), 4, count)


def independent_table(rng):
    """A table that rounding keeps from being exactly the product of its marginals."""
    rows = rng.size(3, 4)
    while True:
        joint = np.outer(pmf(rng, rows), pmf(rng, rows + 1)).round(4)
        if np.any(joint != np.outer(joint.sum(axis=1), joint.sum(axis=0))):
            return joint


def assert_pmf(student, valid, invalid, why):
    assert student.is_pmf(valid) == close_to(True), "These lie in [0, 1], and add up to within 1e-9 of 1."
    assert student.is_pmf(invalid) == close_to(False), why


def assert_independence(student, independent, dependent, why):
    assert student.is_independent(independent) == close_to(True), "Each cell is the product of its marginals."
    assert student.is_independent(dependent) == close_to(False), why


@pytest.mark.weight(2)
@pytest.mark.parametrize("direction", [1, -1])
def test_is_pmf_checks_the_total(student, rng, direction):
    """Refuses a total above or below 1"""
    p = pmf(rng, rng.size(3, MOST_ENTRIES))
    assert_pmf(student, p, p * (1 + direction / 10), "The total is not 1.")


@pytest.mark.parametrize("direction", [1, -1])
def test_is_pmf_allows_for_rounding(student, rng, direction):
    """Allows the total to miss 1 by 1e-9, and by no more"""
    p = pmf(rng, rng.size(3, MOST_ENTRIES))
    why = "The total is more than 1e-9 away from 1."
    assert_pmf(student, p * (1 + direction * 1e-11), p * (1 + direction * 1e-6), why)


@pytest.mark.weight(2)
def test_is_pmf_checks_the_entries(student, rng):
    """Allows entries of 0 and 1, but no negative one"""
    p = np.append(pmf(rng, rng.size(3, MOST_ENTRIES)), 0)
    negative = rng.permutation([*p[:-1], 0.25, -0.25])
    assert_pmf(student, p, negative, "A probability cannot be negative.")
    certain = rng.permutation(np.eye(len(p))[0])
    assert_pmf(student, certain, 2 * certain - np.roll(certain, 1), "A probability cannot be negative.")


@pytest.mark.parametrize("longest", [3, 12])
def test_mean_var_of_a_pmf(student, reference, rng, longest):
    """Weights each value by its probability"""
    count = rng.size(3, longest)
    variable = outcomes(rng, count), pmf(rng, count)
    assert student.mean_var(*variable) == close_to(reference.mean_var(*variable))


@pytest.mark.parametrize("extra_columns", [0, 1])
def test_marginals_of_tables(student, reference, rng, extra_columns):
    """Totals the rows and the columns of square and oblong tables"""
    rows = rng.size(2, 5)
    joint = pmf(rng, rows, rows + extra_columns)
    assert student.marginals(joint) == close_to(reference.marginals(joint))


def test_is_independent_looks_at_every_cell(student, rng):
    """Notices dependence in a few cells, however slight"""
    joint = independent_table(rng)
    for shift in (joint.min(), 2e-5):
        dependent = joint.copy()
        dependent[-2:, -2:] += shift * np.array([[1, -1], [-1, 1]])
        why = "Some cells are more than 1e-9 from the product of their marginals."
        assert_independence(student, joint, dependent, why)


@pytest.mark.weight(0.5)
def test_is_independent_of_long_tables(student, rng):
    """Reaches the last cells of a wide table and of a tall one"""
    joint = np.outer(pmf(rng, 2), pmf(rng, rng.size(4, 6))).round(4)
    dependent = joint.copy()
    dependent[:, -2:] += joint.min() * np.array([[1, -1], [-1, 1]])
    why = "The last cells are not the products of their marginals."
    assert_independence(student, joint, dependent, why)
    assert_independence(student, joint.T, dependent.T, why)


@pytest.mark.weight(0.25)
def test_is_independent_keeps_to_the_tolerance(student, rng):
    """Allows a cell to be out by 1e-9, and by no more"""
    joint, shift = np.outer(pmf(rng, 2), pmf(rng, 2)).round(4), np.array([[1, -1], [-1, 1]])
    assert student.is_independent(joint + 1e-11 * shift) == close_to(True), (
        "No cell is out by more than 1e-9."
    )
    assert student.is_independent(joint + 1e-8 * shift) == close_to(False), "Each cell is out by 1e-8."


def test_is_independent_with_zero_covariance(student, rng):
    """Does not take zero covariance for independence"""
    side = rng.integers(5, 45) / 100
    parabola = np.array([[0, side], [1 - 2 * side, 0], [0, side]])
    why = "The covariance is 0, but the cells are not the products of their marginals."
    assert_independence(student, independent_table(rng), parabola, why)


@pytest.mark.parametrize("extra_columns", [0, 1])
def test_covariance_of_tables(student, reference, rng, extra_columns):
    """Finds the covariance in square and oblong tables"""
    rows = rng.size(2, 5)
    table = outcomes(rng, rows), outcomes(rng, rows + extra_columns), pmf(rng, rows, rows + extra_columns)
    assert student.covariance(*table) == close_to(reference.covariance(*table))


@pytest.mark.weight(2)
def test_linear_combo_of_correlated_variables(student, reference, rng):
    """Includes the covariances, with weights of either sign"""
    count = rng.size(2, 5)
    loadings = rng.integers(1, 4, (count, count))
    a = rng.uniform(1.5, 4, count) * (-1) ** np.arange(count)
    combination = a, rng.uniform(2, 9), outcomes(rng, count), loadings @ loadings.T + np.eye(count)
    assert student.linear_combo(*combination) == close_to(reference.linear_combo(*combination))


def test_linear_combo_for_a_sample_proportion(student, rng):
    """Gives a sample proportion the mean p and the variance p(1 - p)/n"""
    n, p = rng.size(4, 20), rng.uniform(0.1, 0.9)
    answer = student.linear_combo(np.full(n, 1 / n), 0.0, np.full(n, p), p * (1 - p) * np.eye(n))
    assert answer == close_to((p, p * (1 - p) / n))
