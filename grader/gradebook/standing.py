"""Where one student stands in one assignment once policy is applied. Derived on each read, never stored."""

from collections.abc import Mapping
from datetime import datetime
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.marks import AppliedMark
from grader.records import PartResult, Result, Status, for_student

StandingStatus = Status | Literal["excused", "waiting", "held", "unmarked"]


def shown_to_student(result: Result, *, reveal: bool) -> Result:
    """`reveal` keeps scored inputs and quiz keys, but never what is addressed to staff."""
    shown = for_student(result)
    if reveal:
        shown = replace(result, notes=shown.notes)
    # The cause of a grader error may quote the course's own code.
    return replace(shown, problem="") if result.status == "grader_error" else shown


def with_marks(result: Result, part_scores: Mapping[str, Fraction]) -> Result:
    """The result with the points that staff have given to its parts, by a mark or an override, for showing."""

    def marked(part: PartResult) -> PartResult:
        if (mark := part_scores.get(part.id)) is None:
            return part
        status = "passed" if mark == part.max_score else "partial" if mark else "failed"
        return replace(part, status=status, score=mark)

    if not (part_scores and any(part.id in part_scores for part in result.parts)):
        return result
    parts = [marked(part) for part in result.parts]
    score = None if result.score is None else sum((part.score for part in parts), Fraction(0))
    return replace(result, parts=parts, score=score)


class Standing(Struct, frozen=True, kw_only=True):
    """All of it may be shown to the student, except the last three fields: see `without_doubts`."""

    student: str
    name: str = ""
    status: StandingStatus  # An override makes it `graded`, whatever was handed in.
    score: Fraction | None  # The grade. None unless graded.
    max_score: Fraction
    raw_score: Fraction | None = None  # What the checks gave the attempt that counts.

    unmarked: dict[str, Fraction] = {}  # The points that await marking, by the part's id.
    score_so_far: Fraction | None = None  # In place of `score` while they do.
    # The grade without the written questions, marked or not. None where there are none.
    checked_score: Fraction | None = None
    checked_max: Fraction | None = None

    attempt: int | None = None  # The gradebook's id of the attempt that counts.
    attempt_number: int = 0  # Its place among the student's attempts, from 1.
    attempts: int = 0
    is_grade: bool = True  # False for what an attempt would earn if it counted, and for its code alone.

    submitted_at: datetime | None = None
    marked_late: bool = False  # By an LMS that gave no time.
    deadline: datetime | None = None  # This student's own.
    extended: bool = False
    days_late: int = 0
    slip_days: int = 0  # Spent here. Each takes a late day out of the penalty.
    late_percent: Fraction = Fraction(0)
    penalty: Fraction = Fraction(0)  # Points taken off for lateness.

    overridden: bool = False  # Staff set `score` itself.
    part_scores: dict[str, Fraction] = {}  # Set by staff with a mark or an override, by the part's id.
    marks: dict[str, AppliedMark] = {}  # Empty in what a student is shown before release.
    comments: list[str] = []  # Plain text.
    part_comments: dict[str, list[str]] = {}  # By the part's id.

    held: bool = False  # The grade hangs on an open doubt, so `score` is only the score so far.

    attention: list[str] = []  # What policy has to tell staff.
    remarks: list[str] = []  # Those of `attention` that leave nothing to decide.
    settled: list[tuple[str, str]] = []  # The kind and text of each doubt that staff have settled.

    @classmethod
    def of(cls, result: Result) -> "Standing":
        """With no policy applied."""
        return cls(
            student=result.student,
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            unmarked=result.unmarked,
        ).until_marked()

    @property
    def is_set_by_staff(self) -> bool:
        return self.status == "excused" or self.overridden

    @property
    def earned(self) -> Fraction | None:
        """The grade, or as much of it as is known while points await marking."""
        return self.score_so_far if self.score is None else self.score

    @property
    def unmarked_points(self) -> Fraction:
        return sum(self.unmarked.values(), Fraction(0))

    def is_overridden(self, part: str) -> bool:
        return part in self.part_scores and (part not in self.marks or self.marks[part].overridden)

    def with_written_parts(
        self,
        written: Mapping[str, Fraction],
        answered: Mapping[str, Fraction],
        marks: Mapping[str, AppliedMark],
    ) -> "Standing":
        """Adds the marks to a score that has its overrides, but no penalty yet. An override beats a mark.

        `written` is the worth of each part that a person marks, and `answered` of those with an answer.
        """
        if self.score is None or not written:
            return self
        overrides = self.part_scores
        points = {part: mark.points for part, mark in marks.items() if part not in overrides}
        return replace(
            self,
            score=sum(points.values(), self.score),
            part_scores=overrides | points,
            marks={
                part: mark if part in points else replace(mark, overridden=True)
                for part, mark in marks.items()
            },
            unmarked={
                part: worth for part, worth in answered.items() if not (part in marks or part in overrides)
            },
            checked_score=self.score - sum(overrides[part] for part in written if part in overrides),
            checked_max=self.max_score - sum(written.values()),
        )

    def until_marked(self) -> "Standing":
        """An unmarked part is never a zero, so there is no grade while a mark can still change it."""
        if self.score is None or not self.unmarked or self.late_percent == 100:
            return replace(self, unmarked={}) if self.unmarked else self
        return replace(self, status="unmarked", score=None, score_so_far=self.score)

    def checked_only(self) -> "Standing":
        """As if the assignment had no written questions. A grade that staff set stays as it is."""
        if self.checked_score is None or not self.checked_max or self.is_set_by_staff:
            return self
        return replace(
            self,
            status="graded",
            score=self.checked_score,
            max_score=self.checked_max,
            unmarked={},
            score_so_far=None,
        )

    def without_doubts(self) -> "Standing":
        return replace(self, attention=[], remarks=[], settled=[])

    def exported(self) -> "Standing":
        """A held grade has no score outside the grader's own pages."""
        if not self.held:
            return self
        return replace(self, status="held", score=None, score_so_far=None, checked_score=None)
