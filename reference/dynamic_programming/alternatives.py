"""Right solutions by other routes, as students write them."""

from functools import cache

import numpy as np


def knapsack(values: np.ndarray, weights: np.ndarray, capacity: int) -> int:
    @cache
    def best(item: int, room: int) -> int:
        if item == len(values):
            return 0
        taken = values[item] + best(item + 1, room - weights[item]) if weights[item] <= room else 0
        return max(taken, best(item + 1, room))

    return best(0, capacity)


def backward_induction(P: np.ndarray, R: np.ndarray, horizon: int) -> list[float]:
    later = backward_induction(P, R, horizon - 1) if horizon > 1 else [0.0] * len(R)
    return [max(R[s, a] + sum(P[a, s] * later) for a in range(len(P))) for s in range(len(R))]


def evaluate_policy(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> list[float]:
    v = [0.0] * len(R)
    for _ in range(150):
        for s, a in enumerate(policy):
            v[s] = R[s, a] + gamma * P[a, s] @ v
    return v


def value_iteration(P: np.ndarray, R: np.ndarray, gamma: float) -> tuple[list[float], np.ndarray]:
    """Policy iteration, with ties going to the last action."""
    policy = np.zeros(len(R), int)
    for _ in range(8):
        v = evaluate_policy(P, R, policy, gamma)
        policy = len(P) - 1 - np.argmax((R + gamma * np.einsum("ast,t->sa", P, v))[:, ::-1], axis=1)
    return v, policy
