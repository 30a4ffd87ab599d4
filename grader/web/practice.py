"""Practice questions, on the schedule that `grader practice` uses. They earn no points."""

import secrets
import time
from fractions import Fraction

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.folder import Course
from grader.practice.schedule import Ask, mastery_by_unit, next_step
from grader.quiz.bank import QuestionSource, topic_questions
from grader.quiz.marking import mark_answer, self_marked
from grader.web.answer_form import controls, posted_answer
from grader.web.context import edition, page
from grader.web.exercises import own_progress
from grader.web.materials import unopened_topics
from grader.web.students import own_admissions

routes = Blueprint("practice", __name__, url_prefix="/practice")

_SELF_MARKS = {"all": Fraction(1), "some": Fraction(1, 2), "none": Fraction(0)}


@routes.get("")
def overview() -> ResponseReturnValue:
    course = _open_part()
    units = mastery_by_unit(course, own_progress().history(), time.time())
    units = {title: kept for title, rows in units.items() if (kept := [row for row in rows if row.questions])}
    return page("practice", units=units, some_wait=len(course.topic_ids) < len(edition().course.topic_ids))


@routes.get("/next")
def next_question() -> ResponseReturnValue:
    course, only = _open_part(), request.args.get("only") or None
    sources = _sources(course, only) if only else []
    step = next_step(course, own_progress().history(), time.time(), only=only, exercises=False)
    source = step.source if isinstance(step, Ask) else secrets.choice(sources) if sources else None
    if source is None:
        flash("Nothing is due now. Choose a topic to go on with it.", "passed")
        return redirect(url_for(".overview"))
    seed = secrets.randbits(62)
    return redirect(url_for(".question", topic=source.topic, name=source.name, seed=seed, only=only))


@routes.route("/<topic>/<name>/<int:seed>", methods=["GET", "POST"])
def question(topic: str, name: str, seed: int) -> ResponseReturnValue:
    course = _open_part()
    source = next((each for each in _sources(course, topic) if each.name == name), None) or abort(404)
    variant = source.draw(seed)
    only = request.args.get("only") or None
    if source.is_essay and "credit" in request.form:
        credit = _SELF_MARKS.get(request.form["credit"])
        own_progress().record_answer(
            self_marked(mark_answer(variant, ""), abort(400) if credit is None else credit)
        )
        return redirect(url_for(".next_question", only=only), 303)
    typed = posted_answer(variant, request.form) if "check" in request.form else ""
    result = mark_answer(variant, typed) if request.method == "POST" else None
    shown = controls(variant, typed)
    if result and result.status == "unclear":
        shown["difficulty"], result = result.feedback, None
    if result and not (source.is_essay and typed):  # The learner has yet to judge an essay.
        own_progress().record_answer(result)
    return page("practice_question", topic=course.topic(topic), question=shown, result=result, only=only)


def _open_part() -> Course:
    """Practice shows keys, so a topic waits while any question of it is in a quiz that is not released."""
    admissions = own_admissions()
    waiting = unopened_topics(admissions)
    for each in admissions:
        if each.is_sealed or not each.sees_everything:
            waiting |= each.assignment.quiz_topics
    return edition().without(frozenset(waiting))


def _sources(course: Course, topic: str) -> list[QuestionSource]:
    if topic not in course.topic_ids:
        abort(404, "This topic is not open for practice.")
    return topic_questions(course, topic)
