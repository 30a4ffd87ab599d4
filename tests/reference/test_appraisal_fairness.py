import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from reference.appraisal_fairness import solution

# The ratios are 0.8, 1.5, 1, 1.2, 0.5 and 0.9.
price = np.array([500.0, 100, 300, 200, 600, 400])
assessed = np.array([400.0, 150, 300, 240, 300, 360])


def test_ratio_measures_match_a_worked_table():
    assert_allclose(solution.ratio_by_band(assessed, price, 2), [1.2, 0.8])
    assert_allclose(solution.ratio_by_band(assessed, price, 3), [1.35, 0.95, 0.65])
    assert solution.cod(assessed, price) == pytest.approx(100 * 0.25 / 0.95)
    assert solution.prd(assessed, price) == pytest.approx(1.18)


def test_proportional_assessment_is_even_and_a_flattened_one_is_regressive():
    assert solution.cod(0.3 * price, price) == pytest.approx(0, abs=1e-9)
    assert solution.prd(0.3 * price, price) == pytest.approx(1)
    assert solution.prd(price**0.8, price) > 1


def test_an_appeal_moves_tax_to_the_others():
    rates = solution.effective_rates(assessed, price, np.array([0.625, 0, 0, 0, 0, 0]), 30)
    assert_allclose(rates * price, [3, 3, 6, 4.8, 6, 7.2])


def test_group_errors_match_a_worked_table():
    df = pd.DataFrame({"ward": list("BAAABB"), "assessed": assessed, "price": price})
    errors = solution.group_errors(df, "ward")
    assert list(errors.index) == ["A", "B"]
    assert_allclose(errors, [[np.sqrt(4100 / 3), 70 / 3, 2 / 3], [np.sqrt(101_600 / 3), -80 / 3, 0]])


def test_the_synthetic_county_is_regressive_and_its_appeals_widen_the_gap():
    df = solution.county_sales(1000, np.random.default_rng(0))
    assessed, price, cuts = df[["assessed", "price", "appeal_cut"]].to_numpy().T
    assert (np.diff(solution.ratio_by_band(assessed, price, 5)) < 0).all()
    before, after = (solution.effective_rates(assessed, price, cut, 1e6) for cut in (0 * cuts, cuts))
    change = pd.Series(after - before).groupby(df["district"]).mean()
    assert change["Mill End"] > 0 > change["Lakeside"]
