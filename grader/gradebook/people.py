"""People and teams. Tables refer to a person by number; users see the id that an assignment's roster gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Select,
    Table,
    bindparam,
    delete,
    func,
    or_,
    select,
    update,
)
from sqlalchemy.dialects.sqlite import insert

from grader.gradebook.identity import KnownPerson, OutsideId, identify, outside_ids_of
from grader.gradebook.schema import (
    attempts,
    changes,
    drafts,
    outside_ids,
    people,
    results,
    sheets,
    students,
    teams,
)
from grader.gradebook.stored import WHOLE_COURSE, Placement
from grader.intake.roster import Student

ASSIGNMENT: BindParameter[str] = bindparam("assignment")
_OWNERS = sheets.alias()
_NAMED = select(students.c.person).where(students.c.student == bindparam("student"))
_NAMED_HERE = _NAMED.where(students.c.assignment == bindparam("assignment"))
_OWN = students.alias()
_IS_HERE = select(_OWN).where(
    _OWN.c.assignment == bindparam("assignment"), _OWN.c.person == students.c.person
)
# The course's roster sorts first, and so prevails over other assignments.
_NAMED_ELSEWHERE = _NAMED.where(~_IS_HERE.exists()).order_by(students.c.assignment)


def student_of(table: Table) -> ColumnElement[bool]:
    """Joins a row that has an assignment and a person to the id that users see there."""
    return (students.c.assignment == table.c.assignment) & (students.c.person == table.c.person)


def roster_scope(assignment: str | BindParameter[str]) -> ColumnElement[str]:
    """Whose roster an assignment has: its own, or else the whole course's."""
    mine = select(_OWNERS.c.assignment).where(_OWNERS.c.assignment.in_([assignment, WHOLE_COURSE]))
    return mine.order_by(_OWNERS.c.assignment.desc()).limit(1).scalar_subquery()


class ClassQuery:
    """A statement about an assignment's class, which can be narrowed to one student.

    It is built once, since a student's page asks it of every assignment, and building takes longer than running.
    """

    def __init__(self, query: Select[Any], *also: ColumnElement[bool]) -> None:
        """`also` picks the rows that concern every student."""
        self._whole = query
        self._narrowed = query.where(or_(students.c.student == bindparam("student"), *also))

    def rows(self, connection: Connection, assignment: str, student: str | None) -> Sequence[Any]:
        query = self._whole if student is None else self._narrowed
        return connection.execute(query, {"assignment": assignment, "student": student}).all()


_IN_COURSE = students.alias()
_PLACEMENTS = ClassQuery(
    select(
        students.c.student,
        func.coalesce(students.c.section, _IN_COURSE.c.section, people.c.section, ""),
        func.coalesce(students.c.group_name, _IN_COURSE.c.group_name, ""),
    )
    .join(people, people.c.id == students.c.person)
    .outerjoin(
        _IN_COURSE, (_IN_COURSE.c.assignment == WHOLE_COURSE) & (_IN_COURSE.c.person == students.c.person)
    )
    .where((students.c.assignment == ASSIGNMENT) | (students.c.assignment == roster_scope(ASSIGNMENT)))
    .order_by(students.c.assignment)
)


def read_placements(connection: Connection, assignment: str, student: str | None) -> dict[str, Placement]:
    """What the assignment's own sheet does not say is taken from the course's roster."""
    rows = _PLACEMENTS.rows(connection, assignment, student)
    return {who: Placement(section, group) for who, section, group in rows if section or group}


def person_named(connection: Connection, assignment: str, student: str) -> int | None:
    row = {"assignment": assignment, "student": student}
    person: int | None = connection.scalar(_NAMED_HERE, row) or connection.scalar(_NAMED_ELSEWHERE, row)
    return person


def person_for(connection: Connection, assignment: str, student: str) -> int:
    """The person whom an assignment knows by this id. An id that is new there is added."""
    row = {"assignment": assignment, "student": student}
    person: int | None = connection.scalar(_NAMED_HERE, row)
    if person is None:
        elsewhere = connection.scalar(_NAMED_ELSEWHERE, row)
        person = elsewhere or add_person(connection, [OutsideId("roster", student)])
        connection.execute(students.insert(), {**row, "person": person, "first_id": student})
    return person


def add_person(connection: Connection, ids: Iterable[OutsideId] = ()) -> int:
    person = connection.execute(people.insert(), {"name": ""}).lastrowid
    _add_rows(connection, outside_ids, [{"person": person, **each._asdict()} for each in ids])
    return person


def team_for(connection: Connection, assignment: str, name: str) -> int:
    connection.execute(insert(teams).on_conflict_do_nothing(), {"assignment": assignment, "name": name})
    query = select(teams.c.id).where(teams.c.assignment == assignment, teams.c.name == name)
    return int(connection.execute(query).scalar_one())


def recognise(
    connection: Connection, scope: str, listed: Collection[Student], told: Mapping[str, int | None]
) -> dict[str, int]:
    """The people whom a new roster lists, by its ids. Those who are new are left out."""
    rows = connection.execute(
        select(students)
        .where(students.c.assignment.in_([scope, WHOLE_COURSE]))
        .order_by(students.c.assignment)
    ).all()
    here = {row.person: row.sheet_id or row.student for row in rows}
    on_roster = select(students.c.person).where(
        students.c.assignment == roster_scope(scope), students.c.name.is_not(None)
    )
    enrolled = set(connection.scalars(on_roster))
    ids: dict[int, set[OutsideId]] = {}
    for row in connection.execute(select(outside_ids)):
        ids.setdefault(row.person, set()).add(OutsideId(row.kind, row.value))
    known = [
        KnownPerson(row.id, row.name, ids.get(row.id, set()), here.get(row.id), row.id in enrolled)
        for row in connection.execute(select(people))
    ]
    return identify(listed, known, _ids_in_use(connection), told)


def course_ids(
    connection: Connection, scope: str, listed: Collection[Student], found: Mapping[str, int]
) -> dict[str, str]:
    """The ids to use in place of those in an assignment's own sheet.

    The server knows a student by their id on the course's roster, so every assignment must use that one.
    """
    if scope == WHOLE_COURSE:
        return {}
    course = {person: row["student"] for person, row in _students_in(connection, WHOLE_COURSE).items()}
    taken = set(course.values())
    return {
        each.id: course.get(found.get(each.id, 0)) or f"{each.id} ({scope})"
        for each in listed
        if found.get(each.id) in course or each.id in taken
    }


def enrol(
    connection: Connection, scope: str, listed: Collection[Student], told: Mapping[str, int | None]
) -> dict[str, str]:
    """Makes this the roster of an assignment, or of the whole course. Returns the new ids by the old."""
    before = _students_in(connection, scope)
    found = recognise(connection, scope, listed, told)
    shown = course_ids(connection, scope, listed, found)
    written = {found.get(each.id) or add_person(connection): each for each in listed}
    enrolled = {person: replace(each, id=shown.get(each.id, each.id)) for person, each in written.items()}
    new_ids = {each.id: person for person, each in enrolled.items()}
    displaced = {person for person, row in before.items() if new_ids.get(row["student"], person) != person}

    everywhere = select(students.c.assignment).distinct()
    for assignment in {scope, *(connection.scalars(everywhere) if scope == WHOLE_COURSE else ())}:
        rows = _students_in(connection, assignment)
        for person, row in list(rows.items()):
            if row["name"] is not None and assignment != WHOLE_COURSE:
                row["sheet_id"] = row["sheet_id"] or row["student"]
            if person in enrolled:
                row["student"] = enrolled[person].id
            elif person in displaced or (row["sheet_id"] and row["student"] in new_ids):
                row["student"] += f" (former {person})"
            elif heir := new_ids.get(row["student"]):
                _hand_over(connection, assignment, person, heir)
                rows.setdefault(heir, row | {"person": heir})
                del rows[person]
        if assignment == scope:
            _put_on_roster(rows, scope, enrolled)
            for person, row in rows.items():
                row["sheet_id"] = written[person].id if scope and person in written else None
        connection.execute(delete(students).where(students.c.assignment == assignment))
        _add_rows(connection, students, list(rows.values()))
        _add_rows(
            connection,
            outside_ids,
            [{"person": person, "kind": "roster", "value": row["first_id"]} for person, row in rows.items()],
        )
    store_details(connection, scope, written)

    renamed = {
        person: row["student"]
        for person, row in before.items()
        if person in enrolled and enrolled[person].id != row["student"]
    }
    for person in renamed:  # An answer file that was issued under the new id can now be marked.
        theirs = select(attempts.c.id).where(
            attempts.c.assignment == scope, attempts.c.person == person, ~attempts.c.uploaded
        )
        connection.execute(delete(results).where(results.c.attempt.in_(theirs)))
    return {old: enrolled[person].id for person, old in renamed.items()}


def store_details(connection: Connection, scope: str, enrolled: Mapping[int, Student]) -> None:
    """Keeps what a roster says of each person: their ids, name, section and group."""
    facts = [(person, one) for person, each in enrolled.items() for one in outside_ids_of(each)]
    _add_rows(connection, outside_ids, [{"person": person, **one._asdict()} for person, one in facts])
    has_sections = any(each.section for each in enrolled.values())
    has_groups = any(each.group for each in enrolled.values())
    rows = [
        {
            "who": person,
            "new_name": each.name or None,
            "new_section": each.section if has_sections else None,
            "new_group": each.group if has_groups else None,
        }
        for person, each in enrolled.items()
    ]
    if not rows:
        return
    values: list[BindParameter[Any]] = [bindparam(key) for key in rows[0]]
    who, name, section, group = values
    on_roster = update(students).where(students.c.assignment == scope, students.c.person == who)
    # A list without such a column, as an LMS's may be, does not take sections or groups away.
    kept = {
        "section": func.coalesce(section, students.c.section),
        "group_name": func.coalesce(group, students.c.group_name),
    }
    connection.execute(on_roster.values(kept), rows)
    latest = {"name": func.coalesce(name, people.c.name), "section": func.coalesce(section, people.c.section)}
    connection.execute(update(people).where(people.c.id == who).values(latest), rows)


def _ids_in_use(connection: Connection) -> dict[str, int]:
    """Where two people have one id in different places, the course's roster comes last and prevails."""
    rows = connection.execute(select(students).order_by(students.c.assignment.desc()))
    return {row.student: row.person for row in rows}


def _students_in(connection: Connection, assignment: str) -> dict[int, dict[str, Any]]:
    query = select(students).where(students.c.assignment == assignment)
    return {row["person"]: dict(row) for row in connection.execute(query).mappings()}


def _put_on_roster(rows: dict[int, dict[str, Any]], scope: str, enrolled: Mapping[int, Student]) -> None:
    taken = {row["first_id"] for row in rows.values()}
    for row in rows.values():
        row["name"] = None
    for person, each in enrolled.items():
        first_id = f"{each.id} ({person})" if each.id in taken else each.id
        new = {"assignment": scope, "person": person, "student": each.id, "first_id": first_id}
        rows.setdefault(person, dict.fromkeys(students.c.keys()) | new)
        rows[person]["name"] = each.name


def _hand_over(connection: Connection, assignment: str, person: int, heir: int) -> None:
    """For what was filed under a bare id, once a roster says whose id that is."""
    for table in (attempts, changes, drafts):
        theirs = update(table).where(table.c.assignment == assignment, table.c.person == person)
        connection.execute(theirs.prefix_with("OR IGNORE").values(person=heir))


def _add_rows(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(
            insert(table).on_conflict_do_nothing() if table is outside_ids else insert(table), rows
        )
