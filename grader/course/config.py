"""The contents of `course.toml`."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from grader.course.toml_syntax import syntax_fault
from grader.errors import CourseError, GraderError, did_you_mean
from grader.files import decode_text
from grader.parts import PartPath

COURSE_FORMAT = 1

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Days = Annotated[int, Meta(ge=0, le=365)]
TIMES = ("opens", "deadline", "closes")


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    cpu_seconds: Positive = 2.0  # For each check; raised where the reference itself is slow.
    load_seconds: Positive = 10.0  # For a file's top-level statements together.
    memory_mb: Annotated[int, Meta(ge=128)] = 1024  # On top of the imported libraries.
    file_mb: Annotated[int, Meta(ge=1)] = 64


class Unit(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    topics: list[str]


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    slip_days: Days = 0  # Each student's, for the whole term.
    letters: dict[str, Decimal] = {}  # The lowest percentage that earns each letter.
    # Each gives some categories other weights. A student's total is by whichever gives them the most.
    other_weights: list[dict[str, Decimal]] = []


class Category(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str = ""
    weight: Decimal
    drop_lowest: Annotated[int, Meta(ge=0)] = 0
    extra_credit: bool = False  # Its weight comes on top of the other categories'.

    def __post_init__(self) -> None:
        _require_amounts(self, "weight")


class SectionTimes(Struct, frozen=True, forbid_unknown_fields=True):
    """Those of an assignment's times that differ for one section."""

    opens: datetime | None = None
    deadline: datetime | None = None
    closes: datetime | None = None


class AssignmentSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An assignment as its table in `course.toml` has it."""

    title: str = ""
    topics: list[str] = []
    quizzes: list[str] = []  # Each a topic id, or `topic/question`.
    offline: bool = False  # Such as a paper exam. Nothing is handed in, and staff give the scores.
    points: Decimal | None = None  # Scales all tasks and questions to this total.
    data: list[str] = []  # Patterns under `data/`, besides the files that the reference opens.
    follow_through: bool = True
    shortcuts: bool = True  # Whether to leave out and share notebooks' cells, and batch scripts' calls.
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
    regrade_days: Annotated[int, Meta(ge=0, le=3650)] = 7  # From release, to ask for a regrade.
    weight: Decimal = Decimal(1)  # Within its category, if the course has categories.
    category: str | None = None
    extra_credit: bool = False
    max_slip_days: Days | None = None
    sections: dict[str, SectionTimes] = {}
    minutes: Annotated[float, Meta(gt=0, le=100_000)] | None = None  # Of a timed sitting on the server.
    teams: Literal["roster", "students"] | None = None  # Who says which students work together.
    team_size: Annotated[int, Meta(ge=2)] | None = None  # The most that students may form.

    def __post_init__(self) -> None:
        _require_amounts(self, "points", "late_percent_per_day", "late_percent_max", "weight")
        if self.offline and not self.points:
            raise ValueError("an `offline` assignment needs `points`, which its scores are out of")
        if self.offline and (self.topics or self.quizzes or self.minutes or self.late_percent_per_day):
            raise ValueError(
                "nothing is handed in `offline`, so remove `topics`, `quizzes`, `minutes` and any late penalty"
            )
        if (self.teams == "students") != (self.team_size is not None):
            raise ValueError('`team_size` must be given with teams = "students", and only then')
        if self.teams and self.minutes:  # Whoever started last would have been told the questions.
            raise ValueError(
                "`minutes` does not go with `teams`, since each student sits alone. Remove `teams`, or give "
                "the teams `opens` and `closes` in place of `minutes`"
            )

    @property
    def takes_slip_days(self) -> bool:
        """No slip day is spent on an assignment where lateness costs nothing."""
        return bool(self.late_percent_per_day and self.late_percent_max) and self.max_slip_days != 0

    @property
    def hides_quiz_marks(self) -> bool:
        """True where marks shown before release would give the keys away: endless attempts find each by
        elimination, and other students may sit a timed paper later."""
        return bool(self.quizzes) and (self.max_attempts is None or self.minutes is not None)


def _require_amounts(table: Struct, *fields: str) -> None:
    for field in fields:
        number = getattr(table, field)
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

    def require_work(self) -> None:
        """Raises for an offline assignment, which has no work to hand out or grade."""
        if self.offline:
            raise GraderError(
                f"{self.name} is offline, so it has no work to hand out or grade. Read in its scores with: "
                f"grader adjust scores {self.name} FILE"
            )

    def for_sections(self, names: Iterable[str]) -> "Assignment":
        """With a section's times. Whoever is in several has those of the one that is due last."""
        options = [
            replace(self, **{key: time for key, time in asdict(self.sections[name]).items() if time})
            for name in names
        ]
        return max(options, key=_due_order, default=self)


def _due_order(assignment: Assignment) -> float:
    due = assignment.deadline or assignment.closes
    return due.timestamp() if due else float("inf")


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
    term: Term = Term()
    categories: dict[str, Category] = {}
    assignments: dict[str, AssignmentSettings] = {}

    @property
    def weightings(self) -> list[dict[str, Category]]:
        """The categories as they are written, and then with each of the term's other weights."""
        return [
            {
                name: replace(each, weight=other.get(name, each.weight))
                for name, each in self.categories.items()
            }
            for other in [{}, *self.term.other_weights]
        ]


def _tables(table: dict[str, Any], key: str) -> dict[str, Any]:
    """Anything but a table is left for the conversion to refuse."""
    found = table.get(key)
    return found if isinstance(found, dict) else {}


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
            raise syntax_fault(self.path, self._text, error) from None
        version = tables.get("format", COURSE_FORMAT)
        if isinstance(version, int) and version != COURSE_FORMAT:
            raise self.fault(f"this grader reads format {COURSE_FORMAT}. Upgrade the grader.", "format")
        assignments = tables.get("assignments")
        if isinstance(assignments, dict):
            tables["assignments"] = {
                name: self._assignment(name, table, tables.get("limits"))
                for name, table in assignments.items()
            }
        # An error from within a table of tables would not say which of them it is in.
        for name, table in _tables(tables, "categories").items():
            self._convert(table, Category, "categories", name)
        self._check_letters(_tables(_tables(tables, "term"), "letters"))
        config: Config = self._convert(tables, Config)
        self._check_categories(config)
        return config

    def fault(self, message: str, *words: str) -> CourseError:
        """An error at the line found by looking for each word in turn."""
        # An assignment's name may also be a category's or a topic's, so the search starts at its heading.
        heading = words and re.search(
            rf"""^[ \t]*\[ *assignments\.["']?{re.escape(words[0])}["']? *[].]""", self._text, re.M
        )
        position = heading.start() if heading else None
        for word in words:
            found = re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(word)}(?![\w-])", re.M).search(
                self._text, position or 0
            )
            position = found.start() if found else position
        line = None if position is None else self._text.count("\n", 0, position) + 1
        return CourseError(self.path, line, message)

    def _assignment(self, name: str, table: Any, course_limits: Any) -> Any:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise self.fault("name an assignment with letters, digits, _ and - only.", name)
        if isinstance(table, dict):
            self._require_times_of_day(table, name)
            self._check_sections(_tables(table, "sections"), name)
            if table.get("attempt", "last") not in ("last", "best"):
                raise self.fault('attempt is "last" or "best", in lower case.', name, "attempt")
            table = dict(table)
            if isinstance(course_limits, dict) and isinstance(table.get("limits"), dict):
                table["limits"] = course_limits | table["limits"]
        return self._convert(table, AssignmentSettings, name)

    def _require_times_of_day(self, table: dict[str, Any], *within: str) -> None:
        for key in TIMES:
            if type(table.get(key)) is date:
                raise self.fault(f"{key} needs a time of day, as in {table[key]}T23:59:59.", *within, key)

    def _check_sections(self, sections: dict[str, Any], assignment: str) -> None:
        seen = {""}
        for name, table in sections.items():
            place = (assignment, "sections", name)
            if not isinstance(table, dict):
                example = f'[assignments.{assignment}.sections."{name}"]'
                raise self.fault(f"give a section's opens, deadline or closes under {example}.", *place)
            if (folded := " ".join(name.casefold().split())) in seen:
                raise self.fault(f'the section "{name}" needs a name of its own.', *place)
            seen.add(folded)
            self._require_times_of_day(table, *place)
            self._convert(table, SectionTimes, *place)

    def _check_letters(self, letters: dict[str, Any]) -> None:
        for letter, lowest in letters.items():
            if type(lowest) not in (int, float) or not 0 <= lowest <= 1000:
                example = 'Give its lowest percentage, as in "B+" = 87.'
                raise self.fault(f"the letter {letter} has no percentage. {example}", "letters", letter)
            if (first := next(each for each in letters if letters[each] == lowest)) != letter:
                raise self.fault(f"{first} and {letter} both start at {lowest}.", "letters", letter)
        if letters and min(letters.values()) > 0:
            raise self.fault(f"no letter is for less than {min(letters.values())}. Add F = 0.", "letters")

    def _check_categories(self, config: Config) -> None:
        categories = config.categories
        for name, each in config.assignments.items():
            if each.category is not None and each.category not in categories:
                remedy = did_you_mean(each.category, categories) or f" Add [categories.{each.category}]."
                raise self.fault(f"there is no category {each.category}.{remedy}", name, "category")
        for name, weight in (item for other in config.term.other_weights for item in other.items()):
            if name not in categories:
                raise self.fault(
                    f"there is no category {name}.{did_you_mean(name, categories)}", "other_weights"
                )
            if not (weight.is_finite() and weight >= 0):
                raise self.fault(f"the weight of {name} must be a number, 0 or more.", "other_weights")
        for number, weighting in enumerate(config.weightings):
            if weighting and not any(each.weight and not each.extra_credit for each in weighting.values()):
                place = "other_weights" if number else "categories"
                raise self.fault("give a weight above 0 to a category that is not extra credit.", place)

    def _convert(self, table: Any, kind: type, *within: str) -> Any:
        try:
            return msgspec.convert(table, kind)
        except msgspec.ValidationError as error:
            problem, _, where = str(error).partition(" - at ")
            words = [*within, *re.findall(r"\.(\w+)", where)]
            if unknown := re.search(r"unknown field `(.+?)`", problem):
                known = [
                    name
                    for table in (Config, AssignmentSettings, Limits, Unit, Term, Category)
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
