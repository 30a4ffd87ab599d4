"""Ranks a class by the public scores of its attempts. No grade depends on it."""

from collections.abc import Iterator
from typing import NamedTuple

from grader.gradebook.ledger import Ledger
from grader.records import PublicScore

SHOWN_DIGITS = 5  # Scores that are shown alike share a rank.


class Ranking(NamedTuple):
    rank: int
    students: list[str]  # Several for a team.
    score: float  # The best of their attempts.
    attempts: int


def leaderboards(ledger: Ledger) -> dict[tuple[str, str], list[Ranking]]:
    """Best first, by the part's id and the board's heading."""
    boards: dict[tuple[str, str], dict[int | str, dict[str, list[PublicScore]]]] = {}
    for student in ledger.students():
        policy = ledger.policy(student)
        for attempt in ledger.attempts(student):
            if not attempt.outcome or (attempt.submitted_at and policy.is_closed(attempt.submitted_at)):
                continue
            for part, title, score in attempt.outcome.public_scores:
                owners = boards.setdefault((part, title), {})
                owners.setdefault(attempt.team or student, {}).setdefault(student, []).append(score)
    return {board: list(_ranked(list(boards[board].values()))) for board in sorted(boards)}


def _ranked(owners: list[dict[str, list[PublicScore]]]) -> Iterator[Ranking]:
    """Each owner has its members' scores."""

    def cost(score: PublicScore) -> float:
        return _shown(score) if score.lower_is_better else -_shown(score)

    bests = [(min((each for own in owner.values() for each in own), key=cost), owner) for owner in owners]
    ranks: dict[float, int] = {}
    for place, (best, owner) in enumerate(sorted(bests, key=lambda pair: cost(pair[0])), 1):
        yield Ranking(
            ranks.setdefault(cost(best), place), list(owner), _shown(best), max(map(len, owner.values()))
        )


def _shown(score: PublicScore) -> float:
    return float(f"{score.value:.{SHOWN_DIGITS}g}")
