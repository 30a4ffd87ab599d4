"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd


def column_ranges(table: np.ndarray) -> list[float]:
    return [max(column) - min(column) for column in table.T]


def row_shares(counts: np.ndarray) -> np.ndarray:
    return np.array([row / sum(row) for row in counts])


def mark_missing(readings: np.ndarray, code: float) -> np.ndarray:
    marked = readings.copy()
    marked[marked == code] = float("nan")
    return marked


def rows_between(df: pd.DataFrame, col: str, low: float, high: float) -> pd.DataFrame:
    return df.loc[[label for label in df.index if low <= df.loc[label, col] <= high]]


def gaps_from_group_mean(df: pd.DataFrame, by: str, col: str) -> pd.Series:
    means = df.groupby(by)[col].mean()
    return df[col] - df[by].map(means)


def basket_costs(baskets: np.ndarray, prices: np.ndarray) -> list[list[float]]:
    return [[sum(basket * shop) for shop in prices] for basket in baskets]
