"""Right solutions by other routes, as students write them."""

import numpy as np
from scipy.optimize import linprog


def pure_nash(A: np.ndarray, B: np.ndarray) -> list[tuple[int, int]]:
    return [(i, j) for i, j in np.ndindex(A.shape) if not (any(A[:, j] > A[i, j]) or any(B[i] > B[i, j]))]


def dominated_rows(A: np.ndarray) -> set[int]:
    return {i for i in range(len(A)) for other in A if min(other - A[i]) > 0}


def solve_zero_sum_2x2(A: np.ndarray) -> tuple[list[float], float]:
    guarantees = np.column_stack([-A.T, np.ones(2)])
    best = linprog([0, 0, -1], guarantees, [0, 0], [[1, 1, 0]], [1], [(0, 1), (0, 1), (None, None)])
    return list(best.x[:2]), -best.fun


def second_price_auction(bids: np.ndarray) -> list[float]:
    first, second = sorted(range(len(bids)), key=lambda bidder: -bids[bidder])[:2]
    return [first, bids[second]]
