"""The examples in a task's docstring, as a check that anyone may see. A handout has only these."""

import ast
import builtins
import doctest
import re
from fractions import Fraction
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from grader.course.topic import Task
from grader.errors import GraderError
from grader.judge.collection import Case, raised_by
from grader.judge.compare import Difference, Tolerance, difference
from grader.judge.conversation import SolutionError
from grader.judge.fixtures import CheckRun
from grader.judge.formatting import as_answer
from grader.judge.proxies import Solution
from grader.judge.stepping import STEPPERS

SHOWN_RTOL = 1e-6
ROUNDED_FROM_DECIMALS = 3  # With fewer decimals than this, a shown number is taken to be exact.


class ExampleFailed(AssertionError):
    def __init__(self, call: str, got: str, expected: str, found: Difference | None) -> None:
        super().__init__()
        self.call, self.got, self.expected, self.difference = call, got, expected, found


def docstring_case(task: Task) -> Case | None:
    examples = doctest.DocTestParser().get_examples(task.doc)
    if not any(example.want for example in examples):
        return None

    words = {word for example in examples for word in re.findall(r"\w+", example.source)}
    is_lazy = not words.isdisjoint(STEPPERS)

    def run(check_run: CheckRun) -> BaseException | None:
        check = partial(_run, task, examples, Solution(check_run.student))
        return check_run.run(partial(raised_by, check), task, is_lazy=is_lazy)

    return Case(
        f"{task.name}:examples",
        "examples",
        "Gives what its docstring's examples show",
        task.name,
        Fraction(1),
        run,
    )


def _run(task: Task, examples: list[doctest.Example], student: Solution) -> None:
    namespace: dict[str, Any] = {"np": np}
    setup = ""
    for example in examples:
        call, tree = setup + example.source.rstrip(), ast.parse(example.source)
        _provide_names(tree, namespace, student)
        if not example.want:
            exec(example.source, namespace)
            setup += example.source
            continue
        wanted_error = re.match(r"[\w.]+", example.exc_msg or "")
        expected = wanted_error[0] if wanted_error else example.want.strip()
        try:
            got = eval(example.source, namespace)
        except SolutionError as error:
            if wanted_error and expected.rpartition(".")[2] in (error.raised.kind, error.raised.builtin):
                continue
            raise ExampleFailed(call, "", expected, None) from error
        found = (
            Difference(f"The code should raise {expected}.")
            if wanted_error
            else _difference(task, got, expected)
        )
        if found:
            raise ExampleFailed(call, as_answer(got), expected, found)


def _provide_names(tree: ast.Module, namespace: dict[str, Any], student: Solution) -> None:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    own |= {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for name in sorted({node.id for node in names} - own - namespace.keys()):
        if name == "pd":
            namespace[name] = import_module("pandas")
        elif name in STEPPERS and not student._conversation.topic.task(name):
            namespace[name] = STEPPERS[name]
        elif student._conversation.topic.task(name) or not hasattr(builtins, name):
            namespace[name] = getattr(student, name)


def _difference(task: Task, got: Any, written: str) -> Difference | None:
    try:
        expected = eval(f"({written})", {"np": np, "array": np.array, "nan": np.nan, "inf": np.inf})
    except Exception:
        raise GraderError(
            f"an example shows {written!r}, which is not a Python value. For a frame, show .to_dict() or one cell."
        ) from None
    decimals = max(map(len, re.findall(r"\.(\d+)(?![\de])", written)), default=0)
    rounding = 10.0**-decimals if decimals >= ROUNDED_FROM_DECIMALS else None
    atol = rounding if task.atol is None else task.atol + (rounding or 0)
    return difference(got, expected, Tolerance(max(SHOWN_RTOL, task.rtol or 0), atol))
