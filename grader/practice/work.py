"""Finds a learner's work on their own disk, and starts it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from posixpath import normpath
from typing import NamedTuple

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.notebook_handout import beside_notebooks
from grader.course.stubs import stub_script
from grader.course.visible_checks import CHECKER_WHEELS, VISIBLE_CHECKS
from grader.engine.data_use import released_files
from grader.errors import GraderError, did_you_mean
from grader.files import decode_text
from grader.lessons.reading import notebook_with_lesson
from grader.practice.neighbours import Files, Mentions, is_code, neighbours, offered
from grader.submission.picking import Work

_ENDINGS = (".py", ".ipynb")
_FILE_LIMIT = 50 * 1024 * 1024
_MOST_FILES = 200
_SMALL_BYTES = 1_000_000
_TOPIC_OF_A_NOTEBOOK = re.compile(rb'"grader":\s*\{\s*"topic":\s*"(\w+)"')
# Wide on purpose: in a notebook's JSON, a line neither starts nor ends where it seems to.
_IMPORT = re.compile(r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+\(?([\w., \t]*)")


class OwnWork(NamedTuple):
    folder: Path
    names: list[str]  # Of the files to check, within the folder.
    topics: list[str]
    course: Course  # To tell the course's own files from the learner's.

    def code(self) -> Files:
        present = [name for name in self.names if (self.folder / name).exists()] or self.names
        return {name: _read(self.folder / name) for name in present}

    def read(self) -> Files:
        """The files, with what they may import or open."""
        return surroundings(self.course, self.folder, self.code()).files

    def differs_from(self, seen: Files) -> bool:
        """Files that the code gives no sign of using do not count, or a growing log would never let it rest."""
        now = surroundings(self.course, self.folder, self.code(), unnamed=False).files
        return not now.items() <= seen.items() or any(is_code(name) for name in seen.keys() - now.keys())


class Surroundings(NamedTuple):
    files: Files  # What a run is offered.
    around: dict[str, str]  # The path from the work's folder of each file there, by its name in a submission.


def surroundings(course: Course, folder: Path, code: Files, *, unnamed: bool = True) -> Surroundings:
    """Where the code reaches into the folder above, as `../data/x.csv` does, names start from there."""
    while True:  # A module that is found may name more.
        code = with_modules(folder, code)
        mentions = Mentions(code)
        around = neighbours(folder, mentions, lambda path: _is_given(course, path))
        named = {name: node for name, node in around.items() if is_code(name) and name not in code}
        if (more := offered(code, named, unnamed=False)) == code:
            break
        code = more
    files = offered(code, around, unnamed=unnamed)
    start = folder.name if any(name.startswith("../") for name in around) else ""
    names = {name: normpath(f"./{start}/{name}") for name in (*files, *around)}
    return Surroundings(
        {names[name]: content for name, content in files.items()}, {new: old for old, new in names.items()}
    )


def _is_given(course: Course, path: Path) -> bool:
    """Whether the file is the course's: part of a handout, or data as `grader start` copies it."""
    if course.handout and path.is_relative_to(course.root):
        name = path.relative_to(course.root).as_posix()
        if course.handout.data is None and name.startswith("data/"):
            # A handout of 0.1.0 does not list its data. Sending a small file of the course's does no harm.
            return path.stat().st_size > _SMALL_BYTES
        given = (
            "README.md",
            "course.toml",
            VISIBLE_CHECKS,
            *(course.handout.data or ()),
            *course.handout.digests,
        )
        return name in given or name.endswith("-quiz.html") or path.match(CHECKER_WHEELS)
    copied = (path.relative_to(above.parent) for above in path.parents if above.name == "data")
    return any((course.root / name).is_file() for name in copied)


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
        return OwnWork(path.absolute().parent, [path.name], topics, course)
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
            return OwnWork(folder, sorted(file.name for file in files), course.topic_ids, course)
        return None
    for file in files:
        topics = topics_of(course, file.name, _read(file))
        if wanted in topics or (topics and not wanted):
            topics = [wanted] if wanted else topics
            return OwnWork(folder, _parts(course, topics, file, files), topics, course)
    return None


def _parts(course: Course, topics: list[str], first: Path, files: list[Path]) -> list[str]:
    """A file, and the others that answer only tasks which it leaves out. An old copy answers the same ones."""
    if len(files) == 1:
        return [first.name]

    def answered(name: str, code: Files) -> set[str]:
        work = Work(code)
        own = [candidate for candidate in work.candidates if candidate.source.name == name]
        return {
            task for each in own for topic in topics for task in work.attempted(each, course.topic(topic))
        }

    names, tasks = [first.name], {task.name for topic in topics for task in course.topic(topic).tasks}
    done = answered(first.name, with_modules(first.parent, {first.name: _read(first)}))
    for file in files if done else ():
        if file == first or done == tasks:
            continue
        text = decode_text(content := _read(file)) or ""
        if any(task in text for task in tasks - done) and {*topics} & {
            *topics_of(course, file.name, content)
        }:
            more = answered(file.name, {file.name: content})
            if more and more.isdisjoint(done):
                names.append(file.name)
                done |= more
    return names


def topics_of(course: Course, name: str, content: bytes) -> list[str]:
    """A file's topics: by its name or its metadata, or else by the tasks that it defines."""
    if (stem := Path(name).stem.casefold()) in course.topic_ids:
        return [stem]
    # A notebook's questions are no names in its code, but its handout says which topic it is.
    if (said := _TOPIC_OF_A_NOTEBOOK.search(content)) and said[1].decode() in course.topic_ids:
        return [said[1].decode()]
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
    notebook |= course.topic(topic_id).is_notebook
    data = released_files(course, own_assignment(course, [topic_id]))
    data |= beside_notebooks(course, [topic_id], data)
    path = folder / f"{topic_id}{_ENDINGS[notebook]}"
    is_new = _create(path, (notebook_with_lesson if notebook else stub_script)(course, topic_id).encode())
    for name, source in data.items():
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
    for package, names in _IMPORT.findall(
        re.sub(r"%run(?: -i)? (?:\./)?", "import ", code.replace("\\n", "\n"))
    ):
        for name in names.split(","):
            parts = [part for part in f"{package}.{''.join(name.split()[:1])}".split(".") if part]
            for length in range(1, len(parts) + 1):
                for start in (beside,) if package.startswith(".") else (beside, Path()):
                    module = Path(start, *parts[:length]).as_posix()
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
