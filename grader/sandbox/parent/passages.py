"""Finds the passages of a handout that a class might share, and finds them again in a student's notebook."""

import ast
from collections.abc import Collection, Iterator
from itertools import pairwise, starmap, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from grader.sandbox.parent.program import Program
from grader.sandbox.parent.skipping import free_names, has_a_magic, read_at_any_time
from grader.sandbox.protocol.messages import Passage
from grader.submission.harmless import Vocabulary
from grader.submission.harmless_words import DRAWING_LIBRARIES, DRAWING_METHODS
from grader.submission.selection import package_of
from grader.submission.statements import Statement


class Given(NamedTuple):
    """A passage that has been recorded."""

    passage: Passage
    shapes: list[int]  # Of its statements.
    lost: Collection[str] = ()  # The names that the recording cannot give.


def mark_handout(program: Program, vocabulary: Vocabulary) -> dict[int, Given]:
    """Marks the part of each cell that computes, up to its first prompt or plot. Each is known by its first step."""
    drawing = {name for name, path in vocabulary.imported.items() if package_of(path) in DRAWING_LIBRARIES}

    def is_given(index: int) -> bool:
        statement = program.statements[index]
        draws = statement.reads & drawing or statement.words & DRAWING_METHODS
        return not statement.is_stub and (
            not draws
            or program.steps[index].is_quick
            or vocabulary.sets_a_style(statement)
            or is_setting(index)
        )

    def is_setting(index: int) -> bool:
        """As `np.random.seed(0)` is."""
        statement = program.statements[index]
        return not statement.binds and statement.reads <= vocabulary.imported.keys()

    def computes(index: int) -> bool:
        statement = program.statements[index]
        only_shows = isinstance(statement.node, ast.Expr) and vocabulary.harmless(statement)
        return not (program.steps[index].is_quick or statement.is_import or only_shows or is_setting(index))

    found = {}
    for cell in _cells(program):
        if computing := list(filter(computes, takewhile(is_given, cell))):
            steps = range(computing[0], computing[-1] + 1)
            if passage := _passage(program, steps, vocabulary):
                program.steps[steps.start] = replace(program.steps[steps.start], passage=passage)
                found[steps.start] = Given(passage, [program.statements[at].shape for at in steps])
    return found


def mark_passages(program: Program, recorded: Collection[Given], asked: set[str]) -> bool:
    """Whether the notebook has any of them. `asked` has the names that checks read."""
    statements, steps = program.statements, program.steps
    shapes, has_any = [statement.shape for statement in statements], False
    for given in recorded:
        for start in (at for at, shape in enumerate(shapes) if shape == given.shapes[0]):
            end = start + given.passage.count
            if (
                shapes[start:end] == given.shapes
                and all(step.code and not step.starts_cell for step in steps[start + 1 : end])
                and not (given.lost and (asked | _read_after(statements, end)).intersection(given.lost))
            ):
                steps[start], has_any = replace(steps[start], passage=given.passage), True
                break
    return has_any


def _cells(program: Program) -> Iterator[range]:
    """Those above the last place."""
    end = max((span.end for span in program.spans.values()), default=0)
    starts = [at for at in range(end) if program.steps[at].starts_cell]
    return starmap(range, pairwise([*starts, end]))


def _passage(program: Program, steps: range, vocabulary: Vocabulary) -> Passage | None:
    statements = [program.statements[at] for at in steps]
    quick = {name for at in steps if program.steps[at].is_quick for name in program.statements[at].binds}
    binds = {name for at in steps if not program.steps[at].is_quick for name in program.statements[at].binds}
    # What a magic or a course's module does when it runs, such as connecting to a database, is not recorded.
    if quick & binds or any(
        each.alters & vocabulary.imported.keys()
        or each.has_star_import
        or has_a_magic(each)
        or (each.imports and not program.steps[at].is_quick)
        for at, each in zip(steps, statements, strict=True)
    ):
        return None
    reads = free_names(statements).union(*(read_at_any_time(each) - quick - binds for each in statements))
    return Passage(steps.start, len(steps), sorted(reads), sorted(binds), sorted(quick))


def _read_after(statements: list[Statement], end: int) -> set[str]:
    return free_names(statements[end:]).union(*map(read_at_any_time, statements))
