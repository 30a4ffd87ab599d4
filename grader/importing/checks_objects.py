"""Rewrites what a case does to instances of the notebook's classes, which stay in the student's process.

A handle has no operators, so that a made-up `__eq__` earns nothing. Where the notebook's own class defines
one, that method is what the case is about, and the check calls it by name.
"""

import ast
from typing import Any

from grader.importing.checks_names import Notebook
from grader.importing.expressions import code

_METHODS: dict[type, str] = {
    ast.Add: "__add__",
    ast.Sub: "__sub__",
    ast.Mult: "__mul__",
    ast.Div: "__truediv__",
    ast.FloorDiv: "__floordiv__",
    ast.Mod: "__mod__",
    ast.Pow: "__pow__",
    ast.MatMult: "__matmul__",
    ast.USub: "__neg__",
    ast.Eq: "__eq__",
    ast.NotEq: "__ne__",
    ast.Lt: "__lt__",
    ast.LtE: "__le__",
    ast.Gt: "__gt__",
    ast.GtE: "__ge__",
}


class Instances(ast.NodeTransformer):
    def __init__(self, notebook: Notebook) -> None:
        self._classes = notebook.classes
        self._methods = {
            member.name
            for kind in self._classes.values()
            for member in kind.body
            if isinstance(member, ast.FunctionDef)
        }
        self._methods |= {"__ne__"} if "__eq__" in self._methods else set()
        self._names: set[str] = set()

    def _is_instance(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Name(name)):
                return name in self._classes
            case ast.BinOp(left) | ast.UnaryOp(ast.USub(), left):
                return self._is_instance(left)
        return isinstance(node, ast.Name) and node.id in self._names

    def _call(self, owner: ast.expr, method: str, *arguments: ast.expr) -> ast.Call:
        function = code("attribute_of(A, B)", A=self.visit(owner), B=ast.Constant(method))
        return ast.Call(function, [*map(self.visit, arguments)], [])

    def generic_visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Assign([ast.Name(name)], value):
                (self._names.add if self._is_instance(value) else self._names.discard)(name)
            case ast.Assign([ast.Attribute(owner, name)], value) if self._is_instance(owner):
                return ast.copy_location(
                    ast.Expr(self._call(owner, "__setattr__", ast.Constant(name), value)), node
                )
            case ast.Assign([ast.Subscript(owner, key)], value) if self._is_instance(owner):
                return ast.copy_location(ast.Expr(self._call(owner, "__setitem__", key, value)), node)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                if (method := _METHODS.get(type(operator))) in self._methods and self._is_instance(left):
                    call = self._call(left, method, right)
                    return code("truth(A)", A=call) if isinstance(node, ast.Compare) else call
            case ast.UnaryOp(ast.USub(), operand) if self._is_instance(operand):
                return self._call(operand, "__neg__")
            case ast.Call(ast.Name("str" | "repr" | "abs" as name), [argument], []):
                if self._is_instance(argument) or (name != "abs" and f"__{name}__" in self._methods):
                    return self._call(argument, f"__{name}__")
        return super().generic_visit(node)
