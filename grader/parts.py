"""A part is anything that earns points. This is the one place that spells and reads their ids."""

from fractions import Fraction
from typing import Literal, NamedTuple

from msgspec import Struct

# A task is code that checks judge; a question belongs to a quiz; a written answer is marked by a person.
# An essay is both: a quiz's question that a person marks.
# `templates/report/parts.html` has a macro of the same name for each kind.
PartKind = Literal["task", "question", "written", "essay"]
MARKED = ".marked"  # Ends the name of the written part of a task that has checked points too.
_QUIZ = "quiz/"  # Keeps a question's id apart from that of a task with the same name.


class Part(Struct, frozen=True, kw_only=True):
    topic: str
    name: str  # The author's, and unique among the topic's parts of one kind.
    kind: PartKind
    title: str  # What students call it. The name of a question may give its answer away.
    max_score: Fraction

    @property
    def id(self) -> str:
        """As in `sales/revenue` or `sales/quiz/margin`. Staff's decisions are stored under it."""
        return f"{self.topic}/{_QUIZ if self.in_quiz else ''}{self.name}"

    @property
    def in_quiz(self) -> bool:
        """A quiz is drawn for each student, and has keys that are kept back until they are released."""
        return self.kind in ("question", "essay")

    @property
    def in_notebook(self) -> bool:
        """A notebook's question has a number and title of its own. A script's task goes by its name in the code."""
        return not self.in_quiz and (self.needs_a_person or self.title != self.name)

    @property
    def needs_a_person(self) -> bool:
        """It is `unmarked` until staff give it points."""
        return self.kind in ("written", "essay")

    def is_called(self, typed: str) -> bool:
        return typed in (self.id, self.name, f"{self.topic}/{self.name}")


class PartPath(NamedTuple):
    """A part's id taken apart; or an entry of `quizzes`, which may be a topic alone."""

    topic: str
    name: str

    @classmethod
    def parse(cls, text: str) -> "PartPath":
        topic, _, name = text.partition("/")
        return cls(topic, name)
