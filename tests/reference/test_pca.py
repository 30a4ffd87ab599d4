import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import zscore
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from reference.pca import solution

X, y = load_iris(return_X_y=True)
Z = zscore(X, ddof=1)


def test_axes_and_scores_of_iris_match_scikit_learn():
    values, vectors = solution.pca_fit(X)
    model = PCA().fit(Z)
    signs = np.sign(np.diag(model.components_ @ vectors))
    assert_allclose(values, [2.918498, 0.914030, 0.146757, 0.020715], atol=1e-6)
    assert_allclose(vectors * signs, model.components_.T)
    assert_allclose(solution.pca_scores(X, 2) * signs[:2], model.transform(Z)[:, :2])


@pytest.mark.parametrize("share", [0.7, 0.75, 0.96, 0.999])
def test_components_needed_matches_scikit_learn(share):
    sdev = np.sqrt(PCA().fit(Z).explained_variance_)
    assert solution.components_needed(sdev, share) == PCA(share).fit(Z).n_components_


def test_unscale_recovers_the_fit_to_raw_columns():
    scaled, raw = LinearRegression().fit(Z, y), LinearRegression().fit(X, y)
    found = solution.unscale(scaled.intercept_, scaled.coef_, X.mean(axis=0), X.std(axis=0, ddof=1))
    assert_allclose(found, [raw.intercept_, *raw.coef_])


@pytest.mark.parametrize("k", [1, 2, 4])
def test_pcr_predicts_as_a_pipeline_does(k):
    theta = solution.pcr_fit(X, y, k)
    expected = make_pipeline(StandardScaler(), PCA(k), LinearRegression()).fit(X, y).predict(X)
    assert_allclose(theta[0] + X @ theta[1:], expected)
