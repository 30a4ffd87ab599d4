"""The inputs of the 20 checks, four for each function. Every tool in the benchmark gets such inputs."""

from typing import Any

import numpy as np
import pandas as pd

from grader import Draws

SIZES = (10, 50, 200, 1000)


def arguments(task: str, rng: Draws, size: int) -> tuple[Any, ...]:
    rows = rng.size(6, size)
    X = rng.normal(5, 2, (rows, 3))
    y = 4 + X @ np.array([1.0, -2.0, 0.5]) + rng.normal(0, 1, rows)
    if task == "group_means":
        return (pd.DataFrame({"group": np.resize(list("cab" + "c" * 2), rows), "value": y}),)
    if task == "ridge_predictions":
        return X, y, rng.uniform(2, 9)
    return {"z_scores": (y,), "correlation": (X[:, 1].copy(), y), "least_squares": (X, y)}[task]
