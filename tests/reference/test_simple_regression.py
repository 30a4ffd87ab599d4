from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import mean_squared_error

from reference.simple_regression import solution

ANSCOMBE = pd.read_csv(Path(solution.__file__).with_name("anscombe.csv"))
# NIST's Norris data, as shipped with scipy.
Y, X = np.loadtxt(files("scipy.stats") / "tests/data/nist_linregress/Norris.dat", skiprows=60, unpack=True)


def test_standard_units_agree_with_scipy():
    assert_allclose(solution.standard_units(X), stats.zscore(X))


def test_norris_gives_the_certified_line_and_r_squared():
    assert_allclose(solution.fit_line(X, Y), [-0.262323073774029, 1.00211681802045], rtol=1e-10)
    assert solution.correlation(X, Y) ** 2 == pytest.approx(0.999993745883712, rel=1e-12)


def test_a_falling_line_agrees_with_scipy():
    y = -np.sqrt(Y)
    fit = stats.linregress(X, y)
    assert_allclose(solution.fit_line(X, y), [fit.intercept, fit.slope])
    assert solution.correlation(X, y) == pytest.approx(fit.rvalue)


def test_a_constant_x_has_no_line():
    with pytest.raises(ValueError, match="constant"):
        solution.fit_line(np.full(len(Y), 0.1), Y)


def test_graph_of_averages_agrees_with_binned_means():
    x = np.arange(len(Y))[::-1] % 5
    graph = solution.graph_of_averages(x, Y)
    assert list(graph.index) == [0, 1, 2, 3, 4]
    assert_allclose(graph, stats.binned_statistic(x, Y, bins=np.arange(6) - 0.5).statistic)


def test_loss_surface_agrees_with_scikit_learn():
    intercepts, slopes = np.array([-1.0, 2.0]), np.array([0.5, 1.0, 3.0])
    expected = [[mean_squared_error(Y, a + b * X) for b in slopes] for a in intercepts]
    assert_allclose(solution.loss_surface(X, Y, intercepts, slopes), expected)


@pytest.mark.parametrize(
    ("column", "published", "within"),
    [
        ("mean_x", 9, 1e-12),
        ("var_x", 11, 1e-12),
        ("mean_y", 7.5, 0.005),
        ("var_y", 4.125, 0.003),
        ("r", 0.816, 0.001),
        ("intercept", 3, 0.005),
        ("slope", 0.5, 0.0005),
    ],
)
def test_anscombes_four_sets_share_the_published_summary(column, published, within):
    assert_allclose(solution.quartet_summary(ANSCOMBE)[column], [published] * 4, rtol=0, atol=within)


def test_largest_residuals_agree_with_scipy():
    summary = solution.quartet_summary(ANSCOMBE)
    for label, points in ANSCOMBE.groupby("set"):
        fit = stats.linregress(points["x"], points["y"])
        largest = max(abs(points["y"] - fit.intercept - fit.slope * points["x"]))
        assert summary.loc[label, "max_residual"] == pytest.approx(largest)
