"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression


def difference(x: np.ndarray, d: int) -> np.ndarray:
    return np.diff(x, n=d)


def acf(x: np.ndarray, nlags: int) -> np.ndarray:
    sums = np.correlate(x - x.mean(), x - x.mean(), "full")[len(x) - 1 :]
    return sums[: nlags + 1] / sums[0]


def fit_ar(x: np.ndarray, p: int) -> list[float]:
    lags = pd.DataFrame({lag: pd.Series(x).shift(lag) for lag in range(1, p + 1)}).dropna()
    model = LinearRegression().fit(lags, x[p:])
    return [model.intercept_, *model.coef_]


def arima_forecast(
    x: np.ndarray, errors: np.ndarray, c: float, phi: np.ndarray, theta: np.ndarray, d: int, h: int
) -> np.ndarray:
    for _ in range(h):
        step = c + phi @ np.diff(x, d)[::-1][: len(phi)] + theta @ errors[::-1][: len(theta)]
        x, errors = np.append(x, d * x[-1] + step), np.append(errors, 0)
    return x[-h:]


def garch_variance(e: np.ndarray, omega: float, alpha: float, beta: float, s0: float) -> np.ndarray:
    return np.convolve(np.append(s0, omega + alpha * e**2), beta ** np.arange(len(e)))[: len(e)]


def garch_forecast(v_next: float, omega: float, alpha: float, beta: float, h: int) -> list[float]:
    v = [v_next]
    while len(v) < h:
        v.append(omega + (alpha + beta) * v[-1])
    return v
