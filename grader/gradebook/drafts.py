"""Quiz answers and code that are saved as a student goes, before and after they are handed in."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.gradebook.people import person_for, student_of
from grader.gradebook.schema import drafts, students
from grader.gradebook.store import Gradebook

_CODE = "code:"  # Begins the key of a cell, and of no quiz question.


class DraftEdit(NamedTuple):
    answer: str
    seen: list[str]  # The saved answers that it may replace.


class Drafts:
    """Of one assignment. Answers are as typed, by a key that changes when the question does."""

    _holds_code = False

    def __init__(self, book: Gradebook, assignment: str) -> None:
        self._database = book.database
        self._assignment = assignment

    def answers(self, student: str) -> dict[str, str]:
        with self._database.reading() as connection:
            return {
                row.question: row.answer
                for row in connection.execute(select(drafts).where(self._of(student)))
            }

    def save(self, student: str, edits: Mapping[str, DraftEdit], at: datetime) -> list[str]:
        """Returns the questions that are left as they were, since they hold an answer that the editor has not seen."""
        if not edits:
            return []
        with self._database.writing() as connection:
            rows = connection.execute(select(drafts).where(self._of(student)))
            clashes = [
                row.question
                for row in rows
                if (edit := edits.get(row.question)) and row.answer not in ("", edit.answer, *edit.seen)
            ]
            person = person_for(connection, self._assignment, student)
            for question in edits.keys() - clashes:
                key = {"assignment": self._assignment, "person": person, "question": question}
                answer = edits[question].answer
                values = {"answer": answer, "saved_at": at}
                connection.execute(
                    insert(drafts)
                    .values(**key, **values, handed_in="")
                    .on_conflict_do_update(index_elements=key, set_=values, where=drafts.c.answer != answer)
                )
        return clashes

    def note_handed_in(self, student: str, answers: Mapping[str, str]) -> None:
        with self._database.writing(durable=False) as connection:
            for question, answer in answers.items():
                connection.execute(
                    update(drafts)
                    .where(self._of(student), drafts.c.question == question)
                    .values(handed_in=answer)
                )

    def not_handed_in(self, student: str | None = None) -> dict[str, datetime]:
        """Who has changed an answer since they last handed in, and when they last did so."""
        query = select(students.c.student, drafts.c.saved_at).where(
            student_of(drafts), self._of(student), drafts.c.answer != drafts.c.handed_in
        )
        with self._database.reading() as connection:
            rows = sorted(connection.execute(query), key=lambda row: row.saved_at)
        return {row.student: row.saved_at for row in rows}

    def _of(self, student: str | None) -> ColumnElement[bool]:
        is_code = drafts.c.question.startswith(_CODE)
        here = (drafts.c.assignment == self._assignment) & (is_code if self._holds_code else ~is_code)
        named = (students.c.assignment == self._assignment) & (students.c.student == student)
        person = select(students.c.person).where(named).correlate(None).scalar_subquery()
        return here if student is None else here & (drafts.c.person == person)


class CodeDrafts(Drafts):
    """What was typed on exercise pages, cell by cell. Practice has its drafts under `WHOLE_COURSE`."""

    _holds_code = True

    def cells(self, student: str, topic: str) -> dict[str, str]:
        start = f"{_CODE}{topic}/"
        query = select(drafts).where(self._of(student), drafts.c.question.startswith(start, autoescape=True))
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        # SQLite's LIKE ignores case.
        return {
            row.question.removeprefix(start): row.answer for row in rows if row.question.startswith(start)
        }

    def save_cells(self, student: str, topic: str, edits: Mapping[str, DraftEdit], at: datetime) -> list[str]:
        start = f"{_CODE}{topic}/"
        clashes = self.save(student, {start + cell: edit for cell, edit in edits.items()}, at)
        return [key.removeprefix(start) for key in clashes]

    def unsent_topics(self, student: str) -> set[str]:
        query = select(drafts.c.question).where(self._of(student), drafts.c.answer != drafts.c.handed_in)
        with self._database.reading() as connection:
            return set(map(_topic_of, connection.scalars(query)))

    def note_topics_handed_in(
        self, student: str, answers: Mapping[str, str], topics: Collection[str]
    ) -> None:
        if own := {key: text for key, text in answers.items() if _topic_of(key) in topics}:
            self.note_handed_in(student, own)


def _topic_of(key: str) -> str:
    return key.removeprefix(_CODE).rpartition("/")[0]
