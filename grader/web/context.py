"""The request in hand: who sent it and when, and how a page is made for it."""

from datetime import UTC, datetime
from typing import Literal, cast

from flask import abort, current_app, flash, g, get_flashed_messages, request, url_for
from flask_wtf.csrf import generate_csrf

from grader.course.config import Assignment
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import WHOLE_COURSE
from grader.quiz.paper import Paper
from grader.report import wording
from grader.report.templates import render
from grader.web.admission import Admission
from grader.web.catalogue import Edition
from grader.web.sign_in import User
from grader.web.site import Site
from grader.workflow.storing import course_zone

# Headers reach the environment in capitals, so no client can set this one.
RECEIVED_KEY = "HTTP_received"


def site() -> Site:
    return cast(Site, current_app.extensions["grader"])


def person() -> User:
    return cast(User, g.person)


def edition() -> Edition:
    """The same one for the whole request."""
    if "edition" not in g:
        g.edition = site().catalogue.edition()
    return cast(Edition, g.edition)


def received() -> datetime:
    """When the request's last byte arrived, however long it then waited for a thread."""
    stamp = request.environ.get(RECEIVED_KEY)
    return datetime.fromtimestamp(float(stamp), UTC) if stamp else datetime.now(UTC)


def assignment_named(name: str) -> Assignment:
    return edition().assignments.get(name) or abort(404, "This course has no such assignment.")


def ledger_of(name: str, student: str | None = None) -> Ledger:
    return Ledger(site().book, edition().course, assignment_named(name), student)


def admission_of(name: str, student: str) -> Admission:
    return Admission(ledger_of(name, student), student, received())


def own_admission(name: str) -> Admission:
    """Of the student who is signed in. No student's route takes a student's id from the request."""
    admission = admission_of(name, person().id)
    if admission.is_sealed:
        abort(403, admission.refusal)
    return admission


def first_id(student: str) -> str:
    """Seeds a student's quiz papers and keys their practice, so that both outlast a roster with new ids."""
    return site().book.first_ids(WHOLE_COURSE, student).get(student, student)


def paper_of(name: str, student: str) -> Paper:
    return edition().paper(name, first_id(student))


def when(moment: datetime, assignment: Assignment | None = None, *, seconds: bool = False) -> str:
    text = wording.moment(moment, course_zone(edition().course, assignment or Assignment(name="")) or UTC)
    minutes, _, zone = text.rpartition(" ")
    return f"{minutes}:{moment:%S} {zone}" if seconds else text


def tell(message: str, tone: Literal["passed", "partial", "failed"]) -> None:
    """Shows it on the next page. It gets there in the cookie, which has little room."""
    flash(message[:600], tone)


def page(template: str, **values: object) -> str:
    course, visitor = edition().course, g.get("person")
    return render(
        course.root,
        f"web/{template}.html",
        course_title=course.config.title,
        person=visitor,
        is_local=site().local is not None,
        section=request.blueprint,
        course_fault=site().catalogue.fault if visitor and visitor.role == "staff" else "",
        failing_grades=site().lti.passback.count_failing,
        messages=get_flashed_messages(with_categories=True),
        csrf_token=generate_csrf,
        url=url_for,
        when=when,
        has_leaderboard=edition().has_leaderboard,
        **values,
    )
