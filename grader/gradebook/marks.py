"""Rubrics and marks as plain records, and the points that they come to. Nothing here reads or writes."""

from collections.abc import Collection
from fractions import Fraction
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace


class Item(Struct, frozen=True):
    id: str  # It stays through every edit, since marks name their items by it.
    text: str
    points: Fraction  # Negative for a deduction.
    deleted: bool = False  # Marks go on naming it, so that it can be restored.

    @property
    def version(self) -> str:
        """It changes with the words or the points."""
        return f"{crc32(ascii((self.text, self.points)).encode()):08x}"


class MarkingRubric(Struct, frozen=True, kw_only=True):
    """A question's rubric as markers have made it."""

    items: tuple[Item, ...]
    from_full: bool  # Whether a mark starts from full points or from 0.
    out_of: Fraction  # What the question was worth when the items were given their points.
    file_digest: str = ""  # Of the author's rubric when it was last read or written.

    @property
    def listed(self) -> list[Item]:
        return [item for item in self.items if not item.deleted]

    def scaled(self, worth: Fraction) -> "MarkingRubric":
        if worth == self.out_of:
            return self
        items = tuple(replace(item, points=item.points * worth / self.out_of) for item in self.items)
        return replace(self, items=items, out_of=worth)

    def chosen(self, ids: Collection[str]) -> list[Item]:
        return [item for item in self.items if item.id in ids and not item.deleted]


class Mark(Struct, frozen=True, kw_only=True):
    """What a person decided about an answer. With nothing set, it says that no item applies."""

    items: frozenset[str] = frozenset()
    adjustment: Fraction = Fraction(0)
    total: Fraction | None = None  # A sheet gives the points themselves, in place of those two.
    comment: str = ""
    out_of: Fraction = Fraction(0)  # What the question was worth. Saving the mark sets it.

    def scaled(self, worth: Fraction) -> "Mark":
        if worth == self.out_of:
            return self
        scale = worth / self.out_of
        total = self.total and self.total * scale
        return replace(self, adjustment=self.adjustment * scale, total=total, out_of=worth)

    def applied(self, rubric: MarkingRubric, worth: Fraction) -> "AppliedMark":
        mark, rubric = self.scaled(worth), rubric.scaled(worth)
        if mark.total is not None:
            return AppliedMark(points=mark.total, comment=mark.comment)
        start, items = worth if rubric.from_full else Fraction(0), rubric.chosen(mark.items)
        points = sum((item.points for item in items), start + mark.adjustment)
        return AppliedMark(
            points=min(max(points, Fraction(0)), worth),
            start=start,
            items=[AppliedItem(item.text, item.points) for item in items],
            adjustment=mark.adjustment,
            comment=mark.comment,
        )


class AppliedItem(Struct, frozen=True):
    text: str
    points: Fraction


class AppliedMark(Struct, frozen=True, kw_only=True):
    """A mark under the present rubric and worth. It is what a student sees after release."""

    points: Fraction
    start: Fraction | None = None  # What the items are added to. None where a sheet gave the points.
    items: list[AppliedItem] = []
    adjustment: Fraction = Fraction(0)
    comment: str = ""
    overridden: bool = False  # An override of the part counts in place of `points`.
