import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from statsmodels.formula.api import ols

from reference.feature_engineering import solution

ENGEL = sm.datasets.engel.load_pandas().data


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_poly2_agrees_with_scikit_learn(columns):
    X = np.random.default_rng(0).normal(size=(4, columns))
    assert_allclose(solution.poly2(X), PolynomialFeatures(2).fit_transform(X))


def test_one_hot_agrees_with_scikit_learn():
    values, categories = np.array(list("dbbad")), list("bdca")
    expected = OneHotEncoder(categories=[categories], drop="first").fit_transform(values[:, None])
    assert_allclose(solution.one_hot(values, categories), expected.toarray())
    with pytest.raises(ValueError, match="'z'"):
        solution.one_hot(np.array(list("bz")), categories)


def test_category_effects_are_the_weights_of_a_regression_on_dummies():
    df = ENGEL.assign(g=np.resize(list("abcc"), len(ENGEL)))
    _, a, c = ols("foodexp ~ C(g, Treatment('b'))", df).fit().params
    effects = solution.category_effects(df["g"].to_numpy(), df["foodexp"].to_numpy(), "b")
    assert effects.to_dict() == pytest.approx({"a": a, "b": 0, "c": c})


def test_log_feature_effect_is_a_difference_of_predictions():
    fit = sm.OLS(ENGEL["foodexp"], sm.add_constant(np.log(ENGEL["income"]))).fit()
    before, after = fit.predict(sm.add_constant(np.log([800, 1000])))
    assert solution.log_feature_effect(fit.params["income"], 25) == pytest.approx(after - before)


def test_log_response_effect_is_a_ratio_of_predictions():
    fit = sm.OLS(np.log(ENGEL["foodexp"]), sm.add_constant(ENGEL["income"])).fit()
    before, after = np.exp(fit.predict([[1, 800], [1, 1500]]))
    assert solution.log_response_effect(fit.params["income"], 700) == pytest.approx(
        100 * (after - before) / before
    )


def test_the_quiz_quotes_engels_elasticity():
    assert_allclose(
        np.polyfit(np.log(ENGEL["income"]), np.log(ENGEL["foodexp"]), 1), [0.86, 0.55], atol=0.005
    )
