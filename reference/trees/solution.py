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
"""

from typing import Any

import numpy as np

from grader import task


@task(
    points=1,
    hints=[
        "np.unique(y, return_counts=True) counts each class.",
        "Square the shares of the classes, not the counts.",
        "In the example, 1 and 3 are each 1 from their mean, so the variance is (1 + 1) / 2 = 1. The "
        "labels have the shares 0.25 and 0.75, whose squares add up to 0.625, so the Gini index is 0.375.",
    ],
)
def impurity(y: np.ndarray, kind: str) -> float:
    """How mixed the values of a non-empty 1-D array are.

    For kind "variance", y holds numbers: return their variance, dividing by n (ddof=0). For kind
    "gini", y holds labels of any number of classes, as integers or text: return the Gini index.

    >>> impurity(np.array([1.0, 3.0]), "variance"), impurity(np.array(["a", "b", "b", "b"]), "gini")
    (1.0, 0.375)
    """
    if kind == "variance":
        return float(y.var())
    _, counts = np.unique(y, return_counts=True)
    return float(1 - np.sum((counts / len(y)) ** 2))


@task(
    points=3,
    uses=["impurity"],
    forbid=["sklearn.tree.DecisionTreeRegressor"],
    hints=[
        "Loop over the features and, inside, over the midpoints of np.unique(column).",
        "A group's SSE is its size times its variance. Skip a split if either side is too small.",
        "In the example, the SSE about the mean is 12. The thresholds 1.5, 3 and 6 leave SSEs of 10.67, 8 "
        "and 0, so the drops are 1.33, 4 and 12. With min_leaf = 1 the last wins. With 2 only the middle "
        "one is allowed, and with 3 none is.",
    ],
)
def best_split(X: np.ndarray, y: np.ndarray, min_leaf: int) -> tuple[int, float, float] | None:
    """The split that lowers the SSE of y most, as (feature, threshold, drop in SSE).

    feature is a column index of X, and rows with X[:, feature] <= threshold go left. A threshold
    lies midway between two neighbouring distinct values of its column. A split is allowed if each
    side gets at least min_leaf rows; return None only if none is, since a drop of 0 still counts.
    Of equally good splits, any will do.

    >>> X, y = np.array([[1.0], [2.0], [4.0], [8.0]]), np.array([0.0, 0.0, 0.0, 4.0])
    >>> best_split(X, y, 1), best_split(X, y, 2), best_split(X, y, 3)
    ((0, 6.0, 12.0), (0, 3.0, 4.0), None)
    """
    splits = []
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        for threshold in (values[:-1] + values[1:]) / 2:
            goes_left = column <= threshold
            left, right = y[goes_left], y[~goes_left]
            if min(len(left), len(right)) >= min_leaf:
                drop = len(y) * y.var() - len(left) * left.var() - len(right) * right.var()
                splits.append((feature, threshold, drop))
    return max(splits, key=lambda split: split[2], default=None)


@task(
    points=3,
    uses=["impurity", "best_split"],
    forbid=["sklearn.tree.DecisionTreeRegressor"],
    hints=[
        "Use recursion: each side of a split is a smaller tree, grown from that side's rows.",
        "Deal with the three reasons to stop first. Otherwise grow both sides with max_depth - 1.",
        "In the example, the root has the mean 6 and an SSE of 26. The threshold 1.5 lowers that by 13.5, "
        "and 3 lowers it by 24, which is the best and is above min_gain. The responses 3 and 5 go left, "
        "and 10 goes right. No depth remains, so the sides are leaves with the means 4 and 10.",
    ],
)
def grow_tree(X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int, min_gain: float) -> dict[str, Any]:
    """A regression tree, as nested dicts, that takes the best_split at each node.

    Every node has the key "value": the mean of y over its training rows. A leaf has no other key.
    Any other node also has "feature", "threshold", and the nodes "left" (for <=) and "right".

    A node is a leaf if max_depth splits lie above it (so 0 gives a single leaf), if min_leaf allows
    no split, or if the best drop in SSE is not strictly greater than min_gain. The tree is judged
    by the values that its nodes predict, so of equally good splits any will do.

    >>> grow_tree(np.array([[1.0], [2.0], [4.0]]), np.array([3.0, 5.0, 10.0]), 1, 1, 0.0)
    {'value': 6.0, 'feature': 0, 'threshold': 3.0, 'left': {'value': 4.0}, 'right': {'value': 10.0}}
    """
    node = {"value": y.mean()}
    if max_depth == 0 or (split := best_split(X, y, min_leaf)) is None:
        return node
    feature, threshold, drop = split
    if drop <= min_gain:
        return node
    goes_left = X[:, feature] <= threshold
    left, right = (
        grow_tree(X[rows], y[rows], max_depth - 1, min_leaf, min_gain) for rows in (goes_left, ~goes_left)
    )
    return node | {"feature": feature, "threshold": threshold, "left": left, "right": right}


@task(
    points=1,
    hints=[
        "Take one row at a time, starting at the root.",
        'Step down to a child while "left" is a key of the node.',
        "In the example, the root asks whether column 0 is at most 3. For 3.0 it is, so that row goes "
        'left, to a node with no "left" key and the value 4. For 3.5 it is not, so that row goes right '
        "and gets 10.",
    ],
)
def tree_predict(tree: dict[str, Any], X: np.ndarray) -> np.ndarray:
    """The value of the leaf that each row of X reaches, as a 1-D array.

    tree is as grow_tree describes it. A row goes left if its feature is <= the threshold.

    >>> tree = {"value": 6.0, "feature": 0, "threshold": 3.0}
    >>> tree |= {"left": {"value": 4.0}, "right": {"value": 10.0}}
    >>> tree_predict(tree, np.array([[3.0], [3.5]]))
    array([4.0, 10.0])
    """
    if "left" not in tree:
        return np.full(len(X), tree["value"])
    goes_left = X[:, tree["feature"]] <= tree["threshold"]
    return np.where(goes_left, tree_predict(tree["left"], X), tree_predict(tree["right"], X))


@task(
    points=2,
    uses=["tree_predict"],
    hints=[
        "Use recursion, and send each child only the validation rows that reach it.",
        "Prune both children first. Then compare the SSE of the pruned node with that of its own value.",
        "Build new dicts on the way back up, so that the tree passed in stays as it was.",
        "In the example, both children are leaves already. The row at 1 goes left and the row at 5 goes "
        "right, so the split predicts 4 and 10 for the responses 5 and 7: an SSE of 1 + 9 = 10. The "
        "node's own value, 6, has an SSE of 1 + 1 = 2. The split is no better, so the node becomes a "
        "leaf.",
    ],
)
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
    leaf = {"value": tree["value"]}
    if "left" not in tree:
        return leaf
    goes_left = X_val[:, tree["feature"]] <= tree["threshold"]
    branched = tree | {
        "left": prune(tree["left"], X_val[goes_left], y_val[goes_left]),
        "right": prune(tree["right"], X_val[~goes_left], y_val[~goes_left]),
    }
    errors, errors_as_leaf = y_val - tree_predict(branched, X_val), y_val - tree["value"]
    return branched if errors @ errors < errors_as_leaf @ errors_as_leaf else leaf
