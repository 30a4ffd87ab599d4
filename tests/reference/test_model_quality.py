import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import r2_score

from reference.model_quality import solution

LONGLEY = sm.datasets.longley.load_pandas()
DESIGN, Y = sm.add_constant(LONGLEY.exog), LONGLEY.endog.to_numpy()
FIT = sm.OLS(Y, DESIGN).fit()


def test_r_squared_matches_nists_certified_value_for_longley():
    assert solution.r_squared(Y, FIT.fittedvalues.to_numpy()) == pytest.approx(0.995479004577296, rel=1e-10)


def test_a_negative_r_squared_agrees_with_scikit_learn():
    assert 0 > solution.r_squared(Y, 1.1 * Y) == pytest.approx(r2_score(Y, 1.1 * Y))


def test_adjusted_r_squared_agrees_with_statsmodels():
    assert solution.adjusted_r_squared(FIT.rsquared, 16, 6) == pytest.approx(FIT.rsquared_adj, rel=1e-12)


def test_nested_rmse_agrees_with_statsmodels():
    expected = [np.sqrt(sm.OLS(Y, DESIGN.iloc[:, :k]).fit().ssr / 16) for k in range(1, 8)]
    assert_allclose(solution.nested_rmse(LONGLEY.exog.to_numpy(), Y), expected)


def test_drop_one_importance_follows_from_the_t_statistics():
    expected = FIT.tvalues.drop("const") ** 2 * (1 - FIT.rsquared) / FIT.df_resid
    importance = solution.drop_one_importance(LONGLEY.data, LONGLEY.endog_name)
    assert importance.to_dict() == pytest.approx(expected.to_dict())
    assert importance.max() < 0.02  # As the quiz says.


def test_residual_profile_agrees_with_binned_ranks():
    fitted, resid = FIT.fittedvalues.to_numpy(), FIT.resid.to_numpy()
    ranks, edges = stats.rankdata(fitted), [0.5, 6.5, 11.5, 16.5]
    expected = [stats.binned_statistic(ranks, resid, name, edges).statistic for name in ("mean", "std")]
    assert_allclose(solution.residual_profile(fitted, resid, 3), expected)
