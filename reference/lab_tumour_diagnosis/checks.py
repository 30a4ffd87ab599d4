import numpy as np
import pandas as pd
import pytest

from grader import at_least, close_to, same_plot

from ..datasets import tumours


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_is_a_share(student):
    "The baseline is between 0 and 1"
    assert 0 < student.baseline < 1


def test_q1_baseline(student, reference):
    "It is the share of the commoner diagnosis"
    assert student.baseline == close_to(reference.baseline, rtol=1e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q2_points(plots):
    "The points show the two measurements"
    assert plots.student == same_plot(plots.reference, extras=True)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_are_accuracies(student):
    "Both accuracies are between 0.5 and 1"
    assert 0.5 < student.knn_raw <= 1
    assert 0.5 < student.knn_scaled <= 1


def test_q3_accuracies(student, reference):
    "They are cross-validated, without and with scaling"
    # Pooling the folds, in place of averaging them, moves the fourth decimal.
    assert student.knn_raw == close_to(reference.knn_raw, atol=5e-4)
    assert student.knn_scaled == close_to(reference.knn_scaled, atol=5e-4)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_shape(student):
    "Each patient has one risk"
    assert np.shape(student.risk) == (426,)


def test_q4_risks(student, reference):
    "Each is the probability of malignant, from a fit without that patient"
    # Solvers stop at slightly different coefficients.
    assert np.asarray(student.risk) == close_to(reference.risk, atol=0.02)
    assert student.auc == close_to(reference.auc, atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_example(student):
    "One miss and one false alarm cost 10"
    assert student.total_cost(np.array([1, 1, 0, 0]), np.array([0.9, 0.3, 0.5, 0.1]), 0.5) == close_to(10)


def test_q5_other_patients(student, reference):
    "Is right for other patients and thresholds"
    labels, risks = np.array([1, 0, 0, 1, 0, 1, 0]), np.array([0.25, 0.25, 0.7, 0.1, 0.4, 0.8, 0.05])
    for threshold in (0.25, 0.75):
        expected = reference.total_cost(labels, risks, threshold)
        assert student.total_cost(labels, risks, threshold) == close_to(expected)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q6_costs(student, reference, plots):
    "The line shows the cost of your own risks at each threshold"
    risk, labels = np.asarray(student.risk), np.asarray(reference.y)
    costs = [np.where(risk >= each, 1 - labels, 9 * labels).sum() for each in reference.thresholds]
    assert np.ravel(student.costs) == close_to(costs)
    lines = [mark for plot in plots.student for mark in plot.marks if mark.kind == "line"]
    assert any([line.x, line.y] == close_to([reference.thresholds, costs]) for line in lines), (
        "Draw a line with the thresholds across and the costs up."
    )


@pytest.mark.public
@pytest.mark.weight(0)
def test_q7_predicts(student):
    "The model is fitted, and gives each patient a diagnosis"
    assert np.size(student.model.predict(student.X.head())) == 5


def test_q7_accuracy(student, reference, predictions, credit):
    "It diagnoses the patients who were held back"
    measurements, is_benign = tumours()
    held_back, labels = pd.DataFrame(measurements[::4], columns=reference.X.columns), 1 - is_benign[::4]
    accuracy = np.mean(predictions(student.model.predict(held_back), labels) == labels)
    credit(at_least(accuracy, {0.88: 0.5, 0.95: 1}))
