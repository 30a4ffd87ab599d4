"""Reads Otter's test files without running them, and shares out points as Otter does."""

import ast
import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from textwrap import dedent
from typing import Any

from grader.course.topic import parse_file
from grader.errors import GraderError
from grader.importing.checks import SourceCase
from grader.importing.draft import Question


def read_tests(path: Path, metadata: dict[str, Any]) -> dict[str, Question]:
    """By the name with which the notebook checks each. Files win: only they may hold the hidden cases."""
    embedded = (metadata.get("otter") or {}).get("tests") or {}
    tests = {name: _read(f"{path}, test {name}", name, test) for name, test in embedded.items()}
    for file in sorted((path.parent / "tests").glob("[!._]*.py")):
        tests[file.stem] = _read(str(file), file.stem, parse_file(file)[0])
    return tests


def as_points(value: object) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{value!r} is not a number of points")
    return Fraction(repr(value))


def score(question: Question, total: Any, cases: list[tuple[SourceCase, Any]]) -> Question:
    """Gives the question these cases, each of which comes with its own points or None."""
    own = [points for _, points in cases]
    if isinstance(total, dict):
        total = [total.get("each", 1)] * len(cases)
    if isinstance(total, list):
        if len(total) != len(cases):
            raise ValueError(f"there are {len(total)} points for {len(cases)} cases")
        own, total = total, None
    shares = [None if points is None else as_points(points) for points in own]
    stated = sum((share for share in shares if share), Fraction(0))
    rest = (stated or Fraction(1) if total is None else as_points(total)) - stated
    if rest < -1e-9:
        raise ValueError("its cases have more points than the question")
    each = max(rest, Fraction(0)) / (shares.count(None) or 1)
    question.cases = [
        replace(case, points=each if share is None else share)
        for (case, _), share in zip(cases, shares, strict=True)
    ]
    question.points = sum((case.points for case in question.cases), Fraction(0))
    return question


def _read(where: str, name: str, test: Any) -> Question:
    try:
        if isinstance(test, dict):
            return _doctests(name, test)
        body = ast.parse(test).body
        values = {
            ast.unparse(statement.targets[0]): statement.value
            for statement in body
            if isinstance(statement, ast.Assign)
        }
        if "test" in values:
            return _doctests(name, ast.literal_eval(values["test"]))
        return _functions(name, body, values)
    except (ValueError, SyntaxError, KeyError, TypeError, AttributeError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        if problem.startswith("malformed node"):
            problem = "one of its values is computed"
        raise GraderError(
            f"{where} is not a test as Otter writes one: {problem}. Correct it, or have `otter assign` "
            "write it again."
        ) from None


def _doctests(name: str, test: dict[str, Any]) -> Question:
    cases = []
    for suite in test["suites"]:
        for case in suite["cases"]:
            parts = (suite.get("setup"), case["code"], suite.get("teardown"))
            code = "\n".join(dedent(part).strip("\n") for part in parts if part and part.strip())
            hidden, message = bool(case.get("hidden", True)), case.get("failure_message") or ""
            cases.append((SourceCase("doctest", code, hidden=hidden, message=message), case.get("points")))
    return score(Question(name, all_or_nothing=bool(test.get("all_or_nothing"))), test.get("points"), cases)


def _functions(name: str, body: list[ast.stmt], values: dict[str, ast.expr]) -> Question:
    cases = []
    shared: list[ast.stmt] = []  # The file's own imports and helpers, which each case may use.
    for statement in body:
        match statement:
            case ast.FunctionDef(decorator_list=[ast.Call() as mark]) if "test_case" in ast.unparse(
                mark.func
            ):
                options = {word.arg: ast.literal_eval(word.value) for word in mark.keywords}
                statement.decorator_list = []
                cases.append((statement, options))
            case ast.ImportFrom(module=str(module)) if module.startswith("otter"):
                pass
            case ast.Assign(targets=[ast.Name(id="OK_FORMAT" | "name" | "points" | "all_or_nothing")]):
                pass
            case _:
                shared.append(statement)
    if not cases and "name" not in values:
        raise ValueError("it has neither `test = {...}` nor a function marked @test_case")
    scored = []
    for function, options in cases:
        function.body[:0] = shared
        hidden, message = bool(options.get("hidden")), options.get("failure_message") or ""
        case = SourceCase("function", ast.unparse(function), hidden=hidden, message=message)
        scored.append((case, options.get("points")))
    total, whole = (ast.literal_eval(values.get(key, "None")) for key in ("points", "all_or_nothing"))
    return score(Question(name, all_or_nothing=bool(whole)), total, scored)
