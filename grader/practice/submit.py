"""Gathers what a student hands in, and packs it."""

from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import write_file
from grader.intake.archive import read_parts, read_path
from grader.intake.tree import OnDisk
from grader.practice.work import find_work, with_modules, work_in
from grader.runner.picking import Work

Files = dict[str, bytes]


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
