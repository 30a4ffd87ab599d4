import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.quiz.arithmetic import read_number
from grader.quiz.base import Unclear

READINGS = {
    0.5: ["0.5", "0,5", ".5", ",5", "1/2", " 1 / 2 ", "50%", "50 %", "50 per cent", "5e-1", "5E-1", "½",
          "0,500", "r = 0.5",
          "≈0.5", "0.5.", "+0.5", "2^-1", "2⁻¹", "5×10^-1", "5 x 10^-1", "０．５", "$0.50", "1÷2"],
    -0.5: ["-0.5", "−0.5", "–0,5", "- 1/2", "(-0.5)", "-.5"],
    math.sqrt(2) / 2: ["sqrt(2)/2", "SQRT(2)/2", "√2/2", "1/√2", "np.sqrt(2)/2", "2**-0.5", "1/sqrt 2"],
    1.5: ["1½", "1 ½", "3(1/2)"],
    4: ["2²", "004", "4.", "ln(e^4)", "log10(10 000)", "np.log(exp(4))"],
    -4: ["-2^2"],
    1: ["1.000", "1,0000", "1,00"],
    1234.5: ["1,234.5", "1.234,5", "1 234,5", "1\u202f234.5", "1'234.5", "1234,500"],
    1234567: ["1,234,567", "1.234.567", "1 234 567"],
    2 * math.pi: ["2pi", "2π", "2 * pi"],
}  # fmt: skip


@pytest.mark.parametrize(("typed", "value"), [(typed, v) for v, forms in READINGS.items() for typed in forms])
def test_numbers_as_people_type_them(typed, value):
    assert read_number(typed) == pytest.approx(value)


@pytest.mark.parametrize(
    ("typed", "unit", "value"),
    [
        ("50%", "%", 50),
        ("50", "%", 50),
        ("3 minutes", "minutes", 3),
        ("1 Minute", "minutes", 1),
        ("2m²", "m²", 2),
    ],
)
def test_units(typed, unit, value):
    assert read_number(typed, unit) == value


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("1,000", "1000 or 1.000"),
        ("2*12,500", "12500 or 12.500"),
        ("log(100)", "ln or log10"),
        ("1/2pi", "brackets"),
        ("9**9**9**9", "too large"),
        ("1e999", "too large"),
        ("1/0", "no value"),
        ("(-8)^0.5", "no value"),
        *[
            (typed, "one number")
            for typed in ["", "1 1/2", "1, 2", "1,2,3", "0.4 or 0.5", "nan", "inf", "sqrt", "()", "1" * 400,
                          "__import__('os').getpid()", "(1).real", "'a'*9", "(" * 140 + "1", "3 km"]
        ],
    ],
)  # fmt: skip
def test_what_is_not_one_number_is_asked_again(typed, says):
    with pytest.raises(Unclear, match=says):
        read_number(typed)


@given(st.text() | st.text("0123456789.,+-*/^()%e √π²½", max_size=20))
def test_any_text_is_a_finite_number_or_unclear(typed):
    with suppress(Unclear):
        assert math.isfinite(read_number(typed))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_python_floats_read_back(value):
    assert read_number(repr(value)) == value
