"""Small automatic changes to a solution. The checks should notice each one that changes behaviour."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from grader.course.topic import docstring_of, find_decorator

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
    ast.And: ast.Or, ast.Or: ast.And, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
_PAIRS = (
    "min max",
    "argmin argmax",
    "minimum maximum",
    "idxmin idxmax",
    "sum mean",
    "std var",
    "any all",
    "floor ceil",
)
_TWINS = {one: other for pair in map(str.split, _PAIRS) for one, other in (pair, pair[::-1])}


class Mutant(NamedTuple):
    definition: str  # The top-level name that it changes.
    line: int
    change: str
    source: str


def mutants(source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    lines = source.encode().split(b"\n")  # Columns count bytes.
    for statement in tree.body:
        if find_decorator(statement, "given"):
            continue
        name = getattr(statement, "name", None) or getattr(getattr(statement, "target", None), "id", "")
        for node in _changeable(statement):
            for changed in _changes(node):
                text = ast.unparse(changed) if isinstance(changed, ast.stmt) else f"({ast.unparse(changed)})"
                before = b"\n".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
                last = (node.end_lineno or node.lineno) - 1
                after = b"\n".join([lines[last][node.end_col_offset :], *lines[last + 1 :]])
                change = f"{ast.unparse(node)[:70]}  ->  {ast.unparse(changed)[:70]}"
                yield Mutant(name, node.lineno, change, (before + text.encode() + after).decode())


def _changeable(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """Signatures, annotations, docstrings and error messages are not behaviour."""
    if isinstance(node, ast.stmt) and docstring_of(node):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    if isinstance(node, ast.Raise | ast.JoinedStr):
        return
    for field, value in ast.iter_fields(node):
        is_signature = field == "args" and not isinstance(node, ast.Call)
        if not is_signature and field not in ("decorator_list", "returns", "annotation"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _changeable(child)


def _changes(node: ast.expr | ast.stmt) -> Iterator[ast.expr | ast.stmt]:
    def with_fields(**fields: object) -> ast.expr | ast.stmt:
        changed = copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _OPERATORS:
            yield with_fields(op=_OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *others]):
            yield with_fields(ops=[_OPERATORS[type(op)](), *others])
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _TWINS:
            yield with_fields(attr=_TWINS[name])
        case ast.Attribute(attr="T", value=value):
            yield value
        case ast.Name(id="min" | "max" | "any" | "all" as name, ctx=ast.Load()):
            yield with_fields(id=_TWINS[name])
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[only]) if name in (
            "abs",
            "sqrt",
            "log",
            "exp",
        ):
            yield only
        case ast.Raise():
            yield ast.Pass()
