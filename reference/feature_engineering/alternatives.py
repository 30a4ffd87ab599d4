"""Right solutions by other routes, as students write them."""

import math

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder


def poly2(X: np.ndarray) -> list[list[float]]:
    rows = [[1, *row] for row in X]
    return [[row[i] * row[j] for i in range(len(row)) for j in range(i, len(row))] for row in rows]


def one_hot(values: np.ndarray, categories: list[str]) -> np.ndarray:
    encoder = OneHotEncoder(categories=[categories], drop="first", sparse_output=False)
    return encoder.fit_transform(values.reshape(-1, 1))


def category_effects(groups: np.ndarray, y: np.ndarray, base: str) -> pd.Series:
    others = sorted(set(groups) - {base})
    design = np.c_[np.ones(len(y)), one_hot(groups, [base, *others])]
    return pd.Series([0, *np.linalg.lstsq(design, y)[0][1:]], index=[base, *others])


def log_feature_effect(beta: float, pct: float) -> float:
    return beta * math.log(100 + pct) - beta * math.log(100)


def log_response_effect(beta: float, dx: float) -> float:
    return 100 * math.exp(beta) ** dx - 100
