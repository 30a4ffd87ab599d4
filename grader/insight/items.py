"""Item analysis: how hard each task and question was, how well it discriminates, and what looks wrong."""

from array import array
from collections import Counter
from math import sqrt
from statistics import correlation
from typing import NamedTuple, TypeVar

from grader.records import Result

# With fewer students than this, a correlation or a share of the strong ones says nothing.
FEWEST_STUDENTS = 10
FEWEST_STRONG = 5
STRONG_SHARE = 0.27  # The usual upper group of item analysis.

Key = TypeVar("Key")


class PartStatistics(NamedTuple):
    key: str
    name: str
    students: int
    not_attempted: int
    mean_share: float  # Of its points. Low is hard.
    discrimination: float | None  # Its correlation with the score on everything else.


class Suspect(NamedTuple):
    """A check, or a quiz question, that students who do well on the rest fail."""

    key: str
    title: str
    strong_failed: int
    strong: int
    others_failed: int
    others: int
    student: str  # A strong one who failed it.


class _Column:
    """One part's or one check's outcomes, a few bytes for each student."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.rows = array("I")
        self.shares = array("f")
        self.rests = array("f")  # The score on everything else.

    def add(self, row: int, share: float, rest: float) -> None:
        self.rows.append(row)
        self.shares.append(share)
        self.rests.append(round(rest, 6))


class ItemAnalysis:
    """Uses the checks' own scores, before lateness and overrides, of graded work only."""

    def __init__(self) -> None:
        self._students: list[str] = []
        self._parts: dict[str, _Column] = {}
        self._checks: dict[tuple[str, str], _Column] = {}
        self._not_attempted: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        if result.score is None:
            return
        row = len(self._students)
        self._students.append(result.student)
        total = float(result.score)
        for part in result.parts:
            key, score = part.id, float(part.score)
            share = score / float(part.max_score) if part.max_score else float(part.status == "passed")
            _column(self._parts, key, part.name).add(row, share, total - score)
            if part.status == "not_attempted":
                self._not_attempted[key] += 1
            elif not part.checks:
                _column(self._checks, (key, ""), "").add(row, part.status == "passed", total - score)
            else:
                for check in part.checks:
                    if check.status in ("passed", "partial", "failed"):
                        # A task's checks fail together, so its others must not decide who is strong.
                        own = score if len(result.parts) > 1 else float(check.score)
                        column = _column(self._checks, (key, check.name), check.title)
                        column.add(row, check.status == "passed", total - own)

    def items(self) -> list[PartStatistics]:
        return [
            PartStatistics(
                key,
                column.title,
                len(column.rows),
                self._not_attempted[key],
                sum(column.shares) / len(column.rows),
                _correlation(column),
            )
            for key, column in self._parts.items()
        ]

    def suspects(self) -> list[Suspect]:
        """Failed by half of the strong students, or clearly more often by them than by the others."""
        suspects = []
        for (key, _), column in self._checks.items():
            if len(column.rows) < FEWEST_STUDENTS:
                continue
            bar = sorted(column.rests, reverse=True)[
                max(round(len(column.rows) * STRONG_SHARE), FEWEST_STRONG) - 1
            ]
            strong = sum(rest >= bar for rest in column.rests)
            failed = [
                row
                for row, share, rest in zip(column.rows, column.shares, column.rests, strict=True)
                if rest >= bar and not share
            ]
            others, others_failed = len(column.rows) - strong, column.shares.count(0) - len(failed)
            if len(failed) >= strong / 2 or _clearly_more(len(failed), strong, others_failed, others):
                student = min(self._students[row] for row in failed)
                suspects.append(
                    Suspect(key, column.title, len(failed), strong, others_failed, others, student)
                )
        return sorted(suspects, key=lambda suspect: -suspect.strong_failed / suspect.strong)


def _column(columns: dict[Key, _Column], key: Key, title: str) -> _Column:
    if key not in columns:
        columns[key] = _Column(title)
    return columns[key]


def _correlation(column: _Column) -> float | None:
    if len(column.rows) < FEWEST_STUDENTS or len(set(column.shares)) < 2 or len(set(column.rests)) < 2:
        return None
    return correlation(column.shares, column.rests)


def _clearly_more(failed: int, size: int, other_failed: int, other_size: int) -> bool:
    """Whether one failure rate is three standard errors above another."""
    if not other_size or failed < FEWEST_STRONG:
        return False
    pooled = (failed + other_failed) / (size + other_size)
    error = sqrt(pooled * (1 - pooled) * (1 / size + 1 / other_size))
    return failed / size - other_failed / other_size > 3 * error
