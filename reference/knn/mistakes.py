from collections import Counter

import numpy as np

from grader import mistake

from . import solution


@mistake(
    "minkowski", says="With an odd p your negative gaps cancel positive ones. Take absolute values first."
)
def no_absolute_value(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    if p == np.inf:
        return solution.minkowski(a, b, p, weights)
    with np.errstate(invalid="ignore"):
        return np.sum((1 if weights is None else weights) * (a - b) ** p) ** (1 / p)


@mistake("minkowski", says="You return the sum of the powers. The distance is its p-th root.")
def root_omitted(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    return solution.minkowski(a, b, p, weights) ** (1 if p == np.inf else p)


@mistake(
    "minkowski", says="You raise the weights to the power p too. Multiply by them after taking the power."
)
def weights_inside_power(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    return solution.minkowski(a, b, p, weights if weights is None or p == np.inf else weights**p)


@mistake("minkowski", says="For p = inf you count attributes of weight 0. They are discarded for every p.")
def discarded_gap_counted(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    return solution.minkowski(a, b, p, None if p == np.inf else weights)


def _distances(X: np.ndarray, queries: np.ndarray, p: float = 2) -> np.ndarray:
    return np.linalg.norm(queries[:, None] - X, ord=p, axis=2)


@mistake(
    "knn_predict", says="The k farthest rows are voting. Sort by increasing distance, and take the first k."
)
def farthest_rows(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2) -> list[np.intp]:
    return [np.bincount(y[order[-k:]]).argmax() for order in _distances(X, queries, p).argsort(kind="stable")]


@mistake(
    "knn_predict", says="You give a tied vote to the label met first. It should go to the smallest label."
)
def tie_to_nearest(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2) -> list[int]:
    orders = _distances(X, queries, p).argsort(kind="stable")
    return [Counter(y[order[:k]]).most_common(1)[0][0] for order in orders]


@mistake("knn_predict", says="You order equally distant rows by label, as sorted pairs do. Use row order.")
def distance_ties_by_label(
    X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2
) -> list[np.intp]:
    return [np.bincount(y[np.lexsort((y, row))[:k]]).argmax() for row in _distances(X, queries, p)]


@mistake("knn_predict", says="You always measure Euclidean distance. Use the p that is passed in.")
def p_ignored(X: np.ndarray, y: np.ndarray, queries: np.ndarray, k: int, p: float = 2) -> np.ndarray:
    return solution.knn_predict(X, y, queries, k)


@mistake("loo_accuracy", says="Each row votes for itself, so k = 1 looks perfect. Leave the row out first.")
def row_votes_for_itself(X: np.ndarray, y: np.ndarray, k: int) -> float:
    return float(np.mean(solution.knn_predict(X, y, X, k) == y))


@mistake(
    "loo_accuracy", says="You skip the nearest row, but that may be a twin. Leave the row out by its index."
)
def nearest_skipped(X: np.ndarray, y: np.ndarray, k: int) -> float:
    orders = _distances(X, X).argsort(kind="stable")
    return float(np.mean(y == [np.bincount(y[order[1 : k + 1]]).argmax() for order in orders]))


@mistake("best_k", says="On a tie you take the first k in the list. Take the smallest: ks may be unsorted.")
def first_of_ties(X: np.ndarray, y: np.ndarray, ks: list[int]) -> int:
    return max(ks, key=lambda k: solution.loo_accuracy(X, y, k))


@mistake("best_k", says="On a tie you take the largest k. Take the smallest.")
def largest_of_ties(X: np.ndarray, y: np.ndarray, ks: list[int]) -> int:
    return first_of_ties(X, y, sorted(ks, reverse=True))


@mistake("best_k", says="You return the best accuracy. Return the k that gives it.")
def accuracy_returned(X: np.ndarray, y: np.ndarray, ks: list[int]) -> float:
    return max(solution.loo_accuracy(X, y, k) for k in ks)


@mistake(
    "loo_accuracy", says="You leave out every row at distance 0. Leave out only the row itself, by its index."
)
def twins_left_out(X: np.ndarray, y: np.ndarray, k: int) -> float:
    distances = _distances(X, X)
    orders = np.where(distances == 0, np.inf, distances).argsort(kind="stable")
    return float(np.mean(y == [np.bincount(y[order[:k]]).argmax() for order in orders]))


@mistake(
    "minkowski",
    says="For p = inf you multiply the gaps by the weights. There a weight only keeps or discards.",
)
def largest_gap_weighted(a: np.ndarray, b: np.ndarray, p: float, weights: np.ndarray | None = None) -> float:
    if p == np.inf and weights is not None:
        return np.max(weights * np.abs(a - b))
    return solution.minkowski(a, b, p, weights)
