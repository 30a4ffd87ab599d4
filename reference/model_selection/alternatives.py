"""Right solutions by other routes, as students write them."""

import math

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression


def gaussian_loglik(resid: np.ndarray) -> float:
    return stats.norm.logpdf(resid, scale=math.sqrt(resid @ resid / len(resid))).sum()


def information_criteria(loglik: float, k: int, n: int) -> list[float]:
    return [charge * k - 2 * loglik for charge in (2, 2 * n / (n - k - 1), math.log(n))]


def stepwise(df: pd.DataFrame, target: str, direction: str) -> list[str]:
    def aic(names: list[str]) -> float:
        X, y = df[names].to_numpy(), df[target].to_numpy()
        unexplained = 1 - LinearRegression().fit(X, y).score(X, y) if names else 1
        return len(y) * math.log(unexplained) + 2 * len(names)

    features = [name for name in df.columns if name != target]
    chosen = [] if direction == "forward" else features
    for _ in features:
        if direction == "forward":
            best = min(([*chosen, name] for name in features if name not in chosen), key=aic)
        else:
            best = min(([other for other in chosen if other != name] for name in chosen), key=aic)
        if aic(best) >= aic(chosen):
            break
        chosen = best
    return chosen


def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    n, p = X.shape
    stacked = np.block([[np.ones((n, 1)), X], [np.zeros((p, 1)), math.sqrt(lam) * np.eye(p)]])
    return np.linalg.lstsq(stacked, np.r_[y, np.zeros(p)])[0]


def lasso_support(X: np.ndarray, y: np.ndarray, alpha: float, l1_ratio: float = 1) -> list[int]:
    Z, b = stats.zscore(X), np.zeros(X.shape[1])
    for _ in range(50):
        for j in range(len(b)):
            pull = b[j] + Z[:, j] @ (y - Z @ b) / len(y)
            b[j] = np.sign(pull) * max(abs(pull) - alpha * l1_ratio, 0) / (1 + alpha * (1 - l1_ratio))
    return [j for j in range(len(b)) if abs(b[j]) > 1e-8]
