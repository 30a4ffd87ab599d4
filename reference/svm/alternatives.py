"""Right solutions by other routes, as students write them."""

import math

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def linear_classify(X: np.ndarray, w: np.ndarray, b: float) -> list[int]:
    return [-1 if sum(row * w) < -b else 1 for row in X]


def margin_width(w: np.ndarray) -> float:
    return 2 / math.hypot(*w)


def svm_objective(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, C: float, costs: np.ndarray | None = None
) -> float:
    total = 0.5 * sum(weight**2 for weight in w)
    for i, row in enumerate(X):
        if (shortfall := 1 - y[i] * (np.dot(row, w) + b)) > 0:
            total += C * shortfall * (1 if costs is None else costs[i])
    return total


def support_indices(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, tol: float) -> list[int]:
    return [i for i, row in enumerate(X) if y[i] * (sum(row * w) + b) - 1 <= tol]


def rbf_kernel(A: np.ndarray, B: np.ndarray, gamma: float) -> np.ndarray:
    return math.exp(-gamma) ** cdist(A, B, "sqeuclidean")


def fit_scaled_svm(X: np.ndarray, y: np.ndarray, C: float, kernel: str) -> Pipeline:
    model = Pipeline([("scale", StandardScaler()), ("svm", SVC(kernel=kernel, C=C, tol=1e-5))])
    model.fit(X[::-1], y[::-1])
    return model
