"""What a run has to tell staff."""

from collections import Counter
from fractions import Fraction
from pathlib import Path

from msgspec import Struct

from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.insight.concerns import Concern, Concerns
from grader.insight.scores import class_scores
from grader.marking.rubrics import file_notices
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
    checked_only: bool  # The scores leave out the written questions, since some await marking.
    folder: Path | None  # Of the outputs; None after a dry run.


def summarise(
    ledger: Ledger,
    standings: list[Standing],
    grade_changes: list[GradeChange],
    graded: dict[str, int],
    folder: Path | None,
) -> Summary:
    concerns = Concerns()
    for standing in standings:
        concerns.add(standing, ledger.result(standing))
    scores = class_scores(standings)
    return Summary(
        unmatched=[str(each) for each in ledger.unmatched],
        notices=ledger.notices() + file_notices(ledger.book, ledger.course, ledger.assignment),
        concerns=concerns.listed(),
        grade_changes=grade_changes,
        graded=graded,
        statuses=Counter(each.exported().status for each in standings),
        scores=scores.scores,
        max_score=scores.max_score,
        checked_only=scores.checked_only,
        folder=folder,
    )
