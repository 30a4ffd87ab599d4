"""What goes into grading and what comes out. Every report, export and stored grade is made from these."""

from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, field
from msgspec.structs import asdict, replace

from grader.charts import Chart
from grader.parts import Part

JSON_FORMAT = 1

Status = Literal["graded", "missing", "unreadable", "grader_error"]
PartStatus = Literal[
    "passed",
    "partial",
    "failed",
    "not_attempted",
    "not_checked",  # In a handout, no public example decides it.
    "unclear",  # The answer can be read in two ways.
    "unmarked",  # It waits for a person.
    "grader_error",
]
Sandbox = Literal["landlock", "user", "none"]


class Submission(Struct, frozen=True, kw_only=True):
    """One student's files, on their way to be graded."""

    student: str  # Opaque text.
    files: dict[str, bytes]  # By relative path, with `/` between folders.
    problem: str | None = None  # Why intake could not read it.
    submitted_at: datetime | None = None
    marked_late: bool = False  # For an LMS that says "late" but gives no time.
    draw: int = 0  # Which set of scored inputs to use. Work that comes after a release gets a later one.
    search: "Search | None" = None  # With it, nothing is graded: the judge looks for causes instead.
    only_runs: bool = False  # Nothing is graded: its first file is run, for the result's `outputs`.


class Place(Struct, frozen=True):
    """A line of the student's code."""

    file: str
    line: int
    cell: int | None = None  # In a notebook, counted from 1; `line` is then within the cell.
    code: str = ""

    def __str__(self) -> str:
        return f"{self.file}, " + (f"cell {self.cell}, " if self.cell else "") + f"line {self.line}"


class Note(Struct, frozen=True):
    """Something that was repaired, chosen or noticed on the way."""

    # `repair` and `advice` are for the student too. The others are for staff only: `attention` needs a
    # person's decision. The rest name what cost points other than a wrong answer, in texts that are equal
    # for equal causes, so that they can be counted across the class.
    kind: Literal[
        "repair",
        "advice",
        "attention",
        "missing_library",
        "missing_download",
        "missing_file",
        "refused",
        "limit",
    ]
    text: str
    place: Place | None = None
    part: str | None = None  # The id of the one part that it concerns. Setting that part's points settles it.

    @property
    def staff_only(self) -> bool:
        return self.kind not in ("repair", "advice")


class Example(Struct, frozen=True, kw_only=True):
    """One failing call. All of it is plain text, and any of it may be empty."""

    call: str  # Python that can be pasted.
    got: str
    expected: str
    explanation: str
    unique: bool = True  # False when `expected` is only one of the right answers.
    gives_cause: bool = False  # Whether `explanation` says what to mend, so that no line is searched for.
    printed: str = ""
    place: Place | None = None
    chart: Chart | None = None


class Finding(Struct, frozen=True, kw_only=True):
    """What a search has shown. It holds none of the code's text, so it serves all who wrote the same code."""

    kind: str  # The sort of slip: a key of `search.causes.SLIPS`.
    key: str  # Equal for wrong answers to a task that the same change mends.
    # `one` change mends the code, or `all` of a few, or `either` of them; or the slip lies `among` several lines.
    relation: Literal["one", "all", "either", "among"] = "one"
    nodes: list[int] = []  # Where, by number in the syntax tree of the code that was searched.
    other_kinds: list[str] = []  # Of the other changes, for `all` and `either`.
    helper: str = ""  # The other task that is at fault.
    mended_first: list[str] = []  # Failed tasks that the reference stood in for, besides follow-through.


class Cause(Struct, frozen=True, kw_only=True):
    """Where a wrong answer comes from, as runs of the student's code have shown."""

    text: str
    places: list[Place]
    finding: Finding | None = None  # Staff only.
    edit: str = ""  # The mended lines. Only practice asks for them.


class Unexplained(Struct, frozen=True):
    """Marks a failure whose cause has not been searched for yet."""

    file: str
    code: str  # A digest, equal for code that differs only in layout, comments and local names.
    places: list[tuple[int, Place]]  # Each with the number of the first of a run of nodes that stand there.


class PublicScore(Struct, frozen=True):
    """A model's score on the share of the private data that the leaderboard uses, and the grade does not."""

    value: float
    lower_is_better: bool


class CheckResult(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    status: Literal["passed", "partial", "failed", "withheld", "not_run", "grader_error"]
    score: Fraction
    max_score: Fraction
    problem: str = ""  # A sentence that gives nothing away.
    evidence: Example | None = None  # From the scored inputs: staff only.
    public_score: PublicScore | None = None


class Written(Struct, frozen=True, kw_only=True):
    """What grading found for a person to mark."""

    key: str  # Equal for answers in which a marker would see the same. Marks are kept under it.
    blank: bool = False  # Never in doubt.
    doubt: str = ""  # Why the answer may be elsewhere, for the marker. Empty if it was surely found.
    file: str = ""  # The one that holds it.
    has_figure: bool = False  # So its text is not all that is marked.


class PartResult(Part, frozen=True, kw_only=True):
    """One record for every kind of part. Each kind fills the fields that it has."""

    status: PartStatus
    score: Fraction = Fraction(0)
    mistake: str | None = None
    feedback: str = ""  # The mistake's text, or else what is known of the cause. In a quiz it is Markdown.

    # Of code.
    place: Place | None = None
    example: Example | None = None  # From open inputs: safe to show.
    follow_through: list[str] = field(default_factory=list)  # Helpers that the reference answered for.
    checks: list[CheckResult] = field(default_factory=list)
    behaviour: str | None = None  # Equal for wrong answers that behave alike: staff only.
    is_nameable: bool = False  # Whether a mistake that behaves like this would be recognised.
    cause: Cause | None = None
    unexplained: Unexplained | None = None  # Staff only.

    # Of an answer in words or numbers.
    prompt: str = ""  # Markdown.
    chart: Chart | None = None
    answer: str = ""  # As typed: plain text.
    key: str = ""  # Markdown. Staff only until released, like the explanation.
    explanation: str = ""

    written: Written | None = None  # Of a part that is `unmarked`.

    @classmethod
    def of(cls, part: Part, status: PartStatus, **fields: Any) -> "PartResult":
        return cls(**asdict(part), status=status, **fields)

    @property
    def group(self) -> str | None:
        """Equal for wrong answers that one change mends or, where none is known, that behave alike."""
        finding = self.cause and self.cause.finding
        return blake2b(finding.key.encode(), digest_size=6).hexdigest() if finding else self.behaviour


class Search(Struct, frozen=True, kw_only=True):
    """Asks for the causes of a graded submission's unexplained failures."""

    parts: list[PartResult]
    codes: list[str]  # Of those to search. Others' searches may answer for the rest.
    shows_edits: bool = False


class CellOutput(Struct, frozen=True, kw_only=True):
    """What a cell or a script showed when it was run for its author."""

    cell: int | None  # As in a Place.
    printed: str = ""
    figures: list[bytes] = []  # PNG.
    is_cut: bool = False  # It showed more than is kept.
    error: str = ""
    place: Place | None = None  # Of the error.
    ends_run: bool = False  # The cells after it were not run.


class Result(Struct, frozen=True, kw_only=True):
    student: str
    status: Status
    score: Fraction | None  # None unless graded.
    max_score: Fraction
    parts: list[PartResult] = []
    problem: str = ""  # Why it is not graded.
    files: dict[str, str] = {}  # The file that was graded, by topic.
    used: list[str] = []  # Every file of the submission that was graded, imported or opened.
    notes: list[Note] = []
    unchecked: Fraction = Fraction(0)  # Points that a handout's public examples cannot decide.
    sandbox: Sandbox | None = None  # None when no code ran.
    outputs: list[CellOutput] = []  # For a submission that `only_runs`.

    @property
    def tasks(self) -> list[PartResult]:
        return [part for part in self.parts if not part.in_quiz]

    @property
    def questions(self) -> list[PartResult]:
        return [part for part in self.parts if part.in_quiz]

    @property
    def written(self) -> dict[str, Fraction]:
        """What each written question is worth, by its id, whether or not there is an answer to mark."""
        return {part.id: part.max_score for part in self.parts if part.needs_a_person and part.max_score}

    @property
    def public_scores(self) -> list[tuple[str, str, PublicScore]]:
        """Each with its part's id and a heading. One that the reference helped to reach is left out."""
        return [
            (part.id, f"{part.title}: {check.title}", check.public_score)
            for part in self.parts
            for check in part.checks
            if check.public_score and not part.follow_through
        ]

    @property
    def unmarked(self) -> dict[str, Fraction]:
        """The points that wait for a person, by the part's id. They are in `max_score`, but not in `score`."""
        return {
            part.id: part.max_score for part in self.parts if part.status == "unmarked" and part.max_score
        }


def for_student(result: Result) -> Result:
    """The result without anything that came from scored inputs or is meant for staff."""

    def stripped(part: PartResult) -> PartResult:
        checks = [replace(check, evidence=None) for check in part.checks]
        cause = part.cause and replace(part.cause, finding=None, edit="")
        return replace(
            part, behaviour=None, cause=cause, unexplained=None, checks=checks, key="", explanation=""
        )

    return replace(
        result,
        parts=[stripped(part) for part in result.parts],
        notes=[note for note in result.notes if not note.staff_only],
        used=[],  # Which files the code opens can depend on the scored inputs.
    )


Record = TypeVar("Record")
# A class has few distinct scores, and parsing a fraction is slow.
_rebuild: Callable[[Any, Any], Any] = lru_cache(maxsize=1024)(lambda kind, value: kind(value))


def pack(record: object) -> bytes:
    """A record as bytes, with points kept exact, for storage and for other processes."""
    return msgspec.msgpack.encode(record, enc_hook=str)


def unpack(content: bytes, kind: type[Record]) -> Record:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_rebuild)


def to_json(record: object) -> bytes:
    """A record as users' programs read it, with points as ordinary numbers."""
    return msgspec.json.encode(record, enc_hook=float)


def documented_fields(result: Result) -> dict[str, Any]:
    """A result in the shape of a line of `results.jsonl`, which lists a quiz's parts apart."""
    fields = {"format": JSON_FORMAT, **asdict(result), "tasks": result.tasks, "questions": result.questions}
    del fields["parts"], fields["outputs"]
    return fields


def format_points(points: Fraction) -> str:
    """Points for people: at most two decimals, and no trailing zeros."""
    if points == (whole := int(points)):  # Rounding a fraction is slow, and most points are whole.
        return str(whole)
    return f"{float(round(points, 2)):.2f}".rstrip("0").rstrip(".")
