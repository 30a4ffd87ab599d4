"""Right solutions by other routes, as students write them."""

import math
import statistics

import numpy as np
from scipy.special import huber


def average_loss(y: np.ndarray, pred: np.ndarray, kind: str) -> float:
    if kind == "mae":
        return statistics.fmean(map(abs, pred - y))
    rmse = math.dist(y, pred) / math.sqrt(len(y))
    return rmse if kind == "rmse" else rmse**2


def huber_loss(y: np.ndarray, pred: np.ndarray, delta: float) -> float:
    return huber(delta, pred - y).mean()


def best_constant(y: np.ndarray, kind: str) -> float:
    return min(y, key=lambda theta: sum(abs(y - theta))) if kind == "mae" else sum(y) / len(y)


def fit_huber_constant(y: np.ndarray, delta: float) -> float:
    theta = 0.0
    while True:
        slope = sum(max(-delta, min(delta, theta - value)) for value in y) / len(y)
        if abs(slope) < 1e-4:
            return theta
        theta -= 0.1 * slope


def risk_parts(values: np.ndarray, probs: np.ndarray, theta: float) -> list[float]:
    risk, bias = sum(probs * (values - theta) ** 2), sum(probs * (values - theta))
    return [bias**2, risk - bias**2, risk]


def empirical_risk(sample: np.ndarray, thetas: np.ndarray) -> list[float]:
    return [sample.var() + (sample.mean() - theta) ** 2 for theta in thetas]
