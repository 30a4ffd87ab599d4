"""Ways to make a solution compute as another right one might.

A notebook's child gets this file's text as a module of its own, so it imports nothing of the grader's.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

FURTHER = {
    "minimize": {"tol": 1e-12},
    "minimize_scalar": {"tol": 1e-12},
    "root": {"tol": 1e-12},
    "curve_fit": {"ftol": 1e-14, "xtol": 1e-14},
    "least_squares": {"ftol": 1e-14, "xtol": 1e-14},
}


def take_optimisers_further(namespace: dict[str, Any]) -> None:
    """For the rest of the process's life."""
    if optimize := sys.modules.get("scipy.optimize"):
        for name, options in FURTHER.items():
            setattr(optimize, name, taken_further(getattr(optimize, name), options, namespace))


def taken_further(
    solver: Callable[..., Any], options: dict[str, float], namespace: dict[str, Any]
) -> Callable[..., Any]:
    def solve(*args: Any, **kwargs: Any) -> Any:
        is_the_solutions = sys._getframe(1).f_globals is namespace  # A library has its own settings.
        return solver(*args, **(options | kwargs if is_the_solutions else kwargs))

    return solve


def nudged(value: Any, salt: int) -> Any:
    """With its floats changed in their last bits. Equal ones stay equal, and exact ones such as 2.5 stay."""
    if isinstance(value, float):
        return type(value)(nudged(np.array([value]), salt)[0])
    if type(value) is np.ndarray and value.dtype == np.float64:
        bits = np.abs(value).view(np.uint64)
        steps = ((bits + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(60)).astype(
            float
        ) - 7.5
        is_exact = bits % 2**20 == 0
        return np.where(is_exact, value, value * (1 + steps * np.finfo(float).eps))
    if type(value) in (list, tuple):
        return type(value)(nudged(item, salt) for item in value)
    if type(value) is dict:
        return {key: nudged(item, salt) for key, item in value.items()}
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.Series) and value.dtype == np.float64:
        value = value.copy()
        value.iloc[:] = nudged(value.to_numpy(), salt)
    elif pandas and isinstance(value, pandas.DataFrame):
        value = value.copy()
        for position in np.flatnonzero(value.dtypes == np.float64):
            value.isetitem(position, nudged(value.iloc[:, position].to_numpy(), salt))
    return value
