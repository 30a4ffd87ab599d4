"""Which of a course's files an assignment uses, and who may see each. Finding out means running the checks,
so the answer is kept until a file that it rests on changes."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment, AssignmentSettings
from grader.course.folder import Course
from grader.course.rubric import RUBRIC_FILE
from grader.course.secret import secret_path
from grader.course.topic import LESSON_FILE
from grader.engine.failures import temporary_folder
from grader.engine.one_request import NoAnswer, ask_once
from grader.errors import CourseError, GraderError
from grader.files import user_folder, write_file
from grader.records import pack, unpack

# A copy of a course carries the answer, since it lacks the files that the answer left out.
RECORD_FILE = ".grader/data-use"
_NOT_DATA = {"course.toml", "exercises", "templates", "README.md"}


class DataUse(Struct, frozen=True, kw_only=True):
    """Each file is named by its path in the course, as `data/sales.csv`."""

    released: list[str] = []  # The reference opens these of its own accord.
    passed: list[str] = []  # It opens these because a check passes their path.
    private: list[str] = []  # Only checks, mistakes or quiz questions open these.
    unseen: list[str] = []  # It fails without these, though it was not seen to open them.
    needs_all: bool = False  # The checks need more than they were seen to open.
    fault: str = ""  # Why none of this could be learnt.
    is_partial: bool = False  # Some check did not run to its end.
    digests: dict[str, str] = {}  # One file's contents may say which is opened next.
    left_out: list[str] = []  # In a copy: the files under `data/` that it lacks.


class SurveyRequest(Struct, frozen=True):
    """What a survey's process is told."""

    course: str
    assignment: Assignment
    folder: str  # For scratch files.


def released_files(course: Course, assignment: Assignment) -> dict[str, Path]:
    """The data that is handed out, by the path that students open: the files under `data/` that the
    reference opens, and those that the assignment lists. All other data stays unpublished."""
    present = all_data(course)
    if course.handout:
        known = course.handout.data
        return _paths(course, present if known is None else set(present).intersection(known))
    for pattern in assignment.data:
        if set(pattern).isdisjoint("*?[") and not listed_data(course, replace(assignment, data=[pattern])):
            raise CourseError(
                course.origin / "course.toml",
                None,
                f"{assignment.name} lists data/{pattern}, which is not there. Restore it, or take it off the list.",
            )
    if not present:
        return {}
    use = data_use(course, assignment)
    if use.fault:
        raise GraderError(use.fault)
    listed = listed_data(course, assignment)
    if assignment.name not in course.config.assignments:
        # A topic on its own has no `data` setting, so those of its assignments speak for it.
        for other in course.config.assignments.values():
            if set(other.topics) & set(assignment.topics):
                listed |= listed_data(course, other).intersection(use.unseen)
    if missing := sorted(set(use.unseen) - listed):
        patterns = ", ".join(f'"{name.removeprefix("data/")}"' for name in missing)
        raise CourseError(
            course.origin / "course.toml",
            None,
            f"the reference for {assignment.name} needs {', '.join(missing)}, but was not seen to open it, as "
            f"happens with compiled code. Students would lack it. List it in the assignment: data = [{patterns}]",
        )
    return _paths(course, {*use.released, *listed})


def graded_files(course: Course, assignment: Assignment, use: DataUse | None = None) -> dict[str, Path]:
    """All that a grade depends on, but for `course.toml`."""
    use = use or data_use(course, assignment)
    # On a student's answer a check may take a turn that it did not take on the reference's.
    folders = {(course.root / name).parent for name in (*use.private, *use.passed)} - {course.root}
    beside = (
        path
        for folder in folders
        for path in folder.glob("[!.]*")
        if path.is_file() and _can_change_results(path)
    )
    names = {*use.released, *use.passed, *use.private, *use.unseen, *listed_data(course, assignment)}
    names.update(_names(course, [*course_files(course, assignment), *beside]))
    names.update(all_data(course) if use.needs_all or use.is_partial or use.fault else ())
    return _paths(course, names)


def data_use(course: Course, assignment: Assignment) -> DataUse:
    if course.is_built_in or course.handout:
        return DataUse()
    if (record := course.root / RECORD_FILE).is_file():
        return unpack(record.read_bytes(), DataUse)
    own = course_files(course, assignment)
    # A notebook's files are declared, and lie in its topic's folder.
    scripts = [topic for topic in assignment.topics if not course.topic(topic).is_notebook]
    if not (scripts or assignment.quizzes) or not _has_other_files(course, own):
        return DataUse()
    secret = secret_path(course)
    grounds = (
        (assignment.name, assignment.topics, assignment.quizzes, assignment.limits),
        (all_data(course), sorted(listed_data(course, assignment))),
        digests(course, _names(course, [*own, *([secret] if secret.exists() else [])])),
        sha256(Path(__file__).with_name("survey.py").read_bytes()).digest(),
    )
    kept = user_folder() / "data-use" / sha256(pack(grounds)).hexdigest()[:32]
    with suppress(OSError, msgspec.DecodeError):
        use = unpack(kept.read_bytes(), DataUse)
        if digests(course, use.digests) == use.digests:
            return use
    use = _survey(course, replace(assignment, topics=scripts))
    if not (use.fault or use.is_partial):
        with suppress(OSError):
            # Where students' code runs as another user, only this mode keeps it out.
            kept.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_file(kept, pack(use))
    return use


def course_files(course: Course, assignment: Assignment) -> list[Path]:
    """What `reference/` holds for an assignment: its topics' folders, and whatever belongs to no topic."""
    used = {*assignment.topics, *assignment.quiz_topics}
    others = set(course.topic_ids) - used
    entries = [entry for entry in course.reference.glob("*") if entry.name not in others]
    paths = (path for entry in entries for path in (entry, *(entry.rglob("*") if entry.is_dir() else ())))
    return sorted(
        path
        for path in paths
        if path.is_file()
        and _can_change_results(path)
        and not any(part.startswith((".", "__py")) for part in path.relative_to(course.reference).parts)
    )


def _can_change_results(path: Path) -> bool:
    return path.name not in (RUBRIC_FILE, LESSON_FILE)


def all_data(course: Course) -> list[str]:
    return _names(course, (path for path in (course.root / "data").rglob("*") if path.is_file()))


def listed_data(course: Course, assignment: AssignmentSettings) -> set[str]:
    """The files that an assignment's `data` setting names, or whose folders it names."""
    matches = {path for pattern in assignment.data for path in (course.root / "data").glob(pattern)}
    files = _paths(course, all_data(course) if matches else ())
    return {name for name, path in files.items() if matches & {path, *path.parents}}


def digests(course: Course, names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in names:
        with (course.root / name).open("rb") as file:
            found[name] = file_digest(file, "sha256").hexdigest()
    return found


def _has_other_files(course: Course, own: list[Path]) -> bool:
    """Whether the course holds anything that its checks could open, besides what they are known to need."""
    if any(course.solution_path(topic) not in own for topic in course.topic_ids):
        return True
    others = (entry for entry in course.root.glob("[!.]*") if entry.name not in {*_NOT_DATA, "reference"})
    return any(not entry.is_dir() or any(entry.glob("*")) for entry in others)


def _survey(course: Course, assignment: Assignment) -> DataUse:
    with temporary_folder() as folder:
        request = SurveyRequest(str(course.root), assignment, str(folder))
        try:
            return ask_once("grader.engine.survey", request, DataUse)
        except NoAnswer as how:
            return DataUse(fault=f"The process that runs the checks on the reference {how}")


def _names(course: Course, paths: Iterable[Path]) -> list[str]:
    return sorted(path.relative_to(course.root).as_posix() for path in paths)


def _paths(course: Course, names: Iterable[str]) -> dict[str, Path]:
    return {name: course.root / name for name in sorted(names)}
