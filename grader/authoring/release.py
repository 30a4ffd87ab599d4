"""An assignment's handout: all that students get, and nothing that they must not."""

import json
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict, replace

from grader.course.config import COURSE_FORMAT, Assignment
from grader.course.folder import HANDOUT_FILE, PUBLIC_CHECKS, Course, Handout
from grader.course.notebook_handout import beside_notebooks, public_checks
from grader.course.secret import course_secret
from grader.course.stubs import stub_file
from grader.course.visible_checks import CHECKER_WHEELS, VISIBLE_CHECKS, visible_copy
from grader.engine.data_use import all_data, released_files
from grader.engine.results import total_points
from grader.errors import GraderError
from grader.export.gradescope_wheel import own_wheel
from grader.files import safe_name, write_file
from grader.intake.roster import read_roster
from grader.lessons.reading import notebook_with_lesson
from grader.records import pack
from grader.report.quiz_paper import student_files
from grader.report.templates import render

# Where there are personal quizzes, the handout is kept apart from them, so that it can be shared whole.
PAPERS_FOLDER, COMMON_FOLDER = "students", "everyone"


class Released(NamedTuple):
    quizzes: int
    data: list[str]
    removed: list[str]  # What an earlier release wrote, and this one does not.


def handout_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """By relative path. The handout is itself a small course, which `grader check` can open."""
    course.require_reference()
    assignment.require_work()
    stubs = {topic: stub_file(course, topic) for topic in assignment.topics}
    topics = [course.topic(topic) for topic in assignment.topics]
    data = released_files(course, assignment)
    handout = Handout(
        assignment.name,
        # The names that a solution sets could give its method away.
        [replace(topic, tasks=[replace(task, sets=[]) for task in topic.tasks]) for topic in topics],
        {topic: text for topic, (_, text) in stubs.items()},
        course.libraries(assignment),
        str(total_points(course, assignment)),
        course_id=course.config.id or f"{course_secret(course).seed('course id'):032x}",
        data=list(data),
    )
    checker = dict([own_wheel()]) if any(topic.is_notebook for topic in topics) else {}
    texts = {
        "README.md": render(
            course.root,
            "handout/README.md",
            assignment=assignment,
            topics=topics,
            server=course.config.server,
            wheel=next(iter(checker), None),
        ),
        "course.toml": _settings(course, assignment),
        **dict(stubs.values()),
        **{f"{topic}.ipynb": notebook_with_lesson(course, topic) for topic in stubs},
    }
    for topic in topics:
        if topic.is_notebook and (checks := public_checks(course, topic)):
            texts[f"{PUBLIC_CHECKS}/{topic.id}/checks.py"] = checks
    data |= beside_notebooks(
        course, assignment.topics, data, taken={*texts, *checker, HANDOUT_FILE, VISIBLE_CHECKS}
    )
    files = {
        **{name: text.encode() for name, text in texts.items()},
        **{name: path.read_bytes() for name, path in data.items()},
        HANDOUT_FILE: pack(replace(handout, digests={name: _digest(path) for name, path in data.items()})),
    }
    return files | checker | ({VISIBLE_CHECKS: visible_copy(files)} if checker else {})


def release(course: Course, assignment: Assignment, out: Path, roster: Path | None = None) -> Released:
    """Writes the handout and, for each student on the roster, a quiz."""
    _require_free(out, assignment)
    files = handout_files(course, assignment)
    beside = {name for topic in assignment.topics for name in course.topic_files(topic)}
    data = [name for name in files if name.startswith("data/") or name in beside]
    students = []
    if roster and assignment.quizzes:
        secret, students = course_secret(course), read_roster(roster).students
        files = {f"{COMMON_FOLDER}/{name}": content for name, content in files.items()}
        for student in students:
            for name, text in student_files(course, assignment, secret, student.id).items():
                files[f"{PAPERS_FOLDER}/{safe_name(student.id)}/{name}"] = text.encode()
    elif assignment.quizzes and not course.config.server:
        raise GraderError(
            f"{assignment.name} has a quiz, of which each student gets their own. Pass --roster."
        )
    removed = _remove_stale(course, out, files)
    for name, content in files.items():
        write_file(out / name, content)
    return Released(len(students), data, removed)


def _remove_stale(course: Course, out: Path, files: dict[str, bytes]) -> list[str]:
    """Data and stubs that are no longer released would be handed out with the rest."""
    released = {out / name: content for name, content in files.items()}
    stale = [path for folder in (out, out / COMMON_FOLDER) for path in _stale_files(course, folder, released)]
    for path in stale:
        path.unlink()
        for folder in path.relative_to(out).parents[:-1]:
            if not any((out / folder).iterdir()):
                (out / folder).rmdir()
    return sorted(path.relative_to(out).as_posix() for path in stale)


def _stale_files(course: Course, folder: Path, released: dict[Path, bytes]) -> set[Path]:
    """What an earlier release wrote, and this one does not. Raises where it might lose or publish a file."""
    handout = Course(folder)
    if not (earlier := handout.handout):
        return set()
    written = {folder / f"{topic}{ending}" for topic in earlier.stubs for ending in (".py", ".ipynb")}
    written.update(path for topic in earlier.stubs for path in handout.topic_files(topic).values())
    written.update(folder / name for name in earlier.data or ())
    written.update(
        (folder / PUBLIC_CHECKS).rglob("*"), folder.glob(CHECKER_WHEELS), [folder / VISIBLE_CHECKS]
    )
    doubts, own = [], set(all_data(course))
    for name in () if (folder / "data").is_symlink() else sorted({*all_data(handout), *earlier.digests}):
        path = folder / name
        if not path.is_file():
            continue
        is_copy = name in own and _digest(path) == _digest(course.root / name)
        if path in released:
            if earlier.data is not None and path not in written and path.read_bytes() != released[path]:
                doubts.append(f"{path} is not from a release, and would be overwritten.")
        elif path in written:
            if not is_copy and earlier.digests.get(name) not in (None, _digest(path)):
                doubts.append(f"{path} is no longer released, but was edited here.")
        elif earlier.data is None:  # A handout of 0.1.0 does not list its data.
            written.add(path)
            if not is_copy:
                doubts.append(f"{path} is not released now, and may be your own or from the earlier release.")
        elif name in own:
            doubts.append(f"{path} is private in the course, since the assignment's data does not list it.")
    if doubts:
        raise GraderError(
            "\n  ".join(["Nothing was written. Move these out, or choose another --out:", *doubts])
        )
    # What lies behind a link to a folder may be the course's own copy.
    within = (
        path
        for path in written
        if path.parent.resolve() == folder.resolve() / path.parent.relative_to(folder)
    )
    return {path for path in within if path.is_file() and path not in released}


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def _require_free(out: Path, assignment: Assignment) -> None:
    """Whatever else is in the folder would be handed out with it, or overwritten."""
    if out.is_dir() and any(out.iterdir()):
        earlier = Course(out).handout or Course(out / COMMON_FOLDER).handout
        if earlier is None or earlier.assignment != assignment.name:
            raise GraderError(f"{out} holds other files. Choose a new or empty folder with --out.")


def _settings(course: Course, assignment: Assignment) -> str:
    tables: dict[str, dict[str, object]] = {
        "": {"format": COURSE_FORMAT, "title": course.config.title, "server": course.config.server},
        "[limits]": asdict(assignment.limits),
        f'[assignments."{assignment.name}"]': {
            key: getattr(assignment, key) for key in ("title", "topics", "quizzes", "deadline")
        },
    }
    lines = []
    for heading, settings in tables.items():
        lines += ["", heading, *(f"{key} = {_toml(value)}" for key, value in settings.items() if value)]
    return "\n".join(lines).strip() + "\n"


def _toml(value: object) -> str:
    # JSON's strings, numbers and lists are TOML's too.
    return value.isoformat() if isinstance(value, datetime) else json.dumps(value, ensure_ascii=False)
