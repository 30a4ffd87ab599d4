"""Rewrites a case's tests as assertions that hold for the same right answers, and explain a wrong one."""

import ast
import builtins
import re
from typing import Any

from grader.importing.checks_names import Unconvertible, names_in
from grader.importing.doctests_values import is_layout, matcher_for
from grader.importing.expressions import OBJECT_DTYPE, Expressions, code, keywords_of
from grader.judge.printed import is_tabular

# What nose.tools and unittest assert, by a name without its `assert`, underscores or capitals.
_NOSE = {
    **dict.fromkeys(("equal", "equals", "eq", "listequal", "tupleequal", "dictequal", "setequal"), "A == B"),
    **dict.fromkeys(("notequal", "notequals"), "A != B"),
    **dict.fromkeys(("true", "ok"), "A"),
    "multilineequal": "A == B",
    "sequenceequal": "list(A) == list(B)",
    "countequal": "list(A) == close_to(list(B), rtol=0, atol=0, ordered=False)",
    "false": "not A",
    "in": "A in B",
    "notin": "A not in B",
    "is": "A is B",
    "isnot": "A is not B",
    "isnone": "A is None",
    "isnotnone": "A is not None",
    "isinstance": "isinstance(A, B)",
    "notisinstance": "not isinstance(A, B)",
    "greater": "A > B",
    "greaterequal": "A >= B",
    "less": "A < B",
    "lessequal": "A <= B",
}
_REDUCTIONS = {f"numpy.{name}" for name in ("mean", "var", "std", "sum", "min", "max")}
_PRINTS = re.compile(r"print|show|display", re.IGNORECASE)


class Rewriter(Expressions):
    # What a statement should show or raise.

    def showing(self, statement: ast.stmt, text: str) -> list[ast.stmt]:
        if not isinstance(statement, ast.Expr):
            return self.printing([statement], text)
        value, shown = statement.value, ast.Constant(text)
        is_rounded = bool(re.search(r"\ba?round\(", ast.unparse(value)))
        matcher = matcher_for(text, is_rounded=is_rounded)
        match value:
            case ast.Call(function, [argument], []) if self.path(function) == "print":
                if not matcher or text[0] not in "[({":  # Printed, the text "3" and the number look alike.
                    as_text = isinstance(argument, ast.Name) or self.calls_student(argument)
                    return [code("assert A == B", A=self.visit(argument), B=self._shows(text, as_text))]
                value = argument
            case ast.Call(function) if self.path(function) == "print":
                return self.printing([statement], text)
            case ast.Call(function, arguments, keywords) if self._prints(value, text, matcher):
                call = ast.Call(code("printed"), [function, *arguments], keywords)
                return [code("assert A == B", A=self.generic_visit(call), B=self._shows(text, True))]
        if matcher in ("exactly(True)", "exactly(False)"):
            return self._asserts(value, holds=matcher == "exactly(True)", is_strict=True)
        if found := re.fullmatch(r"dtype\('[^']+'\)", text):
            due = ast.Constant(found[0][7:-2])
            return [ast.Assert(self._equality(value, code("exactly(A)", A=due), due))]
        if re.fullmatch(r"<class '[\w.]+'>", text):
            return [code("assert repr(A) == exactly(B)", A=self.visit(value), B=shown)]
        return [
            code(
                "assert A == B", A=self.visit(value), B=code(matcher) if matcher else self._shows(text, False)
            )
        ]

    def _shows(self, text: str, as_text: bool) -> Any:
        as_text = is_tabular(text) and (as_text or bool(self.notebook.classes))
        return code("shows(A, as_text=True)" if as_text else "shows(A)", A=ast.Constant(text))

    def _prints(self, call: ast.Call, text: str, matcher: str | None) -> bool:
        if not self.calls_student(call):
            return (
                self.is_answer(call.func)
                and not matcher
                and not is_layout(text)
                and bool(_PRINTS.search(ast.unparse(call.func).rpartition(".")[2]))
            )
        name = ast.unparse(call.func)
        if (known := self.notebook.prints(name)) is not None:
            return known
        return bool(_PRINTS.search(name)) or not (matcher or is_layout(text))

    def printing(self, body: list[ast.stmt], text: str) -> list[ast.stmt]:
        """Gathers what the case prints, with what the student's functions print when it calls them for that."""
        body = self.each(body)
        for node in [node for statement in body for node in ast.walk(statement)]:
            if (
                isinstance(node, ast.Expr)
                and isinstance(call := node.value, ast.Call)
                and self.calls_student(call)
            ):
                node.value = code(
                    "print(A, end='')", A=ast.Call(code("printed"), [call.func, *call.args], call.keywords)
                )
        return [
            code("with redirect_stdout(StringIO()) as all_printed: BODY", BODY=body),
            code("assert all_printed.getvalue() == A", A=self._shows(text, True)),
        ]

    def raising(self, statement: ast.stmt, error: str) -> list[ast.stmt]:
        name, _, message = error.partition(": ")
        pattern = re.sub(r"([.^$*+?{}\[\]\\|()])", r"\\\1", message)
        raises = self._raises(
            ast.Name(name.rpartition(".")[2], ast.Load()), ast.Constant(pattern) if message else None
        )
        return [code("with A: BODY", A=raises, BODY=self.each([statement]))]

    def _raises(self, kind: ast.expr, pattern: ast.expr | None = None) -> ast.expr:
        call: ast.Call = code("pytest.raises(A)", A=kind)
        if isinstance(kind, ast.Name) and not (hasattr(builtins, kind.id) or kind.id in self.libraries):
            # An error crosses as its nearest built-in class, along with its own name.
            call = code(
                "pytest.raises(Exception, check=lambda error: error.raised.kind == A)",
                A=ast.Constant(kind.id),
            )
        call.keywords += [ast.keyword("match", pattern)] if pattern else []
        return call

    def visit_Call(self, node: ast.Call) -> Any:
        path = self.path(node.func)
        if path in ("nose.tools.assert_raises", "nose.tools.assert_raises_regex") and node.args:
            return self._raises(*node.args[:2])
        return super().visit_Call(node)

    # Statements.

    def each(self, body: list[ast.stmt]) -> list[ast.stmt]:
        results = (self.visit(statement) for statement in body)
        return [one for result in results for one in (result if isinstance(result, list) else [result])]

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        return self._placed(self._asserts(node.test), node, node.msg)

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        return ast.Nonlocal(node.names) if node.col_offset else ast.Pass()

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if node.type and names_in(node.type) & self.students:
            raise Unconvertible("it catches an exception class of the notebook's; use pytest.raises")
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        if isinstance(call := node.value, ast.Call):
            path = self.path(call.func)
            if path.startswith("nose.tools.") and (
                statements := self._nose(path.rpartition(".")[2], call, node)
            ):
                return statements
            if path.startswith("numpy.testing.") and (
                test := self._numpy_testing(path.rpartition(".")[2], call)
            ):
                return self._placed([ast.Assert(test)], node, keywords_of(call).get("err_msg"))
        return self.generic_visit(node)

    def _placed(self, asserts: list[ast.stmt], at: ast.stmt, message: ast.expr | None) -> list[ast.stmt]:
        for one in asserts:
            vars(ast.copy_location(one, at))["msg"] = message and self.visit(message)
        return asserts

    def _nose(self, name: str, call: ast.Call, at: ast.stmt) -> list[ast.stmt] | None:
        name, arguments, keywords = (
            name.removeprefix("assert").replace("_", "").lower(),
            call.args,
            keywords_of(call),
        )
        if name == "raises" and len(arguments) > 1:
            body = self.each([ast.Expr(ast.Call(arguments[1], arguments[2:], call.keywords))])
            return [code("with A: BODY", A=self._raises(arguments[0]), BODY=body)]
        if name in ("almostequal", "almostequals") and len(arguments) > 1:
            places = arguments[2] if len(arguments) > 2 else keywords.get("places", ast.Constant(7))
            half = code(
                f"5e{-1 - places.value}"
                if isinstance(places, ast.Constant) and isinstance(places.value, int)
                else "0.5 * 10**-A",
                A=places,
            )
            got, due = map(self.visit, self._sides(*arguments[:2]))
            test = code("A == close_to(B, rtol=0, atol=C)", A=got, B=due, C=keywords.get("delta", half))
            return self._placed([ast.Assert(test)], at, keywords.get("msg"))
        count = 2 if "B" in _NOSE.get(name, "") else 1
        if name not in _NOSE or len(arguments) < count:
            return None
        test = code(_NOSE[name], **dict(zip("AB", arguments[:count], strict=False)))
        return self._placed(self._asserts(test), at, next(iter(arguments[count:]), keywords.get("msg")))

    def _numpy_testing(self, name: str, call: ast.Call) -> Any:
        """These pass an empty answer for a number, and one number for an array that repeats it."""
        keywords = keywords_of(call)
        margins = {
            "assert_allclose": (keywords.get("rtol", code("1e-7")), keywords.get("atol", code("0"))),
            "assert_array_equal": (code("0"), code("0")),
        }
        if name not in margins or len(call.args) != 2 or keywords.keys() - {"rtol", "atol", "err_msg"}:
            return None
        got, due = self._sides(*call.args)
        is_array = isinstance(due, ast.List) or (
            isinstance(due, ast.Call) and self.path(due.func) == "numpy.array"
        )
        if not is_array and not _is_number(due):
            return None
        template = f"A == {'close_to' if is_array else 'all_close_to'}(B, rtol=C, atol=D)"
        return code(template, A=self.visit(got), B=self.visit(due), C=margins[name][0], D=margins[name][1])

    # Tests. A strict one had to print True, where any other only had to count as true.

    def _asserts(self, test: ast.expr, *, holds: bool = True, is_strict: bool = False) -> list[ast.stmt]:
        if holds and isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            last = test.values[-1]
            return [
                one
                for part in test.values
                for one in self._asserts(part, is_strict=is_strict and part is last)
            ]
        if holds and (explained := self._explained(test, is_strict)):
            return [ast.Assert(explained)]
        if is_strict and not self._is_boolean(test):
            test = code("truth(A)", A=test)
        return [ast.Assert(self.visit(test if holds else code("not A", A=test)))]

    def _is_boolean(self, test: ast.expr) -> bool:
        match test:
            case ast.UnaryOp(ast.Not()) | ast.Compare(ops=[ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()]):
                return True
            case ast.Call(function):
                return self.path(function) in (
                    "all",
                    "any",
                    "isinstance",
                    "callable",
                    "hasattr",
                    "math.isclose",
                )
        return False

    def _sides(self, one: ast.expr, other: ast.expr) -> tuple[ast.expr, ast.expr]:
        """The answer, and what it is compared with."""
        return (other, one) if self.is_answer(other) and not self.is_answer(one) else (one, other)

    def _explained(self, test: ast.expr, is_strict: bool) -> Any:
        match test:
            case ast.Compare(comparators=[ast.Call(ast.Name("close_to"))]):
                return None
            case ast.Compare(left, [ast.Eq() | ast.Is() as operator], [right]):
                got, due = self._sides(left, right)
                if self.is_answer(got) and (isinstance(operator, ast.Eq) or self.is_type(got)):
                    matcher = code("exactly(A)" if is_strict else "equal_to(A)", A=self.visit(due))
                    return self._equality(got, matcher, due)
            case ast.Call(function, [inner], []) if self.path(function) in ("all", "numpy.all"):
                return self._throughout(inner)
            case ast.Call(ast.Attribute(inner, "all"), [], []):
                return self._throughout(inner)
            case ast.Call(ast.Attribute(left, "equals"), [right], []):
                got, due = map(self.visit, self._sides(left, right))
                return code("A == exactly(B)", A=got, B=due)
            case ast.Call(function, [left, right, *_]):
                return self._closeness(test, self.path(function), *self._sides(left, right), is_strict)
        return None

    def _equality(self, got: ast.expr, matcher: ast.expr, due: ast.expr) -> Any:
        got = self.visit(got)
        if isinstance(got, ast.Attribute) and got.attr == "dtype":
            if OBJECT_DTYPE.fullmatch(ast.unparse(due)):
                return code("dtype_of(A) == B", A=got.value, B=matcher)
            # On the left, pandas's dtypes would never ask the matcher.
            return code("B == A", A=got, B=matcher)
        return code("A == B", A=got, B=matcher)

    def _throughout(self, test: ast.expr) -> Any:
        match test:
            case ast.Call(function, [left, right, *_]) if self.path(function) == "numpy.isclose":
                return self._closeness(test, "numpy.allclose", *self._sides(left, right), False)
            # Between two of the student's frames, `all` goes over the columns' names, and is left as it is.
            case ast.Compare(left, [ast.Eq()], [right]) if self.is_answer(left) != self.is_answer(right):
                got, due = map(self.visit, self._sides(left, right))
                return code("A == all_equal_to(B)", A=got, B=due)
        return None

    def _closeness(self, call: ast.Call, path: str, got: ast.expr, due: ast.expr, is_strict: bool) -> Any:
        margins = dict(zip(("rtol", "atol"), call.args[2:], strict=False)) | keywords_of(call)
        if margins.keys() - {"rtol", "atol"} or not self.is_answer(got):
            return None
        if path == "numpy.array_equal" and not margins and self._is_vector(due) and not self.is_answer(due):
            return code("A == close_to(B, rtol=0, atol=0)", A=self.visit(got), B=self.visit(due))
        if path == "numpy.allclose" or (path == "numpy.isclose" and self.is_answer(due)):
            if (
                isinstance(got, ast.Call)
                and self.path(got.func) in _REDUCTIONS
                and len(got.args) == 1
                and not got.keywords
                and self._is_vector(due)
            ):
                # Before pandas 2, a frame was reduced by column.
                got.keywords = [ast.keyword("axis", code("0"))]
            matcher = code("all_close_to(A)", A=self.visit(due))
        elif path == "numpy.isclose":
            margins = {"rtol": code("1e-5"), "atol": code("1e-8")} | margins
            matcher = code("close_to(A)", A=self.visit(due))
            # An array of one number counted as true.
            if not is_strict and isinstance(call.func, ast.Attribute):
                got = code("NUMPY.squeeze(A)", NUMPY=call.func.value, A=got)
        else:
            return None
        matcher.keywords = [ast.keyword(name, value) for name, value in margins.items()]
        return code("A == B", A=self.visit(got), B=matcher)

    def _is_vector(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call):
            return self.path(node.func) in ("numpy.zeros", "numpy.ones", "numpy.array")
        return isinstance(node.left if isinstance(node, ast.BinOp) else node, ast.List)


def _is_number(node: ast.expr) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)
