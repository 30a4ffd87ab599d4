"""Timed sittings: a student starts theirs and asks for the time left, and staff watch and give more."""

from datetime import timedelta

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.gradebook import sitting_decisions
from grader.gradebook.sittings import duration, sitting_line
from grader.web.admission import Admission
from grader.web.assignment_tabs import tabs_of
from grader.web.context import admission_of, ledger_of, page, person, received, site
from grader.web.decisions import ledger_with, record_and_tell

own = Blueprint("sitting", __name__, url_prefix="/assignments/<name>")
staff = Blueprint("sittings", __name__, url_prefix="/staff/assignments/<name>/sittings")


def start_page(admission: Admission) -> str:
    """It says what the student agrees to, and nothing of the questions."""
    sitting, policy, now = admission.sitting, admission.policy, admission.moment
    assert sitting is not None
    length = min(sitting.length, policy.last_moment - now) if policy.last_moment else sitting.length
    return page(
        "sitting",
        admission=admission,
        length=duration(sitting.length),
        cut_to=length < sitting.length and duration(max(length, timedelta(0))),
        ends_late=policy.days_late(now + length) > policy.days_late(now),
    )


@own.post("/start")
def start(name: str) -> ResponseReturnValue:
    student = person().id
    with site().turns[student]:  # A second click, or a second tab, must not start the clock again.
        admission = admission_of(name, student)
        if admission.sitting is None:
            abort(404, "This assignment is not timed.")
        if admission.may_start:
            site().book.record(sitting_line("start", name, student, student, received()))
        elif not admission.sitting.started:
            abort(403, admission.refusal)
    return redirect(
        url_for("students.assignment" if admission.assignment.topics else "quiz.paper", name=name), 303
    )


@own.get("/clock")
def clock(name: str) -> ResponseReturnValue:
    """A page counts down by itself, and asks now and then, since time may have been given."""
    admission = admission_of(name, person().id)
    if admission.sitting is None:
        abort(404, "This assignment is not timed.")
    return {"seconds": admission.seconds_left, "is_open": admission.sitting.is_open}


@staff.get("")
def overview(name: str) -> ResponseReturnValue:
    ledger = ledger_of(name)
    if not ledger.assignment.minutes:
        return page("refusal", title="No sittings", reason="This assignment has no minutes in course.toml.")
    admissions = [Admission(ledger, student, received()) for student in ledger.students()]
    return page(
        "staff_sittings",
        tabs=tabs_of(ledger.assignment),
        assignment=ledger.assignment,
        admissions=admissions,
        duration=duration,
    )


@staff.post("/more-time")
def more_time(name: str) -> ResponseReturnValue:
    """For the student in the query, or else for everyone who is sitting it."""
    student, form = request.args.get("student"), request.form
    details = form.get("minutes", 0, type=int), person().id, received(), form.get("reason", "")
    if student is None:
        record_and_tell(lambda: sitting_decisions.more_time_for_all(ledger_of(name), *details))
        return redirect(url_for(".overview", name=name), 303)
    record_and_tell(lambda: [sitting_decisions.more_time(ledger_with(name, student), student, *details)])
    return redirect(url_for("staff.student", name=name, student=student), 303)


@staff.post("/another")
def another(name: str) -> ResponseReturnValue:
    student, details = request.args.get("student", ""), (person().id, received())
    record_and_tell(
        lambda: [sitting_decisions.another_sitting(ledger_with(name, student), student, *details)]
    )
    return redirect(url_for("staff.student", name=name, student=student), 303)
