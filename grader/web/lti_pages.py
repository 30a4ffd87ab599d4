"""The instructor's page for the LMS: registering it, connecting its courses, and the grades that have not arrived."""

from collections.abc import Iterable
from typing import TypeVar

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.lti.calls import LtiError
from grader.lti.enrolling import NEW_STUDENT
from grader.lti.overview import column_states
from grader.lti.registration import CANVAS, INVITATION_LIFE, note
from grader.lti.registry import Column, LmsCourse, Platform
from grader.web.context import edition, page, person, site, tell

routes = Blueprint("lms", __name__, url_prefix="/staff/lms")

T = TypeVar("T", Platform, LmsCourse, Column)


@routes.get("")
def show(invitation: str = "") -> ResponseReturnValue:
    tool = site().lti
    return page(
        "staff_lms",
        tool=tool,
        platforms=tool.registry.platforms(),
        courses=tool.registry.courses(),
        states=column_states(site().book.database),
        assignments=edition().assignments,
        names=site().book.roster(),
        canvas=CANVAS,
        invitation=invitation,
        invitation_days=INVITATION_LIFE.days,
    )


@routes.post("/invite")
def invite() -> ResponseReturnValue:
    return show(site().lti.registration.invite())


@routes.post("/add")
def add() -> ResponseReturnValue:
    typed = {name: request.form.get(name, "").strip() for name in ("client_id", *CANVAS)}
    platform = site().lti.registration.by_hand(**typed)
    return _done(f"registered {platform.issuer}")


@routes.post("/remove")
def remove() -> ResponseReturnValue:
    tool = site().lti
    platform = _named(tool.registry.platforms())
    tool.registry.remove_platform(platform)
    tool.enrol()
    return _done(f"removed {platform.issuer}")


@routes.post("/connect")
def connect() -> ResponseReturnValue:
    course = _named(site().lti.registry.courses())
    site().lti.registry.change_course(course, connected=True)
    return _done(f"connected the LMS's course {course.title}")


@routes.post("/disconnect")
def disconnect() -> ResponseReturnValue:
    tool = site().lti
    course = _named(tool.registry.courses())
    tool.registry.remove_course(course)
    tool.enrol()
    return _done(f"{'disconnected' if course.connected else 'turned down'} the LMS's course {course.title}")


@routes.post("/identify")
def identify() -> ResponseReturnValue:
    account, student = request.form["account"], request.form["student"]
    tool = site().lti
    open_now = {each.account.key: [one.id for one in each.candidates] + [NEW_STUDENT] for each in tool.doubts}
    if student not in open_now.get(account, ()):
        abort(422, "That was settled in the meantime, so nothing was changed. Reload the page.")
    tool.enrol({account: student})
    return _done(f"took the LMS's user {account.rpartition(' ')[2]} for {student or 'a new student'}")


@routes.post("/hurry")
def hurry() -> ResponseReturnValue:
    site().lti.hurry()
    tell("The roster is being read, and waiting grades are being sent. Reload in a moment.", "passed")
    return redirect(url_for(".show"), 303)


@routes.post("/send-again")
def send_again() -> ResponseReturnValue:
    tool = site().lti
    column, user = _named(tool.registry.columns()), request.form.get("user")
    tool.passback.send_again(column, user)
    tool.hurry()
    return _done(f"queued {'a grade' if user else 'the grades'} of {column.assignment} for the LMS again")


@routes.errorhandler(LtiError)
def _refuse(error: LtiError) -> ResponseReturnValue:
    return page("refusal", title="Not done", reason=str(error)), 422


def _named(known: Iterable[T]) -> T:
    found = next((each for each in known if each.id == request.form.get("id", type=int)), None)
    return found or abort(404, "That is no longer listed. Reload the page.")


def _done(what: str) -> ResponseReturnValue:
    note(site().book, person().id, what)
    tell(f"You {what}.", "passed")
    return redirect(url_for(".show"), 303)
