"""Why a grade may be wrong, and which of those reasons keep it out of exports until staff settle them."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from grader.gradebook.standing import Standing
from grader.records import Note

# The kinds of doubt, by the names that staff give to `grader adjust settle`.
HEADINGS = {
    "to-decide": "attention",
    "missing-library": "missing_library",
    "missing-download": "missing_download",
    "missing-file": "missing_file",
    "refused-call": "refused",
    "limit-reached": "limit",
    "to-check": "remark",
}
# The student's own computer had these, so the work may well be right.
_LACKED_HERE = ("missing_library", "missing_download")


class Doubt(NamedTuple):
    kind: str
    text: str
    holds: bool = False  # The grade stays out of exports until this is settled.

    def __str__(self) -> str:
        return f"The library {self.text} is missing." if self.kind == "missing_library" else self.text


def doubts(standing: Standing, notes: Iterable[Note]) -> list[Doubt]:
    """Those that are still open. `notes` are of the result that counts."""
    found = [
        Doubt("remark", text) if text in standing.remarks else Doubt("attention", text, holds=True)
        for text in standing.attention
    ]
    if not standing.is_set_by_staff:
        found += [
            Doubt(
                note.kind,
                note.text,
                holds=note.kind == "attention"
                or (note.kind in _LACKED_HERE and _lost_checked_points(standing)),
            )
            for note in notes
            if note.staff_only and note.part not in standing.part_scores
        ]
    return [each for each in dict.fromkeys(found) if (each.kind, each.text) not in standing.settled]


def _lost_checked_points(standing: Standing) -> bool:
    """What a marker took off says nothing of what this machine lacks."""
    if standing.checked_score is not None and standing.checked_max is not None:
        return standing.checked_score < standing.checked_max * (1 - standing.late_percent / 100)
    return standing.earned is None or standing.earned + standing.penalty < standing.max_score


def doubt_key(first_id: str, standing: Standing, newest_attempt: int, doubt: Doubt) -> str:
    """What the log keeps of a settled doubt. Another cause, or other work, has another key."""
    facts = (first_id, standing.attempt, newest_attempt, doubt.kind, doubt.text)
    return sha256(ascii(facts).encode()).hexdigest()[:16]
