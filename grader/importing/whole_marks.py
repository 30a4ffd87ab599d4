"""Converts the cases of a draft, where some questions may earn all their points or none."""

import ast
from dataclasses import replace
from fractions import Fraction

from grader.importing.checks import Converted, QuestionTests, SourceCase, convert
from grader.importing.code import imports_in
from grader.importing.draft import Draft, Question


def convert_draft(draft: Draft) -> Converted:
    code = [cell.source for cell in draft.cells if cell.kind == "code"]
    questions = [question for question in draft.questions if question.cases]
    converted = convert(
        [QuestionTests(each.name, _cases(each)) for each in questions], imports_in(code), code
    )
    for question in filter(_is_whole, questions):
        converted.text = _calling_the_others(converted.text, converted.tests[question.name])
    return converted


def _is_whole(question: Question) -> bool:
    return question.all_or_nothing and len(question.cases) > 1


def _cases(question: Question) -> list[SourceCase]:
    """The points of a whole question go to one more check, and its own cases only tell students what fails."""
    if not _is_whole(question):
        return question.cases
    last = replace(question.cases[0], points=question.points, hidden=True)  # Its code is replaced below.
    return [*(replace(case, points=Fraction(0)) for case in question.cases), last]


def _calling_the_others(text: str, names: list[str]) -> str:
    functions = {each.name: each for each in ast.parse(text).body if isinstance(each, ast.FunctionDef)}
    *others, last = (functions[name] for name in names)
    fixtures = dict.fromkeys(argument.arg for other in others for argument in other.args.args)
    lines = text.split("\n")
    lines[last.lineno - 1 : last.end_lineno] = [
        f"def {last.name}({', '.join(fixtures)}):",
        '    "Passes every case"',
        *(f"    {other.name}({ast.unparse(other.args)})" for other in others),
    ]
    return "\n".join(lines)
