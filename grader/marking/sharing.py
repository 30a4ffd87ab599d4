"""What lets several people mark at once: their shares, the answers that they have open, flags and comments."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Table, delete, select

from grader.gradebook.log_rows import add_to_log
from grader.gradebook.mark_rows import read_shared_marks
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Change
from grader.gradebook.tables.marking import claims, flags, saved_comments, shares
from grader.marking.index import Holder, MarkedQuestion
from grader.marking.typed import clean_text

# An answer that a marker has left open for so long is given to another.
CLAIM_LIFE = timedelta(minutes=15)
USED_COMMENTS_LISTED = 30


class Share(NamedTuple):
    """What a marker is to mark. No parts means every part, and no sections means every student."""

    parts: Sequence[str] = ()
    sections: Sequence[str] = ()

    def of(self, question: MarkedQuestion) -> Iterable[str]:
        """The keys of the answers. One that several sections gave goes to whoever reaches it first."""
        if self.parts and question.id not in self.parts:
            return ()
        if not self.sections:
            return question.needed
        placements = {holder.placement for holders in question.needed.values() for holder in holders}
        mine = {each for each in placements if any(map(each.is_in, self.sections))}

        def is_mine(holder: Holder) -> bool:
            return holder.placement in mine

        return [key for key, holders in question.needed.items() if any(map(is_mine, holders))]


class Flag(NamedTuple):
    part: str
    answer: str
    marker: str
    colleague: str  # Empty where it is for the instructor.
    note: str
    at: datetime


class BankedComment(NamedTuple):
    text: str
    uses: int
    is_saved: bool  # Otherwise it is listed only because marks have it.


@dataclass
class Sharing:
    book: Gradebook
    assignment: str
    who: str

    def shares(self) -> dict[str, Share]:
        """By marker. One who has none is given any answer."""
        with self.book.database.reading() as connection:
            rows = connection.execute(select(shares).filter_by(assignment=self.assignment))
            return {row.marker: Share(row.parts, row.sections) for row in rows}

    def set_share(self, marker: str, share: Share) -> None:
        told = f"{marker} marks {', '.join(share.parts) or 'every question'}"
        told += f" in {', '.join(share.sections)}" if share.sections else ""
        with self.book.database.writing() as connection:
            self._put(connection, shares, marker=marker, **share._asdict())
            add_to_log(
                connection, Change(kind="share", assignment=self.assignment, who=self.who, reason=told)
            )

    def flags(self, part: str | None = None) -> list[Flag]:
        """Oldest first."""
        query = select(*flags.c[*Flag._fields]).filter_by(assignment=self.assignment).order_by(flags.c.at)
        with self.book.database.reading() as connection:
            rows = connection.execute(query if part is None else query.filter_by(part=part))
            return [Flag(*row) for row in rows]

    def flag(self, part: str, answer: str, note: str, colleague: str = "") -> None:
        """Only that colleague is then given the answer. A flag changes no grade, and no student sees it."""
        flag = Flag(part, answer, self.who, colleague, clean_text(note, "note"), datetime.now(UTC))
        with self.book.database.writing() as connection:
            self._put(connection, flags, **flag._asdict())
            self._delete(connection, claims, part=part, marker=self.who, answer=answer)

    def unflag(self, part: str, answer: str) -> None:
        with self.book.database.writing() as connection:
            self._delete(connection, flags, part=part, answer=answer)

    def comment_bank(self, part: str) -> list[BankedComment]:
        """The saved comments, then those that this question's marks have most often."""
        query = select(saved_comments.c.text).filter_by(assignment=self.assignment, part=part)
        with self.book.database.reading() as connection:
            saved = sorted(connection.scalars(query))
            given = read_shared_marks(connection, self.assignment, part).values()
        uses = Counter(mark.comment for mark in given if mark.comment)
        used = [text for text, _ in uses.most_common() if text not in saved][:USED_COMMENTS_LISTED]
        return [BankedComment(text, uses[text], text in saved) for text in (*saved, *used)]

    def save_comment(self, part: str, text: str) -> None:
        with self.book.database.writing() as connection:
            self._put(connection, saved_comments, part=part, text=clean_text(text, "comment", required=True))

    def forget_comment(self, part: str, text: str) -> None:
        with self.book.database.writing() as connection:
            self._delete(connection, saved_comments, part=part, text=clean_text(text, "comment"))

    def open_answers(self, connection: Connection, part: str) -> dict[str, str]:
        """The marker who has each open, by the answer's key."""
        rows = connection.execute(select(claims).filter_by(assignment=self.assignment, part=part))
        since = datetime.now(UTC) - CLAIM_LIFE
        return {row.answer: row.marker for row in rows if row.at > since}

    def claim(self, connection: Connection, part: str, answer: str | None) -> None:
        """A marker has one answer of a question open, or none."""
        if answer is None:
            self._delete(connection, claims, part=part, marker=self.who)
        else:
            self._put(connection, claims, part=part, marker=self.who, answer=answer, at=datetime.now(UTC))

    def close_answers(self) -> None:
        """For a marker who stops: colleagues are given the answers that they had open, with no wait."""
        with self.book.database.writing(durable=False) as connection:
            self._delete(connection, claims, marker=self.who)

    def answer_flags(self, connection: Connection, part: str, answers: Iterable[str]) -> None:
        """A mark by anyone but the one who asked is the reply to a flag."""
        theirs = delete(flags).where(flags.c.answer.in_(list(answers)), flags.c.marker != self.who)
        connection.execute(theirs.filter_by(assignment=self.assignment, part=part))

    def _put(self, connection: Connection, table: Table, **row: object) -> None:
        connection.execute(table.insert().prefix_with("OR REPLACE"), {"assignment": self.assignment, **row})

    def _delete(self, connection: Connection, table: Table, **row: object) -> None:
        connection.execute(delete(table).filter_by(assignment=self.assignment, **row))
