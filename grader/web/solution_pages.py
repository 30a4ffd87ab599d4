"""A learner's code beside the model solution: for each task that they have passed, or given up on."""

from typing import NamedTuple

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from grader.course.topic import Task
from grader.practice.comparing import Piece, model_answers, notebook_answers, script_answers
from grader.practice.progress import TaskState
from grader.practice.worksheet import SCRIPT
from grader.report.answer import markdown_html
from grader.report.markup import code_to_html
from grader.web.context import edition, page, site
from grader.web.exercises import Exercise, own_exercise
from grader.web.open_practice import may_see_solution, own_progress
from grader.web.readers import TooCostly

routes = Blueprint("solutions", __name__)


class Comparison(NamedTuple):
    task: Task
    has_passed: bool
    own: Markup
    model: Markup | None  # None until the learner passes, or gives up.


@routes.get("/exercises/<topic>/solution")
def compare(topic: str) -> ResponseReturnValue:
    exercise = own_exercise(None, topic)
    if not may_see_solution(topic):
        abort(403, "This model solution is not open. Those of an assignment open when it is released.")
    sheet, given_up = exercise.sheet, request.args.getlist("given_up")
    own, model = _own_answers(exercise), model_answers(edition().course, sheet.topic)
    states, rows = own_progress().history().tasks, []
    for task in sheet.topic.tasks:
        has_passed = states.get((topic, task.name), TaskState()).passed
        shown = _html(model[task.name]) if has_passed or task.name in given_up else None
        rows.append(Comparison(task, has_passed, _html(own[task.name]), shown))
    return page("solution", topic=sheet.topic, rows=rows, given_up=given_up)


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
