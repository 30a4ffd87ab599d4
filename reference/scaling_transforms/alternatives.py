"""Right solutions by other routes, as students write them."""

import statistics

import numpy as np
import pandas as pd
from scipy import stats


def minmax_scale(X: np.ndarray, low: float, high: float) -> np.ndarray:
    columns = [
        np.interp(column, [min(column), max(column)], [low, high]) if len(set(column)) > 1 else [low] * len(X)
        for column in X.T
    ]
    return np.column_stack(columns)


def standardize(train: np.ndarray, test: np.ndarray) -> list[pd.DataFrame]:
    frame = pd.DataFrame(train)
    return [(pd.DataFrame(rows) - frame.mean()) / frame.std(ddof=0).replace(0, 1) for rows in (train, test)]


def iqr_outliers(x: np.ndarray, k: float = 1.5) -> list[bool]:
    q1, _, q3 = statistics.quantiles(x.tolist(), method="inclusive")
    return [not q1 - k * (q3 - q1) <= value <= q3 + k * (q3 - q1) for value in x]


def box_cox(y: np.ndarray, lam: float) -> np.ndarray:
    if min(y) <= 0:
        raise ValueError
    return np.expm1(lam * np.log(y)) / lam if lam else np.log(y)


def best_lambda(y: np.ndarray, grid: np.ndarray) -> float:
    # Dividing by the geometric mean takes the place of the Jacobian.
    scaled = y / stats.gmean(y)
    return grid[np.argmin([box_cox(scaled, lam).std() for lam in grid])]


def detrend(t: np.ndarray, y: np.ndarray, index: np.ndarray | None = None) -> np.ndarray:
    if index is None:
        return y - y.mean() - stats.linregress(t, y).slope * (t - t.mean())
    return y / (index / index[0])
