"""Proves that a topic's quiz is sound, over many seeds."""

import re
from collections.abc import Callable, Iterator
from statistics import mean

from grader.course.folder import Course
from grader.errors import CourseError
from grader.quiz.bank import QuestionSource, Variant, topic_questions
from grader.quiz.base import LETTERS, Question, Unclear
from grader.quiz.essay import Essay
from grader.quiz.lettered import Choice, Multiple
from grader.quiz.tricks import is_worded, shown_length
from grader.quiz.typed import Numeric, Text

Render = Callable[[str], object]

# Faults that an f-string makes easily, with their remedies.
_SLIPS = [
    (re.compile(r"[\x00-\x08\x0b-\x1f]|\$[^$\n]*\t"), 'a backslash was read as an escape. Write rf"..."'),
    (
        re.compile(r"np\.(?:float|int|str|bool)\w*\(|\bdtype[=:] ?\w+\d"),
        "a numpy repr shows. Use num(...)",
    ),
    (re.compile(r"\d\.\d{11}"), "a number is not rounded. Use num(...)"),
]
_CODE = re.compile(r"```.*?```|`[^`]*`", re.S)
_MOST_MEAN_DRAWS = 25


def problems(course: Course, topic_id: str, seeds: int, render: Render) -> Iterator[str]:
    """Each fault of a topic's quiz, once. `render` turns Markdown into HTML, or raises."""
    try:
        sources = topic_questions(course, topic_id)
    except CourseError as error:
        yield str(error)
        return
    rendered: set[str] = set()
    reported: set[str] = set()
    for source in sources:
        try:
            variants = [source.draw(seed) for seed in range(seeds if source.generated else min(seeds, 3))]
            for seed, variant in enumerate(variants):
                for fault in (*_marking_faults(variant.question), *_text_faults(variant, render, rendered)):
                    raise source.fault(f"with seed {seed}, {fault}.")
            for fault in _drawing_faults(source, variants):
                raise source.fault(f"{fault}.")
        except CourseError as error:
            if str(error) not in reported:  # A file that does not load fails every question alike.
                reported.add(str(error))
                yield str(error)
            continue
        if mean(_stands_out(variant.question) for variant in variants) > 0.5:
            yield str(source.fault("the right option is far longer than the others. Even them out."))


def _marking_faults(question: Question) -> Iterator[str]:
    def credit(typed: str) -> float:
        try:
            return float(question.mark(typed).credit)
        except Unclear:
            return -1

    if not isinstance(question, Essay) and credit(question.typed_key) != 1:
        yield f"the key {question.typed_key} does not earn full marks"
    wrong: list[str] = []
    if isinstance(question, Numeric | Text):
        wrong = [str(one.value) for one in question.wrong]
    elif isinstance(question, Choice):
        wrong = [letter for letter in LETTERS[: len(question.options)] if letter != question.typed_key]
    elif isinstance(question, Multiple):
        wrong = [LETTERS[: len(question.options)]]
    for typed in wrong:
        if credit(typed) > 0:
            yield f"the wrong answer {typed} earns marks"
    if len({" ".join(option.split()) for option in question.options}) < len(question.options):
        yield "two options look the same"
    if question.chart and not (
        question.chart.description and any(layer.x for layer in question.chart.layers)
    ):
        yield "the chart has no description or no points to draw"


def _text_faults(variant: Variant, render: Render, rendered: set[str]) -> Iterator[str]:
    question = variant.question
    reasons = [one.says for one in getattr(question, "wrong", ()) if not one.mistake]
    reasons += [question.key] if isinstance(question, Essay) else []
    for text in (question.prompt, question.explanation, *question.items, *question.options, *reasons):
        # Texts that differ only in their digits are alike to these checks, and rendering is the slow part.
        shape = re.sub(r"-?\d{1,10}(?:\.\d{1,10})?", "0", text)
        if shape in rendered:
            continue
        prose = _CODE.sub("", text)
        for pattern, remedy in _SLIPS:
            if found := pattern.search(prose):
                yield f"{remedy} (at {found[0][-30:]!r})"
        if len(re.findall(r"(?<!\\)\$", prose)) % 2:
            yield rf"a formula is not closed in {text[:50]!r}. Write money as \$5"
        try:
            html = render(text)
        except Exception as error:
            yield f"{text[:50]!r} cannot be shown: {error}"
            continue
        dollars_meant = len(re.findall(r"\\\$", prose)) + text.count("$") - prose.count("$")
        if isinstance(html, str) and ("bad-formula" in html or html.count("$") > dollars_meant):
            yield f"a formula in {text[:50]!r} is malformed, or has a space inside or a digit outside its $"
        rendered.add(shape)


def _drawing_faults(source: QuestionSource, variants: list[Variant]) -> Iterator[str]:
    for seed, variant in enumerate(variants[:3]):
        again = source.draw(seed).question
        if (again.content, again.key) != (variant.question.content, variant.question.key):
            yield "one seed gives two different variants. Take all randomness from rng"
    if source.generated and len(variants) >= 20:
        first = variants[0].question.content
        if all(variant.question.content == first for variant in variants):
            yield "it takes rng but never varies. Use rng, or leave the argument out"
        if mean(variant.draws for variant in variants) > _MOST_MEAN_DRAWS:
            yield "nearly every draw is thrown away. Draw numbers that suit the question more often"


def _stands_out(question: Question) -> bool:
    if not isinstance(question, Choice | Multiple) or question.keeps_order or not is_worded(question):
        return False
    wrong = [option for option in question.options if option not in question.right]
    return min(map(shown_length, question.right)) > 1.5 * max(map(shown_length, wrong)) + 10
