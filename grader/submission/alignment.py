"""Tells which of a student's cells are the handout's, and to which question each of the others belongs."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from grader.submission.cells import Cell

# Otter keeps its marks in HTML comments. Any other comment may be an answer.
OTTER_MARK = re.compile(
    r"<!--\s*+(?:BEGIN|END) QUESTION(?>\s*+(?:name|points|manual|format): *+[\w.]++)*+\s*+-->", re.I
)
PLACEHOLDER = re.compile(
    r"[_*]{0,2}(?:(?:Type|Write) your answer here, replacing this text\.?|YOUR ANSWER HERE)[_*]{0,2}"
)
_OTTER_NAME = re.compile(r"^name: *(\w+)", re.M)
_SHARE_KEPT = 0.5  # Of a given cell's pairs of words, for an edited cell to be taken for it.


class Given(Struct, frozen=True):
    """A cell of the handout."""

    type: str
    source: str
    question: str = ""
    is_answer: bool = False
    id: str = ""


class Placed(NamedTuple):
    """A student's cell."""

    cell: Cell
    given: int | None  # The handout's cell that it is, perhaps edited.
    follows: int  # The last of the handout's cells at or above it; -1 if there is none.


def squashed(text: str) -> str:
    """Without what editors and other tools change."""
    return "".join(OTTER_MARK.sub("", text).split())


class Aligner:
    def __init__(self, given: list[Given]) -> None:
        self.given = given
        self._texts = [_Text(cell.source) for cell in given]
        prose = [at for at, cell in enumerate(given) if cell.type != "code" and not cell.is_answer]
        signs = [(sign, at) for at in prose for sign in self._texts[at].signs]
        uses = Counter(sign for sign, _ in signs)
        self._copies = Counter(text.squashed for text in self._texts)
        self._landmarks = {sign: at for sign, at in signs if uses[sign] == 1}

    def place(self, cells: list[Cell]) -> list[Placed]:
        """Prose is known wherever it was moved to. Other cells, which students copy, only in their order."""
        texts = [_Text(cell.source) for cell in cells]
        known = {-1: -1}
        for at, text in enumerate(texts):
            for sign in text.signs:
                if sign in self._landmarks:
                    known.setdefault(at, self._landmarks[sign])
        seen = set(known.values())
        for start, end in pairwise([*known, len(cells)]):
            last = next(
                (at for at in range(known[start] + 1, len(self.given)) if at in seen), len(self.given)
            )
            known |= self._match(cells, texts, range(start + 1, end), range(known[start] + 1, last))
        placed, follows = [], -1
        for at, cell in enumerate(cells):
            follows = known.get(at, follows)
            placed.append(Placed(cell, known.get(at), follows))
        return placed

    def _match(self, cells: list[Cell], texts: list["_Text"], own: range, given: range) -> dict[int, int]:
        """The likest pair is settled first, and then those on either side of it."""
        pairs = [
            (likeness, -at, -other)
            for other in given
            for at in own
            if (likeness := self._likeness(cells[at], texts[at], other))
        ]
        found: dict[int, int] = {}
        for _, at, other in sorted(pairs, reverse=True):
            if all((-at - before) * (-other - its) > 0 for before, its in found.items()):
                found[-at] = -other
        return found

    def _likeness(self, cell: Cell, text: "_Text", at: int) -> float:
        given, its = self.given[at], self._texts[at]
        # A bare prompt looks like every other, so it tells nothing of where a question starts.
        is_bare = len(its.pairs) < (3 if given.is_answer else 1)
        is_same = bool(given.id) and cell.id == given.id
        if is_bare or (cell.type == "code") != (given.type == "code"):
            return 2 * is_same
        kept = len(its.pairs & text.pairs) / len(its.pairs)
        likeness = (text.squashed == its.squashed) + (kept if kept >= _SHARE_KEPT else 0)
        # A cell that the handout repeats could be any of its copies, so the others are settled first.
        return 2 * is_same + likeness * (1 if self._copies[its.squashed] == 1 else _SHARE_KEPT / 4)


class _Text:
    def __init__(self, source: str) -> None:
        self._source, self.squashed = source, squashed(source)

    @property
    def signs(self) -> list[str]:
        """What a cell of prose is known by: its text, and the name in Otter's mark, which outlasts edits."""
        names = _OTTER_NAME.findall("\n".join(OTTER_MARK.findall(self._source)))
        return [*([self.squashed] if self.squashed else []), *(f" {name}" for name in names)]

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        text = PLACEHOLDER.sub("", OTTER_MARK.sub("", self._source))
        text = text.replace("# YOUR CODE HERE", "").replace("raise NotImplementedError", "")
        return set(pairwise(re.findall(r"\w+", text)))
