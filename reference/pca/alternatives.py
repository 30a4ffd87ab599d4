"""Right solutions by other routes, as students write them."""

import numpy as np
from scipy.stats import zscore
from sklearn.linear_model import LinearRegression


def pca_fit(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, singular_values, rows = np.linalg.svd(zscore(X), full_matrices=False)
    return singular_values**2 / len(X), -rows.T


def pca_scores(X: np.ndarray, k: int) -> np.ndarray:
    left, singular_values, _ = np.linalg.svd(zscore(X, ddof=1), full_matrices=False)
    return (left * singular_values)[:, :k]


def components_needed(sdev: np.ndarray, share: float) -> int:
    total, k = sum(sdev * sdev), 0
    while sum(sd * sd / total for sd in sdev[:k]) < share:
        k += 1
    return k


def unscale(a0: float, a: np.ndarray, means: np.ndarray, sds: np.ndarray) -> list[float]:
    def predict(x: np.ndarray) -> float:
        return a0 + sum(a * (x - means) / sds)

    intercept = predict(np.zeros(len(a)))
    return [intercept, *(predict(unit) - intercept for unit in np.eye(len(a)))]


def pcr_fit(X: np.ndarray, y: np.ndarray, k: int) -> list[float]:
    rotation = pca_fit(X)[1][:, :k] / X.std(axis=0)[:, None]
    model = LinearRegression().fit(X @ rotation, y)
    return [model.intercept_, *rotation @ model.coef_]
