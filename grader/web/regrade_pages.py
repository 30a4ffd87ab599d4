"""Regrade requests: a student's own, and the queue of those who reply."""

from flask import Blueprint, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.errors import GraderError
from grader.marking import regrades
from grader.marking.typed import parse_points
from grader.web.context import edition, own_admission, page, person, site, tell
from grader.web.marking_forms import MarkForm, marking_of

student_routes = Blueprint("asking", __name__, url_prefix="/assignments/<name>/regrades")
marker_routes = Blueprint("replying", __name__, url_prefix="/marking/<name>")


@student_routes.route("", methods=["GET", "POST"])
def own(name: str) -> ResponseReturnValue:
    admission, form, problem = own_admission(name), request.form, ""
    ledger, student = admission.ledger, admission.student
    if request.method == "POST":
        try:
            regrades.ask(ledger, student, form.get("part", ""), form.get("reason", ""), admission.moment)
            tell("Your request is sent. The reply will be on this page.", "passed")
            return redirect(url_for(".own", name=name), 303)
        except GraderError as error:
            problem = str(error)
    # Requests name points, so they are hidden again if the release is withdrawn.
    is_shown = admission.sees_everything
    html = page(
        "regrades",
        admission=admission,
        parts={part.id: part for part in ledger.result(admission.standing).parts} if is_shown else {},
        open_until=regrades.open_until(ledger, student, admission.moment),
        requests=regrades.requests(site().book, name, student=student) if is_shown else [],
        problem=problem,
        typed=form,
    )
    return html, 409 if problem else 200


@marker_routes.get("/requests")
def queue(name: str) -> ResponseReturnValue:
    marking = marking_of(name)
    return page(
        "regrade_queue",
        assignment=marking.assignment,
        questions=marking.questions,
        requests=regrades.requests(site().book, name, marker=None if _is_instructor() else marking.who),
    )


@marker_routes.route("/request", methods=["GET", "POST"])
def one(name: str) -> ResponseReturnValue:
    marking, form, typed, problem = marking_of(name), request.form, None, ""
    asked = regrades.find_request(
        marking, request.args.get("number", 0, type=int), is_instructor=_is_instructor()
    )
    if request.method == "POST":
        typed = MarkForm.posted()
        try:
            regrades.reply(
                marking,
                asked.id,
                form.get("reply", ""),
                is_instructor=_is_instructor(),
                mark=typed.mark(marking.rubric(asked.part).current()) if "version" in form else None,
                seen=typed.version,
                for_all="for_all" in form,
                points=parse_points(form["points"]) if _is_changed("points") else None,
            )
            tell("Your reply is sent.", "passed")
            return redirect(url_for(".queue", name=name), 303)
        except GraderError as error:
            problem = str(error)
    now, views, course = regrades.disputed(marking, asked), site().answers, edition().course
    answer = marking.answer(asked.part, now.key) if now.key and asked.part in marking.questions else None
    fresh = MarkForm.of(answer.own.get(asked.student, answer.given) if answer else None)
    holders = answer.holders if answer else []
    attempt = next((each.attempt for each in holders if each.student == asked.student), None)
    html = page(
        "regrade_request",
        assignment=marking.assignment,
        request=asked,
        now=now,
        answer=answer,
        asked=answer and views.question(course, marking.question(asked.part).part),
        shown=answer and views.answer(course, attempt or answer.attempt, now.result),
        form=typed if typed and typed.version == fresh.version else fresh,
        others=regrades.others_with_answer(marking, asked, answer.key) if answer else 0,
        typed=form,
        problem=problem,
        names=session.get("names", False),
    )
    return html, 409 if problem else 200


def _is_changed(field: str) -> bool:
    """Points that were left as the page showed them must not undo a change made since."""
    return request.form.get(field, "").strip() not in ("", request.form.get(f"was.{field}"))


def _is_instructor() -> bool:
    return person().role == "staff"
