"""Describes a file's `while` loops to the child, which watches whether they can end (`child/loop_watch.py`)."""

import ast

from grader.sandbox.protocol.messages import Loop
from grader.submission.statements import Statement


def loops_in(statements: list[Statement]) -> list[Loop]:
    """A loop whose body starts on the line of its condition cannot be watched."""
    return [
        _described(node)
        for statement in statements
        for node in statement.loops
        if node.body[0].lineno > (node.test.end_lineno or 0)
    ]


def _described(loop: ast.While) -> Loop:
    tallies: dict[ast.AST, str] = {}
    names = set()
    for part in ast.walk(loop):  # A statement comes before its parts.
        match part:
            case ast.AugAssign(ast.Name() as target, ast.Add() | ast.Sub()) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name() as target, "append" | "insert"))
            ):
                tallies[target] = target.id
            case ast.Assign([ast.Name(name) as target], ast.BinOp(ast.Name() as old, ast.Add() | ast.Sub())):
                tallies |= {target: name, old: name} if old.id == name else {}
            case ast.Name(name) | ast.Attribute(attr=name) if part not in tallies:
                names.add(name)
    first, last = loop.body[0].lineno, loop.body[-1].end_lineno or 0
    return Loop(loop.lineno, first, last, tuple(names), tuple({*tallies.values()} - names))
