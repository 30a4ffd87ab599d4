"""Practice, on the schedule that `grader practice` uses. It earns no points."""

import secrets
import time
from fractions import Fraction
from typing import Any

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.course.folder import Course
from grader.practice import schedule
from grader.practice.overview import nothing_due, percent
from grader.practice.schedule import Ask, Solve
from grader.quiz.bank import QuestionSource, Variant, topic_questions
from grader.quiz.marking import mark_answer, self_marked
from grader.web.answer_form import controls, posted_answer
from grader.web.context import edition, page, tell
from grader.web.open_practice import open_part, own_progress

routes = Blueprint("practice", __name__, url_prefix="/practice")

_SELF_MARKS = {"all": Fraction(1), "some": Fraction(1, 2), "none": Fraction(0)}
_MOST_IN_AN_ADDRESS = 200  # Characters of an answer that could not be read.


@routes.get("")
def overview() -> ResponseReturnValue:
    course, history, now = open_part(), own_progress().history(), time.time()
    units = schedule.mastery_by_unit(course, history, now)
    units = {
        title: kept
        for title, rows in units.items()
        if (kept := [row for row in rows if row.questions or course.topic(row.topic).tasks])
    }
    step = schedule.next_step(course, history, now)
    return page(
        "practice",
        units=units,
        topic=course.topic,
        percent=percent,
        share_of=schedule.share_of,
        exercise=step if isinstance(step, Solve) else None,
        ask=step if isinstance(step, Ask) else None,
        due=sum(row.due for rows in units.values() for row in rows),
        rest="" if step else nothing_due(course, history, now),
        some_wait=bool(course.withheld_quizzes) or course.topic_ids != edition().course.topic_ids,
    )


@routes.get("/next")
def next_step() -> ResponseReturnValue:
    """With `only`, in one topic. With `questions`, it leaves exercises out, and a topic's questions never end."""
    course, progress, now = open_part(), own_progress(), time.time()
    only, questions = request.args.get("only") or None, "questions" in request.args
    sources = _sources(course, only) if only else []
    if only:
        progress.record_visit(only)
    history = progress.history()
    step = schedule.next_step(course, history, now, only=only, exercises=not questions)
    if isinstance(step, Solve):
        return redirect(url_for("exercise.show", topic=step.topic))
    source = step.source if step else None
    if source is None and sources and questions:
        source = min(sources, key=lambda each: history.answers[each.topic, each.name][-1].at)
        tell("You have answered every question of this topic, so this one is a repeat.", "passed")
    if source is None:
        done = f"{course.topic(only).title} has nothing more for now." if only else "Nothing is due now."
        tell(done, "passed")
        return redirect(url_for(".overview"))
    if not only and not history.has_met(source.topic):
        return redirect(url_for("materials.lesson", topic=source.topic))
    seed = secrets.randbits(62)
    return redirect(url_for(".question", topic=source.topic, name=source.name, seed=seed, **_choices()))


@routes.post("/skip/<topic>")
def skip(topic: str) -> ResponseReturnValue:
    """Puts off the task that the learner is on."""
    course, progress, now = open_part(), own_progress(), time.time()
    _sources(course, topic)
    if task := schedule.next_task(course, progress.history(), topic, now):
        progress.put_off((topic, task.name), now + schedule.PUT_OFF_SECONDS)
        tell(f"{task.title or task.name} will be back tomorrow.", "passed")
    return redirect(url_for(".next_step", only=topic), 303)


@routes.get("/<topic>/<name>/<int:seed>")
def question(topic: str, name: str, seed: int) -> ResponseReturnValue:
    variant = _variant(topic, name, seed)
    reply = own_progress().reply((topic, name), seed)
    shown = controls(variant, reply.typed if reply else request.args.get("unread", ""))
    if "unread" in request.args and not reply:
        typed = shown["typed"]
        unclear = typed and (result := mark_answer(variant, typed)).status == "unclear"
        shown["difficulty"] = result.feedback if unclear else "Give an answer first."
    return page(
        "practice_question",
        topic=edition().course.topic(topic),
        question=shown,
        result=reply and mark_answer(variant, reply.typed),
        awaits_own_mark=reply and not reply.is_counted,
        here=url_for(".question", topic=topic, name=name, seed=seed, **_choices()),
        onward=url_for(".next_step", **_choices()),
    )


@routes.post("/<topic>/<name>/<int:seed>")
def answer(topic: str, name: str, seed: int) -> ResponseReturnValue:
    """Only the first answer to a variant counts, so Back, a reload and a double click are harmless."""
    variant, progress = _variant(topic, name, seed), own_progress()
    here: dict[str, Any] = {"topic": topic, "name": name, "seed": seed, **_choices()}
    if variant.source.is_essay and "credit" in request.form:
        credit = _SELF_MARKS.get(request.form["credit"])
        result = self_marked(mark_answer(variant, ""), abort(400) if credit is None else credit)
        progress.record_reply((topic, name), seed, "", result)
        return redirect(url_for(".next_step", **_choices()), 303)
    gives_up = "show" in request.form
    typed = "" if gives_up else posted_answer(variant, request.form)
    result = mark_answer(variant, typed)
    if result.status == "unclear" or not (typed or gives_up):
        return redirect(url_for(".question", **here, unread=typed[:_MOST_IN_AN_ADDRESS]), 303)
    # The learner has yet to judge an essay.
    progress.record_reply((topic, name), seed, typed, None if variant.source.is_essay and typed else result)
    return redirect(url_for(".question", **here, _anchor="verdict"), 303)


def _choices() -> dict[str, Any]:
    """What the learner chose to practise, which goes along from page to page."""
    return {name: request.args[name] for name in ("only", "questions") if name in request.args}


def _variant(topic: str, name: str, seed: int) -> Variant:
    source = next((each for each in _sources(open_part(), topic) if each.name == name), None)
    return source.draw(seed) if source else abort(404, "This question is not open for practice.")


def _sources(course: Course, topic: str) -> list[QuestionSource]:
    if topic not in course.topic_ids:
        abort(404, "This topic is not open for practice.")
    return topic_questions(course, topic)
