"""A quiz that can be answered from its wording is found."""

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.quiz.bank import topic_questions
from grader.quiz.tricks import gains, tries_on
from tests.quiz.helpers import copied_course

LONG, SHORT, MIDDLING = (
    "It is the longer one of them here",
    "It is short here now",
    "It is the middle one here",
)


def quiz(made, argument="", count=4):
    """Each question is written once for each of its `made`."""
    bodies = [body for body in made for _ in range(count)]
    return "".join(
        f"@question\ndef q{at}({argument}):\n    return {body[:-1]}, explanation='.')\n"
        for at, body in enumerate(bodies)
    )


def choice(right, *wrong):
    return f"Choice('?', answer={right!r}, wrong={list(wrong)})"


def found(folder, text):
    sources = topic_questions(copied_course(folder, text), "spread")
    return {gain.trick for gain in gains(each for source in sources for each in tries_on(source))}


@pytest.mark.parametrize(
    ("made", "argument", "trick"),
    [
        (choice(LONG, SHORT, MIDDLING), "", "picking the longest option"),
        (choice(SHORT, LONG, MIDDLING), "", "picking the shortest option"),
        (
            choice(MIDDLING, "It is always so", "It is never the case, here or there"),
            "",
            "avoiding absolutes",
        ),
        ("Multiple('?', answer=[1, 2, 3], wrong=[4, 5, 6])", "", "expecting half of the options to be right"),
        ("TrueFalse('It always is.', answer=False)", "", "denying absolutes"),
        ("Numeric(f'{rng.integers(9)}?', answer=1)", "rng", "remembering a key that never changes"),
        (
            "Choice(f'{rng.integers(9)}?', answer=1, wrong=[2, 3])",
            "rng",
            "remembering a key that never changes",
        ),
    ],
)
def test_a_habit_is_found(tmp_path, made, argument, trick):
    assert trick in found(tmp_path, quiz([made], argument))


def test_a_balanced_quiz_gives_nothing_away(tmp_path):
    made = [choice(LONG, SHORT, MIDDLING), choice(SHORT, LONG, MIDDLING), choice(MIDDLING, LONG, SHORT)]
    varied = "@question\ndef varied(rng):\n    n = rng.integers(1, 9)\n"
    varied += "    return Numeric(f'{n}?', answer=n, explanation='.')\n"
    assert found(tmp_path, quiz(made) + varied) == set()


@pytest.mark.parametrize(("count", "kind"), [(4, "advice"), (20, "problem")])
def test_verify_fails_only_where_luck_is_no_excuse(tmp_path, count, kind):
    course = copied_course(tmp_path, quiz([choice(LONG, SHORT, MIDDLING)], count=count))
    said = CliRunner().invoke(main, ["--course", str(course.root), "verify", "spread", "--seeds", "1"]).output
    assert (
        f"{kind}: On {count} fixed single-choice questions, picking the longest option is right 100%" in said
    )
