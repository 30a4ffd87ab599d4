"""Right solutions by other routes, as students write them."""

import math

import numpy as np


def assign(X: np.ndarray, centers: np.ndarray) -> list[int]:
    distances = [[math.dist(point, center) for center in centers] for point in X]
    return [row.index(min(row)) for row in distances]


def update_centers(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    members = np.eye(len(centers))[labels]
    sizes = members.sum(axis=0)[:, None]
    return np.where(sizes > 0, members.T @ X / np.maximum(sizes, 1), centers)


def kmeans(X: np.ndarray, init: np.ndarray) -> tuple[np.ndarray, list[int]]:
    centers = init
    for _ in range(300):
        moved = update_centers(X, np.array(assign(X, centers)), centers)
        if np.allclose(moved, centers):
            break
        centers = moved
    ordered = centers[np.argsort(centers[:, 0])]
    return ordered, assign(X, ordered)


def sums_of_squares(X: np.ndarray, labels: np.ndarray) -> list[float]:
    within = between = 0.0
    for label in set(labels):
        points = X[labels == label]
        within += len(points) * points.var(axis=0).sum()
        between += len(points) * math.dist(points.mean(axis=0), X.mean(axis=0)) ** 2
    return [within, between]


def elbow_curve(X: np.ndarray, ks: list[int], restarts: int, rng: np.random.Generator) -> list[float]:
    best = [math.inf] * len(ks)
    for _ in range(restarts):
        for place, k in enumerate(ks):
            centers, labels = kmeans(X, X[rng.permutation(len(X))[:k]])
            best[place] = min(best[place], np.sum((X - centers[labels]) ** 2))
    return best
