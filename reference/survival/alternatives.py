"""Right solutions by other routes, as students write them."""

import math
from itertools import combinations

import numpy as np
import pandas as pd


def kaplan_meier(time: np.ndarray, event: np.ndarray) -> pd.Series:
    counts = pd.Series(event).groupby(time.astype(float)).agg(["sum", "size"])
    at_risk = counts["size"].iloc[::-1].cumsum()
    return (1 - counts["sum"] / at_risk).sort_index().cumprod()[counts["sum"] > 0]


def hazard_ratio(beta: np.ndarray, x1: np.ndarray, x2: np.ndarray) -> float:
    return math.exp(sum(beta * x1)) / math.exp(sum(beta * x2))


def cox_survival(s0: np.ndarray, beta: np.ndarray, x: np.ndarray) -> list[float]:
    return [math.exp(math.log(s) * hazard_ratio(beta, x, 0 * x)) for s in s0]


def cox_partial_loglik(beta: np.ndarray, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> float:
    risk = np.exp(X @ beta)
    return float(event @ np.log(risk / ((time[:, None] <= time) @ risk)))


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    order = sorted(range(len(time)), key=lambda i: (time[i], -event[i]))
    pairs = [(i, j) for i, j in combinations(order, 2) if event[i] and not (event[j] and time[i] == time[j])]
    return (1 + sum(np.sign(risk[i] - risk[j]) for i, j in pairs) / len(pairs)) / 2
