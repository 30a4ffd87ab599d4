"""From an upload, a quiz form or `grader submit` to a stored attempt.

Where an assignment has both code and a quiz, every attempt has both: an upload takes the saved answers along,
and the quiz takes the files of the latest attempt.
"""

from datetime import datetime
from typing import NamedTuple

from flask import abort
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.errors import GraderError
from grader.gradebook.admission import Admission
from grader.gradebook.drafts import Drafts
from grader.gradebook.stored import Attempt, digest_of
from grader.practice.submit_remote import MAX_UPLOAD_MB
from grader.records import Submission
from grader.report.wording import count
from grader.web.answer_form import answers_by_number
from grader.web.context import admission_of, edition, received, site
from grader.workflow.upload_rules import Files, require_work


class Refused(GraderError):
    """For the student to read."""


class Taken(NamedTuple):
    attempt: Attempt
    remarks: list[str]


def count_upload(student: str) -> None:
    """Before the upload is unpacked, which is the work that the limit is there to bound."""
    site().uploads.take(student)
    site().daily_uploads.take(student)


def hand_in(
    name: str, student: str, upload: Submission | None, *, by_staff_at: datetime | None = None
) -> Taken:
    """On return the attempt is on disk. Without `upload`, it is the saved answers that are handed in."""
    book, drafts = site().book, Drafts(site().book, name)
    with site().turns[student]:  # A double click must not take two attempts.
        admission = admission_of(name, student)
        assignment = admission.assignment
        latest = admission.attempts[-1] if admission.attempts else None
        work = upload or Submission(student=student, files=_files_of(latest, assignment))
        if sum(map(len, work.files.values())) > MAX_UPLOAD_MB * 1_000_000:
            abort(413)
        answers = drafts.answers(student) if assignment.quizzes else {}
        submission = replace(
            work,
            files=work.files | _answer_file(assignment, student, answers),
            submitted_at=by_staff_at or received(),
        )
        if latest and latest.digest == digest_of(submission):
            taken = Taken(latest, ["This is the same as your last attempt, so no new attempt was used."])
        else:
            if admission.refusal and not by_staff_at:
                raise Refused(admission.refusal)
            try:
                if upload and answers:  # Saved answers must not carry an untouched file past the check.
                    require_work(edition().course, assignment, upload)
                gaps = require_work(edition().course, assignment, submission)
            except GraderError as error:
                raise (Refused(str(error)) if type(error) is GraderError else error) from None
            attempt = book.add_attempt(
                name, submission, limit=None if by_staff_at else assignment.max_attempts
            )
            site().queue.add([attempt])
            taken = Taken(attempt, gaps + lateness(admission, attempt))
        if answers:
            drafts.note_handed_in(student, answers)
        return taken


def lateness(admission: Admission, attempt: Attempt) -> list[str]:
    days = attempt.submitted_at and admission.policy.days_late(attempt.submitted_at)
    return [f"It is {count(days, 'day')} late."] if days else []


def _answer_file(assignment: Assignment, student: str, answers: dict[str, str]) -> Files:
    if not any(answers.values()):
        return {}
    paper = edition().paper(assignment.name, student)
    return {_saved_name(assignment): paper.filled(answers_by_number(paper, answers)).encode()}


def _files_of(attempt: Attempt | None, assignment: Assignment) -> Files:
    files = site().book.submission(attempt).files if attempt and assignment.topics else {}
    return {name: content for name, content in files.items() if name != _saved_name(assignment)}


def _saved_name(assignment: Assignment) -> str:
    """Not the name of the answer file on paper, which a student may upload as well."""
    return f"{assignment.name}-online-answers.txt"
