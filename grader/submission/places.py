"""Finds each question's place in a student's notebook: the statement before which it is checked.

The handout has a `check("name")` cell at each place. A student may have moved, copied or deleted that cell, so the
handout's other cells serve as landmarks too. Where neither tells, the end of the notebook serves.
"""

import ast
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from grader.course.topic import Task, Topic
from grader.submission.source import Source
from grader.submission.statements import Statement

SET_UP_COMMENT = "# Sets up check()"
_CHECKER_NAMES = {"grader", "otter"}
_CHECKER_WORDS = {"Notebook", "check", "check_all", "export", "to_pdf", "run_plugin", "add_plugin_files"}


class Span(NamedTuple):
    """The statements from the question before to this one's place, by their indexes."""

    start: int
    end: int


class _Landmark(NamedTuple):
    in_handout: int  # The cell's number there.
    cell: int
    is_prose: bool


@dataclass
class Notebook:
    """A notebook or a script, without the statements that only run a checker."""

    source: Source
    statements: list[Statement]
    check_calls: dict[
        str, list[tuple[int, int]]
    ]  # By question: each call's cell, and the statements before it.

    @classmethod
    def of(cls, source: Source, statements: list[Statement], topic: Topic) -> "Notebook":
        notebook = cls(source, [], {})
        set_up = {number for number, text in notebook.code_cells if SET_UP_COMMENT in text}
        # On a handout of nbgrader's, a question's test cell stands where our check cell does.
        tests = {number: re.sub(r"\W+", "_", name) for number, name in source.test_cells.items()}
        tests = {number: name for number, name in tests.items() if topic.task(name)}
        for statement in statements:
            cell = source.cell_of(statement.line)
            sets_up = (
                cell in set_up and "check" in statement.words
            )  # The student may have added to that cell.
            if not sets_up and cell not in tests and not _runs_a_checker(statement):
                notebook.statements.append(statement)
            elif name := tests.get(cell) or _checked_question(statement):
                notebook.check_calls.setdefault(name, []).append((cell, len(notebook.statements)))
        return notebook

    @cached_property
    def code_cells(self) -> list[tuple[int, str]]:
        bounds = pairwise([*(before for before, _ in self.source.cells), len(self.source.typed)])
        return [
            (number, "\n".join(self.source.typed[start:end]))
            for (_, number), (start, end) in zip(self.source.cells, bounds, strict=False)
        ]

    @cached_property
    def cell_numbers(self) -> list[int]:
        """Of each statement. In a script they are all 0."""
        return [self.source.cell_of(statement.line) for statement in self.statements]

    @cached_property
    def texts(self) -> list[tuple[int, bool, str]]:
        """Each cell's number, whether it is prose, and its text without what editors and other tools change."""
        cells = [(number, True, _without_comments(text)) for number, text in self.source.prose]
        cells += [(number, False, text) for number, text in self.code_cells]
        return sorted((number, is_prose, "".join(text.split())) for number, is_prose, text in cells)

    def start_of(self, cell: int) -> int:
        return bisect_left(self.cell_numbers, cell)


class Handout:
    """The notebook that students start from."""

    def __init__(self, topic: Topic, notebook: Notebook) -> None:
        self._tasks = [task for task in topic.tasks if task.name in notebook.check_calls]
        self._check_cells = [notebook.check_calls[task.name][0][0] for task in self._tasks]
        ends = [notebook.check_calls[task.name][0][1] for task in self._tasks]
        self._shapes = {
            task.name: {statement.shape for statement in notebook.statements[start:end]}
            for task, (start, end) in zip(self._tasks, pairwise([0, *ends]), strict=False)
        }
        self.shapes = {statement.shape for statement in notebook.statements}
        self.lines = {line.strip() for line in notebook.source.typed}
        uses = Counter(text for _, _, text in notebook.texts)
        self._landmarks = {
            text: number
            for number, _, text in notebook.texts
            if text and uses[text] == 1 and number not in self._check_cells
        }
        docs = {task.name: "".join(task.doc.split()) for task in self._tasks}
        # By question, the numbers of the landmarks that are its own prose.
        self._prose = {
            task.name: {
                number
                for text, number in self._landmarks.items()
                if number < cell and text in docs[task.name]
            }
            for task, cell in zip(self._tasks, self._check_cells, strict=True)
        }

    def spans(self, notebook: Notebook) -> dict[str, Span]:
        """By question, in the order of their places."""
        landmarks = [
            _Landmark(self._landmarks[text], number, is_prose)
            for number, is_prose, text in notebook.texts
            if text in self._landmarks
        ]
        ends = {
            task.name: _place(notebook, landmarks, notebook.check_calls.get(task.name, []), before, cell)
            for task, (before, cell) in zip(self._tasks, pairwise([0, *self._check_cells]), strict=False)
        }
        marked = _between(ends)
        found = dict(marked)
        prose = sorted(each for each in landmarks if each.is_prose)
        for task, cell in zip(self._tasks, self._check_cells, strict=True):
            own = self._prose[task.name]
            begins = next((notebook.start_of(each.cell) for each in prose if each.in_handout in own), 0)
            ends_at = next((notebook.start_of(each.cell) for each in prose if each.in_handout > cell), 0)
            if (end := self._late_answer(task, notebook, marked, Span(begins, ends_at))) is not None:
                found[task.name] = Span(found[task.name].start, end)
        return dict(sorted(found.items(), key=lambda pair: pair[1].end))

    def is_attempted(self, task: Task, notebook: Notebook, span: Span) -> bool:
        """Whether any code was written for a question, here or further up."""
        given = self._shapes[task.name]
        if not task.has_prompt or any(each.shape not in given for each in notebook.statements[slice(*span)]):
            return True
        own = task.answer_names - {name for other in self._tasks if other is not task for name in other.names}
        return any(self._answers(each, own) for each in notebook.statements[: span.start])

    def _answers(self, statement: Statement, names: set[str], moved: Container[object] = ()) -> bool:
        is_own = (statement.shape not in self.shapes or statement.shape in moved) and not statement.is_stub
        return is_own and not names.isdisjoint(statement.binds | statement.alters)

    def _late_answer(self, task: Task, notebook: Notebook, spans: dict[str, Span], prose: Span) -> int | None:
        """A later place, for a question whose only answer stands below its own. No check has run by then.

        `prose` runs from the question's own prose to the next. Written questions may lie above it in its span.
        """
        statements, (start, end) = notebook.statements, spans[task.name]
        shared = {name for other in self._tasks if other is not task for name in other.names}
        lacking = set(task.answer_names)
        for index, statement in enumerate(statements[:end]):
            if statement.shape not in self._shapes[task.name] and not _is_idle(statement):
                is_here = index >= max(start, prose.start) and statement.shape not in self.shapes
                lacking -= statement.words if is_here else (statement.binds | statement.alters) - shared
        # The prompt's own line may be what makes the answer of the student's, as in `rows = run(query)`.
        moved = self._shapes[task.name] - {statement.shape for statement in statements[:end]}
        # What stands above the next question's prose is not that question's, whichever names it sets.
        following = min((span.end for span in spans.values() if span.end > end), default=end)
        unclaimed = range(end, prose.end if prose.end < following else end)
        late = [
            index
            for index in range(end, len(statements) if lacking else 0)
            if self._answers(
                statements[index],
                lacking if index in unclaimed else lacking - self._claimed(index, spans),
                moved,
            )
        ]
        if not late:
            return None
        limit = min((span.end for span in spans.values() if span.end > late[0]), default=len(statements))
        last = max(index for index in late if index < limit)
        cell = notebook.cell_numbers[last]
        return notebook.start_of(cell + 1) if cell else last + 1

    def _claimed(self, index: int, spans: dict[str, Span]) -> set[str]:
        """The names of the question among whose statements this one stands."""
        return {name for task in self._tasks if index in range(*spans[task.name]) for name in task.names}


def _place(
    notebook: Notebook, landmarks: list[_Landmark], calls: list[tuple[int, int]], before: int, own: int
) -> int:
    """`own` is the number of the question's check cell in the handout, and `before` that of the one before."""
    above = [each for each in landmarks if each.is_prose and each.in_handout < own]
    prompt = max(above, key=lambda each: each.in_handout, default=_Landmark(0, 0, True))
    below = [each for each in landmarks if each.cell > prompt.cell]
    # The question ends where the prose of another begins.
    others = (
        each
        for each in below
        if each.is_prose and not min(before, prompt.in_handout) <= each.in_handout < own
    )
    fence = next(others, None)
    within = [place for cell, place in calls if prompt.cell <= cell and (fence is None or cell < fence.cell)]
    if within:
        return within[-1]
    # A given cell that follows the check in the handout may change the answer, so it ends the question too.
    last = fence.in_handout if fence else float("inf")
    fence = next(
        (each for each in below if own < each.in_handout <= last and (not fence or each.cell < fence.cell)),
        fence,
    )
    if fence:
        return notebook.start_of(fence.cell)
    return calls[-1][1] if calls and not above else len(notebook.statements)


def _is_idle(statement: Statement) -> bool:
    """A prompt that is still blank, or a name on its own, which only shows a value."""
    return statement.is_stub or (
        isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Name)
    )


def _between(ends: dict[str, int]) -> dict[str, Span]:
    places = sorted({0, *ends.values()})
    return {name: Span(places[max(bisect_left(places, end) - 1, 0)], end) for name, end in ends.items()}


def _runs_a_checker(statement: Statement) -> bool:
    """Ours or Otter's: an import of it, or a line that makes it or calls it."""
    if statement.is_import:
        return any(module.partition(".")[0] in _CHECKER_NAMES for module in statement.imports)
    match statement.node:
        case ast.Expr(ast.Call(ast.Name("check"), [] | [ast.Constant(str())], _)):
            return True
        case ast.Expr() | ast.Assign():
            return not _CHECKER_NAMES.isdisjoint(statement.looks_into) and not _CHECKER_WORDS.isdisjoint(
                statement.words
            )
    return False


def _checked_question(statement: Statement) -> str | None:
    is_check = statement.node is not None and "check" in statement.words
    return statement.strings[0][1] if is_check and statement.strings else None


def _without_comments(prose: str) -> str:
    """Otter keeps its marks in HTML comments, which another handout of the same notebook lacks."""
    first, *rest = prose.split("<!--")
    return first + "".join(piece.partition("-->")[2] for piece in rest)
