"""Right solutions by other routes, as students write them."""

import numpy as np
import pandas as pd


def ses(x: np.ndarray, alpha: float) -> pd.Series:
    return pd.Series(x).ewm(alpha=alpha, adjust=False).mean()


def holt(x: np.ndarray, alpha: float, beta: float) -> np.ndarray:
    states = np.zeros((2, len(x)))
    states[0, 0] = x[0]
    for t in range(1, len(x)):
        level, trend = states[:, t - 1]
        error = x[t] - level - trend
        states[:, t] = level + trend + alpha * error, trend + alpha * beta * error
    return states


def holt_winters(x: np.ndarray, L: int, alpha: float, beta: float, gamma: float, kind: str) -> np.ndarray:
    additive = kind == "additive"
    S, T, C = np.full(len(x), x[0]), np.zeros(len(x)), np.full(len(x), 0.0 if additive else 1.0)
    for t in range(1, len(x)):
        old = C[t - L] if t >= L else C[t]
        error = (x[t] - old if additive else x[t] / old) - S[t - 1] - T[t - 1]
        S[t], T[t] = S[t - 1] + T[t - 1] + alpha * error, T[t - 1] + alpha * beta * error
        if t >= L:
            C[t] = old + gamma * ((x[t] - S[t] if additive else x[t] / S[t]) - old)
    return np.array([S, T, C])


def hw_forecast(level: float, trend: float, last_cycle: np.ndarray, h: int, kind: str) -> list[float]:
    forecasts = []
    for factor in np.resize(last_cycle, h):
        level += trend
        forecasts.append(level * factor if kind == "multiplicative" else level + factor)
    return forecasts


def best_alpha(x: np.ndarray, grid: np.ndarray) -> float:
    return grid[np.argmin([((ses(x, alpha).shift() - x) ** 2).mean() for alpha in grid])]
