"""Right solutions by other routes, as students write them."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix


def predict_proba(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.insert(X, 0, 1, axis=1) @ theta))


def fit_logistic(X: np.ndarray, y: np.ndarray) -> list[float]:
    model = LogisticRegression(C=1e6).fit(X, y)
    return [*model.intercept_, *model.coef_[0]]


def confusion_rates(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    tn, fp, fn, tp = confusion_matrix(y, scores >= threshold).ravel()
    return {
        "sensitivity": tp / sum(y),
        "specificity": tn / sum(1 - y),
        "tn": tn,
        "fp": fp,
        "fn": fn,
        "tp": tp,
    }


def roc_points(y: np.ndarray, scores: np.ndarray) -> list[list[float]]:
    fpr, tpr = [0.0], [0.0]
    for score in sorted(set(scores), reverse=True):
        fpr.append(fpr[-1] + sum(1 - y[scores == score]) / sum(1 - y))
        tpr.append(tpr[-1] + sum(y[scores == score]) / sum(y))
    return [fpr, tpr]


def auc(y: np.ndarray, scores: np.ndarray) -> float:
    fpr, tpr = roc_points(y, scores)
    return float(np.trapezoid(tpr, fpr))


def cheapest_threshold(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    fpr, tpr = np.array(roc_points(y, scores))
    costs = c_fp * fpr * sum(1 - y) + c_fn * (1 - tpr) * sum(y)
    return [float("inf"), *sorted(set(scores), reverse=True)][costs.argmin()]
