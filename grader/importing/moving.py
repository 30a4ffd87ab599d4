"""Puts imported notebooks into a course: all of them, or nothing."""

import json
import re
import shutil
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.authoring.downloads import store_downloads
from grader.authoring.scaffold import LIBRARY_NAMES, SKELETON, filled_in, is_plain_id
from grader.course.folder import Course
from grader.course.rubric import RUBRIC_FILE
from grader.course.stubs import stub_file
from grader.errors import CourseError, GraderError
from grader.files import decode_text, write_file
from grader.importing.draft import Draft, notebook_text
from grader.importing.rubrics import rubric_text
from grader.importing.sources import read_drafts
from grader.importing.trial import failures, missing_libraries
from grader.importing.whole_marks import convert_draft


@dataclass
class Imported:
    draft: Draft
    checks: dict[str, list[str]]  # By question, the name of each case's check.
    unconverted: int
    libraries: list[str] = field(default_factory=list)  # Those that this machine lacks.
    downloads: dict[str, str] = field(default_factory=dict)  # What to do about each that is not stored.
    is_tried: bool = False


def import_into(
    folder: Path,
    path: Path,
    topic: str | None = None,
    filled: Path | None = None,
    *,
    copies: Path | None = None,
    sandbox: bool = True,
) -> list[Imported]:
    """`filled` has the solutions of a blank notebook, and `copies` the files that it downloads."""
    drafts = read_drafts(path, topic, filled)
    _require_room(folder, drafts)
    with TemporaryDirectory(prefix="grader-import-") as temporary:
        stage = Path(temporary).resolve()
        write_file(stage / "course.toml", _new_settings(folder))
        imported = [_build(stage, draft) for draft in drafts]
        for each in imported:
            _try(stage, each, copies, sandbox)
        _move(stage, folder, _settings(drafts))
    return imported


def _require_room(folder: Path, drafts: list[Draft]) -> None:
    course = Course(folder)
    if course.handout:
        raise GraderError(f"{folder} is a handout. Name a new folder, or a course's own.")
    assignments = course.config.assignments if (folder / "course.toml").exists() else {}
    topics = [draft.topic for draft in drafts]
    for draft in drafts:
        topic = draft.topic
        if not is_plain_id(topic) or topic in LIBRARY_NAMES:
            raise GraderError(
                f"{topic!r} cannot be a topic's id. Give one with --topic: lower-case letters, digits and _, "
                "and not the name of a library."
            )
        if topics.count(topic) > 1:
            raise GraderError(
                f"{draft.source} and another notebook would both be the topic {topic}. Rename one."
            )
        if (
            topic in assignments
            or any(folder.glob(f"reference/{topic}"))
            or any(folder.glob(f"exercises/{topic}.*"))
        ):
            raise GraderError(f"{folder} has {topic} already. Remove it, or give another id with --topic.")
        if draft.assignment in assignments or (
            draft.assignment and (course.reference / draft.assignment).exists()
        ):
            raise GraderError(
                f"{folder} has {draft.assignment} already. Remove it, or import into another course."
            )


def _new_settings(folder: Path) -> str:
    return filled_in(SKELETON / "course.toml", folder.resolve().name, "hw1")


def _settings(drafts: list[Draft]) -> str:
    """What is to be added to the course's `course.toml`."""
    topics = defaultdict(list)
    for draft in drafts:
        if draft.assignment not in ("", draft.topic):
            topics[draft.assignment].append(draft.topic)
    keys = {name: name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name) for name in topics}
    return "".join(
        f"\n[assignments.{keys[name]}]\ntopics = {json.dumps(ids)}\n" for name, ids in topics.items()
    )


def _build(stage: Path, draft: Draft) -> Imported:
    folder = stage / "reference" / draft.topic
    for name, file in (draft.files | draft.private_files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    converted = convert_draft(draft)
    questions = {question.name: question for question in draft.questions}
    for name, number, reason in converted.failures:
        questions[name].set_aside.append(
            f"{converted.tests[name][number - 1]} could not be converted: {reason}"
        )
    write_file(folder / "checks.py", converted.text)
    _write(stage, draft)
    return Imported(draft, converted.tests, len(converted.failures))


def _try(stage: Path, imported: Imported, copies: Path | None, sandbox: bool) -> None:
    """What this machine lacks is no fault of the checks, so it sets none aside."""
    draft = imported.draft
    imported.libraries = missing_libraries(stage, draft.topic)
    if imported.libraries or all(question.is_manual for question in draft.questions):
        return
    draft.downloads, imported.downloads, lacked = store_downloads(
        stage, draft.topic, copies, confined=sandbox
    )
    imported.libraries = sorted(lacked)  # The text does not show which of a helper's functions are called.
    if draft.has_solution and not lacked:
        failed = failures(stage, draft.topic, sandbox=sandbox)
        imported.is_tried = not (failed and imported.downloads)
        for question in draft.questions if imported.is_tried else ():
            question.set_aside += failed.get(question.name, [])
    _write(stage, draft)


def _write(stage: Path, draft: Draft) -> None:
    """Writes the notebook, and proves that a handout can be made of it."""
    text, numbers = notebook_text(draft)
    write_file(stage / "reference" / draft.topic / "solution.ipynb", text)
    if rubrics := rubric_text(draft):
        write_file(stage / "reference" / draft.topic / RUBRIC_FILE, rubrics)
    try:
        name, handout = stub_file(Course(stage), draft.topic)
    except CourseError as error:
        where, _, message = error.args
        found = re.search(r", cell (\d+)$", str(where))
        cell = f", cell {numbers[int(found[1]) - 1]}" if found else ""
        raise GraderError(f"{draft.source}{cell}: {message}") from None
    write_file(stage / "exercises" / name, handout)


def _move(stage: Path, folder: Path, settings: str) -> None:
    with ExitStack() as undo:
        for inner in ("reference", "exercises"):
            target = folder / inner
            for parent in (*reversed(target.parents), target):
                if not parent.exists():
                    parent.mkdir()
                    undo.callback(shutil.rmtree, parent, ignore_errors=True)
            for made in (stage / inner).iterdir():
                undo.callback(_remove, target / made.name)
                shutil.move(made, target / made.name)
        if not (folder / ".gitignore").exists():
            undo.callback(_remove, folder / ".gitignore")
            shutil.copyfile(SKELETON / "gitignore", folder / ".gitignore")
        config = folder / "course.toml"
        if not config.exists():
            write_file(config, _new_settings(folder) + settings)
        elif settings:
            write_file(config, (decode_text(config.read_bytes()) or "") + settings)
        undo.pop_all()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
