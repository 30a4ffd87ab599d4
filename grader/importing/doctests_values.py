"""Turns a printed form, such as `array([1., 2.5])`, into a matcher for the value that it shows."""

import ast
import re

from grader.judge.printed import SHOWN_RTOL, is_tabular, rounding_of

ARRAY_ROUNDING = 5e-9  # numpy prints eight decimals, and drops trailing zeros.

_SCALARS = re.compile(r"(np|numpy)\.(u?int\d+|float\d+|complex\d+|str_|bool_?)")
_SEQUENCES = ("array", "Index", "Int64Index", "Float64Index", "dict_keys", "dict_values")
_CONSTANTS = {"nan": "float('nan')", "inf": "float('inf')", "np.True_": "True", "np.False_": "False"}


class _NoValue(Exception):
    pass


class _Plain(ast.NodeTransformer):
    """Leaves only literals, and notes how exact they are."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.roundings: list[float] = []
        self.has_array = False

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if (
            constant := _CONSTANTS.get(ast.unparse(node))
            if isinstance(node, ast.Name | ast.Attribute)
            else None
        ):
            self.roundings += [0.0] * constant.startswith("float")
            return ast.parse(constant, mode="eval").body
        match node:
            case ast.Constant(value) if value is not ...:
                if isinstance(value, float):
                    self.roundings.append(rounding_of(ast.get_source_segment(self._text, node) or "0"))
                return node
            case ast.Call(function, [argument], []) if _SCALARS.fullmatch(ast.unparse(function)):
                return self.generic_visit(argument)
            case ast.Call(ast.Name(name), [argument], keywords) if name in _SEQUENCES:
                if any(keyword.arg == "shape" for keyword in keywords):
                    raise _NoValue
                self.has_array = True
                return self.generic_visit(argument)
            case ast.Call(ast.Name("set"), [], []):
                return node
            case (
                ast.List()
                | ast.Tuple()
                | ast.Set()
                | ast.Dict()
                | ast.UnaryOp(ast.USub())
                | ast.USub()
                | ast.Load()
            ):
                return super().generic_visit(node)
        raise _NoValue

    visit_Constant = generic_visit


def matcher_for(text: str, *, is_rounded: bool = False) -> str | None:
    """As Python. None if the text is not a value that can be written down.

    A value that the case itself has rounded is shown whole: 0.848 from `round(x, 4)` is not 0.8483.
    """
    text = text.strip()
    plain = _Plain(text)
    try:
        tree = ast.parse(text, mode="eval").body
        # Python prints no comments and no bare tuples, so that would be a program's own text.
        if ast.get_source_segment(text, tree) != text or (isinstance(tree, ast.Tuple) and text[0] != "("):
            return None
        value = ast.unparse(plain.visit(tree))
    except (SyntaxError, ValueError, _NoValue):
        return None
    if not plain.roundings:
        return f"{'close_to' if plain.has_array else 'exactly'}({value})"
    # The number with the most digits tells how many were printed.
    rounding = ARRAY_ROUNDING if plain.has_array else min(filter(None, plain.roundings), default=0)
    if plain.has_array and re.search(r"\de[-+]\d", text):
        return f"close_to({value}, rtol=1e-8, atol=0)"
    return f"close_to({value}, rtol={SHOWN_RTOL}" + (
        f", atol={rounding})" if rounding and not is_rounded else ")"
    )


def is_layout(text: str) -> bool:
    """Whether it looks like the printed form of a table, a series or another object, and not like a sentence."""
    return is_tabular(text) or bool(re.search(r"\bdtype[:=]|\A<.*>\Z|\A\w+\(.*\)\Z", text, re.DOTALL))
