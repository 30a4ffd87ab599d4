"""Rewrites a case's expressions to mean the same in the judge's process, and with today's numpy and pandas."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.importing.checks_names import Imported, Notebook, Unconvertible, names_in

_REMOVED_FROM_NUMPY = ("float", "int", "object", "str", "complex")
_RENAMED_IN_NUMPY = {
    "NaN": "nan",
    "Inf": "inf",
    "float_": "float64",
    "alltrue": "all",
    "product": "prod",
    "round_": "round",
}
_READERS = {f"numpy.{name}" for name in ("load", "loadtxt", "genfromtxt")} | {
    f"pandas.read_{name}" for name in ("csv", "table", "json", "excel", "parquet")
}
OBJECT_DTYPE = re.compile(r"object|'O'|'object'|\w+\.object_|(\w+\.)?dtype\((object|'O'|'object')\)")


def code(template: str, **parts: ast.AST | list[ast.stmt]) -> Any:
    """The template's expression, or else its statement, with each of these names replaced."""

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

        def visit_Expr(self, node: ast.Expr) -> Any:
            value = self.visit(node.value)
            return value if isinstance(value, list) else ast.Expr(value)

    tree = ast.parse(template).body[0]
    for node in ast.walk(tree):
        vars(node).pop("lineno", None)  # Only what the author wrote has a line, by which comments find it.
    filled = Filling().visit(tree)
    return filled.value if isinstance(filled, ast.Expr) else filled


@dataclass
class Expressions(ast.NodeTransformer):
    notebook: Notebook
    libraries: dict[str, Imported]  # Those in force in the case.
    students: set[str]  # The names that are read from the student's notebook.
    answers: set[str]  # Those, and the case's own that depend on them.
    is_builtin: Callable[[str], bool]

    def path(self, node: ast.AST) -> str:
        """The full name of a library's or a built-in function, such as `numpy.isclose` or `all`; else empty."""
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self.path(node.value)) else ""
        if not isinstance(node, ast.Name) or node.id in self.answers:
            return ""
        if node.id in self.libraries:
            return self.libraries[node.id].path
        return node.id if self.is_builtin(node.id) else ""

    def is_answer(self, node: ast.AST) -> bool:
        return not self.answers.isdisjoint(names_in(node))

    def calls_student(self, node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in self.students
        )

    def is_type(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and self.path(node.func) == "type"

    def visit_Compare(self, node: ast.Compare) -> Any:
        sides = [node.left, *node.comparators]
        if any(self.is_type(side) and self.is_answer(side) for side in sides):
            node.ops = [{ast.Is: ast.Eq(), ast.IsNot: ast.NotEq()}.get(type(op), op) for op in node.ops]
        if (
            isinstance(node.ops[0], ast.Is | ast.IsNot)
            and self.is_answer(node)
            and not any(isinstance(side, ast.Constant) or self.path(side) for side in sides)
        ):
            raise Unconvertible("it asks whether two values are one object, and a check sees only copies")
        match node:
            case ast.Compare(ast.Constant(str()) as name, [ast.In()], [ast.Call(function, []) as scope]) if (
                self.path(function) in ("globals", "locals", "dir", "vars") and not scope.keywords
            ):
                return code("hasattr(student, A)", A=name)
            case ast.Compare(ast.Attribute(column, "dtype"), [_], [due]) if OBJECT_DTYPE.fullmatch(
                ast.unparse(due)
            ):
                node.left = code("dtype_of(A)", A=column)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if self.path(node.value) == "numpy":
            if node.attr in _REMOVED_FROM_NUMPY:
                return code(node.attr)
            node.attr = _RENAMED_IN_NUMPY.get(node.attr, node.attr)
        elif node.attr.startswith("_") and isinstance(node.ctx, ast.Load) and self.is_answer(node):
            return code("attribute_of(A, B)", A=self.visit(node.value), B=ast.Constant(node.attr))
        elif node.attr == "applymap":  # pandas 3 has only its newer name.
            node.attr = "map"
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        path = self.path(node.func)
        if path in ("os.path.exists", "os.path.isfile") and node.args:
            return code("written(A) is not None", A=self.visit(node.args[0]))
        if path in _READERS or path == "open":
            return self._reading(node, path)
        is_answer = bool(node.args) and self.is_answer(node.args[0])
        self.generic_visit(node)
        if is_answer and path in ("type", "isinstance"):
            node.func = code({"type": "type_of", "isinstance": "is_instance"}[path])
        elif is_answer and path == "callable":
            return code("is_instance(A, Callable)", A=node.args[0])
        elif (
            is_answer
            and path == "numpy.allclose"
            and len(node.args) == 2
            and keywords_of(node).keys() <= {"rtol", "atol"}
        ):
            return code(
                "A == B", A=node.args[0], B=ast.Call(code("all_close_to"), node.args[1:], node.keywords)
            )
        elif (
            path == "map"
            and ast.unparse(node).startswith("map(str, ")
            and ast.unparse(node).endswith(".unique())")
        ):
            # Before pandas 3, missing text was None.
            node.args[0] = code("lambda cell: str(cell if cell == cell else None)")
        return node

    def _reading(self, node: ast.Call, path: str) -> ast.AST:
        """A file that a case opens is the one beside the student's notebook."""
        keywords = keywords_of(node)
        mode = (
            node.args[1] if path == "open" and len(node.args) > 1 else keywords.get("mode", ast.Constant("r"))
        )
        if not node.args or "allow_pickle" in keywords or ast.unparse(mode) not in ("'r'", "'rt'", "'rb'"):
            raise Unconvertible("it writes a file, or reads a pickle")
        self.generic_visit(node)
        content: ast.expr = code("BytesIO(written(A))", A=node.args[0])
        if path == "open":
            text: ast.expr = code(
                "TextIOWrapper(A, B)", A=content, B=keywords.get("encoding", ast.Constant("utf-8"))
            )
            return content if ast.unparse(mode) == "'rb'" else text
        node.args[0] = content
        return node


def keywords_of(call: ast.Call) -> dict[str, ast.expr]:
    return {str(keyword.arg): keyword.value for keyword in call.keywords}
