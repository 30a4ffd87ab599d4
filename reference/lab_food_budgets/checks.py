import numpy as np
import pytest

from grader import close_to, same_plot


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q1_points(plots):
    "The points show food against income"
    assert plots.student == same_plot(plots.reference, extras=True)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_are_amounts(student):
    "Both guesses are within the range of food"
    assert 242 < student.best_squared < 2033
    assert 242 < student.best_absolute < 2033


def test_q2_guesses(student, reference):
    "Each guess minimises its loss"
    assert student.best_squared == close_to(reference.best_squared, rtol=1e-3)
    assert student.best_absolute == close_to(reference.best_absolute, rtol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_is_plausible(student):
    "Some of each extra franc, but not all, goes on food"
    assert 0 < student.slope < 1


def test_q3_line(student, reference):
    "The line has the least squared error"
    assert student.slope == close_to(reference.slope, rtol=1e-4)
    assert student.intercept == close_to(reference.intercept, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q4_residuals(student, reference):
    "The residuals are observed less predicted"
    assert np.ravel(student.residuals) == close_to(np.ravel(reference.residuals), atol=0.5)


def test_q4_points(plots):
    "The points show the residuals against income"
    assert plots.student == same_plot(plots.reference, extras=True, atol=0.5)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_is_plausible(student):
    "The slope is between 0 and 1"
    assert 0 < student.robust_slope < 1


def test_q5_loss(student, reference):
    "No line has a smaller mean absolute error"
    income, food = reference.homes["income"], reference.homes["food"]
    mine, least = (
        abs(food - each.robust_intercept - each.robust_slope * income).mean() for each in (student, reference)
    )
    assert mine <= 1.001 * least, "Another line has a smaller mean absolute error."


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_is_plausible(student):
    "The elasticity is between 0 and 2"
    assert 0 < student.elasticity < 2


def test_q6_elasticity(student, reference):
    "It is the slope on logs of both columns"
    assert student.elasticity == close_to(reference.elasticity, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_are_in_francs(student):
    "Each error is between 10 and 1,000 francs"
    assert 10 < student.rmse_constant < 1000
    assert 10 < student.rmse_line < 1000
    assert 10 < student.rmse_logs < 1000


@pytest.mark.parametrize("name", ["rmse_constant", "rmse_line", "rmse_logs"])
def test_q7_error(student, reference, name):
    "Each model is fitted on train and scored on test"
    assert getattr(student, name) == close_to(getattr(reference, name), rtol=1e-4)
