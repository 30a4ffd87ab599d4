from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grader import close_to

from ..inputs import linear_data

# Ammonia lost by a plant on 21 days, from Brownlee (1965), as distributed with statsmodels. Public domain.
STACK_LOSS = pd.read_csv(Path(__file__).with_name("stackloss.csv"), dtype=float)


def estimates(rng, count):
    """Coefficients of both signs, their standard errors, and few degrees of freedom."""
    se = rng.uniform(1.5, 4, count)
    return rng.uniform(1, 9, count) * (-1) ** np.arange(count), se, int(rng.integers(3, 15))


def study(rng, alpha, strengths):
    """A small table in which each feature's t statistic is a set multiple of the critical value."""
    p = len(strengths)
    n = p + 1 + rng.size(3, 7)
    design = np.column_stack([np.ones(n), rng.normal(3, 2, (n, p)).round(1)])
    solver, noise = np.linalg.pinv(design), rng.normal(0, 1, n)
    residuals = noise - design @ solver @ noise
    residuals *= 10 * np.sqrt(n - p - 1) / np.linalg.norm(residuals)
    se = 10 * np.linalg.norm(solver, axis=1)
    coef = np.array([3, *rng.permutation(strengths)]) * stats.t.isf(alpha / 2, n - p - 1) * se
    df = pd.DataFrame(design[:, 1:], columns=["rain", "sun", "soil", "wind"][:p])
    df.insert(1, "crop", (design @ coef + residuals).round(3))
    return df


@pytest.mark.parametrize("columns", [1, None])
def test_standard_errors_of_a_fit(student, reference, rng, columns):
    """Gives the standard errors with one feature and with several"""
    X, y = linear_data(rng, columns=columns, noise=3)
    assert student.standard_errors(X, y) == close_to(reference.standard_errors(X, y))


@pytest.mark.parametrize(("count", "level"), [(2, 0.95), (3, 0.9), (4, 0.99)])
def test_confidence_intervals_at_each_level(student, reference, rng, count, level):
    """Gives t intervals at several levels"""
    fit = *estimates(rng, count), level
    assert student.confidence_intervals(*fit) == close_to(reference.confidence_intervals(*fit), atol=1e-7)


@pytest.mark.parametrize("count", [2, 5])
def test_p_values_of_either_sign(student, reference, rng, count):
    """Gives two-sided p-values for positive and negative coefficients"""
    fit = estimates(rng, count)
    assert student.p_values(*fit) == close_to(reference.p_values(*fit))


@pytest.mark.weight(2)
@pytest.mark.parametrize(
    ("alpha", "strengths"), [(0.05, [1.005, -0.995, -2, 0.2]), (0.01, [-1.005, 0.995]), (0.1, [0.2, -0.3])]
)
def test_significant_features_near_the_limit(student, reference, rng, alpha, strengths):
    """Sorts clear and borderline features, and may find none"""
    problem = study(rng, alpha, strengths), "crop", alpha
    assert student.significant_features(*problem) == close_to(reference.significant_features(*problem))


def test_significant_features_of_stack_loss(student, rng):
    """Finds what matters in Brownlee's stack loss data"""
    df = STACK_LOSS.sample(frac=1, random_state=rng, ignore_index=True)
    assert student.significant_features(df, "stack_loss", 0.05) == close_to({"air_flow", "water_temp"})


@pytest.mark.weight(0.25)
def test_significant_features_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.significant_features.changes_arguments(study(rng, 0.05, [2, 0.2]), "crop", 0.05), (
        "df.pop and inplace=True alter the caller's frame."
    )


@pytest.mark.weight(2)
def test_coverage_of_simulated_intervals(student, reference, rng):
    """Counts misses on both sides"""
    truth = rng.uniform(3, 9)
    errors = rng.permutation([-3.1, 2.7, 0.3, 0.6, *rng.normal(0, 1, rng.size(1, 90))])
    intervals = truth + errors[:, None] + [-1.645, 1.645]
    assert student.coverage(intervals, truth) == close_to(reference.coverage(intervals, truth))


def test_coverage_includes_the_ends(student, reference, rng):
    """Counts an interval that ends exactly at the truth"""
    truth = float(rng.integers(5, 50))
    ends = [[0, 2], [-3, 0], [1, 4]] + [[-1, 2]] * rng.size(1, 9)
    intervals = truth + rng.permutation(ends)
    assert student.coverage(intervals, truth) == close_to(reference.coverage(intervals, truth))
