import numpy as np
import pytest

from grader import close_to

from .solution import huber_loss

# Ammonia lost by a plant on 21 days, from Brownlee (1965), as distributed with statsmodels. Public domain.
STACK_LOSS = np.array([42.0, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15])


def predictions(rng):
    """Misses of both signs, of which some are below 1.5 in size and some above 4."""
    misses = np.append(rng.uniform([-1.4, 0.3, -9, 4], [-0.3, 1.4, -4, 9]), rng.normal(0, 3, rng.size(0, 40)))
    y = rng.normal(20, 5, len(misses))
    return y, y - rng.permutation(misses)


def skewed(rng, n):
    """Unsorted values whose mean is well above both middle values."""
    outliers = max(1, n // 5)
    return rng.permutation(np.append(rng.uniform(1, 5, n - outliers), rng.uniform(35, 48, outliers)))


def huber(y, theta, delta):
    return huber_loss(y, np.full(len(y), theta), delta)


@pytest.mark.parametrize("kind", ["mse", "rmse", "mae"])
def test_average_loss_of_each_kind(student, reference, rng, kind):
    """Gives the MSE, the RMSE and the MAE"""
    y, pred = predictions(rng)
    assert student.average_loss(y, pred, kind) == close_to(reference.average_loss(y, pred, kind))


@pytest.mark.weight(3)
def test_huber_loss_of_small_and_large_misses(student, reference, rng):
    """Uses the right formula for each miss, on either side"""
    problem = *predictions(rng), rng.uniform(1.5, 3.9)
    assert student.huber_loss(*problem) == close_to(reference.huber_loss(*problem))


def test_huber_loss_with_a_large_delta(student, rng):
    """Is half the MSE when no miss exceeds delta"""
    y, pred = predictions(rng)
    assert student.huber_loss(y, pred, 100.0) == close_to(np.mean((y - pred) ** 2) / 2)


@pytest.mark.parametrize("kind", ["mse", "rmse"])
def test_best_constant_for_squared_loss(student, rng, kind):
    """Minimises the MSE and the RMSE"""
    y = skewed(rng, rng.size(5, 40))
    assert student.best_constant(y, kind) == close_to(y.mean())


@pytest.mark.parametrize("extra", [0, 1])
def test_best_constant_for_absolute_loss(student, rng, extra):
    """Minimises the MAE, for even and odd n"""
    y = skewed(rng, 2 * rng.size(2, 20) + extra)
    theta = student.best_constant(y, "mae")
    low, high = np.sort(y)[[(len(y) - 1) // 2, len(y) // 2]]
    assert np.ndim(theta) == 0 and low - 1e-8 <= theta <= high + 1e-8, (
        "The MAE is least at the middle value of y or, for even n, between the middle two."
    )


@pytest.mark.weight(0.5)
def test_best_constant_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    y = np.sort(skewed(rng, rng.size(5, 40)))[::-1]
    assert not student.best_constant.changes_arguments(y, "mae"), (
        "y.sort() reorders the caller's array; np.sort(y) makes a copy."
    )


def assert_least_huber_loss(theta, y, delta, best):
    assert np.ndim(theta) == 0, "Return one number, theta."
    assert huber(y, theta, delta) <= huber(y, best, delta) + 1e-4, (
        "Another constant has a lower Huber loss: at yours, the misses clipped to ±delta do not average 0."
    )


@pytest.mark.weight(3)
@pytest.mark.parametrize("side", [1, -1])
def test_fit_huber_constant_with_outliers(student, reference, rng, side):
    """Reaches the least loss, with outliers above or below"""
    while True:
        y, delta = side * skewed(rng, rng.size(5, 40)), rng.uniform(2, 4)
        # Neither the median nor a single step from it may be good enough.
        start = np.median(y)
        if abs(np.clip(y - start, -delta, delta).mean()) > 0.3:
            break
    assert_least_huber_loss(
        student.fit_huber_constant(y, delta), y, delta, reference.fit_huber_constant(y, delta)
    )


def test_fit_huber_constant_far_from_any_start(student, reference, rng):
    """Reaches a minimum that is far from 0, from the mean and from the median"""
    count, delta = rng.size(2, 3), rng.uniform(8, 10)
    y = rng.permutation([*rng.uniform(1, 3, count + 1), *rng.uniform(45, 50, count)])
    best = reference.fit_huber_constant(y, delta)
    assert_least_huber_loss(student.fit_huber_constant(y, delta), y, delta, best)


def test_fit_huber_constant_on_stack_loss(student, reference, rng):
    """Reaches the least loss on Brownlee's stack loss data"""
    y, delta = rng.permutation(STACK_LOSS), rng.uniform(10, 14)
    best = reference.fit_huber_constant(y, delta)
    assert_least_huber_loss(student.fit_huber_constant(y, delta), y, delta, best)


def test_fit_huber_constant_with_a_flat_minimum(student, rng):
    """Stops anywhere on a flat minimum"""
    half = rng.size(3, 10)
    y = rng.permutation([*rng.uniform(2, 4, half), *rng.uniform(8, 9, half - 1), rng.uniform(45, 50)])
    assert_least_huber_loss(student.fit_huber_constant(y, 1.0), y, 1.0, 6.0)


@pytest.mark.parametrize("thetas", [(-4, -2), (11, 15)])
def test_risk_parts_of_a_distribution(student, reference, rng, thetas):
    """Splits the risk of a constant that is too low or too high"""
    count = rng.size(3, 8)
    probs = rng.permutation(
        1 + rng.multinomial(40 - count, np.full(count, 1 / count)) + 60 * np.eye(count)[0]
    )
    problem = rng.uniform(0, 9, count), probs / 100, rng.uniform(*thetas)
    assert student.risk_parts(*problem) == close_to(reference.risk_parts(*problem))


@pytest.mark.parametrize("extra", [0, 2])
def test_empirical_risk_of_candidates(student, reference, rng, extra):
    """Gives one risk for each candidate, whether or not there are as many as data points"""
    n = rng.size(3, 20)
    sample, thetas = rng.normal(10, 3, n), rng.uniform(4, 16, n + extra)
    assert student.empirical_risk(sample, thetas) == close_to(reference.empirical_risk(sample, thetas))


@pytest.mark.weight(0.5)
def test_empirical_risk_of_whole_candidates(student, reference, rng):
    """Keeps the fractions when the candidates are integers"""
    sample, thetas = rng.normal(10, 3, rng.size(3, 20)), rng.integers(4, 12) + np.arange(2)
    assert student.empirical_risk(sample, thetas) == close_to(reference.empirical_risk(sample, thetas))
