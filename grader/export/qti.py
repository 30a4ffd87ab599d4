"""A quiz as a QTI 1.2 package for Canvas: a group for each question, from which one variant is picked."""

from decimal import Decimal
from hashlib import sha256
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile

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
from grader.files import replacing
from grader.quiz.base import Question
from grader.quiz.essay import Essay
from grader.quiz.lettered import Choice, Match, Multiple, Order, TrueFalse
from grader.quiz.typed import Numeric, Text
from grader.quiz.writing import num

_RESPONSE = "response1"


def write_bank(course: Course, assignment: Assignment, variants: int, path: Path) -> int:
    """Writes up to `variants` variants of each question, and returns how many there are in all."""
    bank = draw_bank(course, assignment, variants)
    quiz_id = _identifier(course.config.title, assignment.name)
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    section = add(
        add(root, "assessment", ident=quiz_id, title=assignment.title), "section", ident="root_section"
    )
    charts = {}
    for source, questions in bank.items():
        points = num(source.points, 7)
        group = add(section, "section", ident=_identifier(quiz_id, source.id), title=source.id)
        selection = add(group, "selection_ordering/selection")
        add(selection, "selection_number", 1)
        add(selection, "selection_extension/points_per_item", points)
        for number, question in enumerate(questions, 1):
            item_id = _identifier(quiz_id, source.id, str(number))
            chart_name = f"charts/{item_id}.svg"
            if chart := chart_file(question, course.root):
                charts[chart_name] = chart
            item = _Item(add(group, "item", ident=item_id, title=f"{source.name} {number}"))
            item.fill(question, points, f"%24IMS-CC-FILEBASE%24/{chart_name}")

    settings = Element("quiz", identifier=quiz_id, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(settings, "title", assignment.title)
    add(settings, "shuffle_answers", "false")  # Each variant has its own order, and some orders are fixed.
    add(settings, "quiz_type", "assignment")
    add(settings, "points_possible", num(sum(source.points for source in bank), 7))
    add(settings, "show_correct_answers", "false")  # Until the instructor chooses to.
    quiz_name, settings_name = f"{quiz_id}/{quiz_id}.xml", f"{quiz_id}/assessment_meta.xml"
    files = {
        "imsmanifest.xml": xml_bytes(_manifest(quiz_id, quiz_name, settings_name, list(charts))),
        quiz_name: xml_bytes(root),
        settings_name: xml_bytes(settings),
        **charts,
    }
    with replacing(path) as partial, ZipFile(partial, "w", ZIP_DEFLATED) as package:
        for name, content in files.items():
            package.writestr(name, content)
    return sum(map(len, bank.values()))


class _Item:
    def __init__(self, node: Element) -> None:
        self._node = node
        self._fields = add(node, "itemmetadata/qtimetadata")
        self._shown = add(node, "presentation")
        self._rules = add(node, "resprocessing")
        add(self._rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")

    def fill(self, question: Question, points: str, chart_address: str) -> None:
        _material(self._shown, prompt_html(question, chart_address))
        add(self._feedback("general_fb", general_feedback(question)), "other")
        for label, entry in (("question_type", self._add_answers(question)), ("points_possible", points)):
            field = add(self._fields, "qtimetadatafield")
            add(field, "fieldlabel", label)
            add(field, "fieldentry", entry)

    def _add_answers(self, question: Question) -> str:
        """Returns Canvas's name for the type."""
        match question:
            case Essay():
                self._blank()
                add(self._rules, "respcondition/conditionvar/other")
                return "essay_question"
            case Numeric():
                # Canvas gives full credit to every numeric condition, so wrong values cannot be listed.
                self._blank(fibtype="Decimal")
                exact, margin = Decimal(f"{question.answer:.15g}"), Decimal(f"{question.within:.15g}")
                either = add(self._scores(), "or")
                add(either, "varequal", f"{exact:f}", respident=_RESPONSE)
                both = add(either, "and")
                add(both, "vargte", f"{exact - margin:f}", respident=_RESPONSE)
                add(both, "varlte", f"{exact + margin:f}", respident=_RESPONSE)
                return "numerical_question"
            case Text():
                self._blank()
                condition = self._scores()
                for term in spellings(question):
                    add(condition, "varequal", term, respident=_RESPONSE)
                return "short_answer_question"
            case TrueFalse():
                self._options(add(self._shown, "response_lid", rcardinality="Single"), ["True", "False"])
                add(self._scores(), "varequal", _label(0 if question.answer else 1), respident=_RESPONSE)
                return "true_false_question"
            case Choice() | Multiple():
                return self._add_choices(question)
            case Match() | Order():
                _, stems, entries, right = pairing(question)
                for number, (stem, place) in enumerate(zip(stems, right, strict=True), 1):
                    response, name = add(self._shown, "response_lid"), f"response_{number}"
                    _material(response, stem)
                    self._options(response, entries, name)
                    rule = add(self._rules, "respcondition")
                    add(rule, "conditionvar/varequal", _label(place), respident=name)
                    add(rule, "setvar", f"{100 / len(stems):.2f}", varname="SCORE", action="Add")
                return "matching_question"
        raise TypeError(f"Canvas has no type for {type(question).__name__}")

    def _add_choices(self, question: Choice | Multiple) -> str:
        is_single = isinstance(question, Choice)
        response = add(self._shown, "response_lid", rcardinality="Single" if is_single else "Multiple")
        self._options(response, [option_html(option) for option in question.options], kind="html")
        for place in range(len(question.options)):
            if says := question.reason(place).feedback:
                add(
                    self._feedback(f"{_label(place)}_fb", says),
                    "varequal",
                    _label(place),
                    respident=_RESPONSE,
                )
        if is_single:
            add(self._scores(), "varequal", _label(question.places[0]), respident=_RESPONSE)
            return "multiple_choice_question"
        every = add(self._scores(), "and")
        for place in range(len(question.options)):
            add(
                every,
                "varequal" if place in question.places else "not/varequal",
                _label(place),
                respident=_RESPONSE,
            )
        return "multiple_answers_question"

    def _blank(self, **attributes: str) -> None:
        response = add(self._shown, "response_str", ident=_RESPONSE, rcardinality="Single")
        add(add(response, "render_fib", **attributes), "response_label", ident="answer1")

    def _options(
        self, response: Element, texts: list[str], name: str = _RESPONSE, kind: str = "plain"
    ) -> None:
        response.set("ident", name)
        choices = add(response, "render_choice")
        for place, text in enumerate(texts):
            _material(add(choices, "response_label", ident=_label(place)), text, kind)

    def _scores(self) -> Element:
        """The condition, still empty, under which the item earns its points."""
        rule = add(self._rules, "respcondition", **{"continue": "No"})
        condition = add(rule, "conditionvar")
        add(rule, "setvar", 100, action="Set", varname="SCORE")
        return condition

    def _feedback(self, name: str, markdown: str) -> Element:
        """The condition, still empty, under which some feedback is shown."""
        _material(add(add(self._node, "itemfeedback", ident=name), "flow_mat"), lms_html(markdown))
        rule = add(self._rules, "respcondition", **{"continue": "Yes"})
        condition = add(rule, "conditionvar")
        add(rule, "displayfeedback", feedbacktype="Response", linkrefid=name)
        return condition


def _manifest(quiz_id: str, quiz_name: str, settings_name: str, charts: list[str]) -> Element:
    manifest = Element(
        "manifest",
        identifier=f"{quiz_id}_manifest",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources = add(manifest, "resources")
    quiz = add(resources, "resource", identifier=quiz_id, type="imsqti_xmlv1p2")
    add(quiz, "file", href=quiz_name)
    add(quiz, "dependency", identifierref=_identifier(settings_name))
    settings_type = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    for name, kind in [(settings_name, settings_type), *((chart, "webcontent") for chart in charts)]:
        add(add(resources, "resource", identifier=_identifier(name), type=kind, href=name), "file", href=name)
    return manifest


def _material(parent: Element, text: str, kind: str = "html") -> None:
    add(parent, "material/mattext", text, texttype=f"text/{kind}")


def _label(place: int) -> str:
    return str(101 + place)  # Canvas keeps an option's id only if it is a number.


def _identifier(*names: str) -> str:
    """The same for the same quiz, so that importing it again updates it."""
    return "g" + sha256("\n".join(names).encode()).hexdigest()[:32]
