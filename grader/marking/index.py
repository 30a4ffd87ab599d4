"""Who gave which answer. It takes the whole class's standings to know, so it is kept between requests."""

from dataclasses import dataclass, field
from fractions import Fraction
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, get_args
from weakref import WeakKeyDictionary

from sqlalchemy import func, select

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.results import assignment_parts, total_points
from grader.gradebook.ledger import Ledger
from grader.gradebook.mark_rows import answers_of
from grader.gradebook.schema import attempts, changes, results
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import MarkingKind, Placement
from grader.parts import MARKED, Part
from grader.records import PartResult

if TYPE_CHECKING:
    from grader.insight.like_answers import LikeAnswers

# A corrected time can make another attempt count, and leaves no trace that `_STAMP` reads.
_LIFE_SECONDS = 120
_DECISIONS = select(changes.c.id).where(changes.c.kind.not_in(get_args(MarkingKind)))
_STAMP = select(
    _DECISIONS.order_by(changes.c.id.desc()).limit(1).scalar_subquery(),
    select(func.max(attempts.c.id)).scalar_subquery(),
    select(func.max(results.c.graded_at)).scalar_subquery(),
)


class Holder(NamedTuple):
    """A student whose attempt that counts has the answer."""

    student: str
    name: str
    attempt: int
    team: int | None  # That handed it in.
    placement: Placement
    why_moot: str  # Why no mark can change their grade, as in "excused". Usually empty.


@dataclass
class MarkedQuestion:
    part: Part  # With the points that its author gave it.
    worth: Fraction  # In this assignment.
    holders: dict[str, list[Holder]] = field(default_factory=dict)  # By the answer's key.
    attempts: dict[str, int] = field(default_factory=dict)  # One for each answer, whether it counts or not.
    needed: dict[str, list[Holder]] = field(default_factory=dict)  # Those whose grade a mark can change.

    def authors(self, key: str, student: str) -> list[Holder]:
        """A student who has an answer, and the rest of the team that handed it in. They share one mark."""
        holders = self.holders.get(key, [])
        teams = {each.team for each in holders if each.student == student} - {None}
        return [each for each in holders if each.student == student or each.team in teams]

    @property
    def id(self) -> str:
        return self.part.id

    @property
    def names(self) -> list[str]:
        """What people may call it. The last heads its column of `grades.csv`."""
        part = self.part
        short = [part.name, part.name.removesuffix(MARKED)]
        return [
            *short,
            *(f"{part.topic}/{name}" for name in short),
            part.id,
            part.title,
            f"{part.title} ({part.id})",
        ]


class Index:
    """Of one assignment. It may be shared between threads."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._stamp: object = None
        self._expires = 0.0
        self._questions: dict[str, MarkedQuestion] = {}
        self._results: dict[tuple[str, str], PartResult] = {}
        self._likeness: dict[str, tuple[set[str], LikeAnswers]] = {}

    def questions(
        self, book: Gradebook, course: Course, assignment: Assignment, *, afresh: bool = False
    ) -> dict[str, MarkedQuestion]:
        """By id, in the assignment's order."""
        with self._lock:
            with book.database.reading() as connection:
                stamp = (course, assignment, *connection.execute(_STAMP).one())
            if afresh or stamp != self._stamp or monotonic() > self._expires:
                self._questions = read_questions(Ledger(book, course, assignment))
                self._stamp, self._expires = stamp, monotonic() + _LIFE_SECONDS
            return self._questions

    def likeness(self, book: Gradebook, question: MarkedQuestion) -> "LikeAnswers":
        from grader.insight.like_answers import LikeAnswers

        with self._lock:
            keys, found = self._likeness.get(question.id, (None, None))
            if found is None or keys != question.holders.keys():
                found = LikeAnswers.of({key: self.result(book, question, key) for key in question.holders})
                self._likeness[question.id] = (set(question.holders), found)
            return found

    def result(self, book: Gradebook, question: MarkedQuestion, key: str) -> PartResult | None:
        """The answers to the other questions are kept too, so that each result is read once."""
        if (question.id, key) not in self._results and (result := book.result(question.attempts[key])):
            self._results |= {(part.id, part.written.key): part for part in result.parts if part.written}
        return self._results.get((question.id, key))


_indexes: WeakKeyDictionary[Gradebook, dict[str, Index]] = WeakKeyDictionary()


def index_of(book: Gradebook, assignment: str) -> Index:
    return _indexes.setdefault(book, {}).setdefault(assignment, Index())


def questions_of(course: Course, assignment: Assignment) -> dict[str, MarkedQuestion]:
    """Those that a person marks, as yet with no answers."""
    parts = assignment_parts(course, assignment)
    total, authors_total = total_points(course, assignment), sum(each.max_score for each in parts)
    return {
        part.id: MarkedQuestion(part, part.max_score * total / authors_total)
        for part in parts
        if part.needs_a_person and part.max_score and total
    }


def read_questions(ledger: Ledger) -> dict[str, MarkedQuestion]:
    questions = questions_of(ledger.course, ledger.assignment)
    placements = ledger.book.placements(ledger.assignment.name)
    for standing in ledger.standings() if questions else ():
        student = standing.student
        moot = (
            "excused" if standing.status == "excused" else "grade overridden" if standing.overridden else ""
        )
        moot = moot or ("too late to earn points" if standing.late_percent == 100 else "")
        for attempt in ledger.attempts(student):
            for part, key in answers_of(attempt).items():
                if question := questions.get(part):
                    question.attempts.setdefault(key, attempt.id)
                if question and attempt.id == standing.attempt:
                    why = moot or ("question overridden" if standing.is_overridden(part) else "")
                    place = placements.get(student, Placement())
                    holder = Holder(student, standing.name, attempt.id, attempt.team, place, why)
                    question.holders.setdefault(key, []).append(holder)
                    if not why:
                        question.needed.setdefault(key, []).append(holder)
    return questions
