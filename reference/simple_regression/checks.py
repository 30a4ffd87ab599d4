from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grader import close_to

from ..inputs import noisy_line

# The 44 points of F. J. Anscombe, "Graphs in Statistical Analysis" (1973). They have no formal licence.
ANSCOMBE = pd.read_csv(Path(__file__).with_name("anscombe.csv"), dtype={"x": float})


def several_sets(rng):
    """Shuffled rows of sets that are not listed in sorted order. In one, the largest residual is negative."""
    frames = []
    for label, outlier in zip("BCA"[: rng.size(2, 3)], (-90, 90, 0), strict=False):
        x, y = noisy_line(rng)
        y[np.argsort(x)[len(x) // 2]] += outlier
        frames.append(pd.DataFrame({"set": label, "x": x, "y": y}))
    df = pd.concat(frames)
    return df.iloc[[0, *1 + rng.permutation(len(df) - 1)]].reset_index(drop=True)


@pytest.mark.weight(3)
def test_standard_units_of_measurements(student, reference, rng):
    """Centres and rescales measurements"""
    x, _ = noisy_line(rng)
    assert student.standard_units(x) == close_to(reference.standard_units(x))


def test_standard_units_leaves_x_alone(student, rng):
    """Leaves its argument unchanged"""
    assert not student.standard_units.changes_arguments(noisy_line(rng)[0])


@pytest.mark.parametrize("direction", [1, -1])
def test_correlation_on_noisy_lines(student, reference, rng, direction):
    """Agrees on noisy lines that rise and that fall"""
    x, y = noisy_line(rng)
    y *= direction * np.sign(reference.correlation(x, y))
    assert student.correlation(x, y) == close_to(reference.correlation(x, y))


def test_correlation_of_unrelated_values(student, reference, rng):
    """Agrees when there is little or no relation"""
    x, y = rng.normal(10, 3, (2, rng.size(5, 60)))
    assert student.correlation(x, y) == close_to(reference.correlation(x, y))


@pytest.mark.weight(2)
def test_fit_line_on_noisy_lines(student, reference, rng):
    """Finds the least-squares line through noisy points"""
    x, y = noisy_line(rng)
    assert student.fit_line(x, y) == close_to(reference.fit_line(x, y))


def test_fit_line_through_exact_points(student, rng):
    """Recovers a falling line from points that lie on it"""
    x, _ = noisy_line(rng)
    intercept, slope = rng.uniform(1, 9), rng.uniform(-9, -2)
    assert student.fit_line(x, intercept + slope * x) == close_to((intercept, slope))


@pytest.mark.parametrize("sd_is_exact", [True, False])
def test_fit_line_with_constant_x(student, rng, sd_is_exact):
    """Raises ValueError when x is constant, even if its computed SD is not quite 0"""
    n = rng.size(3, 20) * 2 + 1
    constants = (np.full(n, tenths / 10) for tenths in rng.permutation(np.arange(1, 500)))
    x = next(x for x in constants if (x.std() == 0) == sd_is_exact)
    with pytest.raises(ValueError):
        student.fit_line(x, rng.normal(20, 5, n))


def test_graph_of_averages_with_repeated_x(student, reference, rng):
    """Averages y at each x, in increasing order of x"""
    x = np.array([9, 2, 9, 9, *rng.integers(1, 9, rng.size(2, 60))])
    y = rng.normal(20, 5, len(x))
    assert student.graph_of_averages(x, y) == close_to(reference.graph_of_averages(x, y))


@pytest.mark.parametrize("extra_slopes", [0, 1])
def test_loss_surface_on_grids(student, reference, rng, extra_slopes):
    """Gives the MSE of each line, on square and oblong grids"""
    x, y = noisy_line(rng)
    rows = rng.size(2, 6)
    grid = rng.uniform(0, 20, rows), rng.uniform(-5, 5, rows + extra_slopes)
    assert student.loss_surface(x, y, *grid) == close_to(reference.loss_surface(x, y, *grid))


@pytest.mark.parametrize(
    "columns", [["mean_x", "mean_y"], ["var_x", "var_y"], ["r", "intercept", "slope"], ["max_residual"]]
)
def test_quartet_summary_of_each_set(student, reference, rng, columns):
    """Gives each set's means, variances, line and largest residual"""
    df = several_sets(rng)
    summary, expected = student.quartet_summary(df), reference.quartet_summary(df)
    # Without these columns, the whole frames show best what is amiss.
    shown = columns if set(columns) <= set(summary) else slice(None)
    assert summary[shown] == close_to(expected[shown])


def test_quartet_summary_of_anscombes_quartet(student, reference, rng):
    """Summarises Anscombe's own four data sets"""
    df = ANSCOMBE.sample(frac=1, random_state=rng, ignore_index=True)
    summary, expected = student.quartet_summary(df), reference.quartet_summary(df)
    assert summary == close_to(expected)
