from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from statsmodels.tools.eval_measures import aicc

from reference.model_selection import solution

CRIME = sm.datasets.statecrime.load_pandas().data.drop(columns="violent")
FEATURES = frozenset(CRIME.columns) - {"murder"}
X, Y = load_diabetes(return_X_y=True, scaled=False)


@cache
def fit(names):
    return sm.OLS(CRIME["murder"].to_numpy(), np.c_[np.ones(len(CRIME)), CRIME[sorted(names)]]).fit()


def test_likelihood_and_criteria_agree_with_statsmodels():
    full = fit(FEATURES)
    assert solution.gaussian_loglik(full.resid) == pytest.approx(full.llf)
    assert_allclose(
        solution.information_criteria(full.llf, 6, 51), [full.aic, aicc(full.llf, 51, 6), full.bic]
    )


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_stepwise_follows_statsmodels_aic(direction):
    path, unchanged = [frozenset() if direction == "forward" else FEATURES], set(FEATURES)
    while unchanged:
        unchanged.remove(name := min(unchanged, key=lambda name: fit(path[-1] ^ {name}).aic))
        path.append(path[-1] ^ {name})
    first_rise = np.flatnonzero(np.diff([fit(names).aic for names in path]) > 0)[0]
    assert solution.stepwise(CRIME, "murder", direction) == path[first_rise]


def test_the_quiz_quotes_the_errors_of_stack_loss():
    data = sm.datasets.stackloss.load_pandas()
    errors = [sm.OLS(data.endog, sm.add_constant(data.exog.iloc[:, :p])).fit().ssr for p in (1, 2, 3)]
    assert_allclose(errors, [319.1, 188.8, 178.8], atol=0.05)


@pytest.mark.parametrize("lam", [0, 3, 5000])
def test_ridge_agrees_with_scikit_learn(lam):
    ridge = Ridge(lam).fit(X, Y)
    assert_allclose(solution.ridge_fit(X, Y, lam), [ridge.intercept_, *ridge.coef_])


@pytest.mark.parametrize(("alpha", "l1_ratio"), [(5, 1), (25, 1), (30, 0.7), (90, 1)])
def test_lasso_support_agrees_with_a_bounded_search(alpha, l1_ratio):
    Z, y = stats.zscore(X), Y - Y.mean()

    def objective(parts):
        """Each slope is a positive part less a negative part, which makes the penalty smooth."""
        b = parts[:10] - parts[10:]
        resid, ridge = y - Z @ b, alpha * (1 - l1_ratio)
        slope = ridge * b - Z.T @ resid / len(y)
        value = np.mean(resid**2) / 2 + alpha * l1_ratio * parts.sum() + ridge * b @ b / 2
        return value, np.r_[slope, -slope] + alpha * l1_ratio

    parts = optimize.minimize(objective, np.zeros(20), jac=True, bounds=[(0, None)] * 20, tol=1e-13).x
    expected = np.flatnonzero(np.abs(parts[:10] - parts[10:]) > 1e-6)
    assert solution.lasso_support(X, Y, alpha, l1_ratio).tolist() == expected.tolist()
