import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial import distance
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from reference.knn import solution

rng = np.random.default_rng(0)
y = np.resize([0, 2, 5], 15)
X, queries = rng.normal(0.4 * y[:, None], 1, (15, 3)), rng.normal(1, 1, (30, 3))


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
@pytest.mark.parametrize("weights", [None, np.array([0.5, 0, 3])])
def test_minkowski_matches_scipy(p, weights):
    assert solution.minkowski(X[0], X[1], p, weights) == pytest.approx(
        distance.minkowski(X[0], X[1], p, weights)
    )


@pytest.mark.parametrize(("k", "p"), [(1, 2), (4, 2), (5, 1), (3, np.inf)])
def test_predictions_match_scikit_learn(k, p):
    expected = KNeighborsClassifier(k, p=p).fit(X, y).predict(queries)
    assert_array_equal(solution.knn_predict(X, y, queries, k, p), expected)


def test_leave_one_out_matches_scikit_learn():
    ks = [1, 4, 13]
    scores = [cross_val_score(KNeighborsClassifier(k), X, y, cv=LeaveOneOut()).mean() for k in ks]
    assert [solution.loo_accuracy(X, y, k) for k in ks] == pytest.approx(scores)
    assert solution.best_k(X, y, ks[::-1]) == ks[np.argmax(scores)]
