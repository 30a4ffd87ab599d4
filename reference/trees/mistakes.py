from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from grader import mistake

from . import solution

Split = tuple[int, float, float] | None
Tree = dict[str, Any]


@mistake("impurity", says="Your variance divides by n - 1. Impurity divides by n.")
def sample_variance(y: np.ndarray, kind: str) -> float:
    return float(y.var(ddof=1)) if kind == "variance" else solution.impurity(y, kind)


@mistake(
    "impurity", says="The sum of the squared shares measures purity. The Gini index is 1 minus that sum."
)
def gini_not_subtracted(y: np.ndarray, kind: str) -> float:
    return 1 - solution.impurity(y, kind) if kind == "gini" else solution.impurity(y, kind)


def _search(X: np.ndarray, y: np.ndarray, min_leaf: int, spread: Callable[[np.ndarray], float]) -> Split:
    splits = [
        (feature, (low + high) / 2, spread(y) - spread(y[column <= low]) - spread(y[column > low]))
        for feature, column in enumerate(X.T)
        for low, high in pairwise(np.unique(column))
        if min_leaf <= np.sum(column <= low) <= len(y) - min_leaf
    ]
    return max(splits, key=lambda split: split[2], default=None)


@mistake(
    "best_split", says="You subtract the two sides' variances as they are. Weight each by its number of rows."
)
def sides_not_weighted(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    return _search(X, y, min_leaf, lambda side: side.var())


@mistake("best_split", says="You give the drop in variance. The drop in SSE is n times that.")
def drop_in_variance(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    return _search(X, y, min_leaf, lambda side: side.var() * len(side) / len(y))


@mistake(
    "best_split", says="You allow a side with fewer than min_leaf rows. Both sides need at least that many."
)
def leaf_size_ignored(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    return solution.best_split(X, y, 1)


@mistake("best_split", says="You refuse a side with exactly min_leaf rows. That many are enough.")
def leaf_size_strict(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    return solution.best_split(X, y, min_leaf + 1)


@mistake(
    "grow_tree", says="Your tree grows one level too deep. With max_depth = 0 the root is already a leaf."
)
def one_level_too_deep(X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int, min_gain: float) -> Tree:
    return solution.grow_tree(X, y, max_depth + 1, min_leaf, min_gain)


@mistake("grow_tree", says="You split when the drop in SSE equals min_gain. It must be strictly greater.")
def equal_gain_splits(X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int, min_gain: float) -> Tree:
    return solution.grow_tree(X, y, max_depth, min_leaf, np.nextafter(min_gain, -1))


@mistake(
    "tree_predict", says="You send a row that equals the threshold right. Compare with <=, so it goes left."
)
def strict_threshold(tree: Tree, X: np.ndarray) -> np.ndarray:
    return solution.tree_predict(tree, np.nextafter(X, np.inf))


def _gain(tree: Tree, X: np.ndarray, y: np.ndarray) -> float:
    return np.sum((y - tree["value"]) ** 2) - np.sum((y - solution.tree_predict(tree, X)) ** 2)


def _with_children(prune: Callable[..., Tree], tree: Tree, X: np.ndarray, y: np.ndarray) -> Tree:
    left = X[:, tree["feature"]] <= tree["threshold"]
    return tree | {
        side: prune(tree[side], X[rows], y[rows]) for side, rows in (("left", left), ("right", ~left))
    }


@mistake(
    "prune", says="You judge a node before pruning its children, so a bad split below can sink a good one."
)
def top_down(tree: Tree, X_val: np.ndarray, y_val: np.ndarray) -> Tree:
    if _gain(tree, X_val, y_val) <= 0:
        return {"value": tree["value"]}
    return _with_children(top_down, tree, X_val, y_val)


@mistake(
    "prune", says="You keep a split that only ties, as one with no rows does. It must be strictly better."
)
def ties_kept(tree: Tree, X_val: np.ndarray, y_val: np.ndarray) -> Tree:
    branched = _with_children(ties_kept, tree, X_val, y_val) if "left" in tree else tree
    return branched if _gain(branched, X_val, y_val) >= 0 else {"value": tree["value"]}


@mistake("prune", says="You keep the branches of a node that no row reaches. It becomes a leaf.")
def unreached_kept(tree: Tree, X_val: np.ndarray, y_val: np.ndarray) -> Tree:
    if "left" not in tree or len(y_val) == 0:
        return tree
    branched = _with_children(unreached_kept, tree, X_val, y_val)
    return branched if _gain(branched, X_val, y_val) > 0 else {"value": tree["value"]}


@mistake(
    "best_split", says="You return None when the best drop is 0. None is only for when no split is allowed."
)
def none_for_no_gain(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    split = solution.best_split(X, y, min_leaf)
    return split if split and split[2] > 0 else None


@mistake(
    "best_split",
    says="Your threshold is one of the column's values. Put it midway between two distinct ones.",
    when=lambda split, X, y, min_leaf: split[1] in X[:, split[0]],
)
def threshold_on_a_value(X: np.ndarray, y: np.ndarray, min_leaf: int) -> Split:
    if (split := solution.best_split(X, y, min_leaf)) is None:
        return None
    feature, threshold, drop = split
    return feature, X[X[:, feature] <= threshold, feature].max(), drop
