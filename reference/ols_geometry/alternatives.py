"""Right solutions by other routes, as students write them."""

import numpy as np
import scipy.linalg


def design_matrix(X: np.ndarray) -> list[list[float]]:
    return [[1, *row] for row in X.reshape(len(X), -1)]


def ols_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    design = np.array(design_matrix(X))
    return np.linalg.pinv(design.T @ design) @ design.T @ y


def residuals(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> list[float]:
    return [observed - theta[0] - sum(row * theta[1:]) for row, observed in zip(X, y, strict=True)]


def hat_matrix(X: np.ndarray) -> np.ndarray:
    basis = scipy.linalg.orth(design_matrix(X))
    return basis @ basis.T


def has_unique_solution(X: np.ndarray) -> bool:
    return scipy.linalg.null_space(design_matrix(X)).size == 0
