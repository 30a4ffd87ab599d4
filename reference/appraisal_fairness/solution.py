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
"""

import numpy as np
import pandas as pd

from grader import given, task


@given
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


@task(
    points=2,
    hints=[
        "Work out every home's ratio, and put the ratios in order of price with np.argsort.",
        "Reshaping to q rows gives one band in each row.",
        "In the example, the ratios are 0.8, 1.3, 0.9 and 1.1. From the cheapest home to the dearest they "
        "run 1.3, 1.1, 0.9, 0.8. The first two have the median 1.2, and the last two 0.85.",
    ],
)
def ratio_by_band(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    """The median of assessed / price in each of q price bands, as a 1-D array, cheapest first.

    assessed and price are 1-D arrays of positive numbers, here and below. Sort the homes by price,
    and cut them into q bands of equal count. The number of homes is a multiple of q, and no two
    prices are equal. Ratios that fall from band to band are the mark of a regressive assessment.

    >>> ratio_by_band(np.array([320.0, 130, 270, 220]), np.array([400.0, 100, 300, 200]), 2)
    array([1.2, 0.85])
    """
    ratios = (assessed / price)[np.argsort(price)]
    return np.median(np.split(ratios, q), axis=1)


@task(
    points=2,
    hints=[
        "Find the median of the ratios first. It is used twice.",
        "The deviations are from the median, but it is their mean that you take.",
        "In the example, the ratios 0.4, 0.5 and 0.9 have the median 0.5. Their distances from it are "
        "0.1, 0 and 0.4, with the mean 0.1667. That is 33.33% of 0.5.",
    ],
)
def cod(assessed: np.ndarray, price: np.ndarray) -> float:
    """The coefficient of dispersion of the ratios assessed / price, in per cent.

    It is 100 times the mean absolute deviation of the ratios from their median, over that median.

    >>> cod(np.array([40.0, 100.0, 270.0]), np.array([100.0, 200.0, 300.0]))  # 0.4, 0.5 and 0.9.
    33.3333
    """
    ratios = assessed / price
    median = np.median(ratios)
    return float(100 * np.abs(ratios - median).mean() / median)


@task(
    points=1,
    hints=[
        "It compares two averages of the ratios. In one, every home counts alike.",
        "In the other, total assessed value over total price, dear homes count for more.",
        "In the example, the ratios are 1.4 and 0.6, with the mean 1. The totals give 320 / 400 = 0.8, "
        "and 1 / 0.8 = 1.25.",
    ],
)
def prd(assessed: np.ndarray, price: np.ndarray) -> float:
    """The price-related differential: the mean of assessed / price, over sum(assessed) / sum(price).

    A value above 1 points to a regressive assessment.

    >>> prd(np.array([140.0, 180.0]), np.array([100.0, 300.0]))  # 1.0 over 0.8.
    1.25
    """
    return float(np.mean(assessed / price) / (assessed.sum() / price.sum()))


@task(
    points=2,
    hints=[
        "Apply the cuts first, and total the values that remain.",
        "A home's tax is the levy times its share of that total. Divide the tax by the price.",
        "In the example, the cuts leave 100 and 300, or 400 in all. The homes pay a quarter and three "
        "quarters of the levy of 8, which is 2 and 6. Over the prices 100 and 500, that is 0.02 and "
        "0.012.",
    ],
)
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
    values = assessed * (1 - appeal_cut)
    return levy * values / values.sum() / price


@task(
    points=3,
    hints=[
        "Make three columns first: each home's squared error, its per cent error, and whether it is over.",
        "All three measures are then means by group. Take the square root last.",
        "In the example, the errors are 10 and -70. Their squares, 100 and 4900, have the mean 2500, "
        "whose root is 50. In per cent of the prices they are 10 and -35, with the mean -12.5. One home "
        "of the two is over-assessed.",
    ],
)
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
    error = df["assessed"] - df["price"]
    homes = pd.DataFrame(
        {"rmse": error**2, "mean_pct_error": 100 * error / df["price"], "share_over": error > 0}
    )
    means = homes.groupby(df[group]).mean()
    return means.assign(rmse=np.sqrt(means["rmse"]))
