"""Right solutions by other routes, as students write them."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy import optimize


def solve_lp_2d(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> tuple[float, float] | None:
    lines, best = [*np.column_stack([A, b]).tolist(), [-1, 0, 0], [0, -1, 0]], None
    for (p, q, r), (s, t, u) in combinations(lines, 2):
        if abs(det := p * t - q * s) > 1e-12:
            x, y = (r * t - q * u) / det, (p * u - r * s) / det
            is_feasible = all(i * x + j * y <= k + 1e-7 for i, j, k in lines)
            if is_feasible and (best is None or c @ (x, y) > c @ best):
                best = x, y
    return best


def solve_binary(c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return optimize.milp(-c, integrality=1, bounds=(0, 1), constraints=(A, -np.inf, b)).x


def solve_qp(Q: np.ndarray, c: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    np.linalg.cholesky(Q)  # Its LinAlgError is a ValueError.
    equalities = {"type": "eq", "fun": lambda x: A @ x - b}
    return optimize.minimize(lambda x: x @ Q @ x / 2 + c @ x, 0 * c, method="SLSQP", constraints=equalities).x


def newton_minimize(
    grad: Callable[[np.ndarray], np.ndarray],
    hess: Callable[[np.ndarray], np.ndarray],
    x0: np.ndarray,
    steps: int,
) -> list[np.ndarray]:
    if steps == 0:
        return [x0]
    return [x0, *newton_minimize(grad, hess, x0 - np.linalg.inv(hess(x0)) @ grad(x0), steps - 1)]


def choose_plan(costs: np.ndarray, probs: np.ndarray, rule: str) -> int:
    feasible = [plan for plan in range(len(costs)) if np.isfinite(costs[plan]).all()]
    return min(feasible, key=lambda plan: max(costs[plan]) if rule == "worst" else sum(probs * costs[plan]))
