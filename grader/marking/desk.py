"""One marker's work on one assignment: the next answer, its mark, and taking a mark back."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection, select

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import GraderError, did_you_mean
from grader.files import printable
from grader.gradebook.mark_rows import (
    NewMark,
    Source,
    StoredMark,
    add_marks,
    read_marks,
    read_shared_marks,
    undo_marks,
)
from grader.gradebook.marks import AppliedMark, Mark, MarkingRubric
from grader.gradebook.store import Gradebook
from grader.gradebook.tables.marking import marks
from grader.marking.index import Holder, MarkedQuestion, index_of
from grader.marking.rubrics import RubricEditor
from grader.marking.sharing import Flag, Share, Sharing
from grader.marking.typed import Stale, as_meant, clean_text, within
from grader.records import PartResult
from grader.submission.written_key import BLANK

UNMARKED = 0  # The version of an answer that has no mark.


class NotFound(GraderError):
    """There is no such question, answer or request."""


class Given(NamedTuple):
    """A mark in force, as a marker sees it."""

    version: int
    mark: Mark  # In the rubric's present terms, with no `total`: it can be shown in a form and saved again.
    applied: AppliedMark
    marker: str


class OpenAnswer(Struct, kw_only=True):
    key: str
    result: PartResult
    attempt: int  # One that has this answer.
    holders: list[Holder]  # Empty once no attempt with this answer counts.
    rubric: MarkingRubric
    given: Given | None  # For everyone with this answer, unless they have their own.
    own: dict[str, Given]  # By student.
    suggestion: Mark | None  # The items of a like answer. It counts only once a person saves it.
    flag: Flag | None
    open_by: str  # A colleague who has it open.
    before: str | None  # The keys of its neighbours, marked or not.
    after: str | None

    @property
    def version(self) -> int:
        return self.given.version if self.given else UNMARKED


class Progress(NamedTuple):
    """It counts only what can change a grade."""

    question: MarkedQuestion
    answers: int  # Distinct ones.
    answers_left: int
    students: int
    students_left: int
    mine_left: int  # Answers in this marker's share.


class Marking:
    """Make one for each request. What is slow to work out is kept for as long as the gradebook is open."""

    def __init__(self, book: Gradebook, course: Course, assignment: Assignment, who: str) -> None:
        self.book, self.course, self.assignment, self.who = book, course, assignment, who
        self.sharing = Sharing(book, assignment.name, who)
        self._name = assignment.name
        self._index = index_of(book, assignment.name)

    @cached_property
    def questions(self) -> dict[str, MarkedQuestion]:
        """Those that a person marks, by id."""
        return self._index.questions(self.book, self.course, self.assignment)

    def question(self, part: str) -> MarkedQuestion:
        if part not in self.questions:
            raise NotFound(f"{self._name} has no question {part} for a person to mark.")
        return self.questions[part]

    def question_called(self, typed: str) -> MarkedQuestion:
        questions, wanted = self.questions.values(), typed.casefold()
        found = [each for each in questions if each.id == typed]
        found = found or [each for each in questions if wanted in map(str.casefold, each.names)]
        if len(found) > 1:
            raise GraderError(
                f"{typed} could be {' or '.join(each.id for each in found)}. Give one of those."
            )
        if not found:
            names = [each.part.name for each in questions]
            raise GraderError(
                f"{printable(typed, 60)} is no question that a person marks. Those are: {', '.join(names) or 'none'}."
                f"{did_you_mean(typed, names)} Checked points are changed with: grader adjust override"
            )
        return found[0]

    def rubric(self, part: str) -> RubricEditor:
        return RubricEditor(self.book, self.course, self._name, self.question(part), self.who)

    def order(self, part: str) -> list[str]:
        """The keys of the answers that count, with like ones next to each other."""
        return self._index.likeness(self.book, self.question(part)).order

    def progress(self, part: str) -> Progress:
        question = self.question(part)
        with self.book.database.reading() as connection:
            left = self._left(connection, question)
        return Progress(
            question,
            answers=len(question.needed),
            answers_left=len(left),
            students=sum(map(len, question.needed.values())),
            students_left=sum(left.values()),
            mine_left=sum(key in left for key in self._share.of(question)),
        )

    def overview(self) -> list[Progress]:
        self._choose_attempts_again()
        return [self.progress(part) for part in self.questions]

    def next(self, part: str, after: str | None = None, *, beyond_share: bool = False) -> str | None:
        """The key of an unmarked answer, which no colleague is given while this marker has it open.

        It is the first after `after`, going round. None if nothing is left for this marker.
        """
        found = self._claim_next(part, after, beyond_share)
        if found is None and self._choose_attempts_again():
            return self._claim_next(part, after, beyond_share)
        return found

    def answer(self, part: str, key: str) -> OpenAnswer:
        question, rubric = self.question(part), self.rubric(part).current()
        holders = question.holders.get(key, [])
        attempt = holders[0].attempt if holders else question.attempts.get(key)
        result = self.book.result(attempt) if attempt else None
        found = next((each for each in result.parts if each.id == part), None) if result else None
        if found is None or attempt is None:
            raise NotFound("There is no such answer. It may have been graded again.")
        with self.book.database.reading() as connection:
            stored = self.in_force(connection, part, key)
            open_by = self.sharing.open_answers(connection, part).get(key, "")
        given = {student: as_given(each, rubric) for student, each in stored.items()}
        order = self.order(part)
        place = order.index(key) if key in order else None
        return OpenAnswer(
            key=key,
            result=found,
            attempt=attempt,
            holders=holders,
            rubric=rubric,
            given=given.get(None),
            own={student: each for student, each in given.items() if student is not None},
            suggestion=self._suggestion(question, key, rubric) if holders and None not in given else None,
            flag=next((each for each in self.sharing.flags(part) if each.answer == key), None),
            open_by="" if open_by == self.who else open_by,
            before=order[place - 1] if place else None,
            after=order[place + 1] if place is not None and place + 1 < len(order) else None,
        )

    def result(self, part: str, key: str) -> PartResult | None:
        """One result that has an answer, from memory once `order` has been asked for."""
        return self._index.result(self.book, self.question(part), key)

    def given(self, part: str) -> dict[str, Given]:
        """The mark of each answer that counts and has one, by its key."""
        question, rubric = self.question(part), self.rubric(part).current()
        with self.book.database.reading() as connection:
            found = read_marks(connection, self._name, marks.c.part == part, marks.c.in_force)
        return {
            each.answer: as_given(each, rubric)
            for each in found
            if each.student is None and each.answer in question.holders
        }

    def save(
        self, part: str, seen: Mapping[str, int], mark: Mark | None, *, student: str | None = None
    ) -> None:
        """Gives one mark to all of some answers, or to none. None takes their marks away.

        `seen` has the version of each answer that the marker saw, by its key. With `student`, the mark and the
        version are that student's own, which their team shares.
        """
        question, editor = self.question(part), self.rubric(part)
        for key in seen:
            if key not in question.attempts or (student is not None and not question.authors(key, student)):
                raise NotFound("There is no such answer. It may have been graded again.")
        with self.book.database.writing() as connection:
            rubric, new = editor.fixed(connection), []
            for key, version in seen.items():
                stored = self.in_force(connection, part, key)
                old = as_given(stored[student], rubric) if student in stored else None
                checked = mark and checked_mark(mark, rubric, old)
                # A page sends a mark again if the reply was lost, and that is no conflict.
                if checked != (old and old.mark):
                    require_version(old, version, "this answer" if len(seen) == 1 else "one of these answers")
                    authors = None if student is None else question.authors(key, student)
                    new += replacing(stored, NewMark(part, key, checked), authors)
            if new:
                add_marks(connection, self._name, new, self.who, "page")
            if mark:
                self.sharing.answer_flags(connection, part, seen)

    def undo(self, part: str) -> str:
        """Takes back this marker's last save on a question, and returns the key of its answer."""
        with self.book.database.writing() as connection:
            key = self.undo_last(connection, "page", part)[0].answer
            self.sharing.claim(connection, part, key)
        return key

    def undo_last(self, connection: Connection, source: Source, part: str | None = None) -> list[StoredMark]:
        mine = select(marks.c.batch).filter_by(
            assignment=self._name, marker=self.who, source=source, undone_by=None
        )
        mine = mine if part is None else mine.filter_by(part=part)
        number = connection.scalar(mine.order_by(marks.c.id.desc()).limit(1))
        if number is None:
            raise GraderError(f"You have no {'sheet' if source == 'sheet' else 'mark'} here to undo.")
        batch = read_marks(connection, self._name, marks.c.batch == number)
        for each in batch:
            now = (
                None if each.in_force else self.in_force(connection, each.part, each.answer).get(each.student)
            )
            if now or (each.mark and not each.in_force):
                who = now.marker if now else "Someone"
                raise Stale(f"{who} has changed that mark of {each.part} since, so nothing was undone.")
        undo_marks(connection, batch, self.who)
        return batch

    def in_force(self, connection: Connection, part: str, key: str) -> dict[str | None, StoredMark]:
        """The marks of an answer: under None the one for everyone, and students' own under their ids."""
        found = read_marks(
            connection, self._name, marks.c.part == part, marks.c.answer == key, marks.c.in_force
        )
        return {each.student: each for each in found}

    def unlike_marks(self, part: str) -> list[tuple[str, str]]:
        """The keys of pairs of like answers that got different points."""
        points = {key: each.applied.points for key, each in self.given(part).items()}
        return self._index.likeness(self.book, self.question(part)).unlike_marks(points)

    @cached_property
    def _share(self) -> Share:
        return self.sharing.shares().get(self.who, Share())

    def _choose_attempts_again(self) -> bool:
        """Where the best attempt counts, a mark can make that another, whose answers are then to be marked."""
        if self.assignment.attempt == "best":
            self.questions = self._index.questions(self.book, self.course, self.assignment, afresh=True)
        return self.assignment.attempt == "best"

    def _left(self, connection: Connection, question: MarkedQuestion) -> dict[str, int]:
        """How many students wait for each unmarked answer."""
        shared = read_shared_marks(connection, self._name, question.id)
        left = {key: len(holders) for key, holders in question.needed.items() if key not in shared}
        tests = (marks.c.part == question.id, marks.c.in_force, marks.c.attempt.is_not(None))
        for each in read_marks(connection, self._name, *tests):
            if each.answer in left:
                left[each.answer] -= any(one.student == each.student for one in question.needed[each.answer])
        return {key: number for key, number in left.items() if number}

    def upcoming(self, part: str, after: str | None, *, beyond_share: bool = False) -> list[str]:
        """The keys that `next` would give in turn, if no colleague came first. It claims none."""
        question, mine = self.question(part), self._mine_in_turn(part, after, beyond_share)
        with self.book.database.reading() as connection:
            return [key for key in self._free(connection, question, mine)[0] if key != after]

    def like(self, part: str, key: str, *, beyond_share: bool = False) -> list[str]:
        """The keys of the answers that are like one and wait for this marker, the likest first."""

        def prompt(key: str) -> str:
            result = self.result(part, key)
            return result.prompt if result else ""

        # Another variant of a quiz's question has another model answer.
        near = self._index.likeness(self.book, self.question(part)).near(key)
        near = [other for other in near if prompt(other) == prompt(key)]
        waiting = set(self.upcoming(part, key, beyond_share=beyond_share)) if near else set()
        return [other for other in near if other in waiting]

    def _mine_in_turn(self, part: str, after: str | None, beyond_share: bool) -> list[str]:
        question, order = self.question(part), self.order(part)
        start = order.index(after) + 1 if after in order else 0
        flagged = {each.answer: each.colleague for each in self.sharing.flags(part)}
        mine = {*(question.needed if beyond_share else self._share.of(question))} - flagged.keys()
        mine |= {key for key, colleague in flagged.items() if colleague == self.who}
        return [key for key in (*order[start:], *order[:start]) if key in mine]

    def _free(
        self, connection: Connection, question: MarkedQuestion, keys: list[str]
    ) -> tuple[list[str], dict[str, str]]:
        """Those that are unmarked and that no colleague has open, and who has which answer open."""
        left, open_by = self._left(connection, question), self.sharing.open_answers(connection, question.id)
        return [key for key in keys if key in left and open_by.get(key, self.who) == self.who], open_by

    def _claim_next(self, part: str, after: str | None, beyond_share: bool) -> str | None:
        question, mine = self.question(part), self._mine_in_turn(part, after, beyond_share)
        with self.book.database.writing(durable=False) as connection:
            free, open_by = self._free(connection, question, mine)
            # Whoever comes back to the question goes on where they were.
            resumed = [key for key in free if key in open_by and after is None]
            found = next(iter(resumed or free), None)
            self.sharing.claim(connection, part, found)
        return found

    def _suggestion(self, question: MarkedQuestion, key: str, rubric: MarkingRubric) -> Mark | None:
        if key == BLANK:
            return as_form(Mark(total=Fraction(0), out_of=rubric.out_of), rubric)
        with self.book.database.reading() as connection:
            shared = read_shared_marks(connection, self._name, question.id)
        known = {
            other: (mark.items, mark.adjustment.as_integer_ratio(), mark.total)
            for other, mark in shared.items()
            if other in question.holders
        }
        like = self._index.likeness(self.book, question).suggest(key, known)
        # A comment is about the other answer's own words, so it is not offered.
        return None if like is None else replace(as_form(shared[like], rubric), comment="")


def replacing(
    stored: Mapping[str | None, StoredMark], new: NewMark, holders: Iterable[Holder] | None = None
) -> list[NewMark]:
    """The rows that put a mark in place of an answer's `stored` ones: these holders' own, or else the one for all."""
    owners: Sequence[tuple[str | None, int | None]]
    owners = [(None, None)] if holders is None else [(each.student, each.attempt) for each in holders]
    return [
        new._replace(replaces=stored[owner].id if owner in stored else None, attempt=attempt)
        for owner, attempt in owners
        if new.mark or owner in stored
    ]


def as_form(mark: Mark, rubric: MarkingRubric) -> Mark:
    """The same points in the terms of the marking page. `rubric` is scaled to the question's worth."""
    mark = mark.scaled(rubric.out_of)
    if mark.total is not None:
        return replace(mark, total=None, adjustment=mark.total - (rubric.out_of if rubric.from_full else 0))
    return replace(mark, items=frozenset(item.id for item in rubric.chosen(mark.items)))


def as_given(stored: StoredMark, rubric: MarkingRubric) -> Given:
    assert stored.mark, "A mark in force has content."
    mark = stored.mark
    return Given(stored.id, as_form(mark, rubric), mark.applied(rubric, rubric.out_of), stored.marker)


def checked_mark(mark: Mark, rubric: MarkingRubric, old: Given | None) -> Mark:
    """A mark from a form, ready to store."""
    if len(rubric.chosen(mark.items)) != len(mark.items):
        raise Stale("An item that you chose is no longer in the rubric, so your mark was not saved.")
    adjustment = as_meant(mark.adjustment, old.mark.adjustment if old else Fraction(0))
    return Mark(
        items=frozenset(mark.items),
        adjustment=within(adjustment, rubric.out_of, "the points that you type"),
        comment=clean_text(mark.comment, "comment"),
        out_of=rubric.out_of,
    )


def require_version(now: Given | None, seen: int, which: str = "this answer") -> None:
    if seen != (now.version if now else UNMARKED):
        what = f"{now.marker} has marked {which}" if now else f"The mark of {which} was taken away"
        raise Stale(f"{what} since you opened it, so your mark was not saved.")
