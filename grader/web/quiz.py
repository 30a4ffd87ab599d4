"""A student's own variant of an assignment's quiz, saved as they go.

With each answer, a page sends what it last saw there. So an older tab or device erases nothing.
"""

from hashlib import sha256

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from grader.engine.results import assignment_parts, total_points
from grader.gradebook.drafts import DraftEdit, Drafts
from grader.quiz.answer_file import one_line
from grader.quiz.bank import Variant
from grader.web.admission import Admission
from grader.web.answer_form import controls, difficulty, field_name, posted_answer
from grader.web.context import edition, own_admission, page, paper_of, received, site, tell
from grader.web.handing_in import HandInRefused, count_upload, hand_in, questions_named, unreadable_answers
from grader.web.open_practice import unopened_topics
from grader.web.students import own_admissions, to_receipt

routes = Blueprint("quiz", __name__, url_prefix="/assignments/<name>/quiz")

_REWORDED = "The staff have changed a question. Reload the page, and look at your answers."


@routes.get("")
def paper(name: str) -> ResponseReturnValue:
    return _paper(own_admission(name), {})


@routes.route("/answers", methods=["GET", "POST"])
def save(name: str) -> ResponseReturnValue:
    """For the page's script, which posts only the questions that changed, and is told how all now stand."""
    admission = own_admission(name)
    try:
        clashes = _save(admission)
    except HandInRefused as refusal:
        abort(409, str(refusal))
    variants, saved = _variants(admission), _saved(admission)
    return {
        "student": admission.student,
        "csrf_token": generate_csrf(),
        "answers": saved,
        "difficulties": {field: difficulty(variants[field].question, saved[field]) for field in saved},
        "clashes": list(clashes),
        "refusal": admission.refusal,
    }


@routes.post("")
def finish(name: str) -> ResponseReturnValue:
    admission = own_admission(name)
    try:
        if clashes := _save(admission):
            return _paper(admission, clashes), 409
        if "hand_in" in request.form:
            saved = _saved(admission)
            if doubt := unreadable_answers(admission, saved):
                raise HandInRefused(f"{doubt} Correct it or clear it, then hand in.")
            if not any(saved.values()):
                raise HandInRefused("No question is answered.")
            # The student agrees to these answers, and is asked again if they change meanwhile.
            digest = sha256(repr(saved).encode()).hexdigest()
            is_agreed = request.form["hand_in"] == digest
            if not (is_agreed or admission.refusal) and (doubts := _doubts(admission, saved)):
                return page("quiz_confirm", admission=admission, doubts=doubts, digest=digest)
            count_upload(admission.student)
            return to_receipt(hand_in(name, admission.student, None))
        if not admission.refusal:  # Else the page says why.
            tell("Your answers are saved. They count once you hand them in.", "passed")
    except HandInRefused as refusal:
        tell(f"Nothing was handed in. {refusal}", "failed")
    return redirect(url_for(".paper", name=name), 303)


def _paper(admission: Admission, clashes: dict[str, str]) -> str:
    saved, course, assignment = _saved(admission), edition().course, admission.assignment
    worth = sum(part.max_score for part in assignment_parts(course, assignment))
    scale = total_points(course, assignment) / worth if worth else 1
    questions = [
        controls(variant, saved[field])
        | {"unsaved": clashes.get(field), "points": variant.source.points * scale}
        for field, variant in _variants(admission).items()
    ]
    topics = assignment.quiz_topics
    topics -= unopened_topics(own_admissions(lambda each: not topics.isdisjoint(each.topics)))
    lessons = [course.topic(topic) for topic in course.topic_ids if topic in topics]
    return page("quiz", admission=admission, questions=questions, has_clashes=bool(clashes), lessons=lessons)


def _variants(admission: Admission) -> dict[str, Variant]:
    if not admission.assignment.quizzes:
        abort(404, "This assignment has no quiz.")
    questions = paper_of(admission.assignment.name, admission.student).questions
    return {field_name(variant): variant for variant in questions}


def _saved(admission: Admission) -> dict[str, str]:
    """For each question, in the paper's order."""
    saved = Drafts(site().book, admission.assignment.name).answers(admission.student)
    return {field: saved.get(field, "") for field in _variants(admission)}


def _posted(admission: Admission) -> dict[str, str]:
    """A question's field is named in `question`, since a box with no tick posts nothing."""
    variants, fields = _variants(admission), request.form.getlist("question")
    return {field: posted_answer(variants[field], request.form) for field in fields if field in variants}


def _save(admission: Admission) -> dict[str, str]:
    """Returns the posted answers that were not saved, because another page has saved something else."""
    posted, saved, edits = _posted(admission), _saved(admission), {}
    for field, typed in posted.items():
        # A request that does not say what it saw may replace an answer, but may not clear one.
        seen = request.form.getlist(f"{field}-seen") or [saved[field] if typed else ""]
        if typed != saved[field] and set(map(one_line, seen)) != {one_line(typed)}:
            known = [saved[field]] if one_line(saved[field]) in map(one_line, seen) else []
            edits[field] = DraftEdit(typed, known)
    if edits and admission.refusal:
        raise HandInRefused(admission.refusal)
    clashes = Drafts(site().book, admission.assignment.name).save(admission.student, edits, received())
    if posted.keys() != set(request.form.getlist("question")):  # Only now, so that the others are kept.
        raise HandInRefused(_REWORDED)
    return {field: posted[field] for field in clashes}


def _doubts(admission: Admission, saved: dict[str, str]) -> list[str]:
    """What the student should agree to before an attempt is used."""
    posted, doubts = _posted(admission), []
    numbered = list(enumerate(saved.items(), 1))
    if blank := [number for number, (_, typed) in numbered if not typed]:
        doubts.append(f"You have not answered {questions_named(blank)}.")
    doubts += [
        f"Question {number} goes in as “{typed}”, which was saved from another tab or device."
        for number, (field, typed) in numbered
        if typed and posted.get(field, typed) != typed
    ]
    if admission.assignment.topics and admission.attempts_left == 1 and not admission.attempts:
        doubts.append("You have not uploaded your code. An upload takes your saved answers along.")
    if admission.attempts and admission.policy.days_late(admission.moment):
        doubts.append("You have handed in before, and this attempt would be late.")
    if request.form["hand_in"] and not (posted or doubts):
        doubts.append("Your answers have changed in another tab or device since you were asked.")
    return doubts
