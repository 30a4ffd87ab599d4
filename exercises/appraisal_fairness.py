"""Case study: are property assessments fair?

A county taxes each home on its **assessed value**, a model's estimate of what it would sell for. Do
the owners of cheap and of dear homes pay the same share of their homes' worth? A low RMSE cannot
say, because it hides who is over-assessed.

Study the **sales ratio**, assessed value over price, by price band and by district. An assessment
is **regressive** when the ratios fall as prices rise, and **progressive** when they rise. The
**coefficient of dispersion** (COD) says how uneven they are. The **price-related differential**
(PRD) is above 1 when dear homes have lower ones.

Ask whether the homes that sell are **representative**, and beware of **proxies**: a postcode can
carry race or income into a model. The county raises a fixed **levy**, shared in proportion to
assessed value, so one owner's successful **appeal** is paid for by the others. **Transparency**
lets outsiders check the result. Ratios can show that a burden is unequal, but not why, nor what
would be fair.

The usual trap is to read "regressive" as "the rich pay less tax". They pay a lower *share of their
property's value*, though their bill may well be larger.

`county_sales` makes up **synthetic** sales, which describe no real place. Run your functions on
them as you go.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
import pandas as pd


def county_sales(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """n synthetic sales, with the columns district, price, assessed and appeal_cut.

    Try county_sales(1000, np.random.default_rng(0)).
    """
    district = rng.permutation(np.arange(n) % 3)
    price = 120_000 * np.exp(rng.normal(0.6 * district, 0.3))
    assessed = 220_000 * (price / 220_000) ** 0.8 * np.exp(rng.normal(0, 0.1, n))
    appeals = rng.random(n) < 0.1 + 0.2 * district
    return pd.DataFrame(
        {
            "district": np.array(["Mill End", "Centre", "Lakeside"])[district],
            "price": price.round(),
            "assessed": assessed.round(),
            "appeal_cut": appeals * rng.uniform(0.05, 0.2, n).round(2),
        }
    )


# 2 points
def ratio_by_band(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    """The median of assessed / price in each of q price bands, as a 1-D array, cheapest first.

    assessed and price are 1-D arrays of positive numbers, here and below. Sort the homes by price,
    and cut them into q bands of equal count. The number of homes is a multiple of q, and no two
    prices are equal. Ratios that fall from band to band are the mark of a regressive assessment.

    >>> ratio_by_band(np.array([320.0, 130, 270, 220]), np.array([400.0, 100, 300, 200]), 2)
    array([1.2, 0.85])
    """
    raise NotImplementedError


# 2 points
def cod(assessed: np.ndarray, price: np.ndarray) -> float:
    """The coefficient of dispersion of the ratios assessed / price, in per cent.

    It is 100 times the mean absolute deviation of the ratios from their median, over that median.

    >>> cod(np.array([40.0, 100.0, 270.0]), np.array([100.0, 200.0, 300.0]))  # 0.4, 0.5 and 0.9.
    33.3333
    """
    raise NotImplementedError


# 1 point
def prd(assessed: np.ndarray, price: np.ndarray) -> float:
    """The price-related differential: the mean of assessed / price, over sum(assessed) / sum(price).

    A value above 1 points to a regressive assessment.

    >>> prd(np.array([140.0, 180.0]), np.array([100.0, 300.0]))  # 1.0 over 0.8.
    1.25
    """
    raise NotImplementedError


# 2 points
def effective_rates(
    assessed: np.ndarray, price: np.ndarray, appeal_cut: np.ndarray, levy: float
) -> np.ndarray:
    """Each home's tax divided by its price, as a 1-D array of fractions (not per cent).

    appeal_cut holds the fraction by which each assessment is lowered: 0.1 is a tenth off, and 0 is
    no cut. The taxes add up to levy, and are in proportion to the assessed values after the cuts.

    >>> assessed, price = np.array([100.0, 400.0]), np.array([100.0, 500.0])
    >>> effective_rates(assessed, price, np.array([0.0, 0.25]), 8.0)  # The taxes are 2 and 6.
    array([0.02, 0.012])
    """
    raise NotImplementedError


# 3 points
def group_errors(df: pd.DataFrame, group: str) -> pd.DataFrame:
    """How far, and which way, the assessments miss in each group of homes.

    df has the columns "assessed" and "price", and the column that group names. Return one row for
    each group, indexed by its label in sorted order, with these columns:

    - "rmse": the root of the mean of (assessed - price)^2;
    - "mean_pct_error": the mean of 100 * (assessed - price) / price, which may be negative;
    - "share_over": the share of homes, from 0 to 1, whose assessed value is strictly above price.

    >>> df = pd.DataFrame({"ward": "A", "assessed": [110.0, 130.0], "price": [100.0, 200.0]})
    >>> group_errors(df, "ward").loc["A"].to_dict()
    {'rmse': 50.0, 'mean_pct_error': -12.5, 'share_over': 0.5}
    """
    raise NotImplementedError
