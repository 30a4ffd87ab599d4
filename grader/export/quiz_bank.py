"""What the Moodle and Canvas question banks have in common: the variants, and their text as HTML."""

import re
from html import escape, unescape
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.errors import GraderError
from grader.quiz.bank import QuestionSource, assignment_questions, topic_questions
from grader.quiz.base import LETTERS, Question
from grader.quiz.essay import Essay
from grader.quiz.lettered import Match, Order
from grader.quiz.typed import Numeric, Text
from grader.report.markup import to_html
from grader.report.templates import to_svg

# An LMS has none of our style sheet, and its own lets table cells touch.
_CELL_STYLE = "border: 1px solid #999; padding: 0.25em 0.75em"
# Moodle reads only the first number of an answer, so it takes 6/7 for 6. Canvas refuses a fraction.
_DIGITS_ONLY = "Type it as a whole number or a decimal, not as a fraction."


class Pairing(NamedTuple):
    """A question as a row of drop-down lists, whose entries can only be plain text."""

    legend: str  # HTML to follow the prompt.
    stems: list[str]  # HTML.
    entries: list[str]
    right: list[int]  # Each stem's entry.


def draw_bank(course: Course, assignment: Assignment, variants: int) -> dict[QuestionSource, list[Question]]:
    """Up to `variants` different variants of each question. With no quizzes listed, those of the topics."""
    sources = assignment_questions(course, assignment) or [
        source for topic in assignment.topics for source in topic_questions(course, topic)
    ]
    if not sources:
        raise GraderError(
            f'{assignment.name} has no quiz questions. Give it quizzes = ["..."] in course.toml.'
        )
    secret = course_secret(course)
    bank = {}
    for source in sources:
        different: dict[object, Question] = {}
        for number in range(4 * variants if source.generated else 1):
            question = source.draw(secret.seed("bank", assignment.name, source.id, str(number))).question
            different.setdefault(question.content, question)
            if len(different) == variants:
                break
        bank[source] = list(different.values())
    return bank


def lms_html(markdown: str, *, inline: bool = False) -> str:
    """HTML that carries its own styles. Only our own tags can match, since the text's `<` is escaped."""
    html = str(to_html(markdown, inline=inline))
    html = re.sub(r'<span class="code-\w+">([^<]*)</span>', r"\1", html)
    html = re.sub(r"<table\b[^>]*>", '<table style="border-collapse: collapse; margin: 0.5em 0">', html)
    html = re.sub(
        r'<(\w+) class="[^"]*\bscrolls\b[^>]*>', r'<\1 style="display: block; overflow-x: auto">', html
    )
    return re.sub(
        r'<(t[hd])(?: class="(\w+)")?>',
        lambda cell: f'<{cell[1]} style="{_CELL_STYLE}; text-align: {cell[2] or "left"}">',
        html,
    )


def prompt_html(question: Question, chart_address: str) -> str:
    html = lms_html(question.prompt)
    if question.chart:
        description = escape(question.chart.description)
        html += f'<p><img src="{escape(chart_address)}" alt="{description}"></p><p>{description}</p>'
    if isinstance(question, Numeric):
        html += f"<p>{escape(question.instruction)} {_DIGITS_ONLY}</p>"
    if isinstance(question, Text):
        html += f"<p>{escape(question.instruction)}</p>"
    if isinstance(question, Match | Order):
        html += pairing(question).legend
    return html


def general_feedback(question: Question) -> str:
    """An essay has no right option for the LMS to show, so its model answer goes here."""
    return (
        f"{question.key}\n\n{question.explanation}" if isinstance(question, Essay) else question.explanation
    )


def option_html(option: str) -> str:
    return lms_html(option, inline="\n" not in option)


def chart_file(question: Question, course_root: Path) -> bytes | None:
    return str(to_svg(question.chart, course_root)).encode() if question.chart else None


def pairing(question: Match | Order) -> Pairing:
    options = [option_html(option) for option in question.options]
    if isinstance(question, Order):  # Not every site has a type for ordering, but all have matching.
        positions = [str(number) for number in range(1, len(options) + 1)]
        right = [question.right.index(option) for option in question.options]
        return Pairing("<p>Give each one its position, with 1 for the first.</p>", options, positions, right)
    stems = [option_html(item) for item in question.items]
    if not any("<" in option for option in options):
        return Pairing("", stems, [unescape(option) for option in options], question.places)
    legend = "".join(lms_html(question.lettered(place)) for place in range(len(options)))
    return Pairing(legend, stems, list(LETTERS[: len(options)]), question.places)


def spellings(question: Text) -> list[str]:
    """An LMS compares text exactly but for case, so it is given the usual other ways to write each term."""
    return list(
        dict.fromkeys(
            term.replace(old, new) if term.replace("-", "").replace(" ", "").isalpha() else term
            for term in question.accepted
            for old, new in (("", ""), ("-", " "), ("-", ""), (" ", "-"))
        )
    )


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Adds a chain of elements such as `name/text`. The last one gets the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = None if text is None else f"{text}"
    parent.attrib.update(attributes)
    return parent


def xml_bytes(root: Element) -> bytes:
    indent(root)
    content: bytes = tostring(root, encoding="UTF-8", xml_declaration=True)
    return content
