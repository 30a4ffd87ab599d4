"""A student's own variant of an assignment's quiz, saved as they go."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.gradebook.admission import Admission
from grader.gradebook.drafts import Drafts
from grader.quiz.bank import Variant
from grader.web.answer_form import controls, difficulty, field_name, posted_answer
from grader.web.context import edition, own_admission, page, received, site
from grader.web.handing_in import Refused, count_upload, hand_in
from grader.web.students import to_receipt

routes = Blueprint("quiz", __name__, url_prefix="/assignments/<name>/quiz")


@routes.get("")
def paper(name: str) -> ResponseReturnValue:
    admission = own_admission(name)
    saved = Drafts(site().book, name).answers(admission.student)
    questions = [controls(variant, saved.get(field, "")) for field, variant in _variants(admission).items()]
    return page("quiz", admission=admission, questions=questions)


@routes.post("/answers")
def save(name: str) -> ResponseReturnValue:
    """For the page's script, which posts only the questions that changed."""
    try:
        return _save(own_admission(name))
    except Refused as refusal:
        abort(409, str(refusal))


@routes.post("")
def finish(name: str) -> ResponseReturnValue:
    admission = own_admission(name)
    try:
        # After a double click on the last attempt, the second press must find the first one's receipt.
        difficulties = {} if admission.refusal and _is_unchanged(admission) else _save(admission)
        if "hand_in" in request.form:
            if any(difficulties.values()):
                raise Refused("An answer below cannot be read. Correct it or clear it, then hand in.")
            if not any(Drafts(site().book, name).answers(admission.student).values()):
                raise Refused("No question is answered.")
            count_upload(admission.student)
            return to_receipt(hand_in(name, admission.student, None))
        flash("Your answers are saved. They count once you hand them in.", "passed")
    except Refused as refusal:
        flash(f"Nothing was handed in. {refusal}", "failed")
    return redirect(url_for(".paper", name=name), 303)


def _variants(admission: Admission) -> dict[str, Variant]:
    if not admission.assignment.quizzes:
        abort(404, "This assignment has no quiz.")
    questions = edition().paper(admission.assignment.name, admission.student).questions
    return {field_name(variant): variant for variant in questions}


def _posted(admission: Admission) -> dict[str, str]:
    """A question's field is named in `question`, since a box with no tick posts nothing."""
    variants, fields = _variants(admission), request.form.getlist("question")
    if not variants.keys() >= set(fields):
        raise Refused("The staff have changed a question. Reload the page, and look at your answers.")
    return {field: posted_answer(variants[field], request.form) for field in fields}


def _is_unchanged(admission: Admission) -> bool:
    drafts = Drafts(site().book, admission.assignment.name)
    return _posted(admission).items() <= drafts.answers(admission.student).items()


def _save(admission: Admission) -> dict[str, str]:
    """Returns, for each posted question, why its answer cannot be read."""
    answers, variants = _posted(admission), _variants(admission)
    if admission.refusal:
        raise Refused(admission.refusal)
    Drafts(site().book, admission.assignment.name).save(admission.student, answers, received())
    return {field: difficulty(variants[field].question, typed) for field, typed in answers.items()}
