"""Right solutions by other routes, as students write them."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy.optimize import linprog


def shortest_path(W: np.ndarray, s: int, t: int) -> tuple[float, list[int]]:
    to_go = np.where(np.arange(len(W)) == t, 0, np.inf)
    for _ in W:
        to_go = np.minimum(to_go, (W + to_go).min(axis=1))
    path = [s] if np.isfinite(to_go[s]) else []
    while path and path[-1] != t:
        path.append(int(np.argmin(W[path[-1]] + to_go)))
    return to_go[s], path


def max_flow(capacity: np.ndarray, s: int, t: int) -> float:
    n = len(capacity)
    outflow = np.kron(np.eye(n), np.ones(n)) - np.kron(np.ones(n), np.eye(n))
    bounds = [(0, limit) for limit in capacity.ravel()]
    return -linprog(-outflow[s], A_eq=np.delete(outflow, [s, t], 0), b_eq=np.zeros(n - 2), bounds=bounds).fun


def best_assignment(cost: np.ndarray) -> tuple[int, ...]:
    return min(permutations(range(len(cost))), key=lambda jobs: sum(cost[i][j] for i, j in enumerate(jobs)))


def modularity(A: np.ndarray, labels: np.ndarray) -> float:
    shares = A / A.sum()
    return sum(
        shares[labels == c][:, labels == c].sum() - shares[labels == c].sum() ** 2 for c in set(labels)
    )


def louvain_pass(A: np.ndarray, labels: np.ndarray) -> list[int]:
    def best_move(now: np.ndarray) -> np.ndarray:
        moves = [np.where(np.arange(len(A)) == i, c, now) for i in range(len(A)) for c in set(now[A[i] > 0])]
        return max(moves, key=lambda moved: modularity(A, moved))

    while modularity(A, moved := best_move(labels)) > modularity(A, labels) + 1e-9:
        labels = moved
    return np.unique(labels, return_inverse=True)[1].tolist()


def aggregate_graph(A: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(A).groupby(labels).sum().T.groupby(labels).sum()
