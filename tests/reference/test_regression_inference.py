from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from reference.regression_inference import solution

STACKLOSS = sm.datasets.stackloss.load_pandas()
FIT = sm.OLS(STACKLOSS.endog, sm.add_constant(STACKLOSS.exog)).fit()
ESTIMATES = FIT.params.to_numpy(), FIT.bse.to_numpy(), FIT.df_resid


def test_the_stored_table_is_brownlees():
    stored = np.loadtxt(Path(solution.__file__).with_name("stackloss.csv"), delimiter=",", skiprows=1)
    assert_allclose(stored, STACKLOSS.data)


def test_standard_errors_match_nists_certified_values_for_norris():
    data = np.loadtxt(files("scipy.stats") / "tests/data/nist_linregress/Norris.dat", skiprows=60)
    certified = [0.232818234301152, 0.429796848199937e-3]
    assert_allclose(solution.standard_errors(data[:, 1:], data[:, 0]), certified, rtol=1e-10)


def test_standard_errors_match_nists_certified_values_for_longley():
    longley = sm.datasets.longley.load_pandas()
    certified = [
        890420.383607373, 84.9149257747669, 0.0334910077722432, 0.488399681651699,
        0.214274163161675, 0.226073200069370, 455.478499142212,
    ]  # fmt: skip
    assert_allclose(
        solution.standard_errors(longley.exog.to_numpy(), longley.endog.to_numpy()), certified, 1e-9
    )


def test_intervals_and_p_values_agree_with_statsmodels():
    assert_allclose(solution.confidence_intervals(*ESTIMATES, 0.9), FIT.conf_int(0.1))
    assert_allclose(solution.p_values(*ESTIMATES), FIT.pvalues)


@pytest.mark.parametrize("alpha", [1e-6, 0.001, 0.05, 0.5])
def test_significant_features_agree_with_statsmodels(alpha):
    expected = {name for name, p in FIT.pvalues.drop("const").items() if p < alpha}
    assert solution.significant_features(STACKLOSS.data, "STACKLOSS", alpha) == expected


def test_t_intervals_cover_as_promised_and_normal_ones_do_not():
    samples = np.random.default_rng(0).normal(3, 2, (20_000, 5))
    means, se = samples.mean(axis=1), samples.std(axis=1, ddof=1) / np.sqrt(5)
    normal = np.column_stack([means - 1.96 * se, means + 1.96 * se])
    assert solution.coverage(solution.confidence_intervals(means, se, 4, 0.95), 3) == pytest.approx(
        0.95, abs=0.005
    )
    assert solution.coverage(normal, 3) == pytest.approx(0.878, abs=0.007)
