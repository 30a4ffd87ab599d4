"""Right solutions by other routes, as students write them."""

import copy
import statistics
from collections import Counter
from typing import Any

import numpy as np

Tree = dict[str, Any]


def impurity(y: np.ndarray, kind: str) -> float:
    if kind == "gini":
        return sum(count / len(y) * (1 - count / len(y)) for count in Counter(y).values())
    return statistics.pvariance(y.tolist())


def best_split(X: np.ndarray, y: np.ndarray, min_leaf: int) -> tuple[int, float, float] | None:
    best, n = None, len(y)
    for feature in reversed(range(X.shape[1])):
        order = X[:, feature].argsort()
        values, totals = X[order, feature], y[order].cumsum()
        for size in range(min_leaf, n - min_leaf + 1):
            gap = totals[size - 1] / size - (totals[-1] - totals[size - 1]) / (n - size)
            drop = size * (n - size) / n * gap**2
            if values[size - 1] < values[size] and (best is None or drop > best[2]):
                best = feature, values[size - 1 : size + 1].mean(), drop
    return best


def grow_tree(X: np.ndarray, y: np.ndarray, max_depth: int, min_leaf: int, min_gain: float) -> Tree:
    root: Tree = {}
    waiting = [(root, np.arange(len(y)), 0)]
    while waiting:
        node, rows, depth = waiting.pop()
        node["value"] = sum(y[rows]) / len(rows)
        split = best_split(X[rows], y[rows], min_leaf)
        if depth < max_depth and split and split[2] > min_gain:
            node.update(feature=split[0], threshold=split[1], left={}, right={})
            above = X[rows, split[0]] > split[1]
            waiting += [(node["left"], rows[~above], depth + 1), (node["right"], rows[above], depth + 1)]
    return root


def tree_predict(tree: Tree, X: np.ndarray) -> list[float]:
    predictions = []
    for row in X:
        node = tree
        while "feature" in node:
            node = node["right"] if row[node["feature"]] > node["threshold"] else node["left"]
        predictions.append(node["value"])
    return predictions


def prune(tree: Tree, X_val: np.ndarray, y_val: np.ndarray) -> Tree:
    def least_sse(node: Tree, rows: list[int]) -> float:
        own = sum((y_val[i] - node["value"]) ** 2 for i in rows)
        if "feature" in node:
            left = [i for i in rows if X_val[i, node["feature"]] <= node["threshold"]]
            below = least_sse(node["left"], left) + least_sse(
                node["right"], [i for i in rows if i not in left]
            )
            if below < own:
                return below
            for key in ("feature", "threshold", "left", "right"):
                del node[key]
        return own

    pruned = copy.deepcopy(tree)
    least_sse(pruned, list(range(len(y_val))))
    return pruned
