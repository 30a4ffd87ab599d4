"""Random inputs that the checks of several topics need."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader import Draws


def noisy_line(rng: Draws) -> tuple[np.ndarray, np.ndarray]:
    """Points around a line that may rise or fall. x and y have clearly different spreads."""
    x = rng.normal(rng.integers(5, 30), 3, rng.size(5, 80))
    slope = rng.choice([-1, 1]) * rng.integers(2, 6)
    return x, rng.integers(5, 20) + slope * x + rng.normal(0, 6, len(x))


def linear_data(
    rng: Draws, *, columns: int | None = None, noise: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """A well-conditioned X, whose columns are not centred, and a y that is linear in it with an intercept."""
    columns = rng.size(2, 5) if columns is None else columns
    X = rng.normal(rng.integers(1, 5, columns), 2, (rng.size(columns + 4, 60), columns))
    slopes = rng.choice([-1, 1], columns) * rng.integers(1, 5, columns)
    return X, rng.integers(3, 10) + X @ slopes + rng.normal(0, noise, len(X))


def blobs(rng: Draws, groups: int, *, spread: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Points in the plane, shuffled, and the group of each. The groups' centres are 10 or more apart."""
    cells = rng.choice(16, groups, replace=False)
    centres = 10.0 * np.column_stack(np.divmod(cells, 4))
    labels = rng.permutation(np.resize(np.arange(groups), rng.size(3 * groups, 25 * groups)))
    return centres[labels] + rng.normal(0, spread, (len(labels), 2)), labels


def overlapping_classes(rng: Draws, smallest: int, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Points in the plane, shuffled, with labels 0 and 1. A third have label 1, and lie up and to the right."""
    y = rng.permutation(np.resize([0, 0, 1], rng.size(smallest, largest)))
    return rng.normal(y[:, None], 1, (len(y), 2)), y


def redrawn(draw: Callable[[], tuple[Any, ...]], suits: Callable[..., Any]) -> tuple[Any, ...]:
    """The first arguments from `draw` that suit, such as ones on which a likely wrong method is wrong."""
    while not suits(*(arguments := draw())):
        pass
    return arguments


def knapsack_trap(rng: Draws) -> tuple[np.ndarray, np.ndarray, int]:
    """Whole values, weights and a capacity. Two items fill it best, and every greedy order misses them."""
    half, rate, others = int(rng.integers(5, 12)), rng.integers(3, 9), rng.size(0, 5)
    weights = np.array([half + 1, half, half, rng.integers(1, half), *rng.integers(half, 2 * half, others)])
    values = np.array([(half + 1) * rate + 1, half * rate, half * rate - 1, 1, *rng.integers(2, 12, others)])
    order = rng.permutation(len(values))
    return values[order], weights[order], 2 * half
