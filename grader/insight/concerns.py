"""What needs a person, with equal causes counted together."""

from typing import NamedTuple

from grader.gradebook.standing import Standing
from grader.records import Result

# The most urgent first.
LABELS = {
    "grader_error": "Grader error",
    "unreadable": "Unreadable",
    "attention": "To decide",
    "missing_library": "Missing library",
    "missing_file": "Missing file",
    "refused": "Refused call",
    "limit": "Limit reached",
    "unconfined": "Unconfined",
    "waiting": "Waiting",
    "missing": "No work",
}


class Concern(NamedTuple):
    kind: str
    text: str
    students: list[str]

    @property
    def label(self) -> str:
        return LABELS[self.kind]


def doubts(standing: Standing, result: Result) -> list[tuple[str, str]]:
    """Why this student's grade may be wrong: each reason's kind and text."""
    found: list[tuple[str, str]] = [("attention", text) for text in standing.attention]
    if _is_settled(standing):
        return found
    # A note about an unclear quiz answer names it as (topic/question).
    decided = [f"({key.replace('/quiz/', '/')})" for key in standing.part_scores]
    return found + [
        (note.kind, note.text)
        for note in result.notes
        if note.staff_only and not any(name in note.text for name in decided)
    ]


def _is_settled(standing: Standing) -> bool:
    return standing.status == "excused" or standing.overridden


class Concerns:
    def __init__(self) -> None:
        self._students: dict[tuple[str, str], list[str]] = {}

    def add(self, standing: Standing, result: Result) -> None:
        found = doubts(standing, result)
        if not _is_settled(standing):
            if standing.status in LABELS:
                found.append((standing.status, result.problem or "There is no score."))
            if result.sandbox == "none":
                found.append(
                    ("unconfined", "Graded without confinement: the code could have read the checks.")
                )
        for cause in dict.fromkeys(found):
            self._students.setdefault(cause, []).append(standing.student)

    def listed(self) -> list[Concern]:
        concerns = [Concern(kind, text, students) for (kind, text), students in self._students.items()]
        order = list(LABELS)
        return sorted(concerns, key=lambda each: (order.index(each.kind), -len(each.students), each.text))
