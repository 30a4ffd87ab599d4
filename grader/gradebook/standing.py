"""Where one student stands in one assignment once policy is applied. Derived on each read, never stored."""

from datetime import datetime
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.records import Result, Status, for_student

StandingStatus = Status | Literal["excused", "waiting", "held"]


def shown_to_student(result: Result, *, reveal: bool) -> Result:
    """`reveal` keeps scored inputs and quiz keys, but never what is addressed to staff."""
    shown = for_student(result)
    if reveal:
        shown = replace(result, notes=shown.notes)
    # The cause of a grader error may quote the course's own code.
    return replace(shown, problem="") if result.status == "grader_error" else shown


class Standing(Struct, frozen=True, kw_only=True):
    """All of it may be shown to the student, except the last three fields: see `without_doubts`."""

    student: str
    name: str = ""
    status: StandingStatus  # An override makes it `graded`, whatever was handed in.
    score: Fraction | None  # The grade. None unless graded.
    max_score: Fraction
    raw_score: Fraction | None = None  # What the checks gave the attempt that counts.

    attempt: int | None = None  # The gradebook's id of the attempt that counts.
    attempt_number: int = 0  # Its place among the student's attempts, from 1.
    attempts: int = 0

    submitted_at: datetime | None = None
    marked_late: bool = False  # By an LMS that gave no time.
    deadline: datetime | None = None  # This student's own.
    extended: bool = False
    days_late: int = 0
    late_percent: Fraction = Fraction(0)
    penalty: Fraction = Fraction(0)  # Points taken off for lateness.

    overridden: bool = False  # Staff set `score` itself.
    part_scores: dict[str, Fraction] = {}  # Set by staff, by the part's id.
    comments: list[str] = []  # Plain text.
    part_comments: dict[str, list[str]] = {}  # By the part's id.

    held: bool = False  # The grade hangs on an open doubt, so `score` is only the score so far.

    attention: list[str] = []  # What policy has to tell staff.
    remarks: list[str] = []  # Those of `attention` that leave nothing to decide.
    settled: list[tuple[str, str]] = []  # The kind and text of each doubt that staff have settled.

    @property
    def is_set_by_staff(self) -> bool:
        return self.status == "excused" or self.overridden

    def without_doubts(self) -> "Standing":
        return replace(self, attention=[], remarks=[], settled=[])

    def exported(self) -> "Standing":
        """A held grade has no score outside the grader's own pages."""
        return replace(self, status="held", score=None) if self.held else self
