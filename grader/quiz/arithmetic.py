"""Numbers and small sums, as people type them."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from simpleeval import InvalidExpression, SimpleEval

from grader.quiz.base import ANSWER_LIMIT, Unclear

_SIGNS = str.maketrans(
    {**dict.fromkeys("−–—‐‑‒", "-"), **dict.fromkeys("×✕⋅∗", "*"), **dict.fromkeys("÷⁄∕", "/")}
    | {"^": "**", "π": " pi ", "[": "(", "]": ")", "’": "'", "٫": "."}
    | dict.fromkeys("`\u200b\ufeff\u200e\u200f\u2060")
)
_DIGITS = r"(?:\d+(?:[.,]\d+|[ '_]\d{3}(?!\d))*\.?|[.,]\d+)"
_TOKEN = re.compile(
    rf"\s*(?:({_DIGITS})(\s*e\s*[-+]?\d+)?\s*(%)?|(log(?:10|2)(?!\d)|[a-z]+|√|\*\*|[-+*·/()]))"
)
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
_POWER_OF_TEN = "It is not clear whether that is a power of ten. Write it as 3e-2 or 3*10^-2."
# Forms in which neither meaning is the usual one, and what to write instead.
_TWO_WAYS = {
    r"\d\.?\s*e\s*[-+]\s+\d": f"{_POWER_OF_TEN} For the constant e, write 3*e - 2.",
    r"[*·]\s*10[-+]\d": _POWER_OF_TEN,  # A pasted superscript has come down to the line.
    r"[\d)%]\s*\+-": "Give the number alone, without a margin.",
    r"^[^%]*(?:/|\*\*)[-+\s]*[\d.,]+\s*%": "It is not clear what the % applies to. Write a decimal number.",
}
# Forms that have a usual meaning, each rewritten as what some people mean by it instead.
_ALSO_MEANT = {
    r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d.,])": r"\1\2",  # 1.500 for 1500
    r"(?<=\d)[\s*·]*e\s*\*\*\s*\(?([-+]?\d+)\)?": r"e\1",  # 3e^-2 for 0.03
    r"(?<![\d.,])10\s*e(?=[-+]?\d)": "1e",  # 3 x 10e-2 for 0.03
    r"(?<=\d)\.10\s*\*\*": "*10**",  # 3.10^-2 for 0.03
    r"(?<![a-z])e\s*(?=-\d)": "e**",  # e-2 for exp(-2)
    r"(?<=\d)·(?=\d)": ".",  # 0·5 for 0.5
    r"^(-?)(\d+)\s*[-(]\s*(\d+/\d+)\)?$": r"\1(\2+\3)",  # 1-1/2 or 1(1/2) for 1.5
    r"^(-?\d*[.,]\d*)\((\d+)\)$": r"\1" + r"\2" * 12,  # 0.(3) for a third
    r"^([^(]*[\d%])\s*\(.*\)$": r"\1",  # 0.5 (50%), which says it twice
    r"^([\d.,]+)\s*-\s*([\d.,]+)$": r"(\1+\2)/2",  # 0.4-0.5, a range
    r"^\(([\d., ]+)\)$": r"-\1",  # (500), as in accounts
    r"^(?:-\s+|--)": "",  # A dash that only leads up to the answer
    r"^--": "-",
    r"^-([\d.,]+)(?=\s*\*\*)": r"(-\1)",  # -2^2 for 4, as in a spreadsheet
    r"(\*\*|√|sqrt|exp|ln)\s*(-?[\d.,]+/[\d.,]+)": r"\1(\2)",  # 9^1/2 for 3
    r"\s*%$": "",  # 50% for 50
}


def read_number(typed: str, unit: str = "") -> float:
    """The value of a number or a sum. Where the unit is `%`, `50%` is 50; otherwise it is 0.5."""
    if len(typed) > ANSWER_LIMIT:
        raise Unclear(_NOT_A_NUMBER)
    text = _plain(typed, unit)
    for form, remedy in _TWO_WAYS.items():
        if re.search(form, text):
            raise Unclear(remedy)
    return _value(text, unit)


def other_readings(typed: str, unit: str = "") -> Iterator[float]:
    """What else a person may have meant by an answer that `read_number` reads."""
    text = _plain(typed, unit)
    for form, meant in _ALSO_MEANT.items():
        if (rewritten := re.sub(form, meant, text)) != text:
            with suppress(Unclear):
                yield _value(rewritten, unit)


def _value(text: str, unit: str) -> float:
    expression = _as_python(text, percent=1 if unit == "%" else 100)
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
    text = typed.strip().rstrip(".")
    if unit and unit != "%":
        # A word may be singular or have capitals. A symbol may not: m is not ms, and mW is not MW.
        spelled = f"(?i:{re.escape(unit.removesuffix('s'))}s?)" if len(unit) > 3 else re.escape(unit)
        text = re.sub(rf"(?<![a-zA-Z]){spelled}$", "", text)
    # Normalising alone would turn 2² into 22, 1½ into 11/2, and log₂8 into log28.
    text = re.sub(
        r"(?<![\d.,])(\d*) ?([¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+)",
        lambda found: f"({found[1] or 0}+{_normalised(found[2])})",
        text,
    )
    text = re.sub(r"[⁻⁺]?[⁰¹²³⁴-⁹]+", lambda found: f"^({_normalised(found[0])})", text)
    text = re.sub(r"(?i)log[₀-₉]+", lambda found: f"{_normalised(found[0])} ", text)
    is_odd_numeral = any(sign.isnumeric() and not sign.isdecimal() for sign in text)
    if is_odd_numeral or re.search(r"[⁻⁺]|\d\s*[$£€]\s*\d", text):  # As in 10⁻2, or 2€50.
        raise Unclear(_NOT_A_NUMBER)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub("[$£€]", "", _normalised(text)))
    text = text.translate(_SIGNS).casefold().strip().rstrip(".")
    text = re.sub(r"^(?:(?:[^\W\d][\w ]*)?[=≈]|~|about|approx(?:imately|\.)?)", "", text)
    text = re.sub(r"(?<=[\d)])\s*x\s*(?=[-\d(])", "*", text)
    text = re.sub(r"\b(?:np|numpy|math)\.(\w+)", lambda found: "ln" if found[1] == "log" else found[1], text)
    return re.sub(r"per ?cent$", "%", text).strip()


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _as_python(text: str, percent: int) -> str:
    """The sum rewritten from known tokens only, with the brackets and products that people leave out."""
    parts: list[str] = []
    position, after_value = 0, False
    # For each open bracket, whether a division, power or function might reach over a product without a sign.
    reaches = [False]
    while position < len(text):
        token = _TOKEN.match(text, position)
        if token is None:
            raise Unclear(_NOT_A_NUMBER)
        position = token.end()
        digits, exponent, is_percent, word = token.groups()
        part = {"√": "sqrt", "·": "*"}.get(word, word)
        if digits:
            if after_value:  # As in `1 1/2` or `3 4`.
                raise Unclear(_NOT_A_NUMBER)
            value = float(_decimal(digits) + "".join((exponent or "").split())) / (
                percent if is_percent else 1
            )
            part = repr(value) if math.isfinite(value) else "1e999"
        elif part == "log":
            raise Unclear("log can mean two things. Write ln or log10.")
        elif part[0].isalpha() and part not in _FUNCTIONS and part not in _CONSTANTS:
            raise Unclear(_NOT_A_NUMBER)
        is_value = bool(digits) or part in _CONSTANTS
        if after_value and (is_value or part in _FUNCTIONS or part == "("):
            if reaches[-1]:
                raise Unclear("It is not clear how far the division, power or root goes. Put in brackets.")
            parts.append("*")
        before = parts[-1] if parts else ""
        if part == "(":
            reaches.append(False)
        elif part == ")":
            reaches = reaches[:-1] or [False]
        elif part == "/" or before == "**" or before in _FUNCTIONS:
            reaches[-1] = True
        elif after_value and part in ("+", "-", "*"):
            reaches[-1] = False
        if is_value and before in _FUNCTIONS:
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
