"""Gathers what a student hands in, refuses what cannot be their work, and packs it."""

from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.stubs import stub_script
from grader.errors import GraderError
from grader.files import decode_text, write_file
from grader.intake.archive import read_parts, read_path
from grader.intake.tree import OnDisk
from grader.practice.work import find_work, with_modules, work_in
from grader.quiz.answer_file import AnswerFile
from grader.records import Submission
from grader.runner.picking import Work

Files = dict[str, bytes]

# No stub is this large, and parsing more would keep a server from its other students.
_MOST_BYTES_TO_INSPECT = 500_000


class Item(Struct, frozen=True):
    """A line of a receipt."""

    name: str
    size: int
    sha256: str


class Package(NamedTuple):
    path: Path
    item: Item
    files: Files  # As read back from the package.


def items_of(files: Files) -> list[Item]:
    return [Item(name, len(content), sha256(content).hexdigest()) for name, content in sorted(files.items())]


def choose_assignment(course: Course, name: str | None, paths: Sequence[Path]) -> Assignment:
    """The named one, a handout's own, or else the one that the work is for."""
    if name or course.handout:
        return course.assignment(name or (course.handout.assignment if course.handout else ""))
    topic = find_work(course, str(paths[0]) if paths else None).topics[0]
    names = [name for name, each in course.config.assignments.items() if topic in each.topics]
    if len(names) > 1:
        raise GraderError(f"{topic} is part of {' and '.join(names)}. Say which, with --assignment.")
    return course.assignment(names[0] if names else topic)


def gather(course: Course, assignment: Assignment, paths: Sequence[Path]) -> Files:
    """The named files, or else each topic's work in the working folder; with the modules that they import."""
    if not paths:
        return _found(course, assignment, Path.cwd())
    for path in paths:
        if path.is_file() and not path.stat().st_size:
            raise GraderError(f"{path} is empty (0 bytes). Save your work, then submit again.")
    nodes = [OnDisk.given(path) for path in paths]
    submission = read_parts("", [(node.name, node) for node in nodes])
    if submission.problem:
        raise GraderError(submission.problem)
    return with_modules(paths[0].parent, submission.files) if paths[0].is_file() else submission.files


def require_work(course: Course, assignment: Assignment, submission: Submission) -> list[str]:
    """Raises if the files are absent, unreadable or as they were handed out. Returns what is still to do."""
    if submission.problem:
        raise GraderError(submission.problem)
    files = submission.files
    if not files:
        raise GraderError("There is no file to hand in.")
    if sum(map(len, files.values())) > _MOST_BYTES_TO_INSPECT:
        return []
    work = Work(files if assignment.topics else {})
    topics = [course.topic(topic) for topic in assignment.topics]
    stubs = Work({f"{topic.id}.py": stub_script(course, topic.id).encode() for topic in topics})
    given = {name for stub in stubs.candidates for name in stub.attempted}
    answered = bool(assignment.quizzes) and any(map(has_answers, files.items()))
    # Any name of the student's own will do: a misspelt task is work too, and its report says so.
    if not answered and not any(candidate.attempted - given for candidate in work.candidates):
        if work.unreadable:
            raise GraderError(" ".join(work.unreadable))
        names = ", ".join([candidate.source.name for candidate in work.candidates][:5] or sorted(files)[:5])
        state = "No task has been started in" if work.candidates else "There is no code and no answer in"
        raise GraderError(f"{state} {names}. Is it saved, and is it the file that you worked on?")
    gaps = [
        f"No task of {topic.id} is attempted."
        for topic in topics
        if not any(work.attempted(candidate, topic) for candidate in work.candidates)
    ]
    return [
        *work.unreadable,
        *gaps,
        *(_quiz_gaps(files) if answered else ["No quiz question is answered."] * bool(assignment.quizzes)),
    ]


def _quiz_gaps(files: Files) -> list[str]:
    answers = [answer for file in files.items() for answer in _answers(file)]
    blank = {number for number, _ in answers} - {number for number, lines in answers if any(lines)}
    return [f"Question {number} of the quiz has no answer." for number in sorted(blank)]


def has_answers(file: tuple[str, bytes]) -> bool:
    return any(any(lines) for _, lines in _answers(file))


def _answers(file: tuple[str, bytes]) -> list[tuple[int, list[str]]]:
    name, content = file
    text = decode_text(content) if name.lower().endswith(".txt") else None
    return AnswerFile.read(text or "").answers


def zipped(files: Files) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return content.getvalue()


def write_package(assignment: Assignment, files: Files, folder: Path) -> Package:
    """Packs the files, and reads the package back as grading will."""
    path = folder / f"{assignment.name}-submission.zip"
    write_file(path, zipped(files))
    reopened = read_path("", path)
    if missing := [name for name, content in files.items() if content not in reopened.files.values()]:
        path.unlink()
        cause = reopened.problem or "Rename it, and take it out of any hidden folder."
        raise GraderError(f"{missing[0]} would not reach the grader. {cause}")
    return Package(path, items_of({path.name: path.read_bytes()})[0], reopened.files)


def _found(course: Course, assignment: Assignment, folder: Path) -> Files:
    chosen: Files = {}
    for topic in assignment.topics:
        own = work_in(course, folder, None if course.handout else topic)
        files = own.read() if own else {}
        candidate, notes = Work(files).pick(course.topic(topic), only_topic=False)
        if notes:
            raise GraderError(
                f"More than one file here answers {topic}. Name the ones to hand in, as in: "
                f"grader submit {candidate.source.name if candidate else 'FILE'}"
            )
        if candidate:
            chosen[candidate.source.name] = files[candidate.source.name]
    chosen = with_modules(folder, chosen)
    if assignment.quizzes:
        chosen |= {path.name: path.read_bytes() for path in folder.glob(f"{assignment.name}-answers*.txt")}
    if not chosen:
        raise GraderError(
            f"There is no work for {assignment.name} in {folder}. Go to its folder, or name the files."
        )
    return chosen
