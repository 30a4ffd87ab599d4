"""From an upload, a quiz form or `grader submit` to a stored attempt.

Where an assignment has both code and a quiz, every attempt has both: the saved answers always go along, and
a half that is not handed in anew comes from the latest attempt.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from flask import abort
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.errors import GraderError
from grader.gradebook.drafts import CodeDrafts, Drafts
from grader.gradebook.stored import Attempt, digest_of
from grader.gradebook.teams import Teams
from grader.quiz.answer_file import ONLINE_ENDING
from grader.records import Submission
from grader.report.wording import count, listed
from grader.submission.page_files import page_files
from grader.web.admission import Admission
from grader.web.answer_form import answers_by_number, difficulty
from grader.web.context import admission_of, assignment_named, edition, first_id, paper_of, received, site
from grader.web.readers import TooCostly
from grader.workflow.upload_protocol import MAX_UPLOAD_MB
from grader.workflow.upload_rules import Files, Findings, look_through


class HandInRefused(GraderError):
    """For the student to read."""


class DropsTasks(HandInRefused):
    """The student may hand the same files in again, and agree to the loss."""


class Taken(NamedTuple):
    attempt: Attempt
    remarks: list[str]


def count_upload(student: str) -> None:
    """Call it before unpacking the upload, since that is the work which the limits bound."""
    site().uploads.take(student)
    site().daily_uploads.take(student)


def hand_in(
    name: str,
    student: str,
    upload: Submission | None,
    *,
    by_staff_at: datetime | None = None,
    despite_unreadable: bool = False,
    despite_dropped: bool = False,
) -> Taken:
    """On return the attempt is on disk. Without `upload`, it is the saved answers that are handed in."""
    book, drafts = site().book, Drafts(site().book, name)
    if upload and sum(map(len, upload.files.values())) > MAX_UPLOAD_MB * 1_000_000:
        abort(413)
    teams = Teams(book, assignment_named(name))
    team = teams.of(student) if teams.assignment.teams else None
    # Neither a double click nor two members of a team at once must take two attempts.
    with site().turns[team.members[0] if team else student]:
        admission = admission_of(name, student)
        assignment = admission.assignment
        latest = admission.attempts[-1] if admission.attempts else None
        answers = drafts.answers(student) if assignment.quizzes else {}
        code_drafts = CodeDrafts(book, name)
        code = code_drafts.answers(student) if upload else {}
        if saved := _team_mates_answers(admission) if upload else {}:
            answers = {}
        try:
            files, found, remarks, new_topics = _put_together(
                assignment, upload, latest, saved or _answer_file(assignment, student, answers)
            )
        except HandInRefused as refusal:
            raise HandInRefused(admission.refusal or str(refusal)) from None
        work = upload or Submission(student=student, files={})
        submission = replace(work, files=files, submitted_at=by_staff_at or received())
        if latest and latest.digest == digest_of(submission):
            taken = Taken(latest, ["This is the same as your last attempt, so no new attempt was used."])
        else:
            if admission.refusal and not by_staff_at:
                raise HandInRefused(admission.refusal)
            if not (by_staff_at or despite_unreadable) and (doubt := unreadable_answers(admission, answers)):
                raise HandInRefused(f"{doubt} Correct it or clear it in the quiz, then hand in again.")
            if upload and not despite_dropped and (doubt := _dropped_tasks(admission, found)):
                raise DropsTasks(doubt)
            limit = None if by_staff_at else assignment.max_attempts
            attempt, *_ = rows = teams.add_attempt(
                submission, admission.ledger.name(student) or student, limit
            )
            site().queue.add(rows)
            remarks += ["It has the quiz answers that your team mate handed in."] * bool(saved)
            taken = Taken(attempt, remarks + lateness(admission, attempt))
        if answers:
            drafts.note_handed_in(student, answers)
        # New code takes a draft's place, so that the end of a sitting cannot put an older draft over an upload.
        code_drafts.note_topics_handed_in(student, code, new_topics)
        return taken


def lateness(admission: Admission, attempt: Attempt) -> list[str]:
    days = attempt.submitted_at and admission.policy.days_late(attempt.submitted_at)
    slipped = admission.slip_days_at(attempt.submitted_at)
    used = f" If it counts, it uses {count(slipped, 'slip day')}." * bool(slipped)
    return [f"It is {count(days, 'day')} late.{used}"] if days else []


def unreadable_answers(admission: Admission, saved: Mapping[str, str]) -> str:
    """A sentence that names the saved answers which cannot be marked, if there are any."""
    if not any(saved.values()):
        return ""
    paper = paper_of(admission.assignment.name, admission.student)
    numbers = [
        number
        for number, typed in answers_by_number(paper, saved).items()
        if difficulty(paper.questions[number - 1].question, typed)
    ]
    return f"Your saved answer to {questions_named(numbers)} cannot be read." if numbers else ""


def questions_named(numbers: list[int]) -> str:
    return f"question{'s' * (len(numbers) > 1)} {listed([str(number) for number in numbers])}"


def _dropped_tasks(admission: Admission, found: Findings) -> str:
    """A sentence that names the tasks whose answers would stop counting, if there are any."""
    assignment, attempts = admission.assignment, admission.attempts
    topics = edition().expected(assignment.name).topics
    absent = [(topic.id, task.name) for topic in topics for task in topic.tasks]
    absent = [task for task in absent if task not in found.tasks]
    if not (absent and attempts) or assignment.attempt == "best":
        return ""
    # One that still waits for its result is about to count.
    counting = next(
        (each for each in reversed(attempts) if not each.outcome or each.id == admission.standing.attempt),
        attempts[-1],
    )
    before = _look_through(assignment, site().book.submission(counting).files).tasks
    names = [
        f"{task} of {topic}" if topics[1:] else task for topic, task in absent if (topic, task) in before
    ]
    if not names:
        return ""
    return (
        f"These files have no answer to {listed(names)}, which attempt {attempts.index(counting) + 1} "
        "answered. They would take its place, and any points for those would be lost."
    )


def _put_together(
    assignment: Assignment, upload: Submission | None, latest: Attempt | None, saved: Files
) -> tuple[Files, Findings, list[str], set[str]]:
    """The files of the new attempt, what they hold, what the student should know, and the upload's own topics."""
    if upload and upload.problem:
        raise HandInRefused(upload.problem)
    files, remarks = upload.files if upload else {}, []
    found = _look_through(assignment, files if upload else saved)
    if found.no_code and not found.answer_files:
        raise HandInRefused(found.no_code if upload else "No question is answered.")
    new_topics = {topic for topic, _ in found.tasks} | page_files(files).keys()
    uploaded_answers = {name: files[name] for name in found.answer_files if name in files}
    if saved and (overruled := sorted(uploaded_answers.keys() - saved.keys())):
        remarks.append(
            f"Where you have saved an answer on this site, it counts, and not {listed(overruled)}."
        )
    if latest and assignment.topics and assignment.quizzes and (found.no_code or not uploaded_answers):
        earlier = site().book.submission(latest).files
        before = _look_through(assignment, earlier)
        # Answers that were saved on the site come from there alone, so one that was cleared stays cleared.
        earlier.pop(_saved_name(assignment), None)
        earlier_answers = {name: earlier.pop(name) for name in before.answer_files if name in earlier}
        if found.no_code and not (upload and before.no_code):
            files = earlier | uploaded_answers
            remarks += ["It has no code, so the code of your last attempt goes with it."] * bool(upload)
        if earlier_answers and not uploaded_answers:
            files = files | earlier_answers
            remarks.append(f"It has {listed(sorted(earlier_answers))} from your last attempt.")
    whole = files | saved
    if whole != (upload.files if upload else saved):
        found = _look_through(assignment, whole)
    return whole, found, remarks + found.gaps(edition().expected(assignment.name)), new_topics


def _look_through(assignment: Assignment, files: Files) -> Findings:
    try:
        return site().upload_readers.run(look_through, files, edition().expected(assignment.name))
    except TooCostly as error:
        raise HandInRefused(f"{error} Hand in only your work, and keep data in files of its own.") from None


def _answer_file(assignment: Assignment, student: str, answers: dict[str, str]) -> Files:
    if not any(answers.values()):
        return {}
    paper = paper_of(assignment.name, student)
    return {_saved_name(assignment): paper.filled(answers_by_number(paper, answers)).encode()}


def _team_mates_answers(admission: Admission) -> Files:
    """Code that one member uploads must not take away the quiz that another has handed in."""
    if not (admission.assignment.quizzes and admission.attempts and admission.attempts[-1].team):
        return {}
    work, name = site().book.submission(admission.attempts[-1]), _saved_name(admission.assignment)
    is_own = work.student in (admission.student, first_id(admission.student))
    return {name: work.files[name]} if name in work.files and not is_own else {}


def _saved_name(assignment: Assignment) -> str:
    """Not the name of the answer file on paper, which a student may upload as well."""
    return assignment.name + ONLINE_ENDING
