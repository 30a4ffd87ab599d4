"""A student's assignments, uploads and reports."""

from collections.abc import Callable
from pathlib import PureWindowsPath

from flask import Blueprint, abort, make_response, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.course.config import Assignment
from grader.gradebook.drafts import Drafts
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.stored import Attempt
from grader.intake.archive import NamedNode, read_parts
from grader.intake.tree import InMemory
from grader.report.student import render_fragment
from grader.web.admission import Admission
from grader.web.answer_form import answers_by_number
from grader.web.context import (
    admission_of,
    edition,
    own_admission,
    page,
    paper_of,
    person,
    received,
    site,
    tell,
)
from grader.web.draft_work import unsent_topics
from grader.web.handing_in import (
    DropsTasks,
    HandInRefused,
    Taken,
    count_upload,
    hand_in,
    questions_named,
    unreadable_answers,
)
from grader.web.sitting_pages import start_page
from grader.web.team_pages import is_invited
from grader.workflow.upload_protocol import MAX_UPLOAD_MB, items_of

routes = Blueprint("students", __name__, url_prefix="/assignments")


@routes.get("")
def assignments() -> ResponseReturnValue:
    rows = [(each, has_unsent_answers(each) or bool(unsent_topics(each))) for each in own_admissions()]
    return page("assignments", rows=rows, is_invited=is_invited)


@routes.get("/<name>")
def assignment(name: str, dropped: str = "") -> ResponseReturnValue:
    admission = admission_of(name, person().id)
    if not admission.has_opened:
        abort(403, admission.refusal)
    if admission.is_sealed:
        return start_page(admission)
    if not admission.refusal:
        site().pools.warm(edition(), name)
    course = edition().course
    return page(
        "assignment",
        dropped=dropped,
        admission=admission,
        topics=[course.topic(topic) for topic in admission.assignment.topics],
        unsent=has_unsent_answers(admission),
        unsent_topics=unsent_topics(admission),
        most_mb=MAX_UPLOAD_MB,
        **quiz_doubts(admission),
    )


@routes.get("/<name>/rules")
def rules(name: str) -> ResponseReturnValue:
    """The parts of a page that time outdates, for a page that has been left open."""
    admission = admission_of(name, person().id)
    if not admission.has_opened:
        abort(403, admission.refusal)
    return page("due", admission=admission)


@routes.post("/<name>/attempts")
def upload(name: str) -> ResponseReturnValue:
    student = own_admission(name).student
    count_upload(student)
    parts: list[NamedNode] = []
    for file in filter(None, request.files.getlist("work")):
        file_name = PureWindowsPath(file.filename or "").name or "upload"
        parts.append((file_name, InMemory(file_name, file.read())))
    try:
        if not parts:
            raise HandInRefused("Choose a file first.")
        taken = hand_in(
            name,
            student,
            read_parts(student, parts),
            despite_unreadable="despite_unreadable" in request.form,
            despite_dropped="despite_dropped" in request.form,
        )
        return to_receipt(taken)
    except DropsTasks as doubt:
        return make_response(assignment(name, str(doubt)), 409)
    except HandInRefused as refusal:
        tell(f"Nothing was handed in. {refusal}", "failed")
        return redirect(url_for(".assignment", name=name), 303)


@routes.get("/<name>/attempts/<int:attempt_id>")
def attempt(name: str, attempt_id: int) -> ResponseReturnValue:
    admission = own_admission(name)
    own = find_attempt(admission, attempt_id)
    report = None
    shown = admission.shown(own)
    if shown and (admission.assignment.topics or not admission.quiz_marks_wait):
        report = render_fragment(
            edition().course,
            admission.assignment,
            shown[0],
            standing=shown[1],
            reveal=admission.sees_everything,
            # Reading the files again is worth it only beside the marks.
            answers=site().answers.of_attempt(edition(), own.id, shown[0].parts if shown[1].marks else ()),
        )
    items = items_of(site().book.submission(own).files)
    remarks = session.get("remarks", {}).get(str(attempt_id))
    return page("attempt", admission=admission, attempt=own, report=report, items=items, remarks=remarks)


@routes.get("/<name>/attempts/<int:attempt_id>/state")
def state(name: str, attempt_id: int) -> ResponseReturnValue:
    """What a waiting page asks, often: so it reads one row."""
    found = site().book.attempt(attempt_id) if attempt_id < 2**63 else None
    if found is None or (found.assignment, found.student) != (name, person().id):
        abort(404)
    return {"state": "graded" if found.outcome else "waiting"}


def own_admissions(wanted: Callable[[Assignment], bool] = lambda _: True) -> list[Admission]:
    """To each assignment, sealed or not. They share what spans assignments, so that it is read once."""
    ledgers = Ledgers(site().book, edition().course, person().id)
    names = [name for name, assignment in edition().assignments.items() if wanted(assignment)]
    return [Admission(ledgers[name], ledgers.own_id(name), received()) for name in names]


def find_attempt(admission: Admission, attempt_id: int) -> Attempt:
    """Another student's is not found, exactly as one that does not exist."""
    found = next((each for each in admission.attempts if each.id == attempt_id), None)
    return found or abort(404, "There is no such attempt.")


def quiz_doubts(admission: Admission) -> dict[str, str]:
    """What a form that hands code in must ask about the saved answers which go with it."""
    name, saved, blank = admission.assignment.name, {}, []
    if admission.assignment.quizzes and admission.assignment.topics and not admission.refusal:
        saved = Drafts(site().book, name).answers(admission.student)
        answers = answers_by_number(paper_of(name, admission.student), saved)
        blank = [number for number, typed in answers.items() if not typed and admission.attempts_left == 1]
    return {"unreadable": unreadable_answers(admission, saved), "blank": questions_named(blank) * bool(blank)}


def has_unsent_answers(admission: Admission) -> bool:
    assignment = admission.assignment
    return bool(assignment.quizzes and Drafts(site().book, assignment.name).not_handed_in(admission.student))


def to_receipt(taken: Taken) -> ResponseReturnValue:
    # Not flashed, since the page reloads itself when its report is ready.
    session["remarks"] = {str(taken.attempt.id): " ".join(taken.remarks)[:600]}
    return redirect(
        url_for("students.attempt", name=taken.attempt.assignment, attempt_id=taken.attempt.id), 303
    )
