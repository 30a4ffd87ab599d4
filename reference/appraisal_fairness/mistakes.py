import numpy as np
import pandas as pd

from grader import Chart, Layer, mistake, picture

from . import solution


@mistake("ratio_by_band", says="Your ratio is upside down. It is assessed value over price.")
def inverted_ratio(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    return np.median((price / assessed)[np.argsort(price)].reshape(q, -1), axis=1)


@mistake(
    "ratio_by_band", says="You band the homes by assessed value, the very thing in doubt. Band them by price."
)
def bands_on_assessed(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    return np.median((assessed / price)[np.argsort(assessed)].reshape(q, -1), axis=1)


@mistake("ratio_by_band", says="You take each band's mean, which one wild ratio can drag. Take its median.")
def mean_of_band(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    return (assessed / price)[np.argsort(price)].reshape(q, -1).mean(axis=1)


@mistake("cod", says="You centre on the mean ratio. The COD measures from the median, and divides by it.")
def mean_as_centre(assessed: np.ndarray, price: np.ndarray) -> float:
    ratios = assessed / price
    return 100 * np.abs(ratios - ratios.mean()).mean() / ratios.mean()


@mistake("cod", says="You stop at the mean deviation. Divide it by the median ratio.")
def not_divided_by_median(assessed: np.ndarray, price: np.ndarray) -> float:
    return solution.cod(assessed, price) * float(np.median(assessed / price))


@mistake("prd", says="Your quotient is upside down. The plain mean of the ratios goes on top.")
def inverted_prd(assessed: np.ndarray, price: np.ndarray) -> float:
    return 1 / solution.prd(assessed, price)


@mistake(
    "effective_rates", says="Your taxes fall short of the levy. Share it by the total value after the cuts."
)
def levy_not_made_up(
    assessed: np.ndarray, price: np.ndarray, appeal_cut: np.ndarray, levy: float
) -> np.ndarray:
    return levy * assessed * (1 - appeal_cut) / assessed.sum() / price


@mistake(
    "effective_rates",
    says="You divide the tax by the assessed value. The effective rate divides by the price.",
)
def rate_on_assessed(
    assessed: np.ndarray, price: np.ndarray, appeal_cut: np.ndarray, levy: float
) -> np.ndarray:
    return solution.effective_rates(assessed, assessed, appeal_cut, levy)


@mistake(
    "group_errors",
    says="You average absolute per cent errors, which hides who is over-assessed. Keep the sign.",
)
def absolute_errors(df: pd.DataFrame, group: str) -> pd.DataFrame:
    sizes = 100 * (df["assessed"] / df["price"] - 1).abs()
    return solution.group_errors(df, group).assign(mean_pct_error=sizes.groupby(df[group]).mean())


@mistake("group_errors", says="You count an exact assessment as over. Compare with >.")
def exact_counted_as_over(df: pd.DataFrame, group: str) -> pd.DataFrame:
    over = df["assessed"] >= df["price"]
    return solution.group_errors(df, group).assign(share_over=over.groupby(df[group]).mean())


@mistake(
    "ratio_by_band",
    says="You sort the two arrays separately, which mixes up the homes. Order both by np.argsort(price).",
)
def sorted_separately(assessed: np.ndarray, price: np.ndarray, q: int) -> np.ndarray:
    return solution.ratio_by_band(np.sort(assessed), np.sort(price), q)


@mistake("cod", says="You take the median of the absolute deviations. Take their mean.")
def median_deviation(assessed: np.ndarray, price: np.ndarray) -> float:
    ratios = assessed / price
    return float(100 * np.median(np.abs(ratios / np.median(ratios) - 1)))


@mistake("prd", says="You put the median ratio on top. The PRD uses the mean.")
def median_on_top(assessed: np.ndarray, price: np.ndarray) -> float:
    return float(np.median(assessed / price) * price.sum() / assessed.sum())


@mistake(
    "group_errors",
    says="Your per cent error is that of the group's totals. Work it out for each home, then average.",
)
def error_of_totals(df: pd.DataFrame, group: str) -> pd.DataFrame:
    totals = df.groupby(group)[["assessed", "price"]].sum()
    return solution.group_errors(df, group).assign(
        mean_pct_error=100 * (totals["assessed"] / totals["price"] - 1)
    )


@picture("ratio_by_band")
def ratios_by_price(
    got: np.ndarray, expected: np.ndarray, assessed: np.ndarray, price: np.ndarray, q: int
) -> Chart:
    middles = np.median(np.sort(price).reshape(q, -1), axis=1)
    layers = [Layer.of("line", middles, expected, "expected"), Layer.of("dashed", middles, got, "yours")]
    return Chart("Your ratios and the expected ones, by band", layers, "median price", "assessed / price")
