"""A learner alone marks their own written answers, by the model answer and the rubric."""

from collections.abc import Collection, Iterable
from fractions import Fraction

from msgspec import Struct

from grader.course.folder import Course
from grader.course.rubric import Rubric, RubricItem, read_entry
from grader.errors import GraderError
from grader.parts import MARKED, Part
from grader.practice.progress import History
from grader.quiz.marking import self_marked
from grader.records import PartResult, Result


class Guide(Struct, frozen=True, kw_only=True):
    question: str  # Markdown, like the model answer.
    model_answer: str
    rubric: Rubric
    points: Fraction

    @property
    def items(self) -> list[RubricItem]:
        return self.rubric.items


def self_marked_parts(course: Course, topic_id: str) -> list[Part]:
    """A model answer is secret unless its author says otherwise, and a handout holds none."""
    topic = course.topic(topic_id)
    is_open = topic.is_self_marked and not course.handout
    return [part for part in topic.parts if part.needs_a_person and is_open]


def written_answers(course: Course, result: Result) -> list[PartResult]:
    """Those in checked work that the learner may mark, and has not left blank."""
    own = {part.id for topic in result.files for part in self_marked_parts(course, topic)}
    return [part for part in result.parts if part.id in own and part.written and not part.written.blank]


def own_credit(history: History, part: Part) -> float | None:
    """The share of its points that the learner's latest mark gives. None if they have not marked it."""
    marks = history.answers.get((part.topic, _recorded_name(part)))
    return marks[-1].credit if marks else None


def own_points(course: Course, history: History, topic_ids: Iterable[str]) -> tuple[float, float]:
    """What the learner's latest marks give, and out of how much. Answers with no mark are in neither."""
    marked = [
        (credit, float(part.max_score))
        for topic_id in topic_ids
        for part in self_marked_parts(course, topic_id)
        if (credit := own_credit(history, part)) is not None
    ]
    return sum(credit * worth for credit, worth in marked), sum(worth for _, worth in marked)


def guide(course: Course, part: Part) -> Guide:
    """Without the notes, which are for staff. A question with no rubric gets one of a single item."""
    from grader.engine.written import written_question  # A quiz's first question need not wait for it.

    if part.id not in {each.id for each in self_marked_parts(course, part.topic)}:
        raise GraderError(f"{part.title} is not for you to mark.")
    asked, notes = written_question(course, part), read_entry(course, part).notes
    whole = Rubric([RubricItem("Says what the model answer says", asked.points)])
    return Guide(
        question=asked.text,
        model_answer=asked.model_answer.removesuffix(notes.strip()).strip(),
        rubric=asked.rubric if asked.rubric.items else whole,
        points=asked.points,
    )


def self_mark(course: Course, part: Part, ticked: Collection[int]) -> PartResult:
    """The result, for `Progress.record_answer`, of the items at these positions, which count from 0."""
    shown = guide(course, part)
    if not all(type(at) is int and 0 <= at < len(shown.items) for at in ticked):
        raise GraderError(f"The rubric of {part.title} has the items 1 to {len(shown.items)}.")
    score = shown.rubric.score((shown.items[at] for at in set(ticked)), shown.points)
    result = PartResult(
        topic=part.topic,
        name=_recorded_name(part),
        kind=part.kind,
        title=part.title,
        max_score=part.max_score,
        status="unmarked",
    )
    return self_marked(result, score / shown.points if shown.points else Fraction(1))


def _recorded_name(part: Part) -> str:
    """Progress keeps these marks among the answers to quizzes, under a name that no question can have."""
    return part.name.removesuffix(MARKED) + MARKED
