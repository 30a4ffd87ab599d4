"""The contents of `course.toml`."""

import re
import tomllib
import unicodedata
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from grader.errors import CourseError, did_you_mean
from grader.files import decode_text, printable
from grader.parts import PartPath

COURSE_FORMAT = 1

Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Positive = 2.0  # For each check; raised where the reference itself is slow.
    load_seconds: Positive = 10.0  # For a file's top-level statements together.
    memory_mb: Annotated[int, Meta(ge=128)] = 1024  # On top of the imported libraries.
    file_mb: Annotated[int, Meta(ge=1)] = 64


class Unit(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    topics: list[str]


class AssignmentSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An assignment as its table in `course.toml` has it."""

    title: str = ""
    topics: list[str] = []
    quizzes: list[str] = []  # Each a topic id, or `topic/question`.
    points: Decimal | None = None  # Scales all tasks and questions to this total.
    data: list[str] = []  # Patterns under `data/`, besides the files that the reference opens.
    follow_through: bool = True
    limits: Limits | None = None
    # A time without an offset is in the course's time zone.
    opens: datetime | None = None
    deadline: datetime | None = None
    closes: datetime | None = None
    grace_minutes: Annotated[int, Meta(ge=0)] = 0
    late_percent_per_day: Decimal = Decimal(0)
    late_percent_max: Decimal = Decimal(100)
    max_attempts: Annotated[int, Meta(ge=1)] | None = None
    attempt: Literal["last", "best"] = "last"
    weight: Decimal = Decimal(1)

    def __post_init__(self) -> None:
        for field in ("points", "late_percent_per_day", "late_percent_max", "weight"):
            number = getattr(self, field)
            if number is not None and not (number.is_finite() and number >= 0):
                raise ValueError(f"`{field}` must be a number, 0 or more")


class Assignment(AssignmentSettings, frozen=True, kw_only=True):
    """An assignment as `Course.assignment` resolves it: it has a title and limits, and its times have zones."""

    name: str
    limits: Limits = Limits()

    @property
    def quiz_entries(self) -> list[PartPath]:
        return [PartPath.parse(entry) for entry in self.quizzes]

    @property
    def quiz_topics(self) -> set[str]:
        return {entry.topic for entry in self.quiz_entries}


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = COURSE_FORMAT
    id: str = ""  # Tells this course from others in learners' progress, whatever its title and folder.
    title: str = "Course"
    timezone: str | None = None
    server: str | None = None  # Where `grader submit` sends work.
    libraries: list[str] = []  # Modules that students may rely on, besides those the solutions import.
    limits: Limits = Limits()
    units: list[Unit] = []
    prerequisites: dict[str, list[str]] = {}
    assignments: dict[str, AssignmentSettings] = {}


class ConfigFile:
    """Reads `course.toml`, and locates faults in it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _text(self) -> str:
        return decode_text(self.path.read_bytes()) or ""

    def read(self) -> Config:
        try:
            tables = tomllib.loads(self._text, parse_float=float)
        except tomllib.TOMLDecodeError as error:
            raise self._syntax_fault(error) from None
        version = tables.get("format", COURSE_FORMAT)
        if isinstance(version, int) and version != COURSE_FORMAT:
            raise self.fault(f"this grader reads format {COURSE_FORMAT}. Upgrade the grader.", "format")
        assignments = tables.get("assignments")
        if isinstance(assignments, dict):
            tables["assignments"] = {
                name: self._assignment(name, table, tables.get("limits"))
                for name, table in assignments.items()
            }
        return self._convert(tables, Config)  # type: ignore[no-any-return]

    def fault(self, message: str, *words: str) -> CourseError:
        """An error at the line found by looking for each word in turn."""
        position = None
        for word in words:
            found = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(word)}(?![\w-])", re.M).search(
                self._text, position or 0
            )
            position = found.start() if found else position
        line = None if position is None else self._text.count("\n", 0, position) + 1
        return CourseError(self.path, line, message)

    def _syntax_fault(self, error: tomllib.TOMLDecodeError) -> CourseError:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        remedy = 'Each setting is written name = value, with text in "straight quotes".'
        if place is None:
            return CourseError(self.path, None, f"{error}. {remedy}")
        line = self._text.split("\n")[int(place[1]) - 1]
        # Text pasted from a document or a web page looks right, so the character is named.
        culprit = line[int(place[2]) - 1 :][:1]
        if not culprit.isascii() and not culprit.isalpha():
            name = unicodedata.name(culprit, "special character").lower()
            remedy = f"Column {place[2]} is a {name}: type it again. {remedy}"
        problem = str(error)[: place.start()]
        return CourseError(self.path, int(place[1]), f"{problem} in `{printable(line, 80)}`. {remedy}")

    def _assignment(self, name: str, table: Any, course_limits: Any) -> Any:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise self.fault("name an assignment with letters, digits, _ and - only.", name)
        if isinstance(table, dict):
            for key in ("opens", "deadline", "closes"):
                if type(table.get(key)) is date:
                    raise self.fault(f"{key} needs a time of day, as in {table[key]}T23:59:59.", name, key)
            if table.get("attempt", "last") not in ("last", "best"):
                raise self.fault('attempt is "last" or "best", in lower case.', name, "attempt")
            table = dict(table)
            if isinstance(course_limits, dict) and isinstance(table.get("limits"), dict):
                table["limits"] = course_limits | table["limits"]
        return self._convert(table, AssignmentSettings, name)

    def _convert(self, table: Any, kind: type, *within: str) -> Any:
        try:
            return msgspec.convert(table, kind)
        except msgspec.ValidationError as error:
            problem, _, where = str(error).partition(" - at ")
            words = [*within, *re.findall(r"\.(\w+)", where)]
            if unknown := re.search(r"unknown field `(.+?)`", problem):
                known = [
                    name
                    for table in (Config, AssignmentSettings, Limits, Unit)
                    for name in table.__struct_fields__
                ]
                remedy = (
                    did_you_mean(unknown[1], set(known) - {unknown[1]})
                    or " Remove it, or move it to its table."
                )
                raise self.fault(
                    f"there is no setting {unknown[1]} here.{remedy}", *words, unknown[1]
                ) from None
            raise self.fault(
                f"{'.'.join(words)}: {problem}. See the settings in docs/reference.md.",
                *words,
                *re.findall(r"^`(\w+)` must", problem),
            ) from None
