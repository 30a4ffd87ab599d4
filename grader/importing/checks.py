"""Turns the test cases of Otter and nbgrader into a `checks.py` that an author can read and edit."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal


@dataclass(frozen=True)
class SourceCase:
    """A case as the other tool holds it: a doctest, a cell of statements, or a function of the notebook's names."""

    kind: Literal["doctest", "cell", "function"]
    code: str
    expected: str | None = None  # A master's stored output for a cell. With None, only an error fails it.
    points: Fraction = Fraction(1)
    hidden: bool = False
    message: str = ""


@dataclass(frozen=True)
class QuestionTests:
    name: str
    cases: list[SourceCase]


@dataclass
class Converted:
    text: str = ""  # The whole of checks.py.
    tests: dict[str, list[str]] = field(default_factory=dict)  # By question, a check's name for each case.
    failures: list[tuple[str, int, str]] = field(default_factory=list)  # Question, case (from 1) and reason.


def convert(questions: list[QuestionTests], imports: list[str]) -> Converted:
    """`imports` are the notebook's top-level import statements."""
    converted = Converted("import pytest\n")
    for question in questions:
        converted.tests[question.name] = []
        for number, _ in enumerate(question.cases, 1):
            name = f"test_{question.name}_{number}"
            converted.tests[question.name].append(name)
            converted.failures.append((question.name, number, "its kind of case is not supported"))
            converted.text += f"\n\ndef {name}():\n    pytest.fail('This case was not converted.')\n"
    return converted
