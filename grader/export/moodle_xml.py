"""A question bank in Moodle XML: a category for each question, holding its variants."""

from base64 import b64encode
from pathlib import Path
from xml.dom.minidom import Text as XmlText
from xml.dom.minidom import parseString
from xml.etree.ElementTree import Element

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.export.quiz_bank import (
    add,
    chart_file,
    draw_bank,
    general_feedback,
    lms_html,
    option_html,
    pairing,
    prompt_html,
    spellings,
    xml_bytes,
)
from grader.files import write_file
from grader.quiz.base import Question
from grader.quiz.essay import Essay
from grader.quiz.lettered import Choice, Match, Multiple, Order, TrueFalse
from grader.quiz.typed import Numeric, Text
from grader.quiz.writing import num


def write_bank(course: Course, assignment: Assignment, variants: int, path: Path) -> int:
    """Writes up to `variants` variants of each question, and returns how many there are in all."""
    quiz = Element("quiz")
    bank = draw_bank(course, assignment, variants)
    for source, questions in bank.items():
        category = add(quiz, "question", type="category")
        add(category, "category/text", f"$course$/top/{assignment.name}/{source.id}")
        for number, question in enumerate(questions, 1):
            node = add(quiz, "question")
            add(node, "name/text", f"{source.name} {number}")
            text = _html(node, "questiontext", prompt_html(question, "@@PLUGINFILE@@/chart.svg"))
            if chart := chart_file(question, course.root):
                add(text, "file", b64encode(chart).decode(), name="chart.svg", path="/", encoding="base64")
            _html(node, "generalfeedback", lms_html(general_feedback(question)))
            add(node, "defaultgrade", num(source.points, 7))
            node.set("type", _add_answers(node, question))
    write_file(path, _with_cdata(quiz))
    return sum(map(len, bank.values()))


def _with_cdata(quiz: Element) -> bytes:
    """Moodle's reader drops any space between two escaped characters, as in `&gt; &lt;`, but not in CDATA."""
    document = parseString(xml_bytes(quiz))
    for node in document.getElementsByTagName("text"):
        text = node.firstChild
        if isinstance(text, XmlText) and "]]>" not in text.data:  # HTML never holds it, as `>` is escaped.
            node.replaceChild(document.createCDATASection(text.data), text)
    return document.toxml("UTF-8")


def _add_answers(node: Element, question: Question) -> str:
    """Returns Moodle's name for the type."""
    match question:
        case Essay():
            add(node, "responseformat", "editor")
            add(node, "responserequired", 1)
            add(node, "responsefieldlines", 10)
            add(node, "attachments", 0)
            _html(node, "graderinfo", lms_html(question.key))
            return "essay"
        case Numeric():
            for percent, value, says in [
                (100, question.answer, ""),
                *((0, wrong.value, wrong.says) for wrong in question.wrong),
            ]:
                add(_answer(node, percent, f"{value:.15g}", says), "tolerance", num(question.within, 15))
            return "numerical"
        case Text():
            add(node, "usecase", 0)
            for percent, term, says in [
                *((100, term, "") for term in spellings(question)),
                *((0, wrong.value, wrong.says) for wrong in question.wrong),
            ]:
                _answer(node, percent, term.replace("*", r"\*"), says)  # A bare star would match anything.
            return "shortanswer"
        case TrueFalse():
            for value in (True, False):
                _answer(node, 100 * (value == question.answer), str(value).lower())
            return "truefalse"
        case Choice() | Multiple():
            is_single = isinstance(question, Choice)
            add(node, "single", str(is_single).lower())
            add(node, "shuffleanswers", str(not question.keeps_order).lower())
            add(node, "answernumbering", "none")
            for place, option in enumerate(question.options):
                cost = 0 if is_single else -100 / len(question.wrong)
                share = 100 / len(question.right) if option in question.right else cost
                _answer(node, share, option_html(option), question.reason(place).feedback).set(
                    "format", "html"
                )
            return "multichoice"
        case Match() | Order():
            add(node, "shuffleanswers", "true")
            _, stems, entries, right = pairing(question)
            spare = [("", place) for place in range(len(entries)) if place not in right]
            for stem, place in [*zip(stems, right, strict=True), *spare]:
                add(_html(node, "subquestion", stem), "answer/text", entries[place])
            return "matching"
    raise TypeError(f"Moodle has no type for {type(question).__name__}")


def _answer(node: Element, percent: float, text: str, says: str = "") -> Element:
    # Moodle takes only the fractions of its own list, which are written to five decimals.
    answer = add(node, "answer", fraction=num(percent, 5), format="plain_text")
    add(answer, "text", text)
    _html(answer, "feedback", lms_html(says))
    return answer


def _html(parent: Element, tag: str, html: str) -> Element:
    node = add(parent, tag, format="html")
    add(node, "text", html)
    return node
