r"""k-nearest neighbours

To classify a new point, find the $k$ training rows nearest to it and let their labels **vote**.
"Nearest" needs a distance. The **Minkowski distance**, or $p$-norm of the difference, is

$$d(a, b) = \left( \sum_j w_j |a_j - b_j|^p \right)^{1/p}$$

With $p = 1$ it follows a street grid (Manhattan), with $p = 2$ a straight line (Euclidean), and as
$p$ grows only the largest gap counts (the infinity norm). The **weights** $w_j$ are usually 1. A
larger one makes an attribute matter more, and 0 **discards** it. That helps, because an irrelevant
attribute adds noise to every distance.

**Choosing k.** With $k = 1$ the boundary bends around every noisy row. With $k = n$ every point
gets the commonest label. Choose between them by **leave-one-out** accuracy: classify each training
row by the *other* rows. A row that may vote for itself is its own nearest neighbour, and then
$k = 1$ scores a meaningless 100%.

A **parametric** model, such as a regression line, has a fixed number of coefficients, and needs no
data once it is fitted. k-nearest neighbours is **non-parametric**: it assumes no form, and keeps
every training row. Use it for irregular boundaries and any number of classes, when there are many
rows and few attributes.

The usual trap is **scale**. An attribute with a wide spread decides every distance, as if it had a
huge weight. Standardise the columns first.
"""

import numpy as np

from grader import task


@task(
    points=2,
    forbid=["scipy.spatial.distance.minkowski"],
    hints=[
        "Take the absolute gaps first: with an odd p, negative gaps would cancel positive ones.",
        "The weights multiply the gaps after these are raised to the power p.",
        "Treat p == np.inf on its own. gaps[weights > 0] keeps the attributes that count.",
        "In the example, the gaps are 3 and 4. Their sum is 7, the root of 9 + 16 is 5, and the largest "
        "is 4. With the weights 4 and 0, p = 2 gives the root of 4 × 9 + 0 × 16, which is 6. At infinity "
        "only the first gap counts, unweighted: 3.",
    ],
)
def minkowski(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    """The weighted Minkowski distance between two 1-D arrays: (sum of w * |a - b|^p)^(1/p).

    p is at least 1. weights has one number >= 0 for each attribute, not all 0; None means all 1.
    For p = np.inf, return the largest |a - b| among the attributes whose weight is above 0. The
    size of the weight then plays no part.

    >>> a, b = np.array([1.0, 5.0]), np.array([4.0, 1.0])
    >>> minkowski(a, b, 1), minkowski(a, b, 2), minkowski(a, b, np.inf)
    (7.0, 5.0, 4.0)
    >>> minkowski(a, b, 2, np.array([4.0, 0.0])), minkowski(a, b, np.inf, np.array([4.0, 0.0]))
    (6.0, 3.0)
    """
    gaps = np.abs(a - b)
    if weights is None:
        weights = np.ones(len(gaps))
    if p == np.inf:
        return gaps[weights > 0].max()
    return np.sum(weights * gaps**p) ** (1 / p)


@task(
    points=3,
    uses=["minkowski"],
    forbid=["sklearn.neighbors.KNeighborsClassifier"],
    hints=[
        "Take one query at a time, and find its distance to every row of X.",
        'np.argsort(distances, kind="stable") keeps equal distances in row order. The default sort does not.',
        "np.unique(votes, return_counts=True) sorts the labels, and argmax takes the first of equal counts.",
        "In the example, the query 1.2 is at the distances 1.2, 0.2, 0.8 and 7.8. The nearest three rows "
        "are 1, 2 and 0, which vote 4, 7 and 7, so 7 wins. For the query 8 they are rows 3, 2 and 1, "
        "which vote 4, 7 and 4.",
    ],
)
def knn_predict(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2) -> np.ndarray:
    """For each row of queries, the commonest label among the k nearest rows of X, as a 1-D array.

    y holds integer labels, 0 or more. Use the unweighted Minkowski distance with this p, which may
    be np.inf, and do not rescale. Of equally distant rows, the earlier one in X counts as nearer
    (np.argsort needs kind="stable" for that). A tied vote goes to the smallest of the tied labels.

    >>> X, y = np.array([[0.0], [1.0], [2.0], [9.0]]), np.array([7, 4, 7, 4])
    >>> knn_predict(X, y, np.array([[1.2], [8.0]]), 3)
    array([7, 4])
    """
    predictions = []
    for query in queries:
        nearest = np.argsort(np.linalg.norm(X - query, ord=p, axis=1), kind="stable")[:k]
        predictions.append(np.bincount(y[nearest]).argmax())
    return np.array(predictions)


@task(
    points=2,
    uses=["minkowski", "knn_predict"],
    hints=[
        "For each row, make a training set of all the other rows.",
        "np.delete(X, i, axis=0) leaves row i out, and X[[i]] is that row as a table of one query.",
        "In the example, the nearest other points to 0, 1, 3, 4 and 9 are 1, 0, 4, 3 and 4. Their labels "
        "are 0, 0, 1, 1 and 1. Only the last prediction is wrong, so the accuracy is 4 / 5.",
    ],
)
def loo_accuracy(X: np.ndarray, y: np.ndarray, k: int) -> float:
    """The share of rows, from 0 to 1, that are classified correctly by the other rows.

    Classify as knn_predict does, with p = 2; k is less than the number of rows. Only the row itself
    is left out: another row at the very same place is still a neighbour.

    >>> loo_accuracy(np.array([[0.0], [1.0], [3.0], [4.0], [9.0]]), np.array([0, 0, 1, 1, 0]), 1)
    0.8
    """
    others = ~np.eye(len(y), dtype=bool)
    predictions = [knn_predict(X[rest], y[rest], X[~rest], k).item() for rest in others]
    return float(np.mean(y == predictions))


@task(
    points=1,
    uses=["minkowski", "knn_predict", "loo_accuracy"],
    hints=[
        "Work out the accuracy of each k.",
        "max and argmax take the first of equal values, so sort ks first.",
        "In the example, k = 1 predicts 1, 0, 1, 0 and 0, of which two are right. With k = 3 or 4 the "
        "lone 1 is always outvoted, so four are right. Those two tie at 0.8, and 3 is the smaller.",
    ],
)
def best_k(X: np.ndarray, y: np.ndarray, ks: list[int]) -> int:
    """The value in ks with the highest loo_accuracy. On a tie, the smallest; ks may be unsorted.

    >>> X = np.array([[0.0], [1.0], [3.0], [7.0], [12.0]])
    >>> best_k(X, np.array([0, 1, 0, 0, 0]), [4, 1, 3])  # The accuracies are 0.8, 0.4 and 0.8.
    3
    """
    return max(sorted(ks), key=lambda k: loo_accuracy(X, y, k))
