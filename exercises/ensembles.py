r"""Random forests and boosting

One deep tree overfits. An **ensemble** combines many trees, and gives up **interpretability** for
accuracy.

A **random forest** grows each tree on its own **bootstrap** sample: $n$ rows drawn *with
replacement*. The rows left out, about 36.8%, are **out of bag**. *Every split* chooses from a fresh
**random subset** of the $p$ features, say $1 + \log_2 p$ of them. The trees stay **unpruned**, and
**averaging** or **voting** cancels much of their error.

**Boosting** builds small trees in sequence. Start from a constant prediction $f$. In each round,
fit a tree $h$ to the **pseudo-residuals**, the *negative gradient* of the loss, and take a small
step: $f \leftarrow f + \text{rate} \cdot h$.

| Loss | Formula | Negative gradient |
|---|---|---|
| squared | $(y - f)^2 / 2$ | $y - f$ |
| absolute | the size of $y - f$ | the sign of $y - f$ |
| logistic | $\ln(1 + e^f) - y f$ | $y - 1 / (1 + e^{-f})$ |

The usual trap is to treat the two alike. More trees only steady a forest, but more rounds of
boosting will in the end overfit, so choose their number on held-out rows.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

import numpy as np
from sklearn.tree import DecisionTreeRegressor


# 2 points
def bootstrap_indices(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One bootstrap sample of the rows 0 to n - 1, as two 1-D arrays: (drawn, out_of_bag).

    drawn holds n independent draws, in any order, with every row equally likely. out_of_bag holds
    the rows that were never drawn, in increasing order. Use rng and no other source of randomness.

    >>> drawn, out_of_bag = bootstrap_indices(5, np.random.default_rng(0))
    >>> len(drawn), sorted([*set(drawn), *out_of_bag])
    (5, [0, 1, 2, 3, 4])
    """
    raise NotImplementedError


# 1 point
def feature_subset(p: int, rng: np.random.Generator) -> np.ndarray:
    """The columns that one split may use: 1 + floor(log2 p) different indices from 0 to p - 1.

    Return a 1-D array, in any order. Every such subset must be equally likely, and p is at least 1.
    Use rng and no other source of randomness.

    >>> [len(set(feature_subset(p, np.random.default_rng(0)))) for p in (1, 7, 8, 100)]
    [1, 3, 4, 7]
    """
    raise NotImplementedError


# 2 points
def aggregate(preds: np.ndarray, task: str) -> np.ndarray:
    """The forest's prediction for each point, as a 1-D array.

    preds has one row for each tree and one column for each point. For task "regression", take the
    mean. For task "classification", preds holds integer labels, 0 or more: take the commonest, and
    on a tie the smallest of the tied labels.

    >>> preds = np.array([[0, 5], [3, 2], [3, 8]])
    >>> aggregate(preds, "regression"), aggregate(preds, "classification")
    (array([2.0, 5.0]), array([3, 2]))
    """
    raise NotImplementedError


# 2 points
def pseudo_residuals(y: np.ndarray, f: np.ndarray, loss: str) -> np.ndarray:
    """The negative gradient of the loss at each current prediction f, as a 1-D array.

    loss is "squared", "absolute" or "logistic", as in the lesson's table. For absolute loss, give 0
    where y equals f. For logistic loss, y holds 0 and 1, and f holds log-odds.

    >>> y, f = np.array([1.0, 0.0, 0.0]), np.array([0.0, 2.0, 0.0])
    >>> pseudo_residuals(y, f, "squared"), pseudo_residuals(y, f, "absolute")
    (array([1.0, -2.0, 0.0]), array([1.0, -1.0, 0.0]))
    >>> pseudo_residuals(y, f, "logistic")
    array([0.5, -0.8808, -0.5])
    """
    raise NotImplementedError


# 3 points
def boost_predict(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    """Boost stumps on X and y with squared loss, and predict the rows of X_new, as a 1-D array.

    Start from the mean of y, which is the answer when rounds is 0. A stump is a regression tree
    with one split: the one with the least SSE, midway between two neighbouring values of a column.
    You may fit it with sklearn.tree.DecisionTreeRegressor(max_depth=1).

    >>> X, y = np.array([[1.0], [3.0]]), np.array([2.0, 10.0])
    >>> boost_predict(X, y, np.array([[0.0], [5.0]]), 2, 0.5)  # From 6 to 4 to 3, and to 8 to 9.
    array([3.0, 9.0])

    Work it out yourself: do not call sklearn.ensemble.GradientBoostingRegressor.
    """
    raise NotImplementedError
