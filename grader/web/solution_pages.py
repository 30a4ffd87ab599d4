"""A learner's code beside the model solution: for each task that they have passed, or given up on."""

from fractions import Fraction
from typing import NamedTuple

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from grader.course.topic import Task
from grader.errors import GraderError
from grader.parts import MARKED, Part
from grader.practice.comparing import Piece, model_answers, notebook_answers, script_answers
from grader.practice.progress import TaskState
from grader.practice.self_marking import Guide, guide, own_credit, self_mark, self_marked_parts
from grader.practice.worksheet import SCRIPT
from grader.report.markup import code_to_html
from grader.report.safe_html import markdown_html
from grader.web.context import edition, page, site
from grader.web.exercises import Exercise, own_exercise
from grader.web.open_practice import may_see_solution, own_progress
from grader.web.readers import TooCostly

routes = Blueprint("solutions", __name__, url_prefix="/exercises/<topic>/solution")


class Comparison(NamedTuple):
    task: Task
    has_passed: bool
    is_shown: bool
    own: Markup
    model: Markup
    guide: Guide | None  # For an answer that the learner marks.
    own_mark: Fraction | None


@routes.get("")
def compare(topic: str) -> ResponseReturnValue:
    exercise, course, history = _opened(topic), edition().course, own_progress().history()
    sheet, given_up = exercise.sheet, request.args.getlist("given_up")
    own, model, to_mark = _own_answers(exercise), model_answers(course, sheet.topic), _to_mark(topic)
    rows = []
    for task in sheet.topic.tasks:
        has_passed, part = history.tasks.get((topic, task.name), TaskState()).passed, to_mark.get(task.name)
        credit = own_credit(history, part) if part else None
        is_shown = has_passed or credit is not None or task.name in given_up
        if part or task.name in model:
            rows.append(
                Comparison(
                    task,
                    has_passed,
                    is_shown,
                    _html(own[task.name]),
                    _html(model.get(task.name, []) if is_shown else []),
                    guide(course, part) if part and is_shown else None,
                    part.max_score * Fraction(credit) if part and credit is not None else None,
                )
            )
    return page(
        "solution", topic=sheet.topic, rows=rows, given_up=given_up, ticked=request.args.getlist("ticked")
    )


@routes.post("")
def mark_own(topic: str) -> ResponseReturnValue:
    _opened(topic)
    name, given_up = request.form.get("task", ""), request.args.getlist("given_up")
    part = _to_mark(topic).get(name) or abort(404, "This answer is not for you to mark.")
    items = request.form.getlist("item", int)
    try:
        own_mark = self_mark(edition().course, part, items)
    except GraderError:
        abort(400, "The rubric has changed. Reload the page.")
    own_progress().record_answer(own_mark)
    # Progress keeps only the points, so the ticks go along in the address, each as "task:item".
    ticked = [each for each in request.args.getlist("ticked") if each.rpartition(":")[0] != name]
    ticked += [f"{name}:{item}" for item in items]
    address = url_for(".compare", topic=topic, given_up=given_up, ticked=ticked, _anchor=f"task-{name}")
    return redirect(address, 303)


def _opened(topic: str) -> Exercise:
    exercise = own_exercise(None, topic)
    if not may_see_solution(topic):
        abort(403, "This model solution is not open. Those of an assignment open when it is released.")
    return exercise


def _to_mark(topic: str) -> dict[str, Part]:
    """By task."""
    return {part.name.removesuffix(MARKED): part for part in self_marked_parts(edition().course, topic)}


def _own_answers(exercise: Exercise) -> dict[str, list[Piece]]:
    sheet = exercise.sheet
    typed = sheet.starters | exercise.saved()
    if sheet.topic.is_notebook:
        return notebook_answers(sheet, typed)
    try:
        return site().readers.run(script_answers, typed[SCRIPT], sheet.topic)
    except TooCostly as error:
        abort(400, str(error))


def _html(pieces: list[Piece]) -> Markup:
    return Markup().join(
        code_to_html(text, "python") if is_code else markdown_html(text) for text, is_code in pieces
    )
