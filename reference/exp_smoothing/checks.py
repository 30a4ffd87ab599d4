from pathlib import Path

import numpy as np
import pytest

from grader import close_to

from ..inputs import redrawn
from . import mistakes, solution

# Monthly temperature of the Pacific's surface off Peru, 1991-2010 (NOAA). Public domain; from statsmodels.
SEA = np.loadtxt(Path(__file__).with_name("elnino.csv"), delimiter=",", skiprows=1)[:, 1:].ravel()

both_kinds = pytest.mark.parametrize("kind", ["multiplicative", "additive"])


def trending(rng, n):
    return rng.integers(80, 120) + rng.integers(1, 4) * np.arange(n) + rng.normal(0, 4, n)


def constants(rng):
    """alpha, beta and gamma: all different, and none of them a half."""
    return rng.uniform(0.25, 0.4), rng.uniform(0.1, 0.2), rng.uniform(0.55, 0.7)


@pytest.mark.parametrize("bounds", [(0.1, 0.4), (0.6, 0.9)])
def test_ses_on_noisy_series(student, reference, rng, bounds):
    """Smooths with small and large alphas"""
    arguments = trending(rng, rng.size(4, 40)), rng.uniform(*bounds)
    assert student.ses(*arguments) == close_to(reference.ses(*arguments))


@pytest.mark.weight(0.5)
def test_ses_leaves_its_argument_alone(student, rng):
    """Returns the levels without writing them over the observations"""
    assert not student.ses.changes_arguments(trending(rng, rng.size(4, 40)), 0.3)


@pytest.mark.parametrize("direction", [1, -1])
def test_holt_on_trends(student, reference, rng, direction):
    """Follows rising and falling series"""
    arguments = trending(rng, rng.size(4, 40))[::direction].copy(), *constants(rng)[:2]
    assert student.holt(*arguments) == close_to(reference.holt(*arguments))


@pytest.mark.weight(3)
@both_kinds
def test_holt_winters_on_seasonal_series(student, reference, rng, kind):
    """Updates level, trend and season over several cycles"""
    L = rng.size(2, 7)
    n = L * rng.size(2, 5) + 1
    x = trending(rng, n) + np.resize(rng.integers(-20, 20, L), n)
    arguments = x, L, *constants(rng), kind
    assert student.holt_winters(*arguments) == close_to(reference.holt_winters(*arguments))


@both_kinds
def test_holt_winters_on_sea_temperatures(student, reference, rng, kind):
    """Smooths real monthly sea temperatures"""
    arguments = SEA[rng.integers(180) :][: rng.size(14, 60)], 12, *constants(rng), kind
    assert student.holt_winters(*arguments) == close_to(reference.holt_winters(*arguments))


@both_kinds
@pytest.mark.parametrize("cycles", [0, 2])
def test_hw_forecast_ahead(student, reference, rng, kind, cycles):
    """Forecasts within one cycle, and beyond it"""
    L = rng.size(3, 8)
    factors = rng.uniform(-9, 9, L) if kind == "additive" else rng.uniform(0.6, 1.4, L)
    arguments = rng.uniform(80, 120), rng.uniform(1, 4), factors, cycles * L + 2, kind
    assert student.hw_forecast(*arguments) == close_to(reference.hw_forecast(*arguments))


@pytest.mark.parametrize("noise", [1, 3])
def test_best_alpha_on_wandering_levels(student, reference, rng, noise):
    """Picks the alpha with the least squared one-step errors"""

    def draw():
        n = rng.size(6, 20)
        x = 50 + rng.normal(0, 2, n).cumsum() + rng.normal(0, noise, n)
        return x, rng.permutation(np.arange(10 + noise, 100, 10) / 100)

    def is_telling(x, grid):
        best = solution.best_alpha(x, grid)
        wrong = mistakes.absolute_errors(x, grid), mistakes.first_error_wraps(x, grid)
        # Most wrong methods drift to the largest alpha, where they could not be told apart.
        is_apart = noise == 1 or mistakes.sum_squared(x, grid) not in (best, grid.max())
        return grid.min() < best < grid.max() and best not in wrong and is_apart

    arguments = redrawn(draw, is_telling)
    assert student.best_alpha(*arguments) == close_to(reference.best_alpha(*arguments))
