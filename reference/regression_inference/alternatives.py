"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression


def standard_errors(X: np.ndarray, y: np.ndarray) -> list[float]:
    n, p = X.shape
    design = np.c_[np.ones(n), X]
    inverse = np.linalg.inv(design.T @ design)
    sse = y @ y - y @ design @ inverse @ design.T @ y
    return [(sse / (n - p - 1) * inverse[j, j]) ** 0.5 for j in range(p + 1)]


def confidence_intervals(
    coef: np.ndarray, se: np.ndarray, df: int, level: float
) -> list[tuple[float, float]]:
    return [stats.t.interval(level, df, centre, scale) for centre, scale in zip(coef, se, strict=True)]


def p_values(coef: np.ndarray, se: np.ndarray, df: int) -> np.ndarray:
    return 1 - stats.f.cdf((coef / se) ** 2, 1, df)


def significant_features(df: pd.DataFrame, target: str, alpha: float) -> list[str]:
    X, y = df.drop(columns=target), df[target]
    t = LinearRegression().fit(X, y).coef_ / standard_errors(X.to_numpy(), y.to_numpy())[1:]
    critical = stats.t.ppf(1 - alpha / 2, len(df) - len(df.columns))
    return [name for name, value in zip(X.columns, t, strict=True) if abs(value) > critical]


def coverage(intervals: np.ndarray, truth: float) -> float:
    return 1 - sum(truth < low or truth > high for low, high in intervals) / len(intervals)
