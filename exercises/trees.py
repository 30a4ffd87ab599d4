r"""Classification and regression trees

A **decision tree** asks "is this feature at most this threshold?" again and again, until it reaches
a **leaf**. The leaf predicts the mean of its training rows or, for classes, their commonest label.
It may instead hold **a model of its own**.

A good split leaves purer groups. For numbers, **impurity** is the variance. For classes with shares
$p_c$ it is the **Gini** index $1 - \sum_c p_c^2$. The **gain** of a split weights each side's
impurity by its size. For variance that is the drop in the sum of squared errors (SSE):

$$\text{gain} = n \, \text{Var}(y) - n_L \, \text{Var}(y_L) - n_R \, \text{Var}(y_R)$$

Growth is greedy: take the best split, then do the same on each side. Stop at a **maximum depth**,
when the gain is no more than a **minimum gain**, or when no split leaves the **minimum leaf size**
on both sides.

Trees suit thresholds and interactions, need no scaling, and are easy to explain.

The usual trap is to judge a tree on its training rows, where no split can do harm. **Prune** it on
held-out rows: from the leaves upwards, turn a node into a leaf unless its branches predict those
rows better than its own mean does.

Replace each `raise NotImplementedError` or `...` with your code, and keep the names. Return results
unrounded, and leave the arguments unchanged. Numbers must agree to about 8 digits unless a task
says otherwise. To see how you are doing, run `grader check`.
"""

from typing import Any

import numpy as np


# 1 point
def impurity(y: np.ndarray, kind: str) -> float:
    """How mixed the values of a non-empty 1-D array are.

    For kind "variance", y holds numbers: return their variance, dividing by n (ddof=0). For kind
    "gini", y holds labels of any number of classes, as integers or text: return the Gini index.

    >>> impurity(np.array([1.0, 3.0]), "variance"), impurity(np.array(["a", "b", "b", "b"]), "gini")
    (1.0, 0.375)
    """
    raise NotImplementedError


# 3 points
def best_split(X: np.ndarray, y: np.ndarray, min_leaf: int) -> tuple[int, float, float] | None:
    """The split that lowers the SSE of y most, as (feature, threshold, drop in SSE).

    feature is a column index of X, and rows with X[:, feature] <= threshold go left. A threshold
    lies midway between two neighbouring distinct values of its column. A split is allowed if each
    side gets at least min_leaf rows; return None only if none is, since a drop of 0 still counts.
    Of equally good splits, any will do.

    >>> X, y = np.array([[1.0], [2.0], [4.0], [8.0]]), np.array([0.0, 0.0, 0.0, 4.0])
    >>> best_split(X, y, 1), best_split(X, y, 2), best_split(X, y, 3)
    ((0, 6.0, 12.0), (0, 3.0, 4.0), None)

    Work it out yourself: do not call sklearn.tree.DecisionTreeRegressor.
    """
    raise NotImplementedError


# 3 points
def grow_tree(X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int, min_gain: float) -> dict[str, Any]:
    """A regression tree, as nested dicts, that takes the best_split at each node.

    Every node has the key "value": the mean of y over its training rows. A leaf has no other key.
    Any other node also has "feature", "threshold", and the nodes "left" (for <=) and "right".

    A node is a leaf if max_depth splits lie above it (so 0 gives a single leaf), if min_leaf allows
    no split, or if the best drop in SSE is not strictly greater than min_gain. The tree is judged
    by the values that its nodes predict, so of equally good splits any will do.

    >>> grow_tree(np.array([[1.0], [2.0], [4.0]]), np.array([3.0, 5.0, 10.0]), 1, 1, 0.0)
    {'value': 6.0, 'feature': 0, 'threshold': 3.0, 'left': {'value': 4.0}, 'right': {'value': 10.0}}

    Work it out yourself: do not call sklearn.tree.DecisionTreeRegressor.
    """
    raise NotImplementedError


# 1 point
def tree_predict(tree: dict[str, Any], X: np.ndarray) -> np.ndarray:
    """The value of the leaf that each row of X reaches, as a 1-D array.

    tree is as grow_tree describes it. A row goes left if its feature is <= the threshold.

    >>> tree = {"value": 6.0, "feature": 0, "threshold": 3.0}
    >>> tree |= {"left": {"value": 4.0}, "right": {"value": 10.0}}
    >>> tree_predict(tree, np.array([[3.0], [3.5]]))
    array([4.0, 10.0])
    """
    raise NotImplementedError


# 2 points
def prune(tree: dict[str, Any], X_val: np.ndarray, y_val: np.ndarray) -> dict[str, Any]:
    """A new tree, in grow_tree's form, without the splits that do not help on validation rows.

    Work from the bottom up. Once a node's children are pruned, keep its split only if that gives a
    strictly lower SSE, on the validation rows that reach the node, than its own "value" does.
    Otherwise it becomes a leaf, with "value" as its only key. So does a node that no row reaches.
    Never change a stored value.

    >>> tree = {"value": 6.0, "feature": 0, "threshold": 3.0}
    >>> tree |= {"left": {"value": 4.0}, "right": {"value": 10.0}}
    >>> prune(tree, np.array([[1.0], [5.0]]), np.array([5.0, 7.0]))  # SSE: split 10, leaf 2.
    {'value': 6.0}
    """
    raise NotImplementedError
