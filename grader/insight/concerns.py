"""Problems that staff should look at, with the students who share a cause listed together."""

from typing import NamedTuple

from grader.gradebook.doubts import doubts
from grader.gradebook.standing import Standing
from grader.parts import PartPath
from grader.records import Result

# The most urgent first.
LABELS = {
    "grader_error": "Grader error",
    "unreadable": "Unreadable",
    "attention": "To decide",
    "missing_library": "Missing library",
    "missing_download": "Missing download",
    "missing_file": "Missing file",
    "refused": "Refused call",
    "limit": "Limit reached",
    "remark": "To check",
    "unconfined": "Unconfined",
    "unmarked": "To mark",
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


class Concerns:
    def __init__(self) -> None:
        self._students: dict[tuple[str, str], list[str]] = {}

    def add(self, standing: Standing, result: Result) -> None:
        found = [(each.kind, each.text) for each in doubts(standing, result.notes)]
        if not standing.is_set_by_staff:
            if standing.unmarked:
                names = ", ".join(PartPath.parse(key).name for key in standing.unmarked)
                text = f"Written answers await marking: {names}. Mark them with: grader mark"
                found.append(("unmarked", text))
            elif standing.status in LABELS:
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
