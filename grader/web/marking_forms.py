"""The forms for a mark and for a rubric, which several pages have."""

from fractions import Fraction
from typing import NamedTuple

from flask import request

from grader.errors import GraderError
from grader.gradebook.marks import Item, Mark, MarkingRubric
from grader.marking.desk import UNMARKED, Given, Marking
from grader.marking.rubrics import RubricEditor
from grader.marking.typed import Stale, parse_points
from grader.records import format_points
from grader.web.context import assignment_named, edition, person, site


def marking_of(name: str) -> Marking:
    return Marking(site().book, edition().course, assignment_named(name), person().id)


class MarkForm(NamedTuple):
    """As it is typed."""

    version: int = UNMARKED  # Of the mark that the marker saw.
    ticked: frozenset[str] = frozenset()
    none_applies: bool = False
    adjustment: str = ""
    comment: str = ""
    also: frozenset[str] = frozenset()  # The keys of the like answers that are to get this mark too.

    @classmethod
    def of(cls, given: Given | None, version: int | None = None) -> "MarkForm":
        if given is None:
            return cls()
        mark = given.mark
        return cls(
            given.version if version is None else version,
            mark.items,
            not (mark.items or mark.adjustment),
            format_points(mark.adjustment) if mark.adjustment else "",
            mark.comment,
        )

    @classmethod
    def posted(cls) -> "MarkForm":
        form = request.form
        return cls(
            form.get("version", UNMARKED, type=int),
            frozenset(form.getlist("item")),
            "none_applies" in form,
            form.get("adjustment", "").strip(),
            form.get("comment", ""),
            frozenset(form.getlist("also")),
        )

    def mark(self, rubric: MarkingRubric) -> Mark:
        # One press of Enter too many must not give an unread answer 0, or full points.
        if not (self.ticked or self.none_applies or self.adjustment):
            raise GraderError(
                "Nothing is chosen, so nothing was saved. "
                + ("Choose an item, or press 0 if none applies." if rubric.listed else "Type the points.")
            )
        if request.form.get("start") != start_of(rubric):
            raise Stale("The rubric has changed between adding and deducting, so your mark was not saved.")
        adjustment = parse_points(self.adjustment) if self.adjustment else Fraction(0)
        return Mark(items=self.ticked, adjustment=adjustment, comment=self.comment)


def start_of(rubric: MarkingRubric) -> str:
    return "full" if rubric.from_full else "zero"


def typed_in_rubric() -> dict[str, str]:
    """The fields of the rubric's editor that differ from what the page showed."""
    form = request.form
    return {
        name: typed
        for name, typed in form.items()
        if name.startswith("rubric.") and typed != form.get(f"was.{name}", "")
    }


def edit_rubric(editor: RubricEditor) -> Item | None:
    """Applies only what was touched, so that a colleague's edits stay. Returns the item that was added."""
    form, touched = request.form, typed_in_rubric().keys()

    def typed(item_id: str) -> tuple[str, Fraction]:
        return form.get(f"rubric.text.{item_id}", ""), parse_points(form.get(f"rubric.points.{item_id}", ""))

    def is_touched(item_id: str) -> bool:
        return bool(touched & {f"rubric.text.{item_id}", f"rubric.points.{item_id}"})

    new = typed("new") if is_touched("new") else None
    edits = {item.id: typed(item.id) for item in editor.current().items if is_touched(item.id)}
    if "rubric.start" in touched:
        editor.start_from(full=form["rubric.start"] == "full")
    for item_id, (text, points) in edits.items():
        editor.edit(item_id, text, points, form.get(f"seen.{item_id}", ""))
    if "delete" in form:
        editor.delete(form["delete"])
    if "restore" in form:
        editor.restore(form["restore"])
    order = [item.id for item in editor.current().listed]
    if form.get("raise") in order[1:]:
        place = order.index(form["raise"])
        order.insert(place - 1, order.pop(place))
        editor.reorder(order)
    return editor.add(*new) if new else None
