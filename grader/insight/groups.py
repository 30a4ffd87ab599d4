"""Students who went wrong in the same way: by a named mistake, or by a cause that has no name yet."""

from collections import Counter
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
    """Wrong answers to one task that one change mends, or else that gave the same results on the same inputs."""

    key: str
    behaviour: str
    students: list[str]
    comments: list[str]  # Those that every member has on this task.
    behaviours: Counter[str | None] = field(default_factory=Counter)
    # A member's work of the commonest behaviour, to show on the page. A group of one is not shown, and has none.
    sample: PartResult | None = None
    sample_student: str = ""
    sample_file: str = ""

    @property
    def like_the_sample(self) -> int:
        """How many a mistake that behaves like the sample would name."""
        return self.behaviours[self.sample.behaviour] if self.sample else 0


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
            elif part.group:
                comments = standing.part_comments.get(key, [])
                group = self._groups.setdefault((key, part.group), Group(key, part.group, [], comments))
                group.students.append(standing.student)
                group.comments = [comment for comment in group.comments if comment in comments]
                group.behaviours[part.behaviour] += 1
                if len(group.students) > 1 and group.behaviours[part.behaviour] > group.like_the_sample:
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
