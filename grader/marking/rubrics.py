"""A question's rubric: the author's file until the first mark or edit, and from then on the gradebook's copy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from secrets import token_hex

from msgspec.structs import replace
from sqlalchemy import Connection

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.rubric import Rubric, RubricItem, read_rubric, write_rubric
from grader.errors import CourseError, GraderError
from grader.gradebook.log_rows import add_to_log
from grader.gradebook.mark_rows import put_rubric, read_marks, read_rubrics
from grader.gradebook.marks import Item, MarkingRubric
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.gradebook.tables.marking import marks
from grader.marking.index import MarkedQuestion, questions_of
from grader.marking.typed import Stale, as_meant, clean_text, within
from grader.records import format_points

MOST_ITEMS = 60


@dataclass
class _Draft:
    connection: Connection
    rubric: MarkingRubric
    told: str = ""  # For the log. While it is empty, nothing has changed.

    def item(self, item_id: str) -> Item:
        found = next((each for each in self.rubric.items if each.id == item_id), None)
        if found is None:
            raise Stale("The rubric no longer has that item. Look at it again.")
        return found

    def put(self, item: Item, told: str) -> None:
        if item not in self.rubric.items:
            items = tuple(item if each.id == item.id else each for each in self.rubric.items)
            self.rubric, self.told = replace(self.rubric, items=items), told


@dataclass
class RubricEditor:
    """Points are in the assignment's scale. Every edit is logged, and every grade follows it at once."""

    book: Gradebook
    course: Course
    assignment: str
    question: MarkedQuestion
    who: str

    def current(self) -> MarkingRubric:
        with self.book.database.reading() as connection:
            return (self._stored(connection) or self._authors()).scaled(self.question.worth)

    def fixed(self, connection: Connection) -> MarkingRubric:
        """For a transaction that stores a mark. From then on, an edit of the file moves no grade."""
        rubric = self._stored(connection)
        if rubric is None:
            rubric = self._authors()
            put_rubric(connection, self.assignment, self.question.id, rubric)
        return rubric.scaled(self.question.worth)

    def uses(self) -> Counter[str]:
        """How many marks name each item, by its id."""
        with self.book.database.reading() as connection:
            return self._uses(connection)

    def add(self, text: str, points: Fraction) -> Item:
        item = Item(token_hex(4), _wording(text), within(points, self.question.worth, "an item"))
        with self._editing() as draft:
            _require_new(item, draft.rubric)
            if len(draft.rubric.listed) >= MOST_ITEMS:
                raise GraderError(f"A rubric has at most {MOST_ITEMS} items. Delete one first.")
            if item.points < 0 and not (draft.rubric.listed or self._has_marks(draft.connection)):
                draft.rubric = replace(draft.rubric, from_full=True)  # There is nothing to deduct from 0.
            draft.rubric = replace(draft.rubric, items=(*draft.rubric.items, item))
            draft.told = f"added {_named(item)}"
        return item

    def edit(self, item_id: str, text: str, points: Fraction, seen: str) -> None:
        """`seen` is the item's `version` when the editor last saw it."""
        with self._editing() as draft:
            old = draft.item(item_id)
            points = within(as_meant(points, old.points), self.question.worth, "an item")
            new = replace(old, text=_wording(text), points=points)
            if new != old and (old.deleted or seen != old.version):
                now = "has been deleted" if old.deleted else f"is now {_named(old)}"
                raise Stale(f"Someone else has changed that item: it {now}. Your edit was not saved.")
            _require_new(new, draft.rubric)
            draft.put(new, f"changed {_named(old)} to {_named(new)}")

    def delete(self, item_id: str) -> None:
        """The marks that name it stay marks, and lose its points until it is restored."""
        with self._editing() as draft:
            item = draft.item(item_id)
            draft.put(replace(item, deleted=True), f"deleted {_named(item)}")

    def restore(self, item_id: str) -> None:
        with self._editing() as draft:
            item = draft.item(item_id)
            _require_new(item, draft.rubric)
            draft.put(replace(item, deleted=False), f"restored {_named(item)}")

    def reorder(self, item_ids: Sequence[str]) -> None:
        """An item that is not named, as one that a colleague has just added, goes last."""
        places = {item_id: place for place, item_id in enumerate(item_ids)}
        with self._editing() as draft:
            items = tuple(sorted(draft.rubric.items, key=lambda item: places.get(item.id, len(item_ids))))
            if items != draft.rubric.items:
                draft.rubric, draft.told = replace(draft.rubric, items=items), "reordered the items"

    def start_from(self, *, full: bool) -> None:
        with self._editing() as draft:
            if full != draft.rubric.from_full:
                self._require_no_marks(draft.connection)
                draft.rubric = replace(draft.rubric, from_full=full)
                draft.told = f"marks start from {'full points' if full else 0}"

    @property
    def file_has_changed(self) -> bool:
        """Whether the author's file was edited after marking began, and so is not what counts."""
        return self.current().file_digest != self._authors().file_digest

    def read_file(self) -> bool:
        """Takes the author's file again, and returns whether the rubric changed.

        Items are known by their words. One that the file lacks stays for as long as a mark names it.
        """
        authors = self._authors().scaled(self.question.worth)
        with self._editing() as draft:
            before, uses = draft.rubric, self._uses(draft.connection)
            if authors.from_full != before.from_full:
                self._require_no_marks(draft.connection)
            unmatched = sorted(before.items, key=lambda item: item.deleted)
            items = []
            for item in authors.items:
                known = next((each for each in unmatched if each.text == item.text), None)
                unmatched = [each for each in unmatched if each is not known]
                # A third of a point comes back from the file as a decimal.
                points = known.points if known and round(known.points - item.points, 9) == 0 else item.points
                items.append(Item(known.id if known else token_hex(4), item.text, points))
            items += [each if uses[each.id] else replace(each, deleted=True) for each in unmatched]
            draft.rubric = replace(authors, items=tuple(items))
            if draft.rubric.listed != before.listed or authors.from_full != before.from_full:
                draft.told = f"read from the course: {', '.join(map(_named, draft.rubric.listed))}"
        return bool(draft.told)

    def write_file(self, *, overwrite: bool = False) -> Path | None:
        """Writes the rubric to the course. Returns None if the file says the same already."""
        rubric = self.current().scaled(self.question.part.max_score)
        items = [RubricItem(item.text, item.points) for item in rubric.listed]
        plain, path = Rubric(items=items, from_full=rubric.from_full), None
        if _digest(plain) != self._authors().file_digest:
            if self.file_has_changed and not overwrite:
                raise GraderError(
                    f"The course's rubric of {self.question.id} was edited after marking began. "
                    "Take those edits with --read, or write over them with --overwrite."
                )
            path = write_rubric(self.course, self.question.part, plain)
        if self.file_has_changed:
            with self._editing() as draft:
                draft.rubric = replace(draft.rubric, file_digest=self._authors().file_digest)
        return path

    @contextmanager
    def _editing(self) -> Iterator[_Draft]:
        with self.book.database.writing() as connection:
            before = (self._stored(connection) or self._authors()).scaled(self.question.worth)
            draft = _Draft(connection, before)
            yield draft
            if draft.rubric != before:
                put_rubric(connection, self.assignment, self.question.id, draft.rubric)
            if draft.told:
                line = Change(kind="rubric", assignment=self.assignment, who=self.who, part=self.question.id)
                add_to_log(connection, replace(line, reason=draft.told))

    def _stored(self, connection: Connection) -> MarkingRubric | None:
        return read_rubrics(connection, self.assignment, self.question.id).get(self.question.id)

    def _authors(self) -> MarkingRubric:
        rubric, seen = read_rubric(self.course, self.question.part), Counter[str]()
        items = []
        for item in rubric.items:
            # Ids come from the words, so a page that was open while the file changed ticks no other item.
            seen[item.text] += 1
            item_id = sha256(ascii((item.text, seen[item.text])).encode()).hexdigest()[:8]
            items.append(Item(item_id, item.text, item.points))
        return MarkingRubric(
            items=tuple(items),
            from_full=rubric.from_full,
            out_of=self.question.part.max_score,
            file_digest=_digest(rubric),
        )

    def _uses(self, connection: Connection) -> Counter[str]:
        found = read_marks(connection, self.assignment, marks.c.part == self.question.id, marks.c.in_force)
        return Counter(item for each in found if each.mark for item in each.mark.items)

    def _has_marks(self, connection: Connection) -> bool:
        """Of those that start from 0 or from full points, which a sheet's do not."""
        found = read_marks(connection, self.assignment, marks.c.part == self.question.id, marks.c.in_force)
        return any(each.mark and each.mark.total is None for each in found)

    def _require_no_marks(self, connection: Connection) -> None:
        if self._has_marks(connection):
            raise GraderError(
                f"Answers to {self.question.id} are marked already, so its rubric cannot change between "
                "adding and deducting: each of those marks would mean something else."
            )


def file_notices(book: Gradebook, course: Course, assignment: Assignment) -> list[str]:
    """An author who edits a rubric's file after marking began may think that grades follow."""
    name = assignment.name
    with book.database.reading() as connection:
        begun = read_rubrics(connection, name)
    try:
        return [
            f"The course's rubric of {part} was edited after marking began, and those edits do not count. "
            f"Take them with: grader adjust rubric {name} {part} --read"
            for part, question in (questions_of(course, assignment) if begun else {}).items()
            if part in begun and RubricEditor(book, course, name, question, "").file_has_changed
        ]
    except CourseError as fault:  # Grades do not depend on the file any more.
        return [str(fault)]


def _digest(rubric: Rubric) -> str:
    facts = (rubric.from_full, [(item.text, format_points(item.points)) for item in rubric.items])
    return sha256(ascii(facts).encode()).hexdigest()[:16]


def _wording(typed: str) -> str:
    return " ".join(clean_text(typed, "item", required=True).split())


def _named(item: Item) -> str:
    return f"“{item.text}” ({'+' * (item.points > 0)}{format_points(item.points)})"


def _require_new(item: Item, rubric: MarkingRubric) -> None:
    """Two markers often think of the same item, and an answer could then lose its points twice."""
    for each in rubric.listed:
        if each.id != item.id and each.text.casefold() == item.text.casefold():
            raise GraderError(f"The rubric has {_named(each)} already.")
