"""What runs inside Gradescope's container. `run_autograder` has written a fallback result already."""

import json
import time
from datetime import datetime
from pathlib import Path

import click
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import course_secret
from grader.course.stubs import solution_file
from grader.engine.pool import Pool
from grader.engine.results import ungraded
from grader.errors import GraderError
from grader.export.gradescope_results import results_json, staff_lines
from grader.files import decode_text, printable, write_file
from grader.gradebook.policy import Policy
from grader.gradebook.standing import Standing
from grader.gradebook.stored import Attempt, ResultSummary
from grader.intake.archive import read_path
from grader.intake.roster import parse_roster
from grader.quiz.answer_file import AnswerFile
from grader.quiz.paper import plain_id
from grader.records import Result, Submission

COURSE_FOLDER = "course"
SETTINGS_FILE = "settings.json"
# This process, a judge and the libraries. The rest of the container's memory is for the student's code.
OWN_MEMORY_MB = 448


class AutograderSettings(Struct, frozen=True):
    assignment: str
    roster: tuple[str, bytes] | None = None  # Its name and content; only for a quiz.


class _Dates(Struct):
    due_date: datetime | None = None
    late_due_date: datetime | None = None


class _Submitter(Struct):
    name: str | None = None
    email: str | None = None
    sid: str | int | None = None
    assignment: _Dates | None = None  # With this user's extension.


class _Metadata(Struct):
    created_at: datetime | None = None
    users: list[_Submitter] = []
    assignment: _Dates | None = None


@click.command()
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--container-mb", default=768)
@click.option("--rehearse", is_flag=True, help="Grade the reference, and fail unless it earns full marks.")
def main(source: Path, container_mb: int, rehearse: bool) -> None:
    settings = msgspec.json.decode((source / SETTINGS_FILE).read_bytes(), type=AutograderSettings)
    course = Course(source / COURSE_FOLDER)
    assignment = course.assignment(settings.assignment)
    if rehearse:
        _rehearse(course, assignment)
        return
    limits = assignment.limits
    # Past the container's limit the kernel may kill the grader, not just the task that is at fault. So work is
    # first given what surely fits. If that is too little, it gets what the course allows, with a result in hand.
    fitting = replace(limits, memory_mb=min(limits.memory_mb, max(128, container_mb - OWN_MEMORY_MB)))
    start, root = time.monotonic(), source.parent
    result, metadata = _grade(course, replace(assignment, limits=fitting), settings, root)
    ran_out = any(note.kind == "limit" and "memory" in note.text for note in result.notes)
    is_final = fitting == limits or not ran_out
    if not is_final:
        _write(root, assignment, metadata, result, start, is_final=False)
        click.echo(
            f"{fitting.memory_mb} MB was too little. Grading again with the course's {limits.memory_mb} MB."
        )
        again, _ = _grade(course, assignment, settings, root)
        if is_final := again.status == "graded":
            result = again
        else:
            click.echo(
                f"Give the container {limits.memory_mb + OWN_MEMORY_MB} MB, then regrade. {again.problem}"
            )
    _write(root, assignment, metadata, result, start, is_final=is_final)
    for line in staff_lines(result):
        click.echo(printable(line, 4000).encode())


def _grade(
    course: Course, assignment: Assignment, settings: AutograderSettings, root: Path
) -> tuple[Result, _Metadata]:
    metadata_file = root / "submission_metadata.json"  # It has earlier results, with their hidden tests.
    protect = [root / "source", root / "submission", root / "results", metadata_file]
    with Pool(course, assignment, course_secret(course), jobs=1, protect=protect, copy_course=False) as pool:
        metadata = msgspec.json.decode(metadata_file.read_bytes(), type=_Metadata)
        submission = read_path("", root / "submission")
        student = ""
        try:
            student = _student(metadata, settings, submission)
            work = replace(submission, student=student)
            return pool.explained(work, pool.submit(work).result()), metadata
        except GraderError as error:
            return ungraded(course, assignment, student, "grader_error", str(error)), metadata


def _write(
    root: Path, assignment: Assignment, metadata: _Metadata, result: Result, start: float, *, is_final: bool
) -> None:
    dates = [each for each in (metadata.assignment, *(user.assignment for user in metadata.users)) if each]
    last_moments = {moment for each in dates for moment in (each.due_date, each.late_due_date) if moment}
    standing = _standing(assignment, metadata, result)
    content = results_json(result, standing, accepts_late_work=len(last_moments) > 1, is_final=is_final)
    content["execution_time"] = round(time.monotonic() - start)
    write_file(root / "results" / "results.json", json.dumps(content, allow_nan=False, indent=1))


def _student(metadata: _Metadata, settings: AutograderSettings, submission: Submission) -> str:
    """The id under which the quiz was issued. In a group, it may be any member's."""
    if settings.roster is None:
        return next((user.email for user in metadata.users if user.email), "student")
    roster = parse_roster(*settings.roster)
    members = []
    for user in metadata.users:
        labels = filter(None, (user.email, user.sid, (user.email or "").partition("@")[0], user.name))
        matches = (roster.find(str(label)) for label in labels)
        members += next(([found[0].id] for found in matches if len(found) == 1), [])
    if not members:
        who = ", ".join(str(user.email) for user in metadata.users)
        raise GraderError(
            f"The roster has no {who}, so their quiz is not known. Correct it, and export again."
        )
    texts = (
        decode_text(content) for name, content in submission.files.items() if name.lower().endswith(".txt")
    )
    named = {plain_id(AnswerFile.read(text or "").student) for text in texts}
    return next((member for member in members if plain_id(member) in named), members[0])


def _standing(assignment: Assignment, metadata: _Metadata, result: Result) -> Standing:
    """The course's late penalty, by Gradescope's due date and time of submission."""
    dates = [metadata.assignment, *(user.assignment for user in metadata.users)]
    deadline = max((each.due_date for each in dates if each and each.due_date), default=None)
    attempt = Attempt(
        id=1,
        assignment=assignment.name,
        student=result.student,
        digest="",
        arrival=1,
        submitted_at=metadata.created_at,
        outcome=ResultSummary.for_policy(result),
    )
    blank = Standing(student=result.student, status="missing", score=None, max_score=result.max_score)
    policy = Policy(replace(assignment, deadline=deadline, closes=None), [])
    return policy.standing(blank, [attempt], lambda _: result)


def _rehearse(course: Course, assignment: Assignment) -> None:
    topics = [topic for topic in assignment.topics if course.topic(topic).has_solution]
    if not topics:
        return
    files = dict(solution_file(course, topic) for topic in topics)
    # Images are built elsewhere than they run, and this code is the course's own.
    with Pool(course, replace(assignment, quizzes=[]), course_secret(course), jobs=1, sandbox=False) as pool:
        result = pool.submit(Submission(student="reference", files=files)).result()
    checked = [task for task in result.tasks if task.topic in topics and not task.needs_a_person]
    failing = [f"{task.name}: {task.feedback}" for task in checked if task.score != task.max_score]
    if failing or result.status != "graded":
        raise click.ClickException(" ".join(["The reference falls short here.", result.problem, *failing]))
    click.echo("The reference earns full marks.")


if __name__ == "__main__":
    main()
