import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from statsmodels.datasets import co2
from statsmodels.regression.linear_model import OLS

from reference.missing_data import solution

df = co2.load_pandas().data.assign(week=np.arange(2284.0))


def test_mauna_loa_lacks_59_of_2284_weeks():
    report = solution.missing_report(df, 0.02)
    assert report.to_dict("list") == {"share": [59 / 2284, 0], "over_limit": [True, False]}
    assert [len(solution.complete_cases(df, [name])) for name in df] == [2225, 2284]


@pytest.mark.parametrize(
    ("how", "strategy"), [("mean", "mean"), ("median", "median"), ("mode", "most_frequent")]
)
def test_simple_imputation_matches_scikit_learn(how, strategy):
    assert_allclose(
        solution.impute_simple(df["co2"], how), SimpleImputer(strategy=strategy).fit_transform(df)[:, 0]
    )


def test_indicators_match_scikit_learn():
    expected = SimpleImputer(strategy="constant", fill_value=0, add_indicator=True).fit_transform(df)
    assert_allclose(solution.add_indicators(df), expected)
    assert_allclose(solution.add_indicators(df, True)["co2_missing_x_week"], expected[:, 1] * expected[:, 2])


def test_regression_and_its_noise_match_statsmodels():
    few = pd.concat([df.iloc[:6], df.iloc[6:].assign(co2=np.nan)])
    design = np.column_stack([np.ones(len(few)), few["week"]])
    fitted = OLS(few["co2"].to_numpy(), design, missing="drop").fit()
    expected = np.where(few["co2"].isna(), fitted.predict(design), few["co2"])
    assert_allclose(solution.impute_regression(few, "co2", ["week"]), expected)
    noise = solution.impute_regression(few, "co2", ["week"], np.random.default_rng(0)) - expected
    assert not noise.iloc[:6].any()
    assert np.mean(noise.iloc[6:] ** 2) == pytest.approx(fitted.scale, rel=0.1)
