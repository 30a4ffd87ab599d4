"""Pieces of students' code to show to staff: one task's definition, or two submissions side by side."""

from collections.abc import Mapping
from typing import NamedTuple

from grader.files import printable
from grader.insight.statements import StatementShape, read_blocks, whole_shape
from grader.records import Place
from grader.submission.source import Source

MOST_LINES = 60  # Of one definition.
MOST_BLOCKS = 12  # Of one pair.
_FEW_STATEMENTS = 15


class Line(NamedTuple):
    number: int  # In the file's code; a notebook's code cells are numbered straight through.
    text: str
    marked: bool


class Excerpt(NamedTuple):
    file: str
    lines: list[Line]
    left_out: int


class _Block(NamedTuple):
    file: str
    lines: list[str]
    statements: list[StatementShape]

    def shapes(self) -> set[int]:
        return {whole_shape(self.statements) or 0, *(statement.shape for statement in self.statements)}


def definition(file: str, text: str, name: str) -> Excerpt | None:
    """The last top-level definition of a name, without its docstring."""
    for block in reversed(_blocks({file: text})):
        defining = [statement for statement in block.statements if statement.defines == name]
        if defining:
            return _excerpt(block if defining[0].block else block._replace(statements=defining), frozenset())
    return None


def cell(source: Source, place: Place) -> Excerpt:
    """The notebook's cell that holds a place, as it was typed."""
    texts = [text for line, text in enumerate(source.typed, 1) if source.cell_of(line) == place.cell]
    lines = [
        Line(number, printable(text.rstrip(), 300), False)
        for number, text in enumerate(texts[:MOST_LINES], 1)
    ]
    return Excerpt(source.name, lines, len(texts) - len(lines))


def side_by_side(
    left: Mapping[str, str], right: Mapping[str, str], shapes: frozenset[int]
) -> list[tuple[Excerpt, Excerpt]]:
    """Each function on the left that has shared statements, beside the most similar one on the right."""
    theirs = [(block.shapes() & shapes, block) for block in _blocks(right)]
    rows = []
    for block in [block for block in _blocks(left) if block.shapes() & shapes][:MOST_BLOCKS]:
        mine = block.shapes()
        shared, likest = max(theirs, key=lambda other: len(other[0] & mine), default=(set(), block))
        if shared & mine:
            rows.append((_excerpt(block, shapes), _excerpt(likest, shapes)))
    return rows


def _blocks(texts: Mapping[str, str]) -> list[_Block]:
    blocks = []
    for file, text in texts.items():
        lines = text.split("\n")
        blocks += [_Block(file, lines, statements) for statements in read_blocks(text)]
    return blocks


def _excerpt(block: _Block, shapes: frozenset[int]) -> Excerpt:
    if whole_shape(block.statements) in shapes:
        shapes = frozenset(block.shapes() - {0})
    marked: dict[int, bool] = {}
    statements = block.statements
    if shapes and not statements[0].block and len(statements) > _FEW_STATEMENTS:
        # A notebook is nearly all top-level code, and its first screenful is the handout's own.
        statements = [statement for statement in statements if statement.shape in shapes]
    for statement in statements:
        # Comments come too: copied ones are the best evidence of all.
        above = statement.first_line - 1
        while above > 0 and above not in marked and block.lines[above - 1].lstrip().startswith("#"):
            marked[above] = False
            above -= 1
        for number in range(statement.first_line, min(statement.last_line, len(block.lines)) + 1):
            marked[number] = marked.get(number, False) or statement.shape in shapes
    lines = [
        Line(number, printable(block.lines[number - 1].rstrip(), 300), marked[number])
        for number in sorted(marked)[:MOST_LINES]
    ]
    return Excerpt(block.file, lines, len(marked) - len(lines))
