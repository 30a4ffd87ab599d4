"""Who is in the connected courses, in which role, and which person in the gradebook each of them is."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.sqlite import insert

from grader.gradebook.database import Database
from grader.gradebook.schema import outside_ids, students
from grader.gradebook.stored import WHOLE_COURSE
from grader.gradebook.tables.lti import courses, members, platforms
from grader.lti.calls import LtiError, now
from grader.lti.messages import Profile, Role
from grader.lti.registry import LmsCourse

_GONE = "gone"  # Listed so until the roster has followed.
_BY_RIGHTS: list[Role | None] = [None, "student", "assistant", "staff"]


class Account(Struct, frozen=True, kw_only=True):
    """A user of a platform, over all of its connected courses."""

    key: str  # Their outside id in the gradebook.
    role: Role | None
    name: str
    email: str
    ids: list[str]
    section: str


def account_key(issuer: str, user: str) -> str:
    return f"{issuer} {user}"


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    def accounts(self, key: str | None = None) -> dict[str, Account]:
        query = select(members, platforms.c.issuer).join_from(members, courses).join(platforms)
        if key is not None:
            query = query.where(platforms.c.issuer + " " + members.c.user == key)
        found: dict[str, list[Any]] = {}
        with self._database.reading() as connection:
            for row in connection.execute(query.order_by(members.c.course, members.c.user)):
                found.setdefault(account_key(row.issuer, row.user), []).append(row)
        return {
            key: Account(
                key=key,
                role=max(map(_role, rows), key=_BY_RIGHTS.index),
                name=rows[-1].name,
                email=rows[-1].email,
                ids=rows[-1].ids,
                section=", ".join(dict.fromkeys(row.section for row in rows if row.section)),
            )
            for key, rows in found.items()
        }

    def students_in(self, course: LmsCourse, assignment: str, user: str | None = None) -> dict[str, str]:
        """By each user of the platform, the id by which an assignment shows them."""
        query = (
            select(members, students.c.student)
            .join(
                outside_ids, outside_ids.c.value == account_key(course.platform.issuer, "") + members.c.user
            )
            .join(students, students.c.person == outside_ids.c.person)
            .where(members.c.course == course.id, outside_ids.c.kind == "lti")
            .where(students.c.assignment.in_([WHOLE_COURSE, assignment]))
            .order_by(students.c.assignment)
        )
        with self._database.reading() as connection:
            rows = connection.execute(query if user is None else query.where(members.c.user == user))
            return {row.user: row.student for row in rows if _role(row) == "student"}

    def is_news(self, course: LmsCourse, launched: Profile) -> bool:
        """Whether a launch's role should be checked against the platform's list before it is believed."""
        with self._database.reading() as connection:
            row = _rows(connection, course, launched.user).get(launched.user, {})
        known = {row.get("listed_as"), row.get("launched_as")} - {None, _GONE}
        return launched.role not in (known or {"student"})

    def note_launch(self, course: LmsCourse, launched: Profile) -> None:
        with self._database.writing(durable=False) as connection:
            row = _merged(course, _rows(connection, course, launched.user).get(launched.user), launched)
            if launched.role == "student" and row["listed_as"] in ("staff", "assistant"):
                raise LtiError(
                    "The LMS sent you as a student, but lists you as staff. If you have switched roles there, "
                    "switch back."
                )
            if row["listed_as"] == _GONE:
                row["listed_as"] = None
            _store(connection, [row | {"launched_as": launched.role, "launched_at": now()}])

    def note_list(self, course: LmsCourse, listed: Iterable[Profile], asked_at: datetime) -> None:
        """Whoever launched while the list was on its way knows better than the list."""
        present: dict[str, Profile] = {}
        for each in sorted(listed, key=lambda each: _BY_RIGHTS.index(each.role)):
            present[each.user] = each
        if not any(each.role for each in present.values()):
            raise LtiError("The LMS lists nobody in this course, so the roster was left as it is.")
        with self._database.writing(durable=False) as connection:
            before = _rows(connection, course)
            after = {user: dict(row) for user, row in before.items()}
            for user in {*before, *(user for user, each in present.items() if each.role)}:
                profile = present.get(user)
                if profile and profile.role:
                    after[user] = _merged(course, before.get(user), profile)
                row, role = after[user], (profile and profile.role) or _GONE
                is_newer = row["launched_at"] and row["launched_at"] > asked_at
                # An administrator may teach in a course without being listed in it.
                is_visitor = role == _GONE and row["listed_as"] is None and row["launched_as"] != "student"
                if role != row["listed_as"] and not (is_newer or is_visitor):
                    is_first = row["listed_as"] is None and role != _GONE
                    row.update(listed_as=role, launched_as=row["launched_as"] if is_first else None)
            _store(connection, [row for user, row in after.items() if row != before.get(user)])

    def forget_leavers(self) -> None:
        with self._database.writing(durable=False) as connection:
            connection.execute(delete(members).where(members.c.listed_as == _GONE))

    def student_ids(self) -> dict[str, str]:
        """By account, for all who are or were on the course's roster."""
        query = select(outside_ids.c.value, students.c.student).where(
            outside_ids.c.kind == "lti",
            students.c.person == outside_ids.c.person,
            students.c.assignment == WHOLE_COURSE,
        )
        with self._database.reading() as connection:
            return {row.value: row.student for row in connection.execute(query)}

    def bind_students(self, ids: Mapping[str, str]) -> None:
        """`ids` are by account, and are those of the course's roster."""
        query = select(students.c.student, students.c.person).filter_by(assignment=WHOLE_COURSE)
        with self._database.writing() as connection:
            people = {row.student: row.person for row in connection.execute(query)}
            for key, student in ids.items():
                bind(connection, key, people[student])


def bind(connection: Connection, key: str, person: int) -> None:
    connection.execute(
        insert(outside_ids).on_conflict_do_nothing(), {"person": person, "kind": "lti", "value": key}
    )


def _role(row: Any) -> Role | None:
    listed, launched = row.listed_as, row.launched_as
    if listed == _GONE:
        return None
    # Moodle lists a teacher who may not edit as a learner, and launches them as an instructor.
    if listed == "student" and launched in ("staff", "assistant"):
        return "assistant"
    role: Role | None = "assistant" if launched == "assistant" else listed or launched
    return role


def _rows(connection: Connection, course: LmsCourse, user: str | None = None) -> dict[str, dict[str, Any]]:
    query = select(members).filter_by(course=course.id, **({} if user is None else {"user": user}))
    return {row["user"]: dict(row) for row in connection.execute(query).mappings()}


def _merged(course: LmsCourse, row: dict[str, Any] | None, told: Profile) -> dict[str, Any]:
    """A launch and a list each leave out some of what the other tells."""
    row = row or dict.fromkeys(members.c.keys()) | {"course": course.id, "user": told.user}
    facts = {name: getattr(told, name) or row[name] or "" for name in ("name", "email", "section")}
    return row | facts | {"ids": [*dict.fromkeys([*(row["ids"] or []), *told.ids])]}


def _store(connection: Connection, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(members).prefix_with("OR REPLACE"), rows)
