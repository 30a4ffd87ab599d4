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
"""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from grader import task


@task(
    points=2,
    hints=[
        "rng.integers draws with replacement.",
        "np.setdiff1d gives the sorted values that one array lacks.",
        "In the example, n is 5, so make five draws from 0 to 4. Suppose that they are 4, 3, 2, 1 and 1. "
        "Keep all five, repeat included, as drawn. Row 0 never came up, so it alone is out of bag.",
    ],
)
def bootstrap_indices(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One bootstrap sample of the rows 0 to n - 1, as two 1-D arrays: (drawn, out_of_bag).

    drawn holds n independent draws, in any order, with every row equally likely. out_of_bag holds
    the rows that were never drawn, in increasing order. Use rng and no other source of randomness.

    >>> drawn, out_of_bag = bootstrap_indices(5, np.random.default_rng(0))
    >>> len(drawn), sorted([*set(drawn), *out_of_bag])
    (5, [0, 1, 2, 3, 4])
    """
    drawn = rng.integers(n, size=n)
    return drawn, np.setdiff1d(np.arange(n), drawn)


@task(
    points=1,
    hints=[
        "Work out the size first, with np.log2 and int.",
        "rng.choice takes replace=False.",
        "In the example, the base-2 logs of 1, 7, 8 and 100 are 0, 2.81, 3 and 6.64. Round them down and "
        "add 1 to get the sizes 1, 3, 4 and 7. So for p = 7, draw three different numbers from 0 to 6, "
        "such as 5, 0 and 3.",
    ],
)
def feature_subset(p: int, rng: np.random.Generator) -> np.ndarray:
    """The columns that one split may use: 1 + floor(log2 p) different indices from 0 to p - 1.

    Return a 1-D array, in any order. Every such subset must be equally likely, and p is at least 1.
    Use rng and no other source of randomness.

    >>> [len(set(feature_subset(p, np.random.default_rng(0)))) for p in (1, 7, 8, 100)]
    [1, 3, 4, 7]
    """
    return rng.choice(p, 1 + int(np.log2(p)), replace=False)


@task(
    points=2,
    hints=[
        "Each column holds what all the trees say of one point.",
        "np.unique(column, return_counts=True) sorts the labels, and argmax takes the first of equal counts.",
        "In the example, the trees say 0, 3 and 3 of the first point: the mean is 2, and 3 wins the vote. "
        "Of the second they say 5, 2 and 8: the mean is 5, and the vote is a tie, which goes to the "
        "smallest label, 2.",
    ],
)
def aggregate(preds: np.ndarray, task: str) -> np.ndarray:
    """The forest's prediction for each point, as a 1-D array.

    preds has one row for each tree and one column for each point. For task "regression", take the
    mean. For task "classification", preds holds integer labels, 0 or more: take the commonest, and
    on a tie the smallest of the tied labels.

    >>> preds = np.array([[0, 5], [3, 2], [3, 8]])
    >>> aggregate(preds, "regression"), aggregate(preds, "classification")
    (array([2.0, 5.0]), array([3, 2]))
    """
    if task == "regression":
        return preds.mean(axis=0)
    return np.array([np.bincount(votes).argmax() for votes in preds.T])


@task(
    points=2,
    hints=[
        "The lesson's table has all three.",
        "For logistic loss, turn f into a probability before you subtract it.",
        "In the example, y - f is 1, -2 and 0, and the signs of those are 1, -1 and 0. For logistic loss, "
        "the log-odds 0, 2 and 0 are the probabilities 0.5, 0.8808 and 0.5. Subtracting these from y "
        "leaves 0.5, -0.8808 and -0.5.",
    ],
)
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
    if loss == "squared":
        return y - f
    if loss == "absolute":
        return np.sign(y - f)
    return y - 1 / (1 + np.exp(-f))


@task(
    points=3,
    uses=["pseudo_residuals"],
    forbid=["sklearn.ensemble.GradientBoostingRegressor"],
    hints=[
        "Keep two running predictions: one for X, which gives the residuals, and one for X_new.",
        "In each round, fit a stump to y minus the running prediction, and add rate times its output to both.",
        "In the example, both rows start at the mean, 6, with the residuals -4 and 4. A stump that splits "
        "at 2 predicts those exactly, and adding half gives 4 and 8. The residuals are now -2 and 2, and "
        "adding half of the next stump gives 3 and 9. The new rows, 0 and 5, fall on the same two sides, "
        "so they take the same steps.",
    ],
)
def boost_predict(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int, rate: float) -> np.ndarray:
    """Boost stumps on X and y with squared loss, and predict the rows of X_new, as a 1-D array.

    Start from the mean of y, which is the answer when rounds is 0. A stump is a regression tree
    with one split: the one with the least SSE, midway between two neighbouring values of a column.
    You may fit it with sklearn.tree.DecisionTreeRegressor(max_depth=1).

    >>> X, y = np.array([[1.0], [3.0]]), np.array([2.0, 10.0])
    >>> boost_predict(X, y, np.array([[0.0], [5.0]]), 2, 0.5)  # From 6 to 4 to 3, and to 8 to 9.
    array([3.0, 9.0])
    """
    fitted, predicted = np.full(len(X), y.mean()), np.full(len(X_new), y.mean())
    for _ in range(rounds):
        stump = DecisionTreeRegressor(max_depth=1).fit(X, pseudo_residuals(y, fitted, "squared"))
        fitted += rate * stump.predict(X)
        predicted += rate * stump.predict(X_new)
    return predicted
