"""What the gradebook holds, as plain records."""

import re
import sys
from datetime import datetime
from fractions import Fraction
from hashlib import sha256
from importlib.util import find_spec
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.lms_facts import LmsFacts, facts_of
from grader.intake.tables import tidy
from grader.records import Note, PublicScore, Result, Sandbox, Status, Submission

GRADEBOOK_FILE = "gradebook.sqlite"
WHOLE_COURSE = ""  # In place of an assignment's name.


class ResultSummary(Struct, frozen=True, kw_only=True):
    """As much of a result as policy and summaries need, so that a class is read without unpacking it all."""

    status: Status
    score: Fraction | None
    max_score: Fraction
    written: dict[str, Fraction] = {}
    unmarked: dict[str, Fraction] = {}
    answer_keys: dict[str, str] = {}  # Of the parts in `unmarked`.
    problem: str = ""
    staff_notes: list[Note] = []
    sandbox: Sandbox | None = None
    conditions: dict[str, str] = {}  # The checks, data, limits and libraries that it was graded with.
    absent_libraries: list[str] = []  # Those that the work imports and the machine then lacked.
    digest: str = ""  # Of the whole result.
    unexplained: list[str] = []  # The `Unexplained.code` of each failure that still waits for its search.
    public_scores: list[tuple[str, str, PublicScore]] = []  # With the part's id and a heading.

    @classmethod
    def for_policy(cls, result: Result) -> "ResultSummary":
        """Only the fields that a grade is worked out from."""
        return cls(
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            written=result.written,
            unmarked=result.unmarked,
            answer_keys={part.id: part.written.key for part in result.parts if part.written},
        )


class Attempt(Struct, frozen=True, kw_only=True):
    id: int
    assignment: str
    student: str
    team: int | None = None  # The team that owns the work; None if the student alone does.
    sender: str = ""  # The name of the member who uploaded a team's work.
    name: str = ""  # As the download gave it, or else the latest roster that had the student.
    digest: str  # Of the work: see `digest_of`.
    arrival: int  # Orders one student's attempts where times cannot.
    submitted_at: datetime | None = None
    marked_late: bool = False
    label: str = ""  # Its name in the download.
    address: str | None = None  # Where an LMS wants the feedback.
    uploaded: bool = False  # It came through the server, not in a download.
    draw: int = 0  # Its set of scored inputs, which every regrade repeats.
    outcome: ResultSummary | None = None  # None while it waits.
    error: str | None = None  # Why the latest grading failed. `outcome` may be from an earlier one.

    def reasons_to_grade(self, conditions: dict[str, str], *, sandbox: bool = True) -> list[str]:
        """Why the stored result will not do; empty when it will."""
        if self.outcome is None:
            return ["new work"]
        reasons = changed_conditions(self.outcome.conditions, conditions)
        reasons += [
            f"{name} is now installed" for name in self.outcome.absent_libraries if is_installed(name)
        ]
        if sandbox and self.outcome.sandbox == "none":
            reasons.append("graded unconfined before")
        if self.error is not None:
            reasons.append("the grader failed before")
        return reasons


# The kinds that policy reads. The others are history only.
Decision = Literal[
    "extension", "override", "excuse", "comment", "time", "count", "drop", "settle", "give", "accommodation",
    "sitting",
]  # fmt: skip
# Marking has tables of its own, so these only tell what happened.
MarkingKind = Literal["mark", "marks", "rubric", "share", "request", "reply"]


class Change(Struct, frozen=True, kw_only=True):
    """One line of the log. Lines are never altered: a later one of the kind `undo` withdraws a decision."""

    kind: Decision | MarkingKind | Literal["undo", "release", "reveal", "roster", "grading", "team"]
    assignment: str
    who: str
    student: str | None = None  # None for a group or the whole class.
    part: str | None = None  # A part's id, or the heading that is settled; None for the whole assignment.
    behaviour: str | None = None  # With `part`, a group of like wrong answers.
    members: list[int] = []  # The group's attempts at the time: editing the checks renames every behaviour.
    # For the kind `team`, `members` are the attempts that came or went, and `attempt` marks a founder's work.
    attempt: int | None = None  # The one that is to count, was marked, is given a time, or that `give` made.
    newest_attempt: int | None = None  # When the decision was made, to notice later work.
    score: Fraction | None = None
    out_of: Fraction | None = None  # What `score` was a share of.
    settles: list[str] = []  # Each a `doubt_key`, or the `key` of unmatched work.
    time: datetime | None = None  # The new deadline, or the time of submission.
    reason: str = ""  # For staff.
    comment: str = ""  # For the student.
    undoes: int | None = None
    disclosed: bool | None = None  # Whether a release or reveal begins or ends.
    shown_draw: int | None = None  # The highest draw whose scored inputs it let students see.
    # The team that the decision is for. In a line of the kind `team`, the student's new one.
    team: str = ""
    # The gradebook sets these.
    together: int | None = None  # The first line of a team's decision, which has one for each member.
    id: int = 0
    at: datetime | None = None

    @property
    def precedence(self) -> tuple[bool, int]:
        """Of two decisions on the same thing, a member's own beats the team's, and else the later wins."""
        return not self.team, self.together or self.id


class Arrival(Struct, frozen=True):
    """One attempt in a download."""

    submission: Submission
    name: str = ""
    address: str | None = None
    label: str = ""
    disputed_time: datetime | None = None  # What a sheet gave, though the LMS's own lateness contradicts it.
    team: str = ""  # The name of the team that handed it in.


class DownloadRecord(Struct, frozen=True):
    source: str = ""  # Which LMS made it.
    notices: list[str] = []  # Other things that staff should look at.
    anonymous: bool = False  # The LMS hid who the students are, so its ids are on no roster.
    students: int = 0  # How many it has work of.
    later_notices: list[str] = []  # Of the latest run, which may have added only a few files.

    @property
    def facts(self) -> LmsFacts:
        return facts_of(self.source)

    def after(self, earlier: "DownloadRecord | None") -> "DownloadRecord":
        """The record to keep. A few files that came by email add to the class's download, and do not replace it."""
        is_addition = (
            earlier
            and not self.facts.is_lms
            and (earlier.facts.is_lms or 2 * self.students <= earlier.students)
        )
        return replace(earlier, later_notices=self.notices) if earlier and is_addition else self


class StoredUnmatched(Struct, frozen=True, kw_only=True):
    """Work that counts for nobody until staff say whose it is."""

    id: int
    assignment: str
    label: str  # Its name in the download.
    digest: str | None  # None where grader 0.1.0 listed it without keeping its files.
    text: str  # Why it is nobody's, in a sentence for staff.
    submitted_at: datetime | None
    marked_late: bool
    address: str | None
    draw: int

    @property
    def key(self) -> str:
        return str(self.id)

    def __str__(self) -> str:
        return f"{self.text} Settle it with: grader adjust give or dismiss"


class Placement(Struct, frozen=True):
    """Where a roster puts a student, in its own words."""

    section: str = ""
    group: str = ""

    def is_in(self, section: str) -> bool:
        """Canvas writes several as `A and B`, and a name may hold those words too, so the cell is not split.

        Moodle has no sections, and uses groups for them.
        """
        name = re.escape(tidy(section).casefold())
        listed = rf"(?:^|[,;] ?| and ){name}(?:$|[,;]| and )"
        return bool(name and re.search(listed, (self.section or self.group).casefold()))


class Sheet(Struct, frozen=True):
    """The instructor's own roster file, byte for byte."""

    file_name: str
    content: bytes


def changed_conditions(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return [f"{name} changed" for name in {**now, **before} if before.get(name) != now.get(name)]


def is_installed(library: str) -> bool:
    """Looks without importing, because the name comes from a student's code."""
    return library.isidentifier() and (library in sys.modules or find_spec(library) is not None)


def digest_of(submission: Submission) -> str:
    """Equal for equal work, whoever handed it in and whenever."""
    digest = sha256(ascii(submission.problem).encode())
    for name, content in sorted(submission.files.items()):
        digest.update(f"{name!a}:{len(content)}:".encode())
        digest.update(content)
    return digest.hexdigest()
