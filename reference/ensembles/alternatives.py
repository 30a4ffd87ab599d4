"""Right solutions by other routes, as students write them."""

import statistics

import numpy as np
from scipy.special import expit


def bootstrap_indices(n: int, rng: np.random.Generator) -> tuple[np.ndarray, list[int]]:
    counts = rng.multinomial(n, [1 / n] * n)
    return np.repeat(np.arange(n), counts), [row for row in range(n) if counts[row] == 0]


def feature_subset(p: int, rng: np.random.Generator) -> list[int]:
    return sorted(rng.random(p).argsort()[: p.bit_length()])


def aggregate(preds: np.ndarray, task: str) -> list[float]:
    columns = preds.T.tolist()
    return [
        statistics.fmean(one) if task == "regression" else min(statistics.multimode(one)) for one in columns
    ]


def pseudo_residuals(y: np.ndarray, f: np.ndarray, loss: str) -> np.ndarray:
    return {"squared": y - f, "absolute": 1.0 * (y > f) - (y < f), "logistic": y - expit(f)}[loss]


def boost_predict(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    both, n = np.vstack([X, X_new]), len(y)
    f = np.full(len(both), y.mean())
    for _ in range(rounds):
        residuals, stumps = y - f[:n], []
        for column in both.T:
            values = np.unique(column[:n])
            for threshold in (values[1:] + values[:-1]) / 2:
                left = column <= threshold
                stumps.append(np.where(left, residuals[left[:n]].mean(), residuals[~left[:n]].mean()))
        f += rate * stumps[np.argmin([np.sum((residuals - stump[:n]) ** 2) for stump in stumps])]
    return f[n:]
