"""Written answers as HTML. Readers parse the files, and what a marker will want next is made ahead of time."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock, Semaphore
from typing import NamedTuple

from markupsafe import Markup

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.drawing import draw_figures
from grader.engine.written import template_of, written_question
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.parts import Part
from grader.records import PartResult, pack, unpack
from grader.report.answer import (
    AnswerHtml,
    answer_html,
    answers_html,
    figures_html,
    notebook_html,
)
from grader.report.safe_html import markdown_html
from grader.submission.written_cells import Template
from grader.web.catalogue import Edition
from grader.web.readers import Readers, TooCostly

_ANSWERS_KEPT = 64
_DRAWINGS_AT_ONCE = 2
_TOO_COSTLY = Markup(
    '<p class="notice partial">This work is too large or tangled to show in full. Download it to read it.</p>'
)


class QuestionHtml(NamedTuple):
    text: Markup
    model_answer: Markup


class Drawn(NamedTuple):
    figures: Markup
    problem: str


class AnswerViews:
    def __init__(self, book: Gradebook, *, sandbox: bool, protect: Sequence[Path]) -> None:
        self._book, self._sandbox, self._protect = book, sandbox, protect
        self._readers = Readers(2)  # Their own, so that a rush of uploads does not hold a marker up.
        self._ahead = ThreadPoolExecutor(1)
        self._answer = lru_cache(_ANSWERS_KEPT)(self._read_answer)
        self.question = lru_cache(_ANSWERS_KEPT)(_question_html)
        self._drawn: dict[tuple[int, str], Drawn] = {}
        self._drawing, self._lock = Semaphore(_DRAWINGS_AT_ONCE), Lock()

    def answer(self, course: Course, attempt: int, part: PartResult) -> AnswerHtml:
        return self._answer(course, attempt, pack(part))

    def prepare(self, course: Course, upcoming: Callable[[], Iterable[tuple[int, PartResult]]]) -> None:
        """Returns at once. A fault is left for the request that wants that answer."""
        self._ahead.submit(lambda: [self.answer(course, *each) for each in upcoming()])

    def notebook(self, attempt: int, part: PartResult) -> Markup:
        try:
            return self._readers.run(notebook_html, self.files(attempt), part)
        except TooCostly:
            return _TOO_COSTLY

    def of_attempt(self, edition: Edition, attempt: int, parts: Iterable[PartResult]) -> dict[str, Markup]:
        """For a report, by the part's id. It shows any that are missing here as plain text."""
        written = [part for part in parts if part.written]
        if not written:
            return {}
        try:
            return self._readers.run(_answers, edition.course.root, edition.id, self.files(attempt), written)
        except TooCostly:
            return {}

    def draw(self, course: Course, assignment: Assignment, attempt: int, part: PartResult) -> None:
        if not self._drawing.acquire(blocking=False):
            raise GraderError("Other figures are being drawn. Try again in a moment.")
        try:
            drawing = draw_figures(
                course, assignment, self.files(attempt), part, sandbox=self._sandbox, protect=self._protect
            )
        finally:
            self._drawing.release()
        with self._lock:
            new = {(attempt, part.id): Drawn(figures_html(drawing.images), drawing.problem)}
            self._drawn = dict(list(self._drawn.items())[1 - _ANSWERS_KEPT :]) | new

    def drawn(self, attempt: int, part: PartResult) -> Drawn | None:
        return self._drawn.get((attempt, part.id))

    def files(self, attempt: int) -> dict[str, bytes]:
        found = self._book.attempt(attempt)
        return self._book.work(found.digest).files if found else {}

    def close(self) -> None:
        self._ahead.shutdown(cancel_futures=True)
        self._readers.close()

    def _read_answer(self, course: Course, attempt: int, packed: bytes) -> AnswerHtml:
        part = unpack(packed, PartResult)
        template = Template() if part.in_quiz else template_of(course, part.topic)
        try:
            return self._readers.run(answer_html, template, {} if part.in_quiz else self.files(attempt), part)
        except TooCostly:
            return AnswerHtml(_TOO_COSTLY + Markup('<p class="text">{}</p>').format(part.answer))


def _question_html(course: Course, part: Part) -> QuestionHtml:
    question = written_question(course, part)
    return QuestionHtml(markdown_html(question.text), markdown_html(question.model_answer))


def _answers(root: Path, edition: str, files: dict[str, bytes], parts: list[PartResult]) -> dict[str, Markup]:
    return answers_html(_course(root, edition), files, parts)


@lru_cache(1)
def _course(root: Path, edition: str) -> Course:
    """A reader opens the course once for each edition."""
    return Course(root)
