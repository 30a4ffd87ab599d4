r"""Logistic regression and ROC curves

Logistic regression gives the **probability** $p$ of a yes (1). It makes the log of the **odds**
linear:

$$\ln \frac{p}{1 - p} = z = \theta_0 + \theta_1 x_1 + \dots, \qquad p = \frac{1}{1 + e^{-z}}$$

One more unit of $x_j$ multiplies the odds by the **odds ratio** $e^{\theta_j}$. The fit maximises
the likelihood. With $D$ the design matrix and $W$ the diagonal matrix of $p (1 - p)$, Newton's
method starts at 0 and repeatedly adds $(D^T W D)^{-1} D^T (y - p)$ to $\theta$. scikit-learn adds a
penalty unless you turn it off.

A **threshold** turns scores into decisions. A positive row is caught (true positive, TP) or missed
(false negative, FN). A negative row is cleared (true negative, TN) or raises a false alarm (false
positive, FP). **Sensitivity** is TP / (TP + FN), and **specificity** is TN / (TN + FP).

The **ROC curve** plots sensitivity against 1 - specificity for every threshold. The area under it,
the **AUC**, is the chance that a random positive outscores a random negative, with ties counting a
half.

The usual trap is to take 0.5 as the threshold. When the two errors cost different amounts, choose
the one with the least total cost.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np


# 1 point
def predict_proba(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """The probability that y = 1 for each row of X, as a 1-D array.

    X is n by p with no column of ones, and theta holds the intercept and then p slopes. Scores as
    large as +1000 or -1000 must give 1 or 0, not NaN or an error. A warning does no harm.

    >>> predict_proba(np.array([[0.5], [1.0], [-500.0]]), np.array([-1.0, 2.0]))
    array([0.5, 0.7311, 0.0])
    """
    raise NotImplementedError


# 2 points
def fit_logistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The unpenalised maximum-likelihood coefficients, as a 1-D array with the intercept first.

    X is n by p with no column of ones, and y holds 0 and 1. No plane separates the classes. You may
    use a library. Each coefficient must be within 0.01 of the exact one.

    >>> X = np.array([[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]])
    >>> np.round(fit_logistic(X, np.array([1, 0, 0, 1, 1, 0])), 1)  # The odds go from 1/2 to 2.
    array([-0.7, 1.4])
    """
    raise NotImplementedError


# 2 points
def confusion_rates(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    """A dict of the counts "tp", "fp", "tn" and "fn", and of "sensitivity" and "specificity".

    A row is called positive when its score is >= threshold, which may be np.inf. y holds both 0
    (negative) and 1 (positive). The two rates are shares from 0 to 1.

    >>> confusion_rates(np.array([1, 1, 0, 0, 0, 0]), np.array([9, 2, 5, 4, 3, 1]) / 10, 0.5)
    {'tp': 1, 'fp': 1, 'tn': 3, 'fn': 1, 'sensitivity': 0.5, 'specificity': 0.75}
    """
    raise NotImplementedError


# 2 points
def roc_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROC curve as two 1-D arrays, (false positive rates, true positive rates).

    Start at (0, 0). Then give one point for each distinct score, from the highest to the lowest,
    calling positive the rows that score at least that much. Keep every point, even one in line with
    its neighbours. y holds both 0 and 1.

    >>> roc_points(np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.6, 0.1]))
    (array([0.0, 0.0, 0.5, 1.0]), array([0.0, 0.5, 1.0, 1.0]))

    Work it out yourself: do not call sklearn.metrics.roc_curve.
    """
    raise NotImplementedError


# 2 points
def auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The share of (positive, negative) pairs of rows in which the positive has the higher score.

    A tied pair counts a half. y holds both 0 and 1. The result may be below 0.5.

    >>> auc(np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.6, 0.1]))
    0.875

    Work it out yourself: do not call sklearn.metrics.roc_auc_score.
    """
    raise NotImplementedError


# 2 points
def cheapest_threshold(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    """The threshold with the least total cost, c_fp * false positives + c_fn * false negatives.

    A row is called positive when its score is >= the threshold. Return one of the scores, or np.inf
    to call nothing positive. If several are equally cheap, any of them will do. y holds both 0
    and 1, and both costs are above 0.

    >>> y, scores = np.array([0, 1, 0, 1, 0]), np.array([0.9, 0.7, 0.6, 0.4, 0.1])
    >>> cheapest_threshold(y, scores, 1.0, 5.0), cheapest_threshold(y, scores, 5.0, 1.0)
    (0.4, inf)
    """
    raise NotImplementedError
