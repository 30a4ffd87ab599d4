import numpy as np
import pytest

from grader import close_to, same_plot


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q1_points(plots):
    "The points show murder against single"
    assert plots.student == same_plot(plots.reference, extras=True)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_is_inside(student):
    "The coefficient is inside its interval"
    low, high = np.ravel(student.grad_interval)
    assert low < student.grad_slope < high


def test_q2_slope(student, reference):
    "The coefficient is that of the model with four predictors"
    assert student.grad_slope == close_to(reference.grad_slope, atol=1e-3)


def test_q2_interval(student, reference):
    "The interval is the 95% one"
    assert np.ravel(student.grad_interval) == close_to(np.ravel(reference.grad_interval), atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_is_a_row(student):
    "The outlier is the name of a row"
    assert student.outlier in student.states.index


def test_q3_leverage(student, reference):
    "It is the row with the largest leverage"
    assert student.outlier == reference.outlier
    assert student.top_leverage == close_to(reference.top_leverage, atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_has_fifty(student):
    "Fifty rows are left"
    assert len(student.fifty) == 50


def test_q4_significant(student, reference):
    "The right row is gone, and the list has the predictors that stay significant"
    assert student.fifty["murder"].sum() == close_to(reference.fifty["murder"].sum())
    assert sorted(student.significant) == close_to(sorted(reference.significant))


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_is_positive(student):
    "A squared error is positive"
    assert student.mse_four > 0


def test_q5_errors(student, reference):
    "Gives the mean error of five folds in order"
    assert student.mse_single == close_to(reference.mse_single, rtol=1e-4)
    assert student.mse_four == close_to(reference.mse_four, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_has_five(student):
    "There is an error for each alpha"
    assert len(student.errors) == 5


def test_q6_errors(student, reference):
    "The errors are those of the five models, and the best is chosen"
    assert np.ravel(student.errors) == close_to(reference.errors, rtol=1e-4)
    assert student.best_alpha == close_to(reference.best_alpha)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q7_line(plots):
    "The line shows the errors against alpha, on a log scale"
    assert plots.student == same_plot(plots.reference, extras=True, rtol=1e-4)
