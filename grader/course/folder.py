"""A course folder, or a handout made from one."""

import ast
import importlib
import sys
from contextlib import chdir
from datetime import datetime
from functools import cached_property
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from itertools import pairwise
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import TYPE_CHECKING, Any
from zlib import crc32
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.course.config import TIMES, Assignment, Config, ConfigFile, SectionTimes
from grader.course.locating import course_root
from grader.course.topic import Topic, find_decorator, parse_file, read_topic
from grader.errors import CourseError, GraderError, did_you_mean
from grader.files import BUNDLE
from grader.records import unpack

if TYPE_CHECKING:
    from grader.course.master import Master

# The course's own modules are imported under this prefix, so that two courses can share a process.
MODULE_PREFIX = "grader_course_"
HANDOUT_FILE = ".grader/handout"
PUBLIC_CHECKS = ".grader/reference"  # A handout's stand-in for `reference/`.
_SOURCES = ("solution.py", "solution.ipynb")


class Handout(Struct, frozen=True):
    """What a handout knows in place of `reference/`."""

    assignment: str
    topics: list[Topic]
    stubs: dict[str, str]  # By topic, to tell untouched files and to start again.
    libraries: list[str]
    points: str  # Of the whole assignment, as an exact fraction.
    format: int = 1
    course_id: str = ""  # The same in every handout of one course.
    data: list[str] | None = None  # The course's data files. None in a handout of 0.1.0.
    digests: dict[str, str] = {}  # SHA-256 of those and of the notebooks' files, to tell an edited one.


def open_course(folder: Path | None = None) -> "Course":
    return Course(course_root(folder))


def forget_course_modules() -> None:
    """So that edited checks and quizzes are imported anew."""
    for name in list(sys.modules):
        if name.startswith(MODULE_PREFIX):
            del sys.modules[name]
    importlib.invalidate_caches()


class Course:
    def __init__(self, root: Path, *, origin: Path | None = None) -> None:
        self.root = root
        self.origin = origin or root  # For a private copy, the folder that its author knows.
        self.reference = root / "reference"
        self.withheld_quizzes: frozenset[str] = frozenset()  # Topics that seem to have no questions.
        self._file = ConfigFile(root / "course.toml")
        self._topics: dict[str, Topic] = {}
        self._masters: dict[str, Master] = {}

    @property
    def is_built_in(self) -> bool:
        return self.origin == BUNDLE

    @cached_property
    def config(self) -> Config:
        return self._file.read()

    @cached_property
    def handout(self) -> Handout | None:
        path = self.root / HANDOUT_FILE
        return unpack(path.read_bytes(), Handout) if path.is_file() and not self.reference.is_dir() else None

    @cached_property
    def topic_ids(self) -> list[str]:
        """In teaching order: as the units list them, then the rest by name."""
        if self.handout:
            return [topic.id for topic in self.handout.topics]
        present = sorted({path.parent.name for name in _SOURCES for path in self.reference.glob(f"*/{name}")})
        listed = [topic for unit in self.config.units for topic in unit.topics]
        return list(dict.fromkeys([topic for topic in listed if topic in present] + present))

    def require_reference(self) -> None:
        if self.handout:
            raise GraderError(
                f"{self.root} is a handout, which has no hidden checks. Name the course itself with --course."
            )

    def topic(self, topic_id: str) -> Topic:
        if topic_id not in self.topic_ids:
            remedy = did_you_mean(topic_id, self.topic_ids) or " See them all with: grader list"
            raise GraderError(f"There is no topic {topic_id}.{remedy}")
        if self.handout:
            return self.handout.topics[self.topic_ids.index(topic_id)]
        if topic_id not in self._topics:
            if self.solution_path(topic_id).suffix == ".py":
                self._topics[topic_id] = read_topic(self.reference / topic_id)
            else:
                from grader.course.notebook_topic import read_notebook_topic

                self._topics[topic_id] = read_notebook_topic(self.master(topic_id))
        return self._topics[topic_id]

    def solution_path(self, topic_id: str) -> Path:
        script, notebook = (self.reference / topic_id / name for name in _SOURCES)
        if script.is_file() and notebook.is_file():
            # A notebook without questions is an author's scratch work.
            if b"BEGIN QUESTION" not in notebook.read_bytes():
                return script
            raise CourseError(
                notebook, None, "solution.py is the source of this topic too. Rename one of them."
            )
        return notebook if notebook.is_file() else script

    def master(self, topic_id: str) -> "Master":
        """A notebook topic's source, cell by cell."""
        from grader.course.master import read_master

        if topic_id not in self._masters:
            self._masters[topic_id] = read_master(self.solution_path(topic_id))
        return self._masters[topic_id]

    def checks_path(self, topic_id: str) -> Path:
        """In a handout, the file has only the public checks, and is absent if there are none."""
        return self._modules / topic_id / "checks.py"

    def topic_files(self, topic_id: str) -> dict[str, Path]:
        """What lies beside a topic's notebook, stored downloads included, by its path from there."""
        topic = self.topic(topic_id)
        folder = self.root if self.handout else self.reference / topic_id
        return {name: folder / name for name in sorted({*topic.files, *topic.downloads.values()})}

    @property
    def _modules(self) -> Path:
        return self.root / PUBLIC_CHECKS if self.handout else self.reference

    def question_names(self, topic_id: str) -> list[str]:
        """A topic's quiz questions: the functions of `quiz.py` that are labelled `@question`."""
        path = self.reference / topic_id / "quiz.py"
        body = parse_file(path)[1].body if path.is_file() else []
        return [
            node.name
            for node in body
            if isinstance(node, ast.FunctionDef) and find_decorator(node, "question")
        ]

    def assignment(self, name: str) -> Assignment:
        """An assignment of `course.toml`, or a topic as one."""
        settings = self.config.assignments.get(name)
        if settings is None:
            if name not in self.topic_ids:
                remedy = did_you_mean(name, [*self.config.assignments, *self.topic_ids])
                elsewhere = " See: grader list"
                if self.is_built_in:
                    elsewhere = " This is the built-in course. Name your own with --course."
                raise GraderError(f"There is no assignment or topic {name}.{remedy or elsewhere}")
            return self.assignment_of(name)
        filled: dict[str, Any] = {
            "title": settings.title or name,
            "limits": settings.limits or self.config.limits,
        }
        assignment = Assignment(name=name, **asdict(settings) | filled)
        self._check_contents(assignment)
        sections = {
            section: replace(times, **self._with_zones(times, name, "sections", section))
            for section, times in assignment.sections.items()
        }
        assignment = replace(assignment, sections=sections, **self._with_zones(assignment, name))
        self._check_section_times(assignment)
        return assignment

    def assignment_of(self, topic_id: str) -> Assignment:
        """A topic on its own, as an assignment."""
        title = self.topic(topic_id).title
        return Assignment(name=topic_id, title=title, topics=[topic_id], limits=self.config.limits)

    def check_names(self) -> None:
        """Raises at the first name in `course.toml` that refers to nothing."""
        for unit in self.config.units:
            self._require_topics(unit.topics, "units")
        for topic, earlier in self.config.prerequisites.items():
            self._require_topics([topic, *earlier], "prerequisites")
        for name in self.config.assignments:
            self.assignment(name)
        self.check_syllabus()

    def check_syllabus(self) -> None:
        """Raises where points would count for nothing in the term. Grading goes on despite that."""
        categories, assignments = self.config.categories, self.config.assignments
        for name, each in assignments.items():
            if categories and each.weight and each.category is None:
                raise self._file.fault(
                    f'{name} is in no category. Give it category = "{next(iter(categories))}" (or another), '
                    "or weight = 0 to leave it out of the term.",
                    name,
                )
        for name, category in categories.items():
            members = [each for each in assignments.values() if each.category == name]
            if members and not category.extra_credit and all(each.extra_credit for each in members):
                raise self._file.fault(
                    f"all of {name} is extra credit. Put extra_credit = true in the category itself.",
                    "categories",
                    name,
                )

    def libraries(self, assignment: Assignment) -> list[str]:
        """The modules that students of an assignment may rely on."""
        declared = self.handout.libraries if self.handout else self.config.libraries
        imported = [name for topic in assignment.topics for name in self.topic(topic).libraries]
        return sorted({"numpy", *declared, *imported})

    def load(self, topic_id: str, part: str) -> ModuleType | None:
        """Imports one of a topic's files, such as `mistakes`; None if it has no such file."""
        path = self._modules / topic_id / f"{part}.py"
        if not path.is_file():
            return None
        package = f"{MODULE_PREFIX}{crc32(bytes(self.root)):08x}"
        if package not in sys.modules:
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(self._modules)]
            sys.modules[package] = module_from_spec(spec)
        name = f"{package}.{topic_id}.{part}"
        try:
            if name not in sys.modules:
                with chdir(self.root):  # A solution opens `data/...` as students do.
                    return importlib.import_module(name)
            return importlib.import_module(name)
        except Exception as error:
            raise self.locate(error, path) from error

    def locate(self, error: BaseException, path: Path) -> CourseError:
        """An exception from the course's own code, as an error at the author's line."""
        if isinstance(error, CourseError):
            return error
        if isinstance(error, SyntaxError):
            return CourseError(error.filename or path, error.lineno, f"{error.msg}. Correct the Python.")
        frames = extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(self._modules)]
        remedy = (
            "Install it where you grade." if isinstance(error, ModuleNotFoundError) else "Correct this line."
        )
        file, line = (own[-1].filename, own[-1].lineno) if own else (str(path), None)
        return CourseError(file, line, f"{type(error).__name__}: {error}. {remedy}")

    def _check_contents(self, assignment: Assignment) -> None:
        name = assignment.name
        if not (assignment.topics or assignment.quizzes or assignment.offline):
            remedy = (
                'Give it topics = ["..."] or quizzes = ["..."], or offline = true if staff give its scores.'
            )
            raise self._file.fault(f"{name} is empty. {remedy}", name)
        if len(set(assignment.topics)) < len(assignment.topics):
            raise self._file.fault(f"{name} lists a topic twice. Remove one.", name, "topics")
        self._require_topics(assignment.topics, name)
        if self.handout:
            return
        for entry, (topic, question) in zip(assignment.quizzes, assignment.quiz_entries, strict=True):
            self._require_topics([topic], name)
            known = self.question_names(topic)
            if not known or (question and question not in known):
                remedy = did_you_mean(question, known) or f" Add it to reference/{topic}/quiz.py."
                raise self._file.fault(f"there is no quiz question in {entry}.{remedy}", name, entry)

    def _require_topics(self, topics: list[str], table: str) -> None:
        for topic in topics:
            if topic not in self.topic_ids:
                remedy = did_you_mean(topic, self.topic_ids) or f" Add it with: grader new --topic {topic}"
                raise self._file.fault(f"there is no topic {topic}.{remedy}", table, topic)

    def _check_section_times(self, assignment: Assignment) -> None:
        for section in assignment.sections:
            own = assignment.for_sections([section])
            times = [(key, getattr(own, key)) for key in TIMES if getattr(own, key)]
            for (first, earlier), (second, later) in pairwise(times):
                if later < earlier:
                    raise self._file.fault(
                        f"in section {section}, {second} is before {first}. Give the section both times.",
                        assignment.name,
                        "sections",
                        section,
                    )

    def _with_zones(self, table: Assignment | SectionTimes, *within: str) -> dict[str, datetime | None]:
        return {key: self._with_zone(getattr(table, key), key, *within) for key in TIMES}

    def _with_zone(self, moment: datetime | None, key: str, *within: str) -> datetime | None:
        if moment is None or moment.tzinfo:
            return moment
        if self.config.timezone is None:
            raise self._file.fault(
                f'{key} has no time zone. Put timezone = "Europe/London" (or yours) at the top.',
                *within,
                key,
            )
        try:
            return moment.replace(tzinfo=ZoneInfo(self.config.timezone))
        except (KeyError, ValueError, OSError):
            raise self._file.fault(
                'unknown time zone. Use a name like "America/New_York".', "timezone"
            ) from None
