import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import hinge_loss, pairwise
from sklearn.svm import SVC

from reference.svm import solution

rng = np.random.default_rng(0)
y = np.resize([1, -1], 40)
X = rng.normal(0.7 * y[:, None], 1, (40, 3))
fitted = SVC(kernel="linear", C=2, tol=1e-9).fit(X, y)
w, b = fitted.coef_[0], fitted.intercept_[0]


def test_labels_and_support_vectors_match_scikit_learn():
    assert_array_equal(solution.linear_classify(X, w, b), fitted.predict(X))
    assert_array_equal(solution.support_indices(X, y, w, b, 1e-4), np.sort(fitted.support_))


def test_margin_is_the_gap_between_two_lone_points():
    model = SVC(kernel="linear", C=1e6).fit([[0, 0], [3, 4]], [-1, 1])
    assert solution.margin_width(model.coef_[0]) == pytest.approx(5)


def test_objective_at_the_optimum_equals_the_dual():
    dual = np.abs(fitted.dual_coef_).sum() - w @ w / 2
    assert solution.svm_objective(X, y, w, b, 2) == pytest.approx(dual, rel=1e-5)


def test_costs_weight_the_hinge_loss():
    costs = np.linspace(1, 5, 40)
    loss = hinge_loss(y, fitted.decision_function(X), sample_weight=costs) * costs.sum()
    assert solution.svm_objective(X, y, w, b, 3, costs) == pytest.approx(w @ w / 2 + 3 * loss)


def test_kernel_matches_scikit_learn():
    assert_allclose(solution.rbf_kernel(X[:5], X[5:], 0.3), pairwise.rbf_kernel(X[:5], X[5:], gamma=0.3))


def test_pipeline_equals_an_svm_on_a_kernel_of_z_scores():
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    kernel = pairwise.rbf_kernel(Z, gamma=1 / 3)
    expected = SVC(kernel="precomputed", C=5).fit(kernel, y).decision_function(kernel)
    inflated = X * [1, 1000, 0.01]
    assert_allclose(
        solution.fit_scaled_svm(inflated, y, 5, "rbf").decision_function(inflated), expected, atol=0.01
    )
