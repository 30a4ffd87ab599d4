import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

from reference.validation import solution

STACKLOSS = sm.datasets.stackloss.load_pandas()
X, Y = STACKLOSS.exog.to_numpy(), STACKLOSS.endog.to_numpy()


def test_random_split_is_a_partition_whose_sets_are_hypergeometric():
    rng = np.random.default_rng(0)
    splits = [solution.random_split(10, 0.39, 0.27, rng) for _ in range(600)]
    assert all(sorted(np.concatenate(split)) == list(range(10)) for split in splits)
    for part, size in [(1, 3), (2, 2)]:
        early = np.bincount([np.sum(split[part] < 5) for split in splits])
        assert stats.chisquare(early, 600 * stats.hypergeom(10, 5, size).pmf(range(size + 1))).pvalue > 0.001


def test_rotation_split_agrees_with_a_table():
    split = solution.rotation_split(12, ["train", "val", "train", "test", "train"])
    expected = {"train": [0, 2, 4, 5, 7, 9, 10], "val": [1, 6, 11], "test": [3, 8]}
    assert {label: rows.tolist() for label, rows in split.items()} == expected


@pytest.mark.parametrize(("n", "k"), [(10, 5), (11, 3), (23, 7), (4, 4)])
def test_folds_agree_with_scikit_learn(n, k):
    np.testing.assert_equal(solution.kfold_indices(n, k), list(KFold(k).split(range(n))))


def test_cross_val_mse_agrees_with_scikit_learn():
    scores = cross_val_score(Ridge(3), X, Y, cv=4, scoring="neg_mean_squared_error")
    assert solution.cross_val_mse(Ridge(3), X, Y, 4) == pytest.approx(-scores.mean())


def test_leave_one_out_agrees_with_press_residuals():
    press = sm.OLS(Y, sm.add_constant(X)).fit().get_influence().resid_press
    assert solution.cross_val_mse(LinearRegression(), X, Y, len(Y)) == pytest.approx(np.mean(press**2))


def test_selection_agrees_with_a_grid_search():
    train, val, test = (np.arange(start, len(Y), 3) for start in range(3))
    alphas = [0.01, 30, 3000]
    search = GridSearchCV(
        Ridge(), {"alpha": alphas}, cv=[(train, val)], scoring="neg_mean_squared_error", refit=False
    )
    best = search.fit(X, Y).best_params_["alpha"]
    error = mean_squared_error(Y[test], Ridge(best).fit(X[train], Y[train]).predict(X[test]))
    sets = [(X[rows], Y[rows]) for rows in (train, val, test)]
    name, mse = solution.select_then_test({str(alpha): Ridge(alpha) for alpha in alphas}, *sets)
    assert (name, mse) == (str(best), pytest.approx(error))
