"""Turns the test cases of Otter and nbgrader into a `checks.py` that an author can read and edit."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm
from typing import Literal

from grader.importing.checks_case import HELPERS, Body, Earlier, body_of
from grader.importing.checks_layout import import_lines, laid_out
from grader.importing.checks_names import Imported, Notebook, Unconvertible
from grader.importing.doctests import Script, read_cell, read_doctest, read_function
from grader.judge.ready_made import task_of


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


def convert(questions: list[QuestionTests], imports: list[str], code: Sequence[str] = ()) -> Converted:
    """`imports` are the notebook's import statements, and `code` its cells other than the tests.

    A case that cannot be converted becomes a check that is skipped, which no student passes or fails.
    """
    converted, notebook = Converted(), Notebook.of(code or imports)
    # An import that only a test cell makes is not to be found in a student's notebook.
    earlier = Earlier(Notebook.of(imports).libraries)
    at_top = dict(HELPERS)
    needed, checks = {HELPERS["pytest"]}, []
    tasks = [question.name for question in questions]
    for question in questions:
        names = converted.tests[question.name] = []
        for number, (case, weight) in enumerate(
            zip(question.cases, _weights(question.cases), strict=True), 1
        ):
            name = f"test_{re.sub(r'[^0-9A-Za-z_]', '_', question.name)}_case_{number}"
            while any(name in taken for taken in converted.tests.values()):
                name += "_"
            names.append(name)
            marks = [] if task_of(name, None, tasks) == question.name else [f"task({question.name!r})"]
            marks += [] if weight is None else [f"weight({weight})"]
            try:
                script = _script(case)
                body = body_of(
                    script,
                    notebook,
                    earlier if case.kind == "cell" else Earlier(dict(earlier.libraries)),
                    case.message,
                )
                function = _function(name, script.title, number, body, at_top)
            except Unconvertible as reason:
                converted.failures.append((question.name, number, str(reason)))
                function = _placeholder(name, case, str(reason))
            else:
                needed.update(one for one in body.imports if at_top[one.name] == one)
                if not case.hidden and "reference" not in body.fixtures:  # A handout has no reference.
                    marks.append("public")
            checks.append("".join(f"@pytest.mark.{laid_out(mark)}\n" for mark in marks) + function)
    converted.text = "\n\n\n".join([import_lines(needed), *checks]) + "\n"
    return converted


def _script(case: SourceCase) -> Script:
    if case.kind == "doctest":
        return read_doctest(case.code)
    return read_function(case.code) if case.kind == "function" else read_cell(case.code, case.expected)


def _weights(cases: list[SourceCase]) -> Sequence[int | None]:
    """The smallest whole numbers in the proportions of the points. None where all are alike."""
    points = [Fraction(case.points).limit_denominator(10_000) for case in cases]
    if len(set(points)) <= 1:
        return [None] * len(cases)
    unit = Fraction(gcd(*(one.numerator for one in points)), lcm(*(one.denominator for one in points)))
    return [int(one / unit) for one in points]


def _function(name: str, title: str, number: int, body: Body, at_top: dict[str, Imported]) -> str:
    # Where two cases mean different things by one name, the later one imports its own.
    own = [one.statement for one in body.imports if at_top.setdefault(one.name, one) != one]
    *others, last = body.read[:4] or ["the saved files"]
    title = title or f"Case {number} checks {', '.join(others)}{' and ' * bool(others)}{last}"
    function = ast.parse(f"def {name}({', '.join(body.fixtures)}):\n " + "\n ".join([repr(title), *own]))
    vars(function.body[0])["body"] += body.statements
    text = laid_out(ast.unparse(function))
    try:
        compile(text, "checks.py", "exec")
    except SyntaxError as error:
        raise Unconvertible(f"it cannot stand inside a function ({error.msg})") from None
    return text


def _placeholder(name: str, case: SourceCase, reason: str) -> str:
    source = [*case.code.splitlines(), *(case.expected or "").splitlines()]
    lines = [f"def {name}(student):", *(f"    # {line}".replace("\0", "").rstrip() for line in source)]
    return "\n".join([*lines, "    " + laid_out(f"pytest.skip({f'Rewrite this case: {reason}.'!r})")])
