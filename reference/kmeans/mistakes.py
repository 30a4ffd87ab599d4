from collections.abc import Iterator
from typing import Any

import numpy as np

from grader import Chart, Layer, close_to, equality, mistake, picture

from . import solution

Clustering = tuple[np.ndarray, np.ndarray]


@mistake("assign", says="You add up absolute differences. Euclidean distance adds up their squares.")
def manhattan_distance(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return np.abs(X[:, None] - centers).sum(axis=2).argmin(axis=1)


@mistake("assign", says="A tie goes to the last of your nearest centres. It should go to the lowest index.")
def last_of_ties(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return len(centers) - 1 - solution.assign(X, centers[::-1])


@mistake("update_centers", says="An empty cluster gets NaN, the mean of nothing. It should keep its centre.")
def nan_for_empty_cluster(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return solution.update_centers(X, labels, np.full(centers.shape, np.nan))


@mistake("update_centers", says="An empty cluster's centre jumps to the origin. It should stay where it was.")
def zero_for_empty_cluster(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return solution.update_centers(X, labels, np.zeros(centers.shape))


@mistake("update_centers", says="You drop the centre of an empty cluster, which renumbers the rest. Keep it.")
def empty_cluster_dropped(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])


@mistake("kmeans", says="You assign and update only once. Repeat both until no label changes.")
def single_pass(X: np.ndarray, init: np.ndarray) -> Clustering:
    labels = solution.assign(X, init)
    return solution.update_centers(X, labels, init), labels


@mistake(
    "kmeans",
    says="You stop before any update when every point first goes to centre 0. Do not start the old labels at 0.",
)
def old_labels_start_at_zero(X: np.ndarray, init: np.ndarray) -> Clustering:
    labels = solution.assign(X, init)
    return solution.kmeans(X, init) if labels.any() else (init, labels)


def rounds(X: np.ndarray, init: np.ndarray) -> Iterator[np.ndarray]:
    """The centres after each round, but for the final ones."""
    centers, final = init, solution.kmeans(X, init)[0]
    while not np.allclose(centers := solution.update_centers(X, solution.assign(X, centers), centers), final):
        yield centers


def is_unfinished(result: Clustering, X: np.ndarray, init: np.ndarray) -> bool:
    return any(close_to(centers, ordered=False) == result[0] for centers in rounds(X, init))


@mistake(
    "kmeans",
    says="You stop while labels are still changing. Do not fix the number of rounds: go on until none changes.",
    when=is_unfinished,
)
def fixed_number_of_rounds(X: np.ndarray, init: np.ndarray) -> Clustering:
    centers = init
    for _ in range(20):
        centers = solution.update_centers(X, solution.assign(X, centers), centers)
    return centers, solution.assign(X, centers)


@mistake(
    "kmeans", says="A cluster that loses its points goes back to its row of init. It should stay where it is."
)
def emptied_cluster_reset(X: np.ndarray, init: np.ndarray) -> Clustering:
    _, labels = solution.kmeans(X, init)
    return solution.update_centers(X, labels, init), labels


@mistake("sums_of_squares", says="You add up distances. Both sums are of squared distances.")
def unsquared_distances(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    own = np.array([X[labels == label].mean(axis=0) for label in labels])
    return np.linalg.norm(X - own, axis=1).sum(), np.linalg.norm(own - X.mean(axis=0), axis=1).sum()


@mistake(
    "sums_of_squares", says="Your between sum counts each cluster once. Weight each by its number of points."
)
def sizes_ignored(X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    means = np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])
    return solution.sums_of_squares(X, labels)[0], np.sum((means - X.mean(axis=0)) ** 2)


def _stuck(curve: Any, X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> bool:
    """Right for k = 1, where no run can go astray, but too high for some other k."""
    excess = np.asarray(curve) / solution.elbow_curve(X, ks, restarts, np.random.default_rng(0))
    return bool(restarts > 1 and np.allclose(excess[np.equal(ks, 1)], 1) and excess.max() > 1.01)


@mistake(
    "elbow_curve",
    says="Some values are too high. Start every run afresh, and keep the least sum, not the last or the mean.",
    when=_stuck,
)
def best_restart_missed(X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> np.ndarray:
    return solution.elbow_curve(X, ks, 1, rng)


@mistake(
    "elbow_curve",
    says="With a cluster for each point your sum is not 0, as if two centres start on one row. Use replace=False.",
    when=lambda curve, X, ks, restarts, rng: ks == [len(X)] and curve[0] > 1e-6,
)
def repeated_starts(X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> list[float]:
    def run(k: int) -> float:
        return solution.sums_of_squares(X, solution.kmeans(X, rng.choice(X, k))[1])[0]

    return [min(run(k) for _ in range(restarts)) for k in ks]


@equality("kmeans")
def same_clusters(one: Clustering, other: Clustering) -> bool:
    mine, theirs = (np.asarray(centers)[np.asarray(labels)] for centers, labels in (one, other))
    # The centres of empty clusters count too, though no label points to them.
    return bool(
        close_to(other[0], rtol=1e-6, ordered=False) == one[0] and close_to(theirs, rtol=1e-6) == mine
    )


@picture("kmeans")
def both_sets_of_centres(got: Clustering, expected: Clustering, X: np.ndarray, init: np.ndarray) -> Chart:
    mine = np.asarray(got[0])
    layers = [
        Layer.of("points", X[:, 0], X[:, 1], "data"),
        Layer.of("crosses", expected[0][:, 0], expected[0][:, 1], "final centres"),
        Layer.of("crosses", mine[:, 0], mine[:, 1], "your centres"),
    ]
    return Chart("The data, with your centres and the final ones", layers, "column 0", "column 1")
