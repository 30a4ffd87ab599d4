import re
from fractions import Fraction
from itertools import permutations
from statistics import pvariance, variance

import numpy as np
import pytest

from grader.errors import CourseError
from grader.quiz import Choice, Match, Multiple, Numeric, Order, Text, TrueFalse, num, table
from grader.quiz.bank import topic_questions
from grader.quiz.base import Unclear
from grader.quiz.verify import problems
from grader.report.markup import to_html
from tests.quiz.helpers import copied_course, small_course

SOURCES = {source.name: source for source in topic_questions(small_course(), "spread")}


def credit(question, typed):
    try:
        return question.mark(typed).credit
    except Unclear:
        return None


def test_the_key_and_the_diagnoses_belong_to_the_numbers_shown():
    for seed in range(60):
        question = SOURCES["variance_by_hand"].draw(seed).question
        values = [int(cell) for cell in re.findall(r"\| (\d)", question.prompt)]
        assert credit(question, f"{pvariance(values):.2f}") == 1
        assert question.mark(f"{variance(values):.2f}")[::2] == (0, "sample_variance")
        assert credit(question, f"{pvariance(values) ** 0.5:.2f}") == 0


def test_a_colliding_variant_is_redrawn_the_same_way_each_time():
    variants = [SOURCES["mean_from_chart"].draw(seed) for seed in range(40)]
    assert any(variant.draws > 1 for variant in variants)
    assert {len(variant.question.options) for variant in variants} == {3}
    fresh = topic_questions(small_course(), "spread")[1]
    assert [fresh.draw(seed).question.text for seed in range(40)] == [v.question.text for v in variants]
    assert {variant.question.typed_key for variant in variants} == set("abc")


def test_a_mistake_that_sorts_its_argument_leaves_the_question_alone():
    heights = [SOURCES["mean_from_chart"].draw(seed).question.chart.layers[0].y for seed in range(10)]
    assert any(list(bars) != sorted(bars) for bars in heights)


def test_the_stated_tolerance_is_the_one_applied():
    question = Numeric("?", answer=0.3, within=0.1, explanation=".")
    assert "within 0.1" in question.instruction
    assert [credit(question, typed) for typed in ("0.2", "0.4", "0.401", "0.199")] == [1, 1, 0, 0]
    assert credit(Numeric("?", answer=np.int64(5), explanation="."), "5.01") == 0


def test_a_fraction_for_a_percentage_is_asked_again():
    question = Numeric("?", answer=25.0, unit="%", explanation=".")
    assert [credit(question, typed) for typed in ("25", "25%", "0.25", "0.25%")] == [1, 1, None, 0]


def test_two_mistakes_with_one_result_name_neither():
    mark = Numeric("?", answer=1.0, wrong={2: "One.", 2.001: "Two."}, explanation=".").mark("2")
    assert "One." in mark.feedback and "Two." in mark.feedback and mark.mistake is None


@pytest.mark.parametrize(
    ("typed", "earned"),
    [("a", 1), (" A) ", 1), ("(a).", 1), ("the mean", 1), ("a) Mean", 1), ("b", 0), ("median", 0),
     ("ab", None), ("d", None), ("1", None), ("a) Median", None)],
)  # fmt: skip
def test_choice(typed, earned):
    assert credit(Choice("?", answer="Mean", wrong=["Median", "Mode"], explanation="."), typed) == earned


def test_options_that_are_letters_stand_at_their_own_letter():
    question = Choice("Which point?", answer="C", wrong=["B", "A"], explanation=".")
    question.shuffle(np.random.default_rng(1))
    assert question.options == ["A", "B", "C"]
    with pytest.raises(ValueError, match="looks like the letter"):
        Choice("?", answer="b", wrong=["x"], explanation=".")


@pytest.mark.parametrize(
    ("typed", "earned"),
    [("a, b", 1), ("B and A", 1), ("ab", 1), ("a", Fraction(1, 2)), ("abc", Fraction(1, 2)), ("abcd", 0),
     ("ac", 0), ("cd", 0), ("a-c", None), ("z", None)],
)  # fmt: skip
def test_multiple(typed, earned):
    assert credit(Multiple("?", answer=["1", "2"], wrong=["3", "4"], explanation="."), typed) == earned


def test_order_pays_nothing_for_copying_the_letters():
    for seed in range(30):
        question = SOURCES["steps"].draw(seed).question
        assert credit(question, "a b c d") == 0
        assert [credit(question, ">".join(order)) for order in permutations("abcd")].count(1) == 1
    question = Order("?", answer=[1, 2, 3, 4], explanation=".")
    assert [credit(question, typed) for typed in ("bacd", "abc", "aabc")] == [Fraction(2, 3), None, None]


@pytest.mark.parametrize(
    ("typed", "earned"),
    [("1a 2b 3c", 1), ("3-C, 1-A, 2=B", 1), ("a b c", 1), ("a1 b2 c3", 1), ("1a", Fraction(1, 3)), ("aaa", 0),
     ("ab", None), ("1a 1b 3c", None), ("4a", None)],
)  # fmt: skip
def test_match(typed, earned):
    assert credit(Match("?", answer={"x": "X", "y": "Y", "z": "Z"}, explanation="."), typed) == earned


@pytest.mark.parametrize(
    ("typed", "earned"),
    [("K Means", 1), ("the k‑means.", 1), ('"kmeans"', 1), ("k-meens", 0), ("k-mean", None),
     ("not k-means", None), ("k-medians", 0)],
)  # fmt: skip
def test_text(typed, earned):
    assert credit(Text("?", answer="k-means", wrong=["k-medians"], explanation="."), typed) == earned


def test_true_false():
    question = TrueFalse("?", answer=np.bool_(False), explanation=".")
    assert [credit(question, typed) for typed in ("F", "false.", "no", "True", "maybe")] == [1, 1, 1, 0, None]


def test_a_table_survives_an_indented_prompt():
    prompt = SOURCES["variance_by_hand"].draw(0).question.prompt
    assert not re.search(r"^ ", prompt, re.M) and "\n\n| x |" in prompt
    assert table({"a|": [1.0, 0.12345]}).count("0.123 ") == 1
    assert num([np.array([-0.0001, 100.0]), (1, 2)]) == "(0, 100), (1, 2)"


def test_a_sound_quiz_has_no_problems():
    assert list(problems(small_course(), "spread", 50, to_html)) == []


LONG = "answer='A carefully qualified statement that covers every case', wrong=['Never at all', 'Always']"


@pytest.mark.parametrize(
    ("argument", "made", "says"),
    [
        ("rng", "Numeric('?', answer=1.0, wrong=[1.015], explanation='.')", "cannot be told from the right"),
        ("rng", "Numeric('?', answer=0.004, explanation='.')", "0 would pass"),
        ("rng", "Numeric('?', answer=1, explanation='.')", "never varies"),
        ("rng", "Numeric(f'{rng.random()}', answer=1, explanation='.')", "not rounded"),
        ("rng", "Numeric(f'{[rng.integers(9)]}', answer=1, explanation='.')", "numpy repr"),
        ("", "Numeric(__import__('os').urandom(9).hex(), answer=1, explanation='.')", "two different"),
        ("", r"Numeric('$\beta$', answer=1, explanation='.')", "backslash"),
        ("", "Numeric('It costs $5', answer=1, explanation='.')", "not closed"),
        ("", "Numeric('Is $ x $ small?', answer=1, explanation='.')", "space inside"),
        ("", "Numeric('Is $x^{2$ small?', answer=1, explanation='.')", "malformed"),
        ("", "Numeric('?', answer=1, explanation='')", "line 6: ValueError: a question needs"),
        ("", "Choice('?', answer='x', wrong=['y', 'y'], explanation='.')", "two options are the same"),
        ("", f"Choice('?', {LONG}, explanation='.')", "far longer"),
        ("", "3", "return a question"),
    ],
)  # fmt: skip
def test_verify_finds(tmp_path, argument, made, says):
    course = copied_course(tmp_path, f"@question\ndef faulty({argument}):\n    return {made}\n")
    [problem] = problems(course, "spread", 20, to_html)
    assert says in problem and "quiz.py, line" in problem


def test_verify_reports_what_cannot_be_rendered():
    def render(text):
        if "sigma" in text:
            raise ValueError("no Greek")

    assert ["no Greek" in problem for problem in problems(small_course(), "spread", 2, render)] == [True] * 2


def test_computed_points_are_refused(tmp_path):
    course = copied_course(tmp_path, "@question(points=1 + 1)\ndef q(): ...\n")
    with pytest.raises(CourseError, match="literals"):
        topic_questions(course, "spread")
