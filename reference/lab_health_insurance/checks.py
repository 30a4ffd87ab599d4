import numpy as np
import pandas as pd
import pytest

from grader import close_to


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q1_bars(reference, plots):
    "The bars show the four means, whatever the plans are called"
    means = close_to(reference.people.groupby("pays")["visits"].mean().tolist(), atol=0.01, ordered=False)
    drawn = [[y for mark in plot.marks if mark.kind == "bars" for y in mark.y] for plot in plots.student]
    assert any(heights == means for heights in drawn), "Draw an upright bar for each plan's mean."


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_example(student):
    "(2, 4, 6) against (0, 1, 2) gives 1.897"
    assert student.imbalance(pd.Series([2.0, 4, 6]), pd.Series([0.0, 1, 2])) == close_to(1.897, atol=1e-3)


def test_q2_unequal_groups(student, reference):
    "Is right for groups of different sizes"
    a, b = pd.Series([1.0, 2, 4, 9]), pd.Series([3.0, 8, 5, 7, 12, 6, 6])
    assert student.imbalance(a, b) == close_to(reference.imbalance(a, b))


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_is_inside(student):
    "The effect is inside its interval"
    low, high = student.interval
    assert low < student.effect < high


def test_q3_effect(student, reference):
    "The effect is free less costly"
    assert student.effect == close_to(reference.effect, atol=1e-3)


def test_q3_interval(student, reference):
    "The interval allows for unequal variances"
    assert list(student.interval) == close_to(list(reference.interval), atol=2e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_has_each_shuffle(student):
    "There are 300 differences"
    assert np.shape(student.null_effects) == (300,)


def test_q4_null(student, reference):
    "They vary as the differences of shuffled groups do"
    effects = np.asarray(student.null_effects, float)
    spread = reference.pooled.std() * np.sqrt(1 / len(reference.free) + 1 / len(reference.costly))
    # Each bound is six standard errors wide.
    assert effects.mean() == close_to(0, atol=0.35 * spread)
    assert effects.std() == close_to(spread, rtol=0.25)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_is_a_share(student):
    "It is between 0 and 1"
    assert 0 < student.chance_more < 1


def test_q5_share(student, reference):
    "It is the share of pairs in which free has more visits"
    assert student.chance_more == close_to(reference.chance_more, atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_is_shrunk(student):
    "The rate is between the mean and 20"
    assert 3.5 < student.rate_after_20 < 20


def test_q6_rate(student, reference):
    "The prior and the rate follow from the mean and the variance"
    assert student.beta == close_to(reference.beta, rtol=1e-3)
    assert student.alpha == close_to(reference.alpha, rtol=1e-3)
    assert student.rate_after_20 == close_to(reference.rate_after_20, rtol=1e-3)
