"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error


def r_squared(y: np.ndarray, pred: np.ndarray) -> float:
    return 1 - root_mean_squared_error(y, pred) ** 2 / np.var(y)


def adjusted_r_squared(r2: float, n: int, p: int) -> float:
    return r2 - (1 - r2) * p / (n - p - 1)


def nested_rmse(X: np.ndarray, y: np.ndarray) -> list[float]:
    errors = [y.std()]
    for k in range(1, X.shape[1] + 1):
        errors.append(root_mean_squared_error(y, LinearRegression().fit(X[:, :k], y).predict(X[:, :k])))
    return errors


def drop_one_importance(df: pd.DataFrame, target: str) -> pd.Series:
    def score(dropped: list[str]) -> float:
        X = df.drop(columns=dropped)
        return LinearRegression().fit(X, df[target]).score(X, df[target])

    losses = {name: score([target]) - score([target, name]) for name in df.columns if name != target}
    return pd.Series(losses).sort_values()


def residual_profile(fitted: np.ndarray, resid: np.ndarray, bins: int) -> tuple[pd.Series, pd.Series]:
    points = pd.DataFrame({"fitted": fitted, "resid": resid}).sort_values("fitted")
    groups = points["resid"].groupby(np.sort(np.arange(len(points)) % bins))
    return groups.mean(), groups.std(ddof=0)
