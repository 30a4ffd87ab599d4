"""What a run has to tell staff."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from msgspec import Struct

from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.insight.concerns import Concern, Concerns
from grader.workflow.moves import Move


class Summary(Struct, frozen=True, kw_only=True):
    unmatched: list[str]
    notices: list[str]
    concerns: list[Concern]  # The most urgent first.
    moves: list[Move]
    graded: dict[str, int]  # How many attempts this run graded, by reason.
    statuses: dict[str, int]  # How many students have each.
    scores: list[Fraction]  # Lowest first.
    max_score: Fraction
    folder: Path | None  # Of the outputs; None after a dry run.


def summarise(
    ledger: Ledger,
    standings: list[Standing],
    moves: list[Move],
    *,
    graded: Mapping[str, int],
    folder: Path | None,
) -> Summary:
    concerns = Concerns()
    for standing in standings:
        concerns.add(standing, ledger.brief_result(standing))
    return Summary(
        unmatched=ledger.download.unmatched,
        notices=ledger.notices(),
        concerns=concerns.listed(),
        moves=moves,
        graded=dict(graded),
        statuses=Counter(standing.status for standing in standings),
        scores=sorted(standing.score for standing in standings if standing.score is not None),
        max_score=max((standing.max_score for standing in standings), default=Fraction(0)),
        folder=folder,
    )
