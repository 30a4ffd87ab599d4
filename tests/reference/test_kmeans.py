import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.vq import kmeans2, vq
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import calinski_harabasz_score

from reference.kmeans import solution

X = np.random.default_rng(0).normal(size=(60, 3))
init = X[:4]


def test_one_round_matches_scipy():
    labels = solution.assign(X, init)
    assert_array_equal(labels, vq(X, init)[0])
    assert_allclose(solution.update_centers(X, labels, init), kmeans2(X, init, iter=1, minit="matrix")[0])


def test_a_whole_run_and_its_sums_match_scikit_learn():
    model = KMeans(4, init=init, n_init=1, tol=0).fit(X)
    centers, labels = solution.kmeans(X, init)
    assert_allclose(centers, model.cluster_centers_)
    assert_array_equal(labels, model.labels_)
    within, between = solution.sums_of_squares(X, labels)
    assert within == pytest.approx(model.inertia_)
    assert (between / 3) / (within / 56) == pytest.approx(calinski_harabasz_score(X, labels))


def test_elbow_curve_reaches_the_known_optima_of_iris():
    curve = solution.elbow_curve(load_iris().data, [1, 3], 20, np.random.default_rng(0))
    assert_allclose(curve, [681.3706, 78.851441])
