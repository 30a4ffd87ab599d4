"""Numbers and small sums, as people type them."""

import ast
import math
import operator
import re
import unicodedata

from grader.quiz.base import ANSWER_LIMIT, Unclear

_SIGNS = str.maketrans(
    {**dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("×·⋅∗", "*"), **dict.fromkeys("÷⁄∕", "/")}
    | {"^": "**", "π": " pi ", "[": "(", "]": ")", "’": "'", "٫": "."}
    | dict.fromkeys("$£€`\u200b\ufeff")
)
_DIGITS = r"(?:\d+(?:[.,]\d+|[ '_]\d{3}(?!\d))*\.?|[.,]\d+)"
_TOKEN = re.compile(rf"\s*(?:({_DIGITS})(e[-+]?\d+)?\s*(%)?|(log10|log2|[a-z]+|√|\*\*|[-+*/()]))")
_FUNCTIONS = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "abs": abs,
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
# Every operand is a float, so a huge power overflows at once and is never worked out.
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_NOT_A_NUMBER = "Write one number, such as 0.25, 1/4 or sqrt(2)/2."


def read_number(typed: str, unit: str = "") -> float:
    """The value of a number or a sum. Where the unit is `%`, `50%` is 50; otherwise it is 0.5."""
    from simpleeval import InvalidExpression, SimpleEval

    if len(typed) > ANSWER_LIMIT:
        raise Unclear(_NOT_A_NUMBER)
    expression = _as_python(_plain(typed, unit), percent=1 if unit == "%" else 100)
    try:
        value = float(SimpleEval(_OPERATORS, _FUNCTIONS, _CONSTANTS).eval(expression))
    except OverflowError:
        value = math.inf
    except (ZeroDivisionError, ValueError):
        raise Unclear(f"That sum has no value. {_NOT_A_NUMBER}") from None
    except (InvalidExpression, SyntaxError, TypeError, RecursionError, MemoryError):
        raise Unclear(_NOT_A_NUMBER) from None
    if not math.isfinite(value):
        raise Unclear(f"That number is too large. {_NOT_A_NUMBER}")
    return value


def _plain(typed: str, unit: str) -> str:
    # Normalising alone would turn 2² into 22 and 1½ into 11/2.
    text = re.sub(r"[⁻⁺]?[⁰¹²³⁴-⁹]+", r"^(\g<0>)", typed.removesuffix(unit) if unit != "%" else typed)
    text = re.sub(r"(\d*) ?([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).casefold().strip().rstrip(".")
    if unit and unit != "%":
        text = re.sub(rf"(?<![a-z]){re.escape(unit.casefold().removesuffix('s'))}s?$", "", text)
    text = re.sub(r"^(?:(?:[^\W\d][\w ]*)?[=≈]|~|about|approx(?:imately|\.)?)", "", text)
    text = re.sub(r"(?<=[\d)])\s*x\s*(?=[-\d(])", "*", text)
    text = re.sub(r"\b(?:np|numpy|math)\.(\w+)", lambda found: "ln" if found[1] == "log" else found[1], text)
    return re.sub(r"per ?cent$", "%", text).strip()


def _as_python(text: str, percent: int) -> str:
    """The sum rewritten from known tokens only, with the brackets and products that people leave out."""
    parts: list[str] = []
    position, after_value = 0, False
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            raise Unclear(_NOT_A_NUMBER)
        position = token.end()
        digits, exponent, is_percent, word = token.groups()
        part = "sqrt" if word == "√" else word
        if digits:
            if after_value:  # As in `1 1/2` or `3 4`.
                raise Unclear(_NOT_A_NUMBER)
            value = float(_decimal(digits) + (exponent or "")) / (percent if is_percent else 1)
            part = repr(value) if math.isfinite(value) else "1e999"
        elif part == "log":
            raise Unclear("log can mean two things. Write ln or log10.")
        elif part[0].isalpha() and part not in _FUNCTIONS and part not in _CONSTANTS:
            raise Unclear(_NOT_A_NUMBER)
        is_value = bool(digits) or part in _CONSTANTS
        if after_value and (is_value or part in _FUNCTIONS or part == "("):
            if "/" in parts[-2:-1]:
                raise Unclear("It is not clear what is under the division. Put brackets around it.")
            parts.append("*")
        if is_value and parts and parts[-1] in _FUNCTIONS:
            parts[-1] += f"({part})"
        else:
            parts.append(part)
        after_value = is_value or part == ")"
    return " ".join(parts)


def _decimal(digits: str) -> str:
    """Digits with any grouping taken out, and a point for the decimal mark."""
    digits = digits.rstrip(".")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise Unclear(
            f"{digits} can mean {digits.replace(',', '')} or {digits.replace(',', '.')}. Write one of those."
        )
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        return digits.replace(",", ".")
    grouped = re.fullmatch(r"([1-9]\d{0,2}([ '_.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", digits)
    if grouped is None:
        raise Unclear(_NOT_A_NUMBER)
    return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
