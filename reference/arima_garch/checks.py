from pathlib import Path

import numpy as np
import pytest

from grader import close_to

# Yearly sunspot numbers, 1900-2008 (US National Geophysical Data Center). Public domain; from statsmodels.
SUNSPOTS = np.loadtxt(Path(__file__).with_name("sunspots.csv"), delimiter=",", skiprows=1)[:, 1]


def wandering(rng, shortest):
    return rng.integers(10, 30) + rng.normal(0, 3, rng.size(shortest, 50)).cumsum()


def sunspots(rng):
    return SUNSPOTS[rng.integers(50) :][: rng.size(8, 59)]


def garch_constants(rng):
    return rng.uniform(0.1, 0.6), rng.uniform(0.05, 0.2), rng.uniform(0.5, 0.75)


@pytest.mark.parametrize("d", [0, 1, 2, 3])
def test_difference_of_each_order(student, reference, rng, d):
    """Differences 0, 1, 2 and 3 times"""
    x = wandering(rng, 5)
    assert student.difference(x, d) == close_to(reference.difference(x, d))


@pytest.mark.parametrize("series", [lambda rng: wandering(rng, 6), sunspots], ids=["drawn", "sunspots"])
def test_acf_of_series(student, reference, rng, series):
    """Gives the autocorrelations of a random walk and of real sunspot numbers"""
    arguments = series(rng), rng.size(2, 12)
    assert student.acf(*arguments) == close_to(reference.acf(*arguments))


@pytest.mark.weight(0.25)
def test_acf_leaves_its_arguments(student, rng):
    """Leaves the series unchanged"""
    assert not student.acf.changes_arguments(wandering(rng, 6), 2)


@pytest.mark.parametrize("p", [1, 3])
def test_fit_ar_of_each_order(student, reference, rng, p):
    """Fits the constant and the lags, in order"""
    x = wandering(rng, 3 * p + 2)
    assert student.fit_ar(x, p) == close_to(reference.fit_ar(x, p), rtol=1e-6, atol=1e-7)


def test_fit_ar_to_sunspots(student, reference, rng):
    """Fits the cycle in real sunspot numbers"""
    x = sunspots(rng)
    assert student.fit_ar(x, 2) == close_to(reference.fit_ar(x, 2), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(("p", "d", "q"), [(2, 0, 0), (0, 0, 2), (0, 1, 0), (1, 1, 1), (2, 1, 3), (3, 0, 2)])
def test_arima_forecast_of_each_order(student, reference, rng, p, d, q):
    """Forecasts AR, MA, random-walk and mixed models"""
    x = wandering(rng, 4)
    model = rng.uniform(1, 3), rng.uniform(-0.5, 0.5, p), rng.uniform(0.1, 0.8, q), d
    arguments = x, rng.normal(0, 2, len(x) - d), *model, rng.size(2, 8)
    assert student.arima_forecast(*arguments) == close_to(reference.arima_forecast(*arguments))


@pytest.mark.parametrize("spread", [1, 4])
def test_garch_variance_of_shocks(student, reference, rng, spread):
    """Follows calm and stormy series of shocks"""
    arguments = rng.normal(0, spread, rng.size(4, 40)), *garch_constants(rng), rng.uniform(2, 5)
    assert student.garch_variance(*arguments) == close_to(reference.garch_variance(*arguments))


@pytest.mark.parametrize("start", [(0.02, 0.2), (15, 30)])
def test_garch_forecast_from_either_side(student, reference, rng, start):
    """Tends to the long-run variance, from below and from above"""
    arguments = rng.uniform(*start), *garch_constants(rng), rng.size(3, 20)
    assert student.garch_forecast(*arguments) == close_to(reference.garch_forecast(*arguments))
