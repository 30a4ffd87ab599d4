"""A quiz question as form controls, and what they post as a typed answer. No key is in any of it."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from werkzeug.datastructures import MultiDict

from grader.quiz.answer_file import one_line
from grader.quiz.bank import Variant
from grader.quiz.base import ANSWER_LIMIT, LETTERS, Question, Unclear
from grader.quiz.essay import ESSAY_LIMIT, Essay
from grader.quiz.lettered import Choice, Match, Multiple, Order, TrueFalse
from grader.quiz.paper import Paper

_KINDS = {
    Choice: "one",
    TrueFalse: "one",
    Multiple: "several",
    Order: "order",
    Match: "match",
    Essay: "essay",
}
_BETWEEN = ", "


def field_name(variant: Variant) -> str:
    """It changes with the question's text, so an answer is never taken for one to a reworded question."""
    return "q" + sha256(f"{variant.source.id} {variant.question.text}".encode()).hexdigest()[:16]


def answers_by_number(paper: Paper, saved: Mapping[str, str]) -> dict[int, str]:
    return {number: saved.get(field_name(variant), "") for number, variant in enumerate(paper.questions, 1)}


def posted_answer(variant: Variant, form: "MultiDict[str, str]") -> str:
    if isinstance(variant.question, Essay):
        return variant.question.read(form.get(field_name(variant), ""))[:ESSAY_LIMIT]
    values = [one_line(value) for value in form.getlist(field_name(variant))]
    # In an order, a gap keeps the later choices in their places.
    kept = values if isinstance(variant.question, Order) and any(values) else filter(None, values)
    return _BETWEEN.join(kept)[:ANSWER_LIMIT]


def difficulty(question: Question, typed: str) -> str:
    """Why an answer cannot be read, if it cannot."""
    try:
        if typed:
            question.read(typed)
    except Unclear as unclear:
        return str(unclear)
    return ""


def controls(variant: Variant, typed: str) -> dict[str, Any]:
    """For `web/question.html`. Picked out here, so that a course's own template cannot show a key either."""
    source, question, _ = variant
    kind = next((kind for base, kind in _KINDS.items() if isinstance(question, base)), "text")
    options = [(letter, letter, text) for letter, text in zip(LETTERS, question.options, strict=False)]
    if isinstance(question, TrueFalse):
        options = [("true", "", "True"), ("false", "", "False")]
    return {
        "name": field_name(variant),
        "kind": kind,
        "points": source.points,
        "prompt": question.prompt,
        "chart": question.chart,
        "stems": question.items,
        "options": options,  # The value, its letter and its text.
        "instruction": question.instruction,
        "typed": typed,
        "chosen": typed.split(_BETWEEN),
        "limit": ESSAY_LIMIT if kind == "essay" else ANSWER_LIMIT,
        "difficulty": difficulty(question, typed),
    }
