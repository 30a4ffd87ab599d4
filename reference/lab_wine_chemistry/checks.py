import numpy as np
import pytest

from grader import close_to, up_to_sign

# The ratio of a deviation that divides by n to one that divides by n - 1 is 0.997.
EITHER_DEVIATION = 0.004


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_is_a_column(student):
    "The share is between 0 and 1, and loudest names a column"
    assert 0 < student.raw_share <= 1
    assert student.loudest in student.wines.columns


def test_q1_component(student, reference):
    "Both describe the first component of the raw table"
    assert student.raw_share == close_to(reference.raw_share, atol=1e-4)
    assert student.loudest == reference.loudest


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_shape(student):
    "The table keeps its shape"
    assert np.shape(student.scaled) == (178, 13)


def test_q2_scaled(student, reference):
    "Each column is standardised"
    assert np.asarray(student.scaled) == close_to(reference.scaled, rtol=EITHER_DEVIATION, atol=1e-6)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_shape(student):
    "Each wine has two scores"
    assert np.shape(student.scores) == (178, 2)


def test_q3_scores(student, reference):
    "The scores are on the first two components, with either sign"
    assert np.asarray(student.scores) == up_to_sign(reference.scores, rtol=EITHER_DEVIATION, atol=1e-4)


def test_q3_needed(student, reference):
    "It is the fewest components that reach 80%"
    assert student.needed == close_to(reference.needed)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q4_points(student, plots):
    "The points are your own scores"
    drawn = [
        np.vstack([np.column_stack([mark.x, mark.y]) for mark in plot.marks if mark.kind == "points"])
        for plot in plots.student
        if "points" in plot.kinds
    ]
    assert drawn, "Draw the wines as points."
    scores = np.asarray(student.scores).tolist()
    assert any(points.tolist() == close_to(scores, ordered=False) for points in drawn), (
        "Draw the first column of scores across, and the second up."
    )


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_has_no_gap(student):
    "All 178 values are there"
    assert np.isfinite(np.ravel(student.mean_filled)).sum() == 178


def test_q5_filled(student, reference):
    "The gaps hold the mean of the values that are left"
    assert np.ravel(student.mean_filled) == close_to(np.ravel(reference.mean_filled), rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_has_each(student):
    "There are 57 estimates"
    assert np.size(student.estimates) == 57


def test_q6_estimates(student, reference):
    "They come from a regression on the rows that have proline"
    assert np.ravel(student.estimates) == close_to(reference.estimates, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_are_ratios(student):
    "Both ratios are between 0.5 and 2"
    assert 0.5 < student.ratio_high < 2
    assert 0.5 < student.ratio_rest < 2


def test_q7_ratios(student, reference):
    "Each is its group's median of estimate over truth"
    assert student.ratio_high == close_to(reference.ratio_high, rtol=1e-4)
    assert student.ratio_rest == close_to(reference.ratio_rest, rtol=1e-4)
