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
"""

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "The score is theta[0] + X @ theta[1:].",
        "exp(z) / (1 + exp(z)) gives inf / inf for a large z. 1 / (1 + exp(-z)) does not.",
        "In the example, the scores are -1 + 2x: 0, 1 and -1001. So exp(-z) is 1, 0.3679 and, by "
        "overflow, infinity. One over 1 plus each of those is 0.5, 0.7311 and 0.",
    ],
)
def predict_proba(X: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """The probability that y = 1 for each row of X, as a 1-D array.

    X is n by p with no column of ones, and theta holds the intercept and then p slopes. Scores as
    large as +1000 or -1000 must give 1 or 0, not NaN or an error. A warning does no harm.

    >>> predict_proba(np.array([[0.5], [1.0], [-500.0]]), np.array([-1.0, 2.0]))
    array([0.5, 0.7311, 0.0])
    """
    z = theta[0] + X @ theta[1:]
    return np.exp(-np.logaddexp(0, -z))  # 1 / (1 + exp(-z)), without overflow.


@task(
    points=2,
    uses=["predict_proba"],
    hints=[
        "Either take about 25 of the lesson's Newton steps, or use scikit-learn's LogisticRegression.",
        "LogisticRegression shrinks the slopes by default. A huge C, such as 1e12, turns that off.",
        "Its intercept_ has shape (1,) and its coef_ has shape (1, p). Join them into one 1-D array.",
        "In the example, Newton's method starts with every p at 0.5. Then Dᵀ(y - p) is (0, 0.5), and DᵀWD "
        "has the rows (1.5, 0.75) and (0.75, 0.75), so the first step is (-0.667, 1.333). It settles at "
        "(-0.693, 1.386): the log of the odds of 1/2 at x = 0, and the log of the odds ratio, 4.",
    ],
)
def fit_logistic(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The unpenalised maximum-likelihood coefficients, as a 1-D array with the intercept first.

    X is n by p with no column of ones, and y holds 0 and 1. No plane separates the classes. You may
    use a library. Each coefficient must be within 0.01 of the exact one.

    >>> X = np.array([[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]])
    >>> np.round(fit_logistic(X, np.array([1, 0, 0, 1, 1, 0])), 1)  # The odds go from 1/2 to 2.
    array([-0.7, 1.4])
    """
    design = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(design.shape[1])
    for _ in range(25):
        p = predict_proba(X, theta)
        theta += np.linalg.solve(design.T * (p * (1 - p)) @ design, design.T @ (y - p))
    return theta


@task(
    points=2,
    hints=[
        "Make two masks: the rows that are called positive, and those that truly are.",
        "A false positive is called positive but has y = 0. Both rates divide by a count of true labels.",
        "In the example, the scores 0.9 and 0.5 reach the threshold. Of the two positive rows, 0.9 is "
        "caught and 0.2 is missed, so the sensitivity is 1/2. Of the four negative rows, 0.5 is a false "
        "alarm and three are cleared, so the specificity is 3/4.",
    ],
)
def confusion_rates(y: np.ndarray, scores: np.ndarray, threshold: float) -> dict[str, float]:
    """A dict of the counts "tp", "fp", "tn" and "fn", and of "sensitivity" and "specificity".

    A row is called positive when its score is >= threshold, which may be np.inf. y holds both 0
    (negative) and 1 (positive). The two rates are shares from 0 to 1.

    >>> confusion_rates(np.array([1, 1, 0, 0, 0, 0]), np.array([9, 2, 5, 4, 3, 1]) / 10, 0.5)
    {'tp': 1, 'fp': 1, 'tn': 3, 'fn': 1, 'sensitivity': 0.5, 'specificity': 0.75}
    """
    called, positive = scores >= threshold, y == 1
    tp, fp = np.sum(called & positive), np.sum(called & ~positive)
    fn, tn = np.sum(~called & positive), np.sum(~called & ~positive)
    rates = {"sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}
    return {"tp": tp, "fp": fp, "tn": tn, "fn": fn, **rates}


@task(
    points=2,
    uses=["confusion_rates"],
    forbid=["sklearn.metrics.roc_curve"],
    hints=[
        "Try each distinct score as the threshold, from the highest down. np.unique sorts them upwards.",
        "A threshold of np.inf calls nothing positive, which gives the first point.",
        "In the example, the thresholds are infinity, 0.9, 0.6 and 0.1. Of the two negative rows they "
        "call 0, 0, 1 and 2 positive, and of the two positive rows 0, 1, 2 and 2. Divide each list by 2. "
        "The two rows at 0.6 come in together, and make one point.",
    ],
)
def roc_points(y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ROC curve as two 1-D arrays, (false positive rates, true positive rates).

    Start at (0, 0). Then give one point for each distinct score, from the highest to the lowest,
    calling positive the rows that score at least that much. Keep every point, even one in line with
    its neighbours. y holds both 0 and 1.

    >>> roc_points(np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.6, 0.1]))
    (array([0.0, 0.0, 0.5, 1.0]), array([0.0, 0.5, 1.0, 1.0]))
    """
    thresholds = np.array([np.inf, *np.unique(scores)[::-1]])
    called = scores >= thresholds[:, None]
    return called[:, y == 0].mean(axis=1), called[:, y == 1].mean(axis=1)


@task(
    points=2,
    uses=["confusion_rates", "roc_points"],
    forbid=["sklearn.metrics.roc_auc_score"],
    hints=[
        "Compare every positive row's score with every negative row's. No threshold is needed.",
        "scores[y == 1][:, None] - scores[y == 0] holds the gap in every pair.",
        "In the example, the positive rows score 0.9 and 0.6, and the negative ones 0.6 and 0.1. The 0.9 "
        "beats both, while the 0.6 ties with one and beats the other. That is 3.5 of 4 pairs, or 0.875.",
    ],
)
def auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The share of (positive, negative) pairs of rows in which the positive has the higher score.

    A tied pair counts a half. y holds both 0 and 1. The result may be below 0.5.

    >>> auc(np.array([1, 0, 1, 0]), np.array([0.9, 0.6, 0.6, 0.1]))
    0.875
    """
    gaps = scores[y == 1][:, None] - scores[y == 0]
    return float(np.mean(gaps > 0) + np.mean(gaps == 0) / 2)


@task(
    points=2,
    uses=["confusion_rates", "roc_points"],
    hints=[
        "The counts change only at a score, so the distinct scores are the thresholds worth trying.",
        "Add np.inf to the candidates, work out the cost of each, and take the least.",
        "In the example, the thresholds infinity, 0.9, 0.7, 0.6, 0.4 and 0.1 give 0, 1, 1, 2, 2 and 3 "
        "false positives, and 2, 2, 1, 1, 0 and 0 false negatives. At the costs 1 and 5 the totals are "
        "10, 11, 6, 7, 2 and 3, so 0.4 wins. At 5 and 1 they are 2, 7, 6, 11, 10 and 15, so infinity "
        "wins.",
    ],
)
def cheapest_threshold(y: np.ndarray, scores: np.ndarray, c_fp: float, c_fn: float) -> float:
    """The threshold with the least total cost, c_fp * false positives + c_fn * false negatives.

    A row is called positive when its score is >= the threshold. Return one of the scores, or np.inf
    to call nothing positive. If several are equally cheap, any of them will do. y holds both 0
    and 1, and both costs are above 0.

    >>> y, scores = np.array([0, 1, 0, 1, 0]), np.array([0.9, 0.7, 0.6, 0.4, 0.1])
    >>> cheapest_threshold(y, scores, 1.0, 5.0), cheapest_threshold(y, scores, 5.0, 1.0)
    (0.4, inf)
    """

    def cost(threshold: float) -> float:
        counts = confusion_rates(y, scores, threshold)
        return c_fp * counts["fp"] + c_fn * counts["fn"]

    return min([*np.unique(scores), np.inf], key=cost)
