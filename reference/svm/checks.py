import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from grader import close_to

from ..inputs import overlapping_classes


def weights(rng):
    """Of both signs, and with a length well above 1."""
    w = rng.uniform(1.5, 4, rng.size(2, 5))
    w[rng.integers(len(w))] *= -1
    return w


def plane_and_points(rng):
    """On each side there are points beyond the margin, inside it, and far on the wrong side."""
    w, b = weights(rng), rng.choice([-1, 1]) * rng.uniform(3, 6)
    extra = rng.size(0, 30)
    y = np.array([1, -1, 1, -1, 1, -1, *rng.choice([-1, 1], extra)])
    safety = np.array([2.5, 3.5, 0.4, 0.6, -2.5, -3.5, *rng.normal(1, 2, extra)])
    X = rng.normal(0, 2, (len(y), len(w)))
    X[:, 0] = ((y * safety - b - X[:, 1:] @ w[1:]) / w[0]).round(2)
    order = rng.permutation(len(y))
    return X[order], y[order], w, b


def points_with_scores(rng, scores):
    """Whole numbers and quarters, so that every way of working out the scores is exact."""
    w, b = np.array([1.0, rng.integers(2, 6)]), float(rng.integers(2, 9))
    second = rng.integers(-9, 10, len(scores))
    return np.column_stack([scores - b - w[1] * second, second]), w, b


def assert_predicts_alike(student, reference, X, y, C, kernel, new):
    right = reference.fit_scaled_svm(X, y, C, kernel)
    # Next to the boundary, the solver's last digits could decide the label.
    new = new[np.abs(right.decision_function(new)) > 0.05]
    assert student.fit_scaled_svm(X, y, C, kernel).predict(new) == close_to(right.predict(new))


@pytest.mark.weight(2)
def test_linear_classify_on_both_sides(student, reference, rng):
    """Labels points on both sides of the plane"""
    X, _, w, b = plane_and_points(rng)
    X = X[np.abs(X @ w + b) > 1e-6]
    assert student.linear_classify(X, w, b) == close_to(reference.linear_classify(X, w, b))


def test_linear_classify_on_the_plane(student, rng):
    """Gives +1 to a point that lies on the plane"""
    scores = rng.permutation([0, 0.25, -0.25, *rng.integers(-2, 3, rng.size(0, 9))])
    X, w, b = points_with_scores(rng, scores)
    assert student.linear_classify(X, w, b) == close_to([-1 if score < 0 else 1 for score in scores])


@pytest.mark.parametrize("scale", [1, 0.1])
def test_margin_width_of_planes(student, reference, rng, scale):
    """Measures narrow and wide margins"""
    w = scale * weights(rng)
    assert student.margin_width(w) == close_to(reference.margin_width(w))


def test_svm_objective_with_equal_costs(student, reference, rng):
    """Adds the penalty on the weights to C times the hinge losses"""
    arguments = *plane_and_points(rng), rng.uniform(2, 9)
    assert student.svm_objective(*arguments) == close_to(reference.svm_objective(*arguments))


def test_svm_objective_with_unequal_costs(student, reference, rng):
    """Weights each row's hinge loss by its cost"""
    X, y, w, b = plane_and_points(rng)
    arguments = X, y, w, b, rng.uniform(0.1, 0.8), rng.uniform(2, 9, len(y))
    assert student.svm_objective(*arguments) == close_to(reference.svm_objective(*arguments))


def test_support_indices_with_overlap(student, reference, rng):
    """Finds the points inside the margin and those on the wrong side"""
    arguments = *plane_and_points(rng), 0.00123
    assert student.support_indices(*arguments) == close_to(reference.support_indices(*arguments))


@pytest.mark.parametrize("tol", [0.0, 0.5])
def test_support_indices_at_the_edge(student, rng, tol):
    """Includes points on the edge of the margin, or up to tol beyond it"""
    safety = rng.permutation([0.75, 1, 1.25, 1.5, 1.75, *rng.integers(0, 4, rng.size(0, 9))])
    y = rng.choice([-1, 1], len(safety))
    X, w, b = points_with_scores(rng, y * safety)
    assert student.support_indices(X, y, w, b, tol) == close_to(np.flatnonzero(safety <= 1 + tol))


@pytest.mark.parametrize("extra_rows", [0, 1])
def test_rbf_kernel_between_two_sets(student, reference, rng, extra_rows):
    """Compares each row of A with each row of B, for sets of equal and unequal size"""
    rows, columns = rng.size(2, 8), rng.size(2, 4)
    A, B = rng.normal(0, 1, (rows, columns)), rng.normal(1, 1, (rows + extra_rows, columns))
    gamma = rng.uniform(0.1, 0.4)
    assert student.rbf_kernel(A, B, gamma) == close_to(reference.rbf_kernel(A, B, gamma))


@pytest.mark.parametrize(("kernel", "C", "gap"), [("linear", 0.1, 1), ("rbf", 50.0, 0)])
def test_fit_scaled_svm_with_an_inflated_column(student, reference, rng, kernel, C, gap):
    """Uses C and the kernel, and is not swayed by a column's units"""
    X, y = overlapping_classes(rng, 9, 60)
    X += gap * y[:, None]  # Without a gap, a small C might put every row in the larger class.
    X[0, 1] += 15 * (1 - gap)  # With an outlier, scaling by the range is far from scaling by the SD.
    new = rng.uniform(-3, 5, (rng.size(8, 600), 2))
    assert_predicts_alike(student, reference, X * [1, 30] + 50, 2 * y - 1, C, kernel, new * [1, 30] + 50)


def test_fit_scaled_svm_on_tumours(student, reference, rng):
    """Classifies real tumours by their area and the shape of their outline"""
    # Breast Cancer Wisconsin (Diagnostic): Wolberg, Street and Mangasarian, UCI repository, CC BY 4.0.
    X, benign = load_breast_cancer(return_X_y=True)
    X, y = X[:, [3, 7]], 1 - 2 * benign
    rows = np.concatenate([rng.choice(np.flatnonzero(y == label), rng.size(4, 40)) for label in (1, -1)])
    assert_predicts_alike(student, reference, X[rows], y[rows], 2.0, "rbf", rng.choice(X, rng.size(8, 400)))
