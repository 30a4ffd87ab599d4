"""Students who went wrong in the same way: by a named mistake, or by behaviour that has no name yet."""

from dataclasses import dataclass, field

from grader.gradebook.standing import Standing
from grader.records import PartResult, Result


@dataclass
class MistakeCount:
    key: str
    name: str
    says: str
    is_markdown: bool
    students: list[str] = field(default_factory=list)


@dataclass
class Group:
    """Wrong answers to one task that gave the same results on the same inputs."""

    key: str
    behaviour: str
    students: list[str]
    comments: list[str]  # Those that every member has on this task.
    # The second member's work, to show on the page. A group of one is not shown, and has none.
    sample: PartResult | None = None
    sample_student: str = ""
    sample_file: str = ""


class WrongAnswerGroups:
    def __init__(self) -> None:
        self._mistakes: dict[tuple[str, str], MistakeCount] = {}
        self._groups: dict[tuple[str, str], Group] = {}

    def add(self, standing: Standing, result: Result) -> None:
        if result.status != "graded":
            return
        for part in result.parts:
            if part.status not in ("failed", "partial"):
                continue
            key = part.id
            if part.mistake:
                named = MistakeCount(key, part.mistake, part.feedback, part.in_quiz)
                self._mistakes.setdefault((key, part.mistake), named).students.append(standing.student)
            elif part.behaviour:
                comments = standing.part_comments.get(key, [])
                group = self._groups.setdefault(
                    (key, part.behaviour), Group(key, part.behaviour, [], comments)
                )
                group.students.append(standing.student)
                group.comments = [comment for comment in group.comments if comment in comments]
                if len(group.students) == 2:
                    group.sample, group.sample_student = part, standing.student
                    group.sample_file = result.files.get(part.topic, "")

    def mistakes(self) -> list[MistakeCount]:
        """The commonest first."""
        return sorted(self._mistakes.values(), key=lambda each: (-len(each.students), each.key, each.name))

    def groups(self) -> list[Group]:
        """Those of two or more, the largest first."""
        shared = [group for group in self._groups.values() if group.sample]
        return sorted(shared, key=lambda group: (-len(group.students), group.key, group.behaviour))

    def ungrouped(self) -> int:
        """How many unnamed wrong answers are like no other."""
        return sum(group.sample is None for group in self._groups.values())
