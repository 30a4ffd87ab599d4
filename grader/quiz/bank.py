"""A course's questions, and the drawing of their variants."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple, TypeVar, overload

import msgspec
from msgspec import Meta, Struct
from numpy.random import Generator, default_rng

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.topic import find_decorator, parse_file
from grader.errors import CourseError
from grader.parts import Part, PartKind
from grader.quiz.base import Question, Redraw
from grader.quiz.essay import Essay

Maker = TypeVar("Maker", bound=Callable[..., Question])

MOST_DRAWS = 1000
_TRIAL_VARIANTS = 12


@overload
def question(function: Maker, /) -> Maker: ...
@overload
def question(*, points: float = 1, tests: str = "") -> Callable[[Maker], Maker]: ...
def question(function: Maker | None = None, /, *, points: float = 1, tests: str = "") -> object:
    """Labels a function of `quiz.py` that returns a question. If it takes `rng`, it is a generated one.

    `tests` is the misconception that it is aimed at. Both arguments must be literals: they are read from
    the source, without running it.
    """
    return function or (lambda function: function)


class _Options(Struct, forbid_unknown_fields=True):
    points: Annotated[float, Meta(ge=0, le=1e6)] = 1
    tests: str = ""


class Variant(NamedTuple):
    source: "QuestionSource"
    question: Question
    draws: int  # How many draws it took to find a sound question.


class QuestionSource:
    """One function of a topic's `quiz.py`. The file is run only when a variant is drawn."""

    def __init__(self, course: Course, topic: str, node: ast.FunctionDef, decorator: ast.expr) -> None:
        self._course = course
        self.topic = topic
        self.name = node.name
        self.id = f"{topic}/{node.name}"
        self.path = course.reference / topic / "quiz.py"
        self.line = node.lineno
        self.generated = bool(node.args.args)
        self._node = node
        try:
            words = decorator.keywords if isinstance(decorator, ast.Call) else []
            options = msgspec.convert({word.arg: ast.literal_eval(word.value) for word in words}, _Options)
        except (ValueError, msgspec.ValidationError):
            raise self.fault('write @question or @question(points=2, tests="..."), with literals.') from None
        self.points = Fraction(repr(options.points))

    @cached_property
    def is_essay(self) -> bool:
        return any(
            isinstance(each, ast.Call) and ast.unparse(each.func).rpartition(".")[2] == "Essay"
            for each in ast.walk(self._node)
        )

    def part(self, number: int | None = None) -> Part:
        """`number` is its place on a paper."""
        title = f"Question {number}" if number else "Question"
        kind: PartKind = "essay" if self.is_essay else "question"
        return Part(topic=self.topic, name=self.name, kind=kind, title=title, max_score=self.points)

    def fault(self, message: str) -> CourseError:
        return CourseError(self.path, self.line, f"{self.name}: {message}")

    def draw(self, seed: int) -> Variant:
        """The variant of a seed: the first of its draws that tells the key from every wrong method."""
        rng = default_rng(seed)
        order = default_rng([seed, 1])
        for draws in range(1, MOST_DRAWS + 1 if self.generated else 2):
            try:
                made = self._make(rng)
                if self.generated and made.unseen and (unseen := made.unseen - self._irrelevant_mistakes):
                    raise Redraw(f"the mistake {min(unseen)} gives the right answer")
            except Redraw as redraw:
                reason = redraw
                continue
            made.shuffle(order)
            return Variant(self, made, draws)
        raise self.fault(f"no draw makes a sound question: {reason}.")

    def _make(self, rng: Generator) -> Question:
        function = self._function
        try:
            made = function(rng) if self.generated else function()
        except Redraw:
            raise
        except Exception as error:
            raise self._course.locate(error, self.path) from error
        if not isinstance(made, Question):
            raise self.fault("return a question, such as Numeric(...) or Choice(...).")
        if isinstance(made, Essay) != self.is_essay:
            raise self.fault("call Essay(...) in this function itself, and return no other type from it.")
        return made

    @cached_property
    def _function(self) -> Callable[..., object]:
        function: Callable[..., object] = getattr(self._course.load(self.topic, "quiz"), self.name)
        return function

    @cached_property
    def _irrelevant_mistakes(self) -> set[str]:
        """The mistakes that give the right answer to most variants, so that redrawing would not help."""
        trials = list(self._trials())
        counts = Counter(name for made in trials for name in made.unseen)
        return {name for name, count in counts.items() if 2 * count > len(trials)}

    def _trials(self) -> Iterator[Question]:
        rng, found = default_rng(0), 0
        for _ in range(MOST_DRAWS):
            with suppress(Redraw):
                yield self._make(rng)
                if (found := found + 1) == _TRIAL_VARIANTS:
                    return


@lru_cache(maxsize=256)
def topic_questions(course: Course, topic_id: str) -> list[QuestionSource]:
    """A topic's questions, in source order. A handout has none."""
    path = course.reference / topic_id / "quiz.py"
    is_there = path.is_file() and topic_id not in course.withheld_quizzes
    found: dict[str, QuestionSource] = {}
    for node in parse_file(path)[1].body if is_there else ():
        if isinstance(node, ast.FunctionDef) and (decorator := find_decorator(node, "question")):
            source = QuestionSource(course, topic_id, node, decorator)
            if found.setdefault(node.name, source) is not source:
                raise source.fault("there are two questions of this name. Rename one.")
    return list(found.values())


def assignment_questions(course: Course, assignment: Assignment) -> list[QuestionSource]:
    """The questions of an assignment's `quizzes`, each once."""
    return list(
        dict.fromkeys(
            source
            for topic, name in assignment.quiz_entries
            for source in topic_questions(course, topic)
            if name in ("", source.name)
        )
    )


def question_parts(course: Course, assignment: Assignment) -> list[Part]:
    """The parts are read from the source of `quiz.py`, without running it."""
    return [source.part(number) for number, source in enumerate(assignment_questions(course, assignment), 1)]
