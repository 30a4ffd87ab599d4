"""What a new roster would change, and rosters that wait for staff to confirm that."""

import secrets
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import delete, select

from grader.errors import GraderError
from grader.gradebook.people import recognise, roster_scope
from grader.gradebook.schema import attempts, people, settings, students
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Placement
from grader.gradebook.tables.rosters import offered_rosters
from grader.intake.roster import Roster, Student, name_words, parse_roster

OFFERS_KEPT = 10


class Known(NamedTuple):
    """A person as the gradebook has them now."""

    id: str
    name: str
    has_work: bool


class RosterPreview(NamedTuple):
    added: list[Student]
    dropped: list[Known]
    joined: list[tuple[Student, Known]]  # Known under another id or name, or back after leaving.
    moved: list[tuple[Student, Placement, Placement]]  # From one section or group to another.
    unchanged: int
    told: dict[str, int | None]  # For `Gradebook.set_roster`.

    @property
    def digest(self) -> str:
        """Shows that what staff confirm is what they were shown."""
        joins = [(row.id, known.id) for row, known in self.joined]
        facts = (self.added, [each.id for each in self.dropped], joins, self.moved)
        return sha256(ascii(facts).encode()).hexdigest()


def preview(
    book: Gradebook, scope: str, roster: Roster, same_as: Mapping[str, str] | None = None
) -> RosterPreview:
    """Changes nothing. `same_as` is staff's word on some rows: a present id, or "" for a new person."""
    placements = book.placements(scope)
    with book.database.reading() as connection:
        working = select(attempts.c.person).where(~attempts.c.withdrawn)
        with_work = set(connection.scalars(working.filter_by(assignment=scope) if scope else working))
        # Where a person has several ids, that of the roster which is being replaced comes last and prevails.
        is_replaced = students.c.assignment == roster_scope(scope)
        rows = connection.execute(
            select(students, people.c.name.label("latest_name"), is_replaced.label("is_replaced"))
            .join(people)
            .order_by(is_replaced, students.c.assignment.desc())
        ).all()
        known = {row.person: Known(row.student, row.latest_name, row.person in with_work) for row in rows}
        enrolled = {row.person: row for row in rows if row.is_replaced and row.name is not None}
        told = _people_named(roster, same_as or {}, {row.student: row.person for row in rows})
        found = recognise(connection, scope, roster.as_written, told)
    joined, moved, unchanged = [], [], 0
    for each in roster.as_written:
        if (person := found.get(each.id)) is None:
            continue
        was = known[person]
        before = placements.get(was.id, Placement())
        after = Placement(
            each.section if roster.has_sections else before.section,
            each.group if roster.has_groups else before.group,
        )
        is_renamed = each.name and was.name and sorted(name_words(each.name)) != sorted(name_words(was.name))
        is_same = person in enrolled and each.id in (was.id, enrolled[person].sheet_id) and not is_renamed
        if not is_same:
            joined.append((each, was))
        if before != after:
            moved.append((each, before, after))
        unchanged += is_same and before == after
    added = [each for each in roster.as_written if each.id not in found]
    dropped = sorted(known[person] for person in enrolled.keys() - found.values())
    return RosterPreview(added, dropped, joined, moved, unchanged, told)


def offer(book: Gradebook, scope: str, roster: Roster) -> str:
    """Keeps a roster until staff have seen what it would change. Returns the key to it."""
    key = secrets.token_hex(16)
    newest = select(offered_rosters.c.id).order_by(offered_rosters.c.id.desc()).limit(OFFERS_KEPT)
    with book.database.writing(durable=False) as connection:
        row = {"key": key, "assignment": scope, "file_name": roster.file_name, "content": roster.content}
        connection.execute(offered_rosters.insert(), row)
        connection.execute(delete(offered_rosters).where(offered_rosters.c.id.not_in(newest)))
    return key


def offered(book: Gradebook, key: str) -> tuple[str, Roster] | None:
    """The assignment that it is for, and the roster."""
    with book.database.reading() as connection:
        row = connection.execute(select(offered_rosters).filter_by(key=key)).first()
    return row and (row.assignment, parse_roster(row.file_name, row.content))


def forget_offer(book: Gradebook, key: str) -> None:
    with book.database.writing(durable=False) as connection:
        connection.execute(delete(offered_rosters).filter_by(key=key))


def start_with(book: Gradebook, roster: Roster, who: str) -> bool:
    """Takes a server's `--roster`, unless the last start had the same file. Returns whether it is in force.

    So a restart by the same command does not undo a roster that was uploaded since.
    """
    row = {"name": "roster at start", "value": sha256(roster.content).hexdigest()}
    with book.database.reading() as connection:
        is_new = connection.execute(select(settings).filter_by(**row)).first() is None
    if is_new:
        book.set_roster(WHOLE_COURSE, roster, who)
        with book.database.writing() as connection:
            connection.execute(settings.insert().prefix_with("OR REPLACE"), row)
    sheet = book.sheet()
    return sheet is not None and sheet.content == roster.content


def _people_named(
    roster: Roster, same_as: Mapping[str, str], ids: Mapping[str, int]
) -> dict[str, int | None]:
    told: dict[str, int | None] = {}
    rows: dict[int, str] = {}
    for row in (each.id for each in roster.as_written if each.id in same_as):
        present = same_as[row]
        if present and present not in ids:
            raise GraderError(f"Nobody has the id {present}. Give a present id, or none for a new student.")
        if present and rows.setdefault(ids[present], row) != row:
            raise GraderError(f"{rows[ids[present]]} and {row} cannot both be {present}.")
        told[row] = ids[present] if present else None
    return told
