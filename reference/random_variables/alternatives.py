"""Right solutions by other routes, as students write them."""

import numpy as np


def is_pmf(p: np.ndarray) -> bool:
    return all(0 <= chance <= 1 for chance in p) and abs(sum(p) - 1) < 1e-9


def mean_var(values: np.ndarray, probs: np.ndarray) -> list[float]:
    mean = np.average(values, weights=probs)
    return [mean, np.average(values**2, weights=probs) - mean**2]


def marginals(joint: np.ndarray) -> list[list[float]]:
    return [[sum(row) for row in joint], [sum(column) for column in joint.T]]


def is_independent(joint: np.ndarray) -> bool:
    px, py = marginals(joint)
    return all(abs(cell - px[i] * py[j]) <= 1e-9 for (i, j), cell in np.ndenumerate(joint))


def covariance(xs: np.ndarray, ys: np.ndarray, joint: np.ndarray) -> float:
    x, y = np.meshgrid(xs, ys, indexing="ij")
    return np.cov(x.ravel(), y.ravel(), aweights=joint.ravel(), ddof=0)[0, 1]


def linear_combo(a: np.ndarray, c: float, means: np.ndarray, cov: np.ndarray) -> tuple[float, float]:
    variance = sum(a**2 * np.diag(cov))
    for i in range(len(a)):
        for j in range(i):
            variance += 2 * a[i] * a[j] * cov[i, j]
    return c + sum(a * means), variance
