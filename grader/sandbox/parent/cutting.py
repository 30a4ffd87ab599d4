"""Takes one statement out of a top-level block, so that the rest of the block can run without it."""

import __future__

import ast
import warnings
from copy import copy
from dataclasses import replace
from typing import Any

from grader.submission.statements import Statement

_BLOCKS = (
    ast.If,
    ast.With,
    ast.AsyncWith,
    ast.Try,
    ast.TryStar,
    ast.ExceptHandler,
    ast.Match,
    ast.match_case,
)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag


def without_line(statement: Statement, line: int, within_loops: bool) -> Statement | None:
    """None if nothing would be left. Unless `within_loops`, the whole of a loop that holds the line goes."""
    node = _without(statement.node, line, (*_BLOCKS, *_LOOPS) if within_loops else _BLOCKS)
    if node is None or statement.code is None:
        return None
    flags = _FLAGS & (statement.code.co_flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(
                ast.Module([node], []), statement.code.co_filename, "exec", flags, dont_inherit=True
            )
    except (SyntaxError, RecursionError):
        return None
    return replace(statement, node=node, code=code)


def _without(block: Any, line: int, enterable: tuple[type, ...]) -> Any:
    if not isinstance(block, enterable):
        return None
    for field in ("body", "handlers", "orelse", "finalbody", "cases"):
        parts = getattr(block, field, [])
        inside = [at for at, part in enumerate(parts) if line in _lines(part)]
        # Of several statements on one line, there is no telling which one ran.
        if len(inside) == 1 and not isinstance(parts[inside[0]], ast.Pass):
            at = inside[0]
            rest = _without(parts[at], line, enterable)
            if rest is None and not isinstance(parts[at], ast.stmt):
                return None
            changed = copy(block)
            setattr(
                changed,
                field,
                [*parts[:at], rest or ast.copy_location(ast.Pass(), parts[at]), *parts[at + 1 :]],
            )
            return changed
    return None


def _lines(part: Any) -> range:
    first, last = (part.pattern, part.body[-1]) if isinstance(part, ast.match_case) else (part, part)
    return range(first.lineno, (last.end_lineno or last.lineno) + 1)
