import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor

from reference.ensembles import solution


def test_out_of_bag_share_is_near_one_over_e():
    drawn, out_of_bag = solution.bootstrap_indices(20_000, np.random.default_rng(0))
    assert len(drawn) == 20_000
    assert list(out_of_bag) == sorted(set(range(20_000)) - set(drawn))
    assert len(out_of_bag) / 20_000 == pytest.approx(0.368, abs=0.01)


def test_feature_subsets_are_uniform_and_of_the_stated_size():
    rng = np.random.default_rng(0)
    assert [len(set(solution.feature_subset(p, rng))) for p in (1, 2, 3, 4, 1023, 1024)] == [
        1,
        2,
        2,
        3,
        10,
        11,
    ]
    _, counts = np.unique(
        [sorted(solution.feature_subset(5, rng)) for _ in range(500)], axis=0, return_counts=True
    )
    assert len(counts) == 10
    assert stats.chisquare(counts).pvalue > 0.001


def test_aggregate_matches_scipy():
    preds = np.random.default_rng(0).integers(0, 4, (6, 30))
    assert_array_equal(solution.aggregate(preds, "classification"), stats.mode(preds).mode)
    assert_allclose(solution.aggregate(preds, "regression"), stats.describe(preds).mean)


@pytest.mark.parametrize(
    ("name", "loss"),
    [
        ("squared", lambda y, f: (y - f) ** 2 / 2),
        ("absolute", lambda y, f: np.abs(y - f)),
        ("logistic", lambda y, f: -stats.bernoulli.logpmf(y, stats.logistic.cdf(f))),
    ],
)
def test_pseudo_residuals_match_finite_differences(name, loss):
    y, f = np.array([1, 0, 1, 0]), np.array([-2.0, 0.3, 1.7, -0.4])
    assert_allclose(
        solution.pseudo_residuals(y, f, name), (loss(y, f - 1e-5) - loss(y, f + 1e-5)) / 2e-5, rtol=1e-6
    )


def test_boosting_matches_scikit_learn():
    X, X_new = np.random.default_rng(0).normal(size=(2, 60, 3))
    y = X[:, 0] - np.abs(X[:, 2])
    model = GradientBoostingRegressor(max_depth=1, n_estimators=12, learning_rate=0.3, random_state=0).fit(
        X, y
    )
    assert_allclose(solution.boost_predict(X, y, X_new, 12, 0.3), model.predict(X_new))
