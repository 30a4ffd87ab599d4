"""Right solutions by other routes, as students write them."""

import math
import statistics

import numpy as np
from scipy.spatial.distance import cdist


def minkowski(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    terms = [(1 if weights is None else weights[j], abs(a[j] - b[j])) for j in range(len(a))]
    if math.isinf(p):
        return max(gap for weight, gap in terms if weight)
    return sum(weight * gap**p for weight, gap in terms) ** (1 / p)


def knn_predict(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2) -> list[int]:
    ranked = (sorted((minkowski(row, query, p), i) for i, row in enumerate(X)) for query in queries)
    return [min(statistics.multimode(y[i] for _, i in pairs[:k])) for pairs in ranked]


def loo_accuracy(X: np.ndarray, y: np.ndarray, k: int) -> float:
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    votes = y[distances.argsort(kind="stable")[:, :k]]
    return sum(min(statistics.multimode(row)) == label for row, label in zip(votes, y, strict=True)) / len(y)


def best_k(X: np.ndarray, y: np.ndarray, ks: list[int]) -> int:
    return min((-loo_accuracy(X, y, k), k) for k in ks)[1]
