import numpy as np
import pytest
from matplotlib.cbook import boxplot_stats
from numpy.testing import assert_allclose
from scipy import signal, stats
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from statsmodels.datasets import engel

from reference.scaling_transforms import solution

budgets = engel.load_pandas().data.to_numpy()
X, income = np.insert(budgets, 1, 7, axis=1), budgets[:, 0]


def test_scaling_matches_scikit_learn():
    assert_allclose(solution.minmax_scale(X, -2, 3), MinMaxScaler((-2, 3)).fit_transform(X))
    train, test = X[:200], X[200:] + 1
    scaler = StandardScaler().fit(train)
    assert_allclose(np.vstack(solution.standardize(train, test)), scaler.transform(np.vstack([train, test])))


@pytest.mark.parametrize("k", [0.5, 1.5])
def test_outliers_are_those_of_a_box_plot(k):
    assert sorted(income[solution.iqr_outliers(income, k)]) == sorted(
        boxplot_stats(income, whis=k)[0]["fliers"]
    )


@pytest.mark.parametrize("lam", [-1, 0, 0.5, 2])
def test_box_cox_matches_scipy(lam):
    assert_allclose(solution.box_cox(income, lam), stats.boxcox(income, lam))


def test_best_lambda_is_beside_scipys_optimum():
    best = solution.best_lambda(income, np.arange(-200, 201) / 100)
    assert best == pytest.approx(stats.boxcox_normmax(income, method="mle"), abs=0.006)


def test_detrend_matches_scipy_and_undoes_inflation():
    t = np.arange(len(income))
    assert_allclose(solution.detrend(t, income), signal.detrend(income))
    assert_allclose(solution.detrend(t, income * 1.02**t, 90 * 1.02**t), income)
