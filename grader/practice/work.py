"""Finds a learner's work on their own disk, and starts it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import GraderError, did_you_mean
from grader.files import decode_text

_ENDINGS = (".py", ".ipynb")
_FILE_LIMIT = 50 * 1024 * 1024
_MOST_FILES = 200
# Wide on purpose: in a notebook's JSON, a line neither starts nor ends where it seems to.
_IMPORT = re.compile(r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+\(?([\w., \t]*)")


class OwnWork(NamedTuple):
    folder: Path
    names: list[str]  # Of the files to check, within the folder.
    topics: list[str]

    def read(self) -> dict[str, bytes]:
        """The files, and the modules beside them that they import."""
        present = [name for name in self.names if (self.folder / name).exists()] or self.names
        return with_modules(self.folder, {name: _read(self.folder / name) for name in present})


def own_assignment(course: Course, topics: list[str]) -> Assignment:
    """The exercises of some topics, under a handout's settings where there is one."""
    whole = course.assignment(course.handout.assignment if course.handout else topics[0])
    if not course.handout and (whole.topics != topics or whole.quizzes):
        whole = Assignment(name=topics[0], title=course.topic(topics[0]).title, limits=course.config.limits)
    same = sorted(whole.topics) == sorted(topics)
    return replace(whole, topics=topics, quizzes=[], points=whole.points if same else None)


def find_work(course: Course, named: str | None = None) -> OwnWork:
    """The work in a file, a folder or for a topic; by default, what was last saved in the working folder."""
    path = Path(named or "")
    if path.is_file():
        topics = topics_of(course, path.name, _read(path))
        if not topics and path.match("*-answers*.txt"):
            raise GraderError("Quiz answers are marked only after you hand them in, with: grader submit")
        if not topics:
            raise GraderError(
                f"{named} defines no task of this course. Keep the names of the functions, or name the file "
                "after its topic. See them with: grader list"
            )
        return OwnWork(path.absolute().parent, [path.name], topics)
    wanted = named if named in course.topic_ids else None
    if not wanted and not path.is_dir():
        known = [*course.topic_ids, *(file.name for file in _code_files(Path()))]
        raise GraderError(f"There is no file or topic {named}.{did_you_mean(str(named), known)}")
    folder = Path.cwd() if wanted else path.absolute()
    for place in (folder, folder / "exercises") if course.handout else (folder,):
        if work := work_in(course, place, wanted):
            return work
    raise GraderError(
        f"There is no work{f' for {wanted}' if wanted else ''} in {folder}. Go to its folder, name the file, "
        f"or begin with: grader start {wanted or next(iter(course.topic_ids), 'TOPIC')}"
    )


def work_in(course: Course, folder: Path, wanted: str | None = None) -> OwnWork | None:
    files = _code_files(folder)
    if course.handout and not wanted:  # All of it, as it will be graded.
        if any(topics_of(course, file.name, _read(file)) for file in files):
            return OwnWork(folder, sorted(file.name for file in files), course.topic_ids)
        return None
    for file in files:
        topics = topics_of(course, file.name, _read(file))
        if wanted in topics or (topics and not wanted):
            return OwnWork(folder, [file.name], [wanted] if wanted else topics)
    return None


def topics_of(course: Course, name: str, content: bytes) -> list[str]:
    """A file's topics: by its name, or else by the tasks that it defines."""
    if (stem := Path(name).stem.casefold()) in course.topic_ids:
        return [stem]
    from grader.runner.picking import Work

    statements = [statement for found in Work({name: content}).candidates for statement in found.statements]
    defined = {bound for statement in statements if not statement.is_import for bound in statement.binds}
    shares = {
        topic: sum(task.name in defined for task in tasks) / len(tasks)
        for topic in (course.topic_ids if defined else ())
        if (tasks := course.topic(topic).tasks)
    }
    enough = min(0.5, max(shares.values(), default=0))
    return [topic for topic, share in shares.items() if share and share >= enough]


def with_modules(folder: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """Adds the learner's own modules. Other files stay out, or an old copy might be checked instead."""
    files, waiting = dict(files), list(files)
    while waiting and len(files) < _MOST_FILES:
        importer = waiting.pop()
        for name in _module_files(decode_text(files[importer]) or "", Path(importer).parent):
            with suppress(OSError):
                if name not in files and (folder / name).is_file():
                    files[name] = _read(folder / name)
                    waiting.append(name)
    return files


def start_work(course: Course, topic_id: str, folder: Path, *, notebook: bool = False) -> tuple[Path, bool]:
    """Writes a topic's stub and data where they are not there yet. Returns the file, and whether it is new."""
    from grader.course.stubs import stub_notebook, stub_script

    course.topic(topic_id)
    path = folder / f"{topic_id}{_ENDINGS[notebook]}"
    is_new = _create(path, (stub_notebook if notebook else stub_script)(course, topic_id).encode())
    for name, source in course.data_files(own_assignment(course, [topic_id])).items():
        _create(folder / name, source.read_bytes())
    return path, is_new


def _create(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


def _module_files(code: str, beside: Path) -> Iterable[str]:
    for package, names in _IMPORT.findall(code.replace("\\n", "\n")):
        for name in names.split(","):
            parts = [part for part in f"{package}.{''.join(name.split()[:1])}".split(".") if part]
            for length in range(1, len(parts) + 1):
                module = Path(beside if package.startswith(".") else "", *parts[:length]).as_posix()
                yield from (f"{module}.py", f"{module}/__init__.py")


def _code_files(folder: Path) -> list[Path]:
    """Latest first."""
    files = [path for path in folder.glob("[!.~#]*") if path.suffix.lower() in _ENDINGS and path.is_file()]
    usable = (path for path in files if path.stat().st_size <= _FILE_LIMIT)
    return sorted(usable, key=lambda path: -path.stat().st_mtime_ns)[:_MOST_FILES]


def _read(path: Path) -> bytes:
    if path.stat().st_size > _FILE_LIMIT:
        raise GraderError(f"{path} is larger than 50 MB. If it is a notebook, clear its outputs and save it.")
    return path.read_bytes()
