"""Item analysis: how hard each task and question was, how well it discriminates, and what looks wrong."""

from collections import Counter, defaultdict
from math import sqrt
from statistics import correlation, fmean
from typing import NamedTuple

from grader.records import Result

# With fewer students than this, a correlation or a share of the strong ones says nothing.
FEWEST_STUDENTS = 10
FEWEST_STRONG = 5
STRONG_SHARE = 0.27  # The usual upper group of item analysis.


class PartStatistics(NamedTuple):
    key: str
    name: str
    students: int
    not_attempted: int
    mean_share: float  # Of its points. Low is hard.
    discrimination: float | None  # Its correlation with the score on everything else.


class SuspectCheck(NamedTuple):
    """A check, or a quiz question, that students who do well on the rest fail."""

    key: str
    title: str
    strong_failed: int
    strong: int
    others_failed: int
    others: int
    student: str  # A strong one who failed it.


class _StudentScore(NamedTuple):
    """How one student did on one part or check."""

    student: str
    share: float  # Of its points.
    rest: float  # Their score on everything else.


class ItemAnalysis:
    """Uses the checks' own scores, before lateness and overrides, of graded work only."""

    def __init__(self) -> None:
        self._parts: dict[str, list[_StudentScore]] = defaultdict(list)
        self._checks: dict[tuple[str, str], list[_StudentScore]] = defaultdict(list)
        self._titles: dict[str | tuple[str, str], str] = {}
        self._not_attempted: Counter[str] = Counter()

    def add(self, result: Result) -> None:
        if result.score is None:
            return
        student, total = result.student, float(result.score)
        for part in result.parts:
            if part.needs_a_person:
                continue
            key, score = part.id, float(part.score)
            share = score / float(part.max_score) if part.max_score else float(part.status == "passed")
            rest = round(total - score, 6)
            self._titles.setdefault(key, part.name)
            self._parts[key].append(_StudentScore(student, share, rest))
            if part.status == "not_attempted":
                self._not_attempted[key] += 1
            elif not part.checks:
                self._checks[key, ""].append(_StudentScore(student, part.status == "passed", rest))
            else:
                for check in part.checks:
                    if check.status in ("passed", "partial", "failed"):
                        # A task's checks fail together, so its others must not decide who is strong.
                        others = rest if len(result.parts) > 1 else round(total - float(check.score), 6)
                        self._titles.setdefault((key, check.name), check.title)
                        self._checks[key, check.name].append(
                            _StudentScore(student, check.status == "passed", others)
                        )

    def items(self) -> list[PartStatistics]:
        return [
            PartStatistics(
                key,
                self._titles[key],
                len(outcomes),
                self._not_attempted[key],
                fmean(each.share for each in outcomes),
                _correlation(outcomes),
            )
            for key, outcomes in self._parts.items()
        ]

    def suspects(self) -> list[SuspectCheck]:
        """Failed by half of the strong students, or clearly more often by them than by the others."""
        suspects = []
        for (key, check), outcomes in self._checks.items():
            if len(outcomes) < FEWEST_STUDENTS:
                continue
            rests = sorted((each.rest for each in outcomes), reverse=True)
            bar = rests[max(round(len(rests) * STRONG_SHARE), FEWEST_STRONG) - 1]
            strong = sum(rest >= bar for rest in rests)
            failed = [each.student for each in outcomes if each.rest >= bar and not each.share]
            others_failed = sum(not each.share for each in outcomes) - len(failed)
            counts = len(failed), strong, others_failed, len(outcomes) - strong
            if len(failed) >= strong / 2 or _clearly_more(*counts):
                suspects.append(SuspectCheck(key, self._titles.get((key, check), ""), *counts, min(failed)))
        return sorted(suspects, key=lambda suspect: -suspect.strong_failed / suspect.strong)


def _correlation(outcomes: list[_StudentScore]) -> float | None:
    shares, rests = [each.share for each in outcomes], [each.rest for each in outcomes]
    if len(outcomes) < FEWEST_STUDENTS or len(set(shares)) < 2 or len(set(rests)) < 2:
        return None
    return correlation(shares, rests)


def _clearly_more(failed: int, size: int, other_failed: int, other_size: int) -> bool:
    """Whether one failure rate is three standard errors above another."""
    if not other_size or failed < FEWEST_STRONG:
        return False
    pooled = (failed + other_failed) / (size + other_size)
    error = sqrt(pooled * (1 - pooled) * (1 / size + 1 / other_size))
    return failed / size - other_failed / other_size > 3 * error
