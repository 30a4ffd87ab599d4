"""The exercise page: its draft, its downloads and handing it in. It serves assignments and practice alike."""

from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from typing import Literal, TypeVar

from flask import Blueprint, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from grader.course.folder import Course
from grader.course.marks import ANSWER_PROMPT
from grader.course.stubs import RULES
from grader.gradebook.drafts import DraftEdit
from grader.lessons.reading import has_own_lesson, lesson_of
from grader.report.answer import handout_cells_html
from grader.web import exercise_feedback
from grader.web.admission import Admission
from grader.web.context import edition, page, site, tell
from grader.web.draft_work import unsent_topics, upload_of_drafts
from grader.web.exercises import Exercise, assignment_that_takes, own_exercise
from grader.web.handing_in import DropsTasks, HandInRefused, count_upload, hand_in
from grader.web.open_practice import may_see_solution
from grader.web.students import quiz_doubts, to_receipt

routes = Blueprint("exercise", __name__)

MOST_DRAFT_CHARACTERS = 100_000  # In all the cells of one exercise.
_IN_ASSIGNMENT, _IN_PRACTICE = "/assignments/<name>/exercises/<topic>", "/exercises/<topic>"

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])


def _in_both(path: str, method: str) -> Callable[[View], View]:
    def register(view: View) -> View:
        for start in (_IN_ASSIGNMENT, _IN_PRACTICE):
            routes.add_url_rule(start + path, view_func=view, methods=[method])
        return view

    return register


@_in_both("", "GET")
def show(topic: str, name: str | None = None) -> ResponseReturnValue:
    if name is None and (name := assignment_that_takes(topic)):
        # Work that is done as practice by mistake would never be handed in.
        return redirect(url_for(".show", name=name, topic=topic))
    return exercise_page(own_exercise(name, topic))


def exercise_page(exercise: Exercise, dropped: str = "") -> str:
    course, topic, admission = edition().course, exercise.sheet.topic, exercise.admission
    site().practice.warm(exercise.checks)
    saved, starters = exercise.saved(), exercise.sheet.starters
    has_lesson = not topic.is_notebook or has_own_lesson(course, topic.id)
    return page(
        "exercise",
        exercise=exercise,
        topic=topic,
        admission=admission,
        lesson=lesson_of(course, topic.id) if has_lesson else None,
        rules=RULES,
        answer_prompt=ANSWER_PROMPT,
        given=_given_cells(course, topic.id) if topic.is_notebook else {},
        answers=starters | saved,
        orphans=[text for cell, text in saved.items() if cell not in starters and text.strip()],
        most_characters=MOST_DRAFT_CHARACTERS,
        has_solution=admission is None and may_see_solution(topic.id),
        dropped=dropped,
        **_for_handing_in(admission, topic.id),
    )


@_in_both("/draft", "POST")
def save(topic: str, name: str | None = None) -> ResponseReturnValue:
    """Answers with all that is saved, so it also tells a page what another device has changed."""
    exercise = own_exercise(name, topic)
    posted = _posted(exercise)
    if posted and exercise.refusal:
        abort(409, exercise.refusal)
    clashes = _save(exercise, posted)
    return {"student": exercise.student, "saved": exercise.saved(), "clashes": clashes}


@_in_both("/try", "POST")
def try_out(topic: str, name: str | None = None) -> ResponseReturnValue:
    exercise = own_exercise(name, topic)
    answer = exercise_feedback.ACTIONS.get(request.form.get("action", "")) or abort(400)
    return answer(exercise, exercise.files_to_run(_on_page(exercise)), request.form.get("task", ""))


@_in_both("/download", "POST")
def download(topic: str, name: str | None = None) -> ResponseReturnValue:
    exercise = own_exercise(name, topic)
    ending: Literal["py", "ipynb"] = "ipynb" if request.form.get("ending") == "ipynb" else "py"
    content = BytesIO(exercise.sheet.text(_on_page(exercise), ending).encode())
    return send_file(
        content, "application/octet-stream", as_attachment=True, download_name=f"{topic}.{ending}"
    )


@routes.post(f"{_IN_ASSIGNMENT}/attempts")
def hand_in_page(name: str, topic: str) -> ResponseReturnValue:
    exercise = own_exercise(name, topic)
    assert exercise.admission
    count_upload(exercise.student)
    answers = _on_page(exercise)
    if not exercise.refusal:
        _save(exercise, _posted(exercise))
    try:
        taken = hand_in(
            name,
            exercise.student,
            upload_of_drafts(exercise.admission, {topic: answers}),
            despite_unreadable="despite_unreadable" in request.form,
            despite_dropped="despite_dropped" in request.form,
        )
    except DropsTasks as doubt:
        return exercise_page(exercise, dropped=str(doubt)), 409
    except HandInRefused as refusal:
        tell(f"Nothing was handed in. {refusal}", "failed")
        return redirect(exercise.address("show"), 303)
    return to_receipt(taken)


def _for_handing_in(admission: Admission | None, topic: str) -> dict[str, object]:
    if admission is None or admission.refusal:
        return {}
    site().pools.warm(edition(), admission.assignment.name)
    others = [edition().course.topic(each) for each in admission.assignment.topics if each != topic]
    return {"others": others, "unsent": unsent_topics(admission), **quiz_doubts(admission)}


def _posted(exercise: Exercise) -> dict[str, str]:
    """Only a cell that is meant to be filled in can be changed."""
    fields = {cell: f"cell:{cell}" for cell in exercise.sheet.starters}
    posted = {cell: _typed(request.form[field]) for cell, field in fields.items() if field in request.form}
    if sum(map(len, posted.values())) > MOST_DRAFT_CHARACTERS:
        abort(400, f"An exercise holds at most {MOST_DRAFT_CHARACTERS:,} characters. Take some out.")
    return posted


def _on_page(exercise: Exercise) -> dict[str, str]:
    posted = _posted(exercise)
    return posted if posted.keys() == exercise.sheet.starters.keys() else exercise.saved() | posted


def _save(exercise: Exercise, posted: dict[str, str]) -> list[str]:
    """A cell comes with the texts that the page has seen in it. Any other was saved elsewhere, and stays."""
    current = exercise.sheet.starters | exercise.saved() if posted else {}
    edits = {}
    for cell, text in posted.items():
        seen = [*map(_typed, request.form.getlist(f"seen:{cell}"))]
        if text != current[cell] and seen != [text]:
            edits[cell] = DraftEdit(text, seen)
    return exercise.save(edits)


def _typed(text: str) -> str:
    """A form turns each line break into CR LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


@lru_cache(maxsize=16)
def _given_cells(course: Course, topic: str) -> dict[str, Markup]:
    return handout_cells_html(course, topic)
