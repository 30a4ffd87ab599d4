"""What a run has to tell staff."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from msgspec import Struct

from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.insight.concerns import Concern, Concerns
from grader.workflow.grade_changes import GradeChange


class Summary(Struct, frozen=True, kw_only=True):
    unmatched: list[str]
    notices: list[str]
    concerns: list[Concern]  # The most urgent first.
    grade_changes: list[GradeChange]
    graded: dict[str, int]  # How many attempts this run graded, by reason.
    statuses: dict[str, int]  # How many students have each.
    scores: list[Fraction]  # Lowest first.
    max_score: Fraction
    folder: Path | None  # Of the outputs; None after a dry run.


class Tally:
    """Gathers a summary one student at a time."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._concerns = Concerns()
        self._statuses: Counter[str] = Counter()
        self._scores: Counter[Fraction] = Counter()
        self._max_score = Fraction(0)

    def add(self, standing: Standing) -> None:
        self._concerns.add(standing, self._ledger.brief_result(standing))
        self._statuses[standing.exported().status] += 1
        if standing.score is not None:
            self._scores[standing.score] += 1
        self._max_score = max(self._max_score, standing.max_score)

    def summary(
        self, grade_changes: list[GradeChange], *, graded: Mapping[str, int], folder: Path | None
    ) -> Summary:
        return Summary(
            unmatched=[str(each) for each in self._ledger.unmatched],
            notices=self._ledger.notices(),
            concerns=self._concerns.listed(),
            grade_changes=grade_changes,
            graded=dict(graded),
            statuses=self._statuses,
            scores=[score for score, number in sorted(self._scores.items()) for _ in range(number)],
            max_score=self._max_score,
            folder=folder,
        )
