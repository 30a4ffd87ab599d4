"""Routes that lean on a library's own cut-off for a singular value of zero."""

import numpy as np
import scipy.linalg


def ols_fit(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return scipy.linalg.lstsq(np.c_[np.ones(len(X)), X], y)[0]


def hat_matrix(X: np.ndarray) -> np.ndarray:
    design = np.c_[np.ones(len(X)), X]
    return design @ np.linalg.pinv(design.T @ design) @ design.T
