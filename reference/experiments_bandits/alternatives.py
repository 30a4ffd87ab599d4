"""Right solutions by other routes, as students write them."""

import math

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression


def ab_test(x_a: int, n_a: int, x_b: int, n_b: int) -> list[float]:
    n, x = n_a + n_b, x_a + x_b
    z = (x_b * n_a - x_a * n_b) * math.sqrt(n / (n_a * n_b * x * (n - x)))
    return [z, math.erfc(abs(z) / math.sqrt(2))]


def factorial_design(k: int, half: bool = False) -> list[list[float]]:
    free = k - 1 if half else k
    runs = [[(-1.0) ** (number >> bit) for bit in range(free)] for number in range(2**free)]
    return [[*run, math.prod(run)] for run in runs] if half else runs


def main_effects(design: np.ndarray, y: np.ndarray, blocks: np.ndarray | None = None) -> list[float]:
    if blocks is None:
        return [y[column == 1].mean() - y[column == -1].mean() for column in design.T]
    X = np.hstack([design, pd.get_dummies(blocks, drop_first=True).to_numpy()])
    return list(2 * LinearRegression().fit(X, y).coef_[: design.shape[1]])


def anova_f(groups: list[np.ndarray]) -> np.ndarray:
    k, n = len(groups), sum(map(len, groups))
    total, within = n * np.hstack(groups).var(), sum(len(group) * group.var() for group in groups)
    return np.array([(total / within - 1) * (n - k) / (k - 1), k - 1, n - k])


def ucb1_choice(counts: np.ndarray, means: np.ndarray) -> int:
    def bound(arm: int) -> float:
        return means[arm] + math.sqrt(2 * math.log(sum(counts)) / counts[arm]) if counts[arm] else math.inf

    return max(range(len(counts)), key=bound)


def epsilon_greedy(means: np.ndarray, eps: float, rng: np.random.Generator) -> int:
    chances = np.full(len(means), eps / len(means))
    chances[np.argmax(means)] += 1 - eps
    return rng.choice(len(means), p=chances)
