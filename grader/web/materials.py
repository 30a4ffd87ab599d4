"""What students and staff both fetch: lessons, handouts, and the files of an attempt."""

from io import BytesIO

from flask import Blueprint, abort, send_file
from flask.typing import ResponseReturnValue

from grader.authoring.release import handout_files
from grader.files import safe_name
from grader.lessons.reading import lesson_of
from grader.quiz.bank import topic_questions
from grader.web.context import assignment_named, edition, own_admission, page, person, site
from grader.web.open_practice import open_part
from grader.workflow.upload_protocol import zipped

routes = Blueprint("materials", __name__)


@routes.get("/lessons/<topic>")
def lesson(topic: str) -> ResponseReturnValue:
    course = edition().course
    if topic not in course.topic_ids:
        abort(404, "This course has no such topic.")
    shown = open_part() if person().role == "student" else course
    if topic not in shown.topic_ids:
        abort(403, "This lesson opens with its assignment.")
    has_questions = bool(topic_questions(shown, topic))
    return page(
        "lesson", topic=course.topic(topic), lesson=lesson_of(course, topic), has_questions=has_questions
    )


@routes.get("/assignments/<name>/handout.zip")
def handout(name: str) -> ResponseReturnValue:
    assignment = own_admission(name).assignment if person().role == "student" else assignment_named(name)
    files = handout_files(edition().course, assignment)
    return _download({f"{name}/{path}": content for path, content in files.items()}, name)


@routes.get("/work/<int:attempt_id>.zip")
def work(attempt_id: int) -> ResponseReturnValue:
    book = site().book
    attempt = book.attempt(attempt_id) if attempt_id < 2**63 else None
    if attempt is None or (person().role == "student" and attempt.student != person().id):
        abort(404, "There is no such attempt.")
    if person().role == "student" and attempt.assignment in edition().assignments:
        own_admission(attempt.assignment)  # A teammate's work would show the questions.
    name = f"{attempt.assignment}-{safe_name(attempt.student)}-{attempt.arrival}"
    return _download(book.submission(attempt).files, name)


def _download(files: dict[str, bytes], name: str) -> ResponseReturnValue:
    return send_file(
        BytesIO(zipped(files)), "application/zip", as_attachment=True, download_name=f"{name}.zip"
    )
