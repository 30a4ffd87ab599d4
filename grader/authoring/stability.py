"""Finds checks that ask for more digits than the reference itself can be sure of.

The reference is run again as another right solution might be: with other rounding errors in its numbers, and
with scipy's optimisers taken further. A check that fails such a run by a small margin would fail students too.
"""

import ast
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from grader.judge.compare import Tolerance, difference
from grader.judge.formatting import is_pandas
from grader.judge.outcome import Outcome
from grader.judge.suite import Suite
from grader.judge.trial import Trial

ROUNDS = 4
# A smaller change is the nudge itself coming back. A larger one is a tie that fell the other way.
LEAST_EXPONENT, GREATEST_EXPONENT = -12, -3
SAFETY_EXPONENT = 2  # Students' methods differ more than these runs do.

_FURTHER = {
    "minimize": {"tol": 1e-12},
    "minimize_scalar": {"tol": 1e-12},
    "root": {"tol": 1e-12},
    "curve_fit": {"ftol": 1e-14, "xtol": 1e-14},
    "least_squares": {"ftol": 1e-14, "xtol": 1e-14},
}


def tight_checks(suite: Suite, source: str) -> Iterator[tuple[str, str]]:
    """A subject and a remedy, for each task that has one."""
    found: dict[str, list[tuple[int, bool, str]]] = {}
    for salt in range(ROUNDS):
        with _disturbed(suite, source, salt) as namespace:
            for task, trials in suite.scored.items() if namespace else ():
                for trial in trials:
                    if drift := _drift(trial, trial.put_to_local(("disturbed", salt), namespace)):
                        found.setdefault(task, []).append((*drift, trial.case.check))
    for task, drifts in found.items():
        exponent, _, check = max(drifts)
        advised = f"1e{min(exponent + SAFETY_EXPONENT, -2)}"
        options = f"rtol={advised}" + (f", atol={advised}" if any(drift[1] for drift in drifts) else "")
        yield (
            f"{check} is tighter than the reference is stable",
            f"With other rounding errors, or its optimiser taken further, {task} moves by up to 1e{exponent} and "
            f"fails. Give it task({options}), and no tighter tolerance in its checks.",
        )


def _drift(trial: Trial, outcome: Outcome) -> tuple[int, bool] | None:
    """For a run that failed narrowly: the power of ten by which its answers moved, and whether near zero."""
    if outcome.passed or outcome.raised or outcome.stopped or outcome.grader_error:
        return None
    calls = zip(outcome.calls, trial.baseline.calls, strict=False)
    pairs = [(mine.value(), right.value()) for mine, right in calls if mine.sent == right.sent]
    for is_absolute in (False, True):
        for exponent in range(LEAST_EXPONENT, GREATEST_EXPONENT + 1):
            tolerance = Tolerance(10.0**exponent, 10.0**exponent if is_absolute else None)
            if not any(difference(mine, right, tolerance) for mine, right in pairs):
                return None if exponent == LEAST_EXPONENT else (exponent, is_absolute)
    return None


@contextmanager
def _disturbed(suite: Suite, source: str, salt: int) -> Iterator[dict[str, Any]]:
    """The solution's names, with each assigned value and each argument nudged. Empty if it cannot run so."""
    nudge = partial(_nudged, salt=salt)
    namespace = {"__name__": (suite.reference or {})["__name__"], "_nudge": nudge}
    tree = ast.parse(source)
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            statement.value = ast.Call(ast.Name("_nudge", ast.Load()), [statement.value], [])
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        if salt % 2 and (optimize := sys.modules.get("scipy.optimize")):
            for name, options in _FURTHER.items():
                solver = _taken_further(getattr(optimize, name), options, namespace)
                stack.enter_context(patch.object(optimize, name, solver))
        try:
            exec(compile(ast.fix_missing_locations(tree), "solution.py", "exec"), namespace)
        except Exception:  # It relies on an exact value, as in an assertion about its data.
            yield {}
            return
        functions = (task.name for task in suite.topic.tasks if task.kind == "function")
        yield namespace | {name: _with_arguments(namespace[name], nudge) for name in functions}


def _with_arguments(function: Callable[..., Any], nudge: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: function(*nudge(args), **nudge(kwargs))


def _taken_further(
    solver: Callable[..., Any], options: dict[str, float], namespace: dict[str, Any]
) -> Callable[..., Any]:
    def solve(*args: Any, **kwargs: Any) -> Any:
        is_the_solutions = sys._getframe(1).f_globals is namespace  # A library has its own settings.
        return solver(*args, **(options | kwargs if is_the_solutions else kwargs))

    return solve


def _nudged(value: Any, salt: int) -> Any:
    """With its floats changed in their last bits. Equal ones stay equal, and exact ones such as 2.5 stay."""
    if isinstance(value, float):
        return type(value)(_nudged(np.array([value]), salt)[0])
    if type(value) is np.ndarray and value.dtype == np.float64:
        bits = np.abs(value).view(np.uint64)
        steps = ((bits + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(60)).astype(
            float
        ) - 7.5
        is_exact = bits % 2**20 == 0
        return np.where(is_exact, value, value * (1 + steps * np.finfo(float).eps))
    if type(value) in (list, tuple):
        return type(value)(_nudged(item, salt) for item in value)
    if type(value) is dict:
        return {key: _nudged(item, salt) for key, item in value.items()}
    if is_pandas(value, "Series") and value.dtype == np.float64:
        value = value.copy()
        value.iloc[:] = _nudged(value.to_numpy(), salt)
    elif is_pandas(value, "DataFrame"):
        value = value.copy()
        for position in np.flatnonzero(value.dtypes == np.float64):
            value.isetitem(position, _nudged(value.iloc[:, position].to_numpy(), salt))
    return value
