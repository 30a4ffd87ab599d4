"""Right solutions by other routes, as students write them."""

import numpy as np
from scipy.special import logsumexp


def softmax(Z: np.ndarray) -> list[np.ndarray]:
    return [np.exp(row - logsumexp(row)) for row in Z]


def forward(X: np.ndarray, weights: list[np.ndarray], biases: list[np.ndarray]) -> np.ndarray:
    Z = np.dot(X, weights[0]) + biases[0]
    return Z if len(weights) == 1 else forward(Z * (Z > 0), weights[1:], biases[1:])


def count_parameters(sizes: list[int]) -> int:
    return np.dot(sizes[:-1], sizes[1:]) + sum(sizes[1:])


def gradients(
    X: np.ndarray, y: np.ndarray, W1: np.ndarray, b1: np.ndarray, W2: np.ndarray, b2: np.ndarray
) -> list[np.ndarray]:
    dW1, db1, dW2, db2 = (np.zeros(part.shape) for part in (W1, b1, W2, b2))
    for row, target in zip(X, y, strict=True):
        hidden = (row @ W1 + b1).clip(min=0)
        error = hidden @ W2[:, 0] + b2[0] - target
        db2 += error
        for j in np.flatnonzero(hidden):
            dW2[j] += error * hidden[j]
            db1[j] += error * W2[j, 0]
            dW1[:, j] += error * W2[j, 0] * row
    return [total / len(y) for total in (dW1, db1, dW2, db2)]


def xor_network() -> tuple[list[list[list[int]]], list[list[int]]]:
    return [[[1, -1], [-1, 1]], [[1], [1]], [[1]]], [[0, 0], [0], [0]]
