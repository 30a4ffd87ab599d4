"""Right solutions by other routes, as students write them."""

import copy
import math
from collections import defaultdict
from typing import Any

import numpy as np
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold


def random_split(n: int, f_val: float, f_test: float, rng: np.random.Generator) -> list[Any]:
    test = rng.choice(n, math.floor(f_test * n), replace=False)
    rest = np.setdiff1d(np.arange(n), test)
    val = rng.choice(rest, math.floor(f_val * n), replace=False)
    return [[row for row in rest if row not in val], sorted(val), test]


def rotation_split(n: int, pattern: list[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for i in range(n):
        rows[pattern[i % len(pattern)]].append(i)
    return rows


def kfold_indices(n: int, k: int) -> list[list[list[int]]]:
    pairs, start = [], 0
    for fold in range(k):
        end = start + n // k + (fold < n % k)
        pairs.append([[*range(start), *range(end, n)], list(range(start, end))])
        start = end
    return pairs


def cross_val_mse(model: Any, X: np.ndarray, y: np.ndarray, k: int) -> float:
    total = 0
    for train, val in KFold(k).split(X):
        total += mean_squared_error(y[val], copy.deepcopy(model).fit(X[train], y[train]).predict(X[val]))
    return total / k


def select_then_test(models: dict[str, Any], train: Any, val: Any, test: Any) -> list[Any]:
    fitted = [copy.deepcopy(model).fit(*train) for model in models.values()]
    best = int(np.argmax([model.score(*val) for model in fitted]))
    return [list(models)[best], mean_squared_error(test[1], fitted[best].predict(test[0]))]
