"""Tells whether a check does nothing with the student's answers but compare them with matchers.

Then what it asks and what it expects are the same for every student who passes, and can be kept from the
reference's run. A check that uses an answer in any other way has to be run for each student.
"""

import ast
from inspect import getsource
from textwrap import dedent
from types import FunctionType

from grader.judge import matchers

_PASSIVE_FIXTURES = {"student", "reference", "rng"}  # Any other may reach the student's code by itself.


def only_compares(check: FunctionType, fixtures: set[str]) -> bool:
    """Whether each mention of `student` is as in `assert student.f(x) == close_to(...)`."""
    if not fixtures <= _PASSIVE_FIXTURES or hasattr(check, "__wrapped__"):
        return False
    try:
        nodes = list(ast.walk(ast.parse(dedent(getsource(check)))))
    except (OSError, SyntaxError):
        return False
    mentions = {node for node in nodes if isinstance(node, ast.Name) and node.id == "student"}
    compared = {_compared(node.test, check) for node in nodes if isinstance(node, ast.Assert)}
    return bool(mentions) and mentions <= compared


def _compared(test: ast.expr, check: FunctionType) -> ast.expr | None:
    """In `solution.f(x) == matcher(...)` or `solution.total == matcher(...)`, the solution."""
    match test:
        case ast.Compare(answer, [ast.Eq()], [ast.Call(ast.Name(name))]) if _is_matcher(name, check):
            return _owner(answer) or (_owner(answer.func) if isinstance(answer, ast.Call) else None)
    return None


def _owner(attribute: ast.expr) -> ast.expr | None:
    match attribute:
        case ast.Attribute(owner) | ast.Call(ast.Name("getattr"), [owner, _]):
            return owner
    return None


def _is_matcher(name: str, check: FunctionType) -> bool:
    return getattr(check.__globals__.get(name), "__module__", None) == matchers.__name__
