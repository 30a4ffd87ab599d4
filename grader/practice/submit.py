"""Gathers what a student hands in, and packs it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.topic import Topic
from grader.engine.data_use import all_data
from grader.errors import GraderError
from grader.files import write_file
from grader.intake.archive import MAX_BYTES, read_parts, read_path
from grader.intake.tree import OnDisk
from grader.practice.checker import Checker
from grader.practice.neighbours import Files as Files
from grader.practice.neighbours import Mentions, is_code, is_shared_folder, neighbours, with_mentioned
from grader.practice.work import find_work, surroundings, topics_of, with_modules, work_in
from grader.records import Result
from grader.submission.picking import Work
from grader.workflow.upload_protocol import ReceiptLine, items_of, zipped

_MOST_SHOWN = 8


class Package(NamedTuple):
    path: Path
    item: ReceiptLine
    files: Files  # As read back from the package.


class Gathered(NamedTuple):
    files: Files
    result: Result | None  # Of checking just those files, where that could be done.
    remarks: list[str]


class _Start(NamedTuple):
    folder: Path | None  # Where to look for what the work uses.
    files: Files  # As `grader check` would take them.
    chosen: set[str]  # The names that are handed in whatever a run shows.


def choose_assignment(course: Course, name: str | None, paths: Sequence[Path]) -> Assignment:
    """The named one, a handout's own, or else the one that the work is for."""
    if name or course.handout:
        return course.assignment(name or (course.handout.assignment if course.handout else ""))
    topic = find_work(course, str(paths[0]) if paths else None).topics[0]
    names = [name for name, each in course.config.assignments.items() if topic in each.topics]
    if len(names) > 1:
        raise GraderError(f"{topic} is part of {' and '.join(names)}. Say which, with --assignment.")
    return course.assignment(names[0] if names else topic)


def gather(course: Course, assignment: Assignment, paths: Sequence[Path]) -> Gathered:
    """The named files, or else each topic's work in the working folder; with the files that the work uses."""
    folder, code, chosen = _named(paths) if paths else _found(course, assignment, Path.cwd())
    files, around = code, {name: name for name in code}
    if folder and assignment.topics:
        files, around = surroundings(course, folder, code)
    first = {name for name, path in around.items() if path in chosen}
    # A handout's public examples may never run the line that opens a file.
    is_wide = bool(course.handout and folder and not is_shared_folder(folder))

    def sent(used: Iterable[str]) -> Files:
        return with_mentioned({*first, *used}, files, around, is_wide=is_wide)

    packed, whole, result, remarks = files, None, None, []
    try:
        if assignment.topics:
            with Checker(course, assignment.topics) as checker:
                whole = checker.submit(files).result()
                if whole.status == "grader_error":
                    raise GraderError(whole.problem)
                packed = sent(files.keys() & whole.used)
                result = whole if packed == files else checker.submit(packed).result()
    except GraderError as error:  # The work can be handed in all the same.
        work = {name: code[name] for name in code if is_code(name) and topics_of(course, name, code[name])}
        work = with_modules(folder, work) if folder else work
        packed = sent(name for name in files if around[name] in work)
        remarks.append(f"The work could not be checked here. {error}")
    left = [path for name, path in around.items() if name not in packed]
    left.sort(key=lambda path: (path.count("/"), path))
    left = [path for path in left if not (is_code(path) and Path(path).stem in course.topic_ids)]  # Stubs.
    shown = ", ".join(left[:_MOST_SHOWN]) + f" and {len(left) - _MOST_SHOWN:,} more" * (
        len(left) > _MOST_SHOWN
    )
    advice = "name it after your work, as in: grader submit WORK.py FILE"
    if whole and result and _passed(whole) - _passed(result):
        raise GraderError(
            f"Your work needs one of these files, but which is unclear: {shown}. Please {advice}"
        )
    if left:
        remarks.append(f"Left out: {shown}. If your code needs one, {advice}")
    remarks += [
        f"You have changed {name}, but grading uses the course's own copy. Make the change in your code, "
        "or save your version under another name."
        for name in _edited_data(course, folder or Path.cwd())
    ]
    return Gathered(packed, result, remarks)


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


def _edited_data(course: Course, folder: Path) -> Iterator[str]:
    """The course's files whose copies, in the handout or beside the work, are no longer as they were given."""

    def digest(path: Path) -> str:
        return sha256(path.read_bytes()).hexdigest()

    if course.handout:
        folder, given = course.root, course.handout.digests
    else:
        given = {name: digest(course.root / name) for name in all_data(course) if (folder / name).is_file()}
    for name, original in given.items():
        with suppress(OSError):
            if digest(folder / name) != original:
                yield name


def _passed(result: Result) -> set[tuple[str, str]]:
    return {(task.topic, task.name) for task in result.tasks if task.status == "passed"}


def _named(paths: Sequence[Path]) -> _Start:
    """A file below the first one's folder keeps its place there. A folder or zip is taken to be complete."""
    for path in paths:
        if path.is_file() and not path.stat().st_size:
            raise GraderError(f"{path} is empty (0 bytes). Save your work, then submit again.")
    nodes = [OnDisk.given(path) for path in paths]
    folder = nodes[0].path.parent
    is_complete = nodes[0].is_folder or nodes[0].name.lower().endswith(".zip")
    below = [
        node for node in nodes if not (is_complete or node.is_folder) and folder in node.path.parents[1:]
    ]
    submission = read_parts("", [(node.name, node) for node in nodes if node not in below])
    if submission.problem:
        raise GraderError(submission.problem)
    files = submission.files | {node.path.relative_to(folder).as_posix(): node.read() for node in below}
    return _Start(None if is_complete else folder, files, set(files))


def _found(course: Course, assignment: Assignment, folder: Path) -> _Start:
    code: Files = {}
    chosen: set[str] = set()
    for topic in assignment.topics:
        own = work_in(course, folder, None if course.handout else topic)
        files = own.code() if own else {}
        work = Work(with_modules(folder, files))
        answers = [*_answering(work, course.topic(topic))]
        below = _parts_below(course, folder, course.topic(topic), work)
        files, answers = files | below, [*answers, *below]
        code |= files
        chosen |= with_modules(folder, {name: files[name] for name in answers if name in files}).keys()
    for path in folder.glob(f"{assignment.name}-answers*.txt") if assignment.quizzes else ():
        code[path.name] = path.read_bytes()
        chosen.add(path.name)
    if not chosen:
        raise GraderError(
            f"There is no work for {assignment.name} in {folder}. Go to its folder, or name the files."
        )
    return _Start(folder, code, chosen)


def _parts_below(course: Course, folder: Path, topic: Topic, above: Work) -> Files:
    """The files in subfolders that answer tasks which the folder's own files leave out."""
    done = {task for candidate in above.candidates for task in above.attempted(candidate, topic)}
    left = replace(topic, tasks=[task for task in topic.tasks if task.name not in done])
    if not left.tasks:
        return {}
    names = [name.encode() for task in left.tasks for name in task.answer_names]
    files: Files = {}
    for name, node in neighbours(folder, Mentions({}), lambda path: course.reference in path.parents).items():
        if "/" in name and is_code(name) and node.size <= MAX_BYTES:
            with suppress(OSError):
                content = node.read()
                work = Work({name: content} if any(each in content for each in names) else {})
                if any(work.attempted(candidate, left) for candidate in work.candidates):
                    files[name] = content
    return {name: files[name] for name in _answering(Work(files), left) if name in files}


def _answering(work: Work, topic: Topic) -> Iterator[str]:
    """The topic's file, and then any other that answers tasks which are still left, as in grading."""
    candidate, notes = work.pick(topic, only_topic=False)
    while candidate:
        if any(note.kind == "attention" for note in notes):
            raise GraderError(
                f"More than one file here answers {topic.id}. Name the ones to hand in, as in: "
                f"grader submit {candidate.source.name}"
            )
        yield candidate.source.name
        answered = work.attempted(candidate, topic)
        topic = replace(topic, tasks=[task for task in topic.tasks if task.name not in answered])
        candidate, notes = work.pick(topic, only_topic=False)
        if candidate and not work.attempted(candidate, topic):
            return
