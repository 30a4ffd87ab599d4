"""Gives a platform's instructors and assistants the same rights here, for as long as they have them there.

None is ever taken for a member of staff who was added by name: users can often edit their own names.
"""

from collections.abc import Collection, Mapping
from itertools import chain, count

from sqlalchemy import Connection, delete, select

from grader.gradebook.log_rows import add_to_log
from grader.gradebook.people import add_person
from grader.gradebook.schema import outside_ids
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.lti.members import Account, bind

_TITLES = {"staff": "an instructor", "assistant": "an assistant"}
_IS_STAFF = outside_ids.c.kind.in_(list(_TITLES))
_AS_STAFF = "staff "  # An account may have been both a student and a member of staff, and is then two people.


def follow(book: Gradebook, accounts: Mapping[str, Account]) -> None:
    wanted = {key: each.role for key, each in accounts.items() if each.role in _TITLES}
    with book.database.writing() as connection:
        people, staff = _people(connection), _staff(connection)
        for key in sorted({*people, *wanted}):
            if key not in people:
                people[key] = add_person(connection)
                bind(connection, _AS_STAFF + key, people[key])
            person, role = people[key], wanted.get(key)
            had, name = staff.get(person, (None, ""))
            if role == had:
                continue
            # Without a role, their link and sessions admit nobody.
            connection.execute(delete(outside_ids).where(outside_ids.c.person == person, _IS_STAFF))
            if role:
                name = name or _free_name(accounts[key], [each.casefold() for _, each in staff.values()])
                connection.execute(outside_ids.insert(), {"person": person, "kind": role, "value": name})
                staff[person] = role, name
            reason = f"made {name} {_TITLES[role]}" if role else f"took {name} off the staff"
            add_to_log(connection, Change(kind="roster", assignment=WHOLE_COURSE, who="LMS", reason=reason))


def staff_name(book: Gradebook, account: Account) -> str | None:
    with book.database.reading() as connection:
        found = _staff(connection).get(_people(connection).get(account.key, 0))
    return found[1] if found else None


def _people(connection: Connection) -> dict[str, int]:
    query = select(outside_ids).where(outside_ids.c.kind == "lti", outside_ids.c.value.startswith(_AS_STAFF))
    return {row.value.removeprefix(_AS_STAFF): row.person for row in connection.execute(query)}


def _staff(connection: Connection) -> dict[int, tuple[str, str]]:
    """Each one's role and name."""
    return {
        row.person: (row.kind, row.value) for row in connection.execute(select(outside_ids).where(_IS_STAFF))
    }


def _free_name(account: Account, taken: Collection[str]) -> str:
    name = (account.name or account.email or "Staff")[:60].strip()
    choices = chain([name, f"{name} (LMS)"], (f"{name} (LMS {number})" for number in count(2)))
    return next(each for each in choices if each.casefold() not in taken)
