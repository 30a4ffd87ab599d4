"""Right solutions by other routes, as students write them."""

import math
import statistics

import numpy as np
import pandas as pd


def ratio_by_band(assessed: np.ndarray, price: np.ndarray, q: int) -> pd.Series:
    return pd.Series(assessed / price).groupby(pd.qcut(pd.Series(price), q), observed=True).median()


def cod(assessed: np.ndarray, price: np.ndarray) -> float:
    middle = statistics.median(assessed / price)
    return statistics.fmean(100 * abs(ratio / middle - 1) for ratio in assessed / price)


def prd(assessed: np.ndarray, price: np.ndarray) -> float:
    return np.average(assessed / price) / np.average(assessed / price, weights=price)


def effective_rates(
    assessed: np.ndarray, price: np.ndarray, appeal_cut: np.ndarray, levy: float
) -> list[float]:
    rate = levy / (sum(assessed) - assessed @ appeal_cut)
    return [rate * (assessed[i] - assessed[i] * appeal_cut[i]) / price[i] for i in range(len(price))]


def group_errors(df: pd.DataFrame, group: str) -> pd.DataFrame:
    rows = {}
    for label in sorted(set(df[group])):
        homes = df[df[group] == label]
        ratios = homes["assessed"] / homes["price"]
        rmse = math.dist(homes["assessed"], homes["price"]) / math.sqrt(len(homes))
        rows[label] = {
            "share_over": (ratios > 1).mean(),
            "mean_pct_error": 100 * ratios.mean() - 100,
            "rmse": rmse,
        }
    return pd.DataFrame(rows).T
