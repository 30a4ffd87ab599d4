"""The live class page, each student's work, and staff's decisions."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from grader.errors import GraderError
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.doubts import HEADINGS
from grader.gradebook.drafts import Drafts
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import Attempt, Change
from grader.insight.concerns import LABELS, Concern
from grader.intake.times import parse_time
from grader.report.class_page import CommentForm, render_class_fragment
from grader.report.student import render_fragment
from grader.report.wording import count
from grader.web.admission import Admission
from grader.web.context import admission_of, assignment_named, edition, ledger_of, page, person, site
from grader.web.exports import lms_of, needs_worksheet
from grader.web.handing_in import hand_in
from grader.web.reading import LiveOverview, read_sources
from grader.web.students import find_attempt
from grader.workflow.grading import attempts_to_grade
from grader.workflow.storing import course_zone
from grader.workflow.upload_protocol import items_of

routes = Blueprint("staff", __name__, url_prefix="/staff/assignments")


@routes.get("")
def assignments() -> ResponseReturnValue:
    book = site().book
    rows = [
        {
            "assignment": assignment,
            "handed_in": len({attempt.student for attempt in book.attempts(name)}),
            "enrolled": len(book.roster(name)),
            "released": book.is_released(name),
        }
        for name, assignment in edition().assignments.items()
    ]
    return page("staff_assignments", rows=rows)


@routes.get("/<name>")
def class_page(name: str) -> ResponseReturnValue:
    progress = _progress(name)  # First, so that whatever comes in while the page is made is noticed.
    ledger, book = ledger_of(name), site().book
    overview = LiveOverview(ledger, site().readers)
    body = render_class_fragment(
        overview,
        link=lambda student: url_for(".student", name=name, student=student),
        form=CommentForm(url_for(".comment_on_group", name=name), {"csrf_token": generate_csrf()}),
        unmatched=[str(each) for each in ledger.unmatched],
        notices=ledger.notices(),
    )
    return page(
        "staff_class",
        assignment=ledger.assignment,
        body=body,
        progress=progress,
        outdated=Counter(reason for _, reason in _outdated(ledger)),
        released=book.is_released(name),
        unsent=sorted(Drafts(book, name).not_handed_in()),
        lms=lms_of(name),
        needs_worksheet=needs_worksheet(name),
        headings=_open_headings(overview.concerns.listed()),
        has_written=any(row.standing.checked_max is not None for row in overview.rows),
        held=sum(row.standing.held for row in overview.rows),
        unmatched=ledger.unmatched,
        settled=[each for each in book.decisions(name) if each.kind == "settle" and not each.student],
    )


@routes.get("/<name>/state")
def state(name: str) -> ResponseReturnValue:
    return _progress(assignment_named(name).name)


@routes.get("/<name>/student")
def student(name: str) -> ResponseReturnValue:
    admission, book = _admission(name), site().book
    ledger, standing = admission.ledger, admission.standing
    attempt = ledger.counted(standing)
    if (attempt_id := request.args.get("attempt", type=int)) is not None:
        attempt = find_attempt(admission, attempt_id)
        standing = admission.standing_of(attempt)
    result = ledger.result(standing)
    files = ledger.files(standing)
    return page(
        "staff_student",
        admission=admission,
        attempt=attempt,
        report=render_fragment(ledger.course, ledger.assignment, result, standing=standing, for_staff=True),
        items=items_of(files),
        sources=read_sources(site().readers, result.files.values(), files),
        doubts=_doubts_by_heading(admission),
        parts={part.id: part for part in ledger.result(admission.standing).parts},
        decisions=[each for each in book.decisions(name, admission.student) if each.student],
        unsent_at=Drafts(book, name).not_handed_in(admission.student).get(admission.student),
        grading=bool(site().queue.pending(name) & {each.id for each in admission.attempts}),
        progress=_progress(name),
        zone=course_zone(ledger.course, ledger.assignment),
    )


@routes.post("/<name>/student/<any(extend, override, comment, excuse, count, undo):action>")
def decide(name: str, action: str) -> ResponseReturnValue:
    admission, form = _admission(name), request.form
    ledger, who = admission.ledger, admission.student
    staff, reason, part = Adjustments(ledger, person().id), form.get("reason", ""), form.get("part") or None
    zone = course_zone(ledger.course, ledger.assignment)
    comment = form.get("comment", "")
    decisions: dict[str, Callable[[], Change]] = {
        "extend": lambda: staff.extend(who, parse_time(form.get("until", ""), zone), reason),
        "override": lambda: staff.override(who, _points(), reason, part=part, comment=comment),
        "comment": lambda: staff.comment(who, comment, part=part),
        "excuse": lambda: staff.excuse(who, reason, comment),
        "count": lambda: staff.count(who, form.get("number", 0, type=int), reason),
        "undo": lambda: staff.undo(form.get("number", 0, type=int), reason),
    }
    with _reported():
        site().book.record(decisions[action]())
        flash("That is undone." if action == "undo" else "That is recorded, and is in force now.", "passed")
        if action == "extend":
            _warn_of_extensions(name)
    return _back(name, who)


@routes.post("/<name>/student/answers")
def hand_in_answers(name: str) -> ResponseReturnValue:
    """For a student who answered the quiz, but never pressed the button."""
    admission = _admission(name)
    who = admission.student
    if saved_at := Drafts(site().book, name).not_handed_in(who).get(who):
        times = [attempt.submitted_at for attempt in admission.attempts if attempt.submitted_at]
        with _reported():
            hand_in(name, who, None, by_staff_at=max([saved_at, *times]))
            _log(name, who, "handed in the saved quiz answers")
            flash("The saved answers are handed in.", "passed")
    return _back(name, who)


@routes.post("/<name>/comments")
def comment_on_group(name: str) -> ResponseReturnValue:
    staff, form = Adjustments(ledger_of(name), person().id), request.form
    with _reported():
        site().book.record(staff.comment_on_group(form["part"], form["behaviour"], form["comment"]))
        flash("The comment is in the report of everyone in the group.", "passed")
    return _back(name)


@routes.post("/<name>/settle")
def settle(name: str) -> ResponseReturnValue:
    """A heading, for one student or for the class; or a piece of work that matched nobody."""
    who = _admission(name).student if "student" in request.args else None
    staff, form, book = Adjustments(ledger_of(name, who), person().id), request.form, site().book
    with _reported():
        if "undo" in form:
            book.record(staff.undo(form.get("undo", 0, type=int)))
        elif "give" in form:
            book.record(staff.give(form["give"], form.get("owner", "")))
            site().queue.add(each for each in book.waiting() if each.assignment == name)
        elif "dismiss" in form:
            book.record(staff.dismiss(form["dismiss"]))
        else:
            book.record(staff.settle(form.get("heading", ""), who))
        flash("That is undone." if "undo" in form else "That is settled.", "passed")
    return _back(name, who)


@routes.post("/<name>/regrade")
def regrade(name: str) -> ResponseReturnValue:
    """One student's attempts, or those of the class whose checks have changed."""
    catalogue = site().catalogue
    catalogue.edition(look=True)
    who = _admission(name).student if "student" in request.args else None
    ledger = ledger_of(name, who)
    if catalogue.fault:
        flash("Nothing is regraded until the course's fault is put right.", "failed")
    elif due := (ledger.attempts(who) if who else [attempt for attempt, _ in _outdated(ledger)]):
        site().queue.add(due)
        _log(name, who, f"regrading {len(due)}")
        flash(f"Regrading {count(len(due), 'attempt')}. Overrides and comments stay.", "passed")
    else:
        flash("Every result is from the current checks already.", "passed")
    return _back(name, who)


@routes.post("/<name>/release")
def release(name: str) -> ResponseReturnValue:
    released = request.form["released"] == "yes"
    site().book.release(assignment_named(name).name, person().id, released=released)
    flash(f"Full feedback is {'released' if released else 'withdrawn'}.", "passed")
    _warn_of_extensions(name)
    return _back(name)


def _admission(name: str) -> Admission:
    """An id may hold any character, so it travels in the query and not in the path."""
    admission = admission_of(name, request.args.get("student", ""))
    if admission.student not in admission.ledger.students(dropped=True):
        abort(404, "This assignment has no such student.")
    return admission


def _open_headings(concerns: list[Concern]) -> list[tuple[str, str, int]]:
    """Each that can be settled: its name, its label, and how many students are under it."""
    found = []
    for heading, kind in HEADINGS.items():
        if students := {student for each in concerns if each.kind == kind for student in each.students}:
            found.append((heading, LABELS[kind], len(students)))
    return found


def _doubts_by_heading(admission: Admission) -> dict[str, list[str]]:
    doubts = admission.ledger.doubts(admission.standing)
    return {
        heading: texts
        for heading, kind in HEADINGS.items()
        if (texts := [str(each) for each in doubts if each.kind == kind])
    }


def _warn_of_extensions(name: str) -> None:
    for warning in ledger_of(name).release_warnings():
        flash(warning[:600], "partial")


def _progress(name: str) -> dict[str, object]:
    queue = site().queue
    waiting = len(queue.pending(name))
    text = f"Grading {count(waiting, 'attempt')}." if waiting else "Nothing is waiting to be graded."
    return {"state": f"{queue.finished[name]} {waiting}", "text": text}


def _outdated(ledger: Ledger) -> list[tuple[Attempt, str]]:
    """The attempts that need grading again and are not queued for it, each with its reason."""
    name = ledger.assignment.name
    conditions, pending = edition().conditions(name), site().queue.pending(name)
    outdated = attempts_to_grade(ledger, conditions, sandbox=site().pools.sandbox)
    return [(attempt, reason) for attempt, reason in outdated if attempt.id not in pending]


def _points() -> Fraction:
    points = request.form.get("score", type=lambda typed: Fraction(repr(float(typed))))
    if points is None:
        raise GraderError("Write points as in 7 or 7.5.")
    return points


def _log(name: str, student: str | None, text: str) -> None:
    site().book.record(Change(kind="grading", assignment=name, who=person().id, student=student, reason=text))


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        flash(f"Nothing was changed. {error}"[:600], "failed")


def _back(name: str, student: str | None = None) -> ResponseReturnValue:
    return redirect(url_for(".student" if student else ".class_page", name=name, student=student), 303)
