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

from grader.authoring.disturbing import FURTHER, nudged, taken_further
from grader.judge.compare import Tolerance, difference
from grader.judge.outcome import Outcome
from grader.judge.suite import Suite
from grader.judge.trial import Trial

ROUNDS = 4
# A smaller change is the nudge itself coming back. A larger one is a tie that fell the other way.
LEAST_EXPONENT, GREATEST_EXPONENT = -12, -3
SAFETY_EXPONENT = 2  # Students' methods differ more than these runs do.


def tight_checks(suite: Suite, source: str) -> Iterator[tuple[str, str]]:
    """A subject and a remedy, for each task that has one."""
    found: dict[str, list[tuple[int, bool, str]]] = {}
    for salt in range(ROUNDS):
        with _disturbed(suite, source, salt) as namespace:
            for task, trials in suite.scored.items() if namespace else ():
                for trial in trials:
                    moved = drift(trial, trial.put_to_local(("disturbed", salt), namespace))
                    if moved and moved[0] > LEAST_EXPONENT:
                        found.setdefault(task, []).append((*moved, trial.case.check))
    for task, drifts in found.items():
        exponent, _, check = max(drifts)
        options = advised_tolerance(exponent, any(each[1] for each in drifts))
        yield (
            f"{check} is tighter than the reference is stable",
            f"With other rounding errors, or its optimiser taken further, {task} moves by up to 1e{exponent} and "
            f"fails. Give it task({options}), and no tighter tolerance in its checks.",
        )


def drift(trial: Trial, outcome: Outcome) -> tuple[int, bool] | None:
    """For a run that failed narrowly: the power of ten by which its answers moved, and whether near zero."""
    if outcome.passed or outcome.raised or outcome.stopped or outcome.grader_error:
        return None
    calls = zip(outcome.calls, trial.baseline.calls, strict=False)
    pairs = [(mine.value(), right.value()) for mine, right in calls if mine.sent == right.sent]
    for is_absolute in (False, True):
        for exponent in range(LEAST_EXPONENT, GREATEST_EXPONENT + 1):
            tolerance = Tolerance(10.0**exponent, 10.0**exponent if is_absolute else None)
            if not any(difference(mine, right, tolerance) for mine, right in pairs):
                return exponent, is_absolute
    return None


def advised_tolerance(exponent: int, is_near_zero: bool) -> str:
    """The options, as an author would type them, that allow for a drift."""
    advised = f"1e{min(exponent + SAFETY_EXPONENT, -2)}"
    return f"rtol={advised}, atol={advised}" if is_near_zero else f"rtol={advised}"


@contextmanager
def _disturbed(suite: Suite, source: str, salt: int) -> Iterator[dict[str, Any]]:
    """The solution's names, with each assigned value and each argument nudged. Empty if it cannot run so."""
    nudge = partial(nudged, salt=salt)
    namespace = {"__name__": (suite.reference or {})["__name__"], "_nudge": nudge}
    tree = ast.parse(source)
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            statement.value = ast.Call(ast.Name("_nudge", ast.Load()), [statement.value], [])
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        if salt % 2 and (optimize := sys.modules.get("scipy.optimize")):
            for name, options in FURTHER.items():
                solver = taken_further(getattr(optimize, name), options, namespace)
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
