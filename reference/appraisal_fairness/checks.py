import numpy as np
import pytest

from grader import close_to

from .solution import county_sales


def sales(rng, n):
    """Assessed values and prices, with no two prices equal."""
    while (df := county_sales(n, rng))["price"].duplicated().any():
        pass
    # Without a copy, pandas 3 gives read-only arrays.
    return df["assessed"].to_numpy(copy=True), df["price"].to_numpy(copy=True)


@pytest.mark.parametrize(("q", "per_band"), [(2, 3), (5, 4)])
def test_ratio_by_band_of_price(student, reference, rng, q, per_band):
    """Gives the median ratio in each band of price"""
    assessed, price = sales(rng, q * (per_band + 2 * rng.size(0, 5)))
    assessed = assessed * np.where(price == price.min(), 20, 1)  # A typing error must not change the bands.
    assert student.ratio_by_band(assessed, price, q) == close_to(reference.ratio_by_band(assessed, price, q))


@pytest.mark.parametrize("extra", [0, 1])
def test_cod_of_a_county(student, reference, rng, extra):
    """Measures the spread about the median ratio, for even and odd numbers of homes"""
    assessed, price = sales(rng, 2 * rng.size(2, 30) + extra)
    assert student.cod(assessed, price) == close_to(reference.cod(assessed, price))


@pytest.mark.parametrize("regressive", [True, False])
def test_prd_in_both_directions(student, reference, rng, regressive):
    """Compares the two mean ratios, whether cheap or dear homes are over-assessed"""
    arguments = sales(rng, rng.size(3, 60))[:: 1 if regressive else -1]
    assert student.prd(*arguments) == close_to(reference.prd(*arguments))


@pytest.mark.parametrize("appeals", [True, False])
def test_effective_rates_under_a_fixed_levy(student, reference, rng, appeals):
    """Shares the whole levy, with and without appeals"""
    assessed, price = sales(rng, rng.size(3, 40))
    cuts = appeals * np.resize([1, 0, 0], len(price)) * rng.uniform(0.1, 0.3, len(price))
    arguments = assessed, price, cuts, round(0.02 * price.sum())
    assert student.effective_rates(*arguments) == close_to(reference.effective_rates(*arguments))


@pytest.mark.parametrize(
    ("column", "group"), [("rmse", "district"), ("mean_pct_error", "ward"), ("share_over", "ward")]
)
def test_group_errors_in_each_district(student, reference, rng, column, group):
    """Gives the size and the direction of each group's errors"""
    df = county_sales(rng.size(6, 60), rng).sort_values("district", ascending=False, kind="stable")
    # The first group comes last in sorted order. One home is assessed exactly, one too low and one too high.
    rows = df.index[:3]
    df.loc[rows, "assessed"] = df.loc[rows, "price"] + [0, -9000, 0.5]
    df = df.rename(columns={"district": group})
    assert student.group_errors(df, group).filter([column]) == close_to(
        reference.group_errors(df, group)[[column]]
    )


@pytest.mark.weight(0.5)
def test_group_errors_where_no_home_is_over(student, reference, rng):
    """Gives a share of 0 to a group in which no home is assessed too high"""
    df = county_sales(rng.size(6, 60), rng)
    rows = df["district"] == df["district"].iloc[0]
    df.loc[rows, "assessed"] = df.loc[rows, "price"] - 9000
    assert student.group_errors(df, "district").filter(["share_over"]) == close_to(
        reference.group_errors(df, "district")[["share_over"]]
    )


@pytest.mark.weight(0.25)
def test_effective_rates_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assessed, price = sales(rng, rng.size(3, 9))
    assert not student.effective_rates.changes_arguments(
        assessed, price, rng.uniform(0.1, 0.3, len(price)), 9000.0
    )


@pytest.mark.weight(0.25)
def test_group_errors_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.group_errors.changes_arguments(county_sales(rng.size(3, 9), rng), "district")
