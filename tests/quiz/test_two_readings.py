"""An answer is read as its writer meant it, or is unclear. It is never silently wrong."""

import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.quiz import Choice, Match, Multiple, Numeric, Order, Text, TrueFalse
from grader.quiz.base import Unclear

WHY = {"explanation": "So."}


def number(answer, unit=""):
    return Numeric("How much?", answer=answer, within=abs(answer) / 1000, unit=unit, **WHY)


NATURAL = {
    0.03: ["3 e-2", "3E -2", "3 E −2", "3 x 10^-2", "3×10⁻²", "3·10^(−2)", "3 X 10 ^ -2", "3,0 e-02", "‒3/‒100"],
    300: ["3 e2", "3 e 2", "3E +2", "٣٠٠", "$300", "300 €"],
    1.5: ["1¹⁄₂", "1.500", "3·0.5"],
    3: ["log₂8", "log₁₀(1000)", "log2 8"],
    3 * math.exp(-2): ["3e^-2", "3*e^(-2)", "3exp(-2)"],
    3 * math.e - 2: ["3*e - 2", "3*e-2"],
    9 * math.pi: ["3²π", "3^(2)pi", "18/2*pi", "sqrt(81)pi", "0/2 + 9pi"],
    0.5: ["2%/4%", "1-0.5"],
}  # fmt: skip
MEANT_OTHERWISE = {
    0.03: ["3e - 2", "3 e- 2", "3x10-2", "3×10⁻2", "3e^-2", "3e⁻²", "3 x 10e-2", "3.10^-2", "3x10^0%"],
    1500: ["1.500", "1,500", "١,٥٠٠"],
    1.5: ["1-1/2", "1(1/2)", "1·5", "1€50", "1.5 +- 0.1", "1.5 (3/2)", "1.5 (150%)", "1.4-1.6", "- 1.5", "1.5%"],
    -500: ["(500)", "--500"],
    1 / 3: ["0.(3)", "0,3(3)"],
    3: ["9^1/2", "√18/2"],
    4: ["-2^2"],
    0.005: ["1/2%"],
    math.exp(-2): ["e-2"],
    math.log10(25): ["log25"],
    1 / math.sqrt(2 * math.pi): ["1/√2π", "1/sqrt(2)pi"],
    math.exp(2 * math.pi): ["e^2pi"],
    0.55: ["0.5½", "0.5₅"],
}  # fmt: skip


def cases(table):
    return [(typed, meant) for meant, forms in table.items() for typed in forms]


@pytest.mark.parametrize(("typed", "meant"), cases(NATURAL))
def test_the_usual_reading_earns_the_points(typed, meant):
    assert number(meant).mark(typed).credit == 1


@pytest.mark.parametrize(("typed", "meant"), cases(MEANT_OTHERWISE))
def test_another_reading_is_left_to_a_person(typed, meant):
    with pytest.raises(Unclear):
        number(meant).mark(typed)


@pytest.mark.parametrize("typed", ["1.500", "3e^-2", "1-0.5", "50%", "- 7"])
def test_what_is_wrong_in_every_reading_is_wrong(typed):
    assert number(7.5).mark(typed).credit == 0


@pytest.mark.parametrize(("typed", "unit"), [("5 m", "ms"), ("5 MW", "mW"), ("5 hours", "minutes")])
def test_another_unit_is_not_taken_for_the_one_asked_for(typed, unit):
    assert number(5, unit).mark(f"5 {unit}.").credit == 1
    with pytest.raises(Unclear):
        number(5, unit).mark(typed)


SEVERAL = Multiple("Which?", answer=["CDF", "PDF", "mean"], wrong=["mode", "SD", "IQR"], **WHY)
ORDER = Order("From least to most?", answer=["one", "two", "three"], **WHY)
PAIRS = Match("Pair them.", answer={"x": "one", "y": "two", "z": "three"}, **WHY)
TERM = Text("Which?", answer="AIC", **WHY)
ONE = Choice("Which?", answer="3/2", wrong=["11/2"], **WHY)
TRUTH = TrueFalse("So?", answer=True, **WHY)


@pytest.mark.parametrize(
    ("question", "typed"),
    [
        *[(SEVERAL, typed) for typed in ("CDF", "a..c", "a…c", "(a)-(c)", "a -> c")],
        (ORDER, "c > b > a"),
        (PAIRS, "1ab 2 3c"),
        (TERM, "AIC (Akaike)"),
        (ONE, "1 1/2"),
        (TRUTH, "true" + " " * 300 + "or false"),
    ],
)
def test_letters_and_words_that_can_mean_two_things(question, typed):
    with pytest.raises(Unclear):
        question.mark(typed)


PIECES = [*"0123456789.,+-*/^()%eEx √π²⁻½₂·€abc>=", "10", "log", "ln", "sqrt", "and", "٣", "9" * 40]


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_marked_or_unclear(typed):
    for question in (number(2.5), number(2.5, "%"), SEVERAL, ORDER, PAIRS, TERM, ONE, TRUTH):
        with suppress(Unclear):
            assert 0 <= question.mark(typed).credit <= 1
