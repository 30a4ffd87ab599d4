"""Who may sign in to the course server. A token is 256 random bits, and only its digest is stored."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, delete, literal, select, union_all, update
from sqlalchemy.dialects.sqlite import insert

from grader.files import user_folder
from grader.gradebook.identity import OutsideId
from grader.gradebook.people import add_person
from grader.gradebook.schema import links, outside_ids, sessions, settings, students
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE

StaffRole = Literal["staff", "assistant"]  # "staff" is an instructor. An assistant only marks.
Role = Literal["student", StaffRole]
STAFF_ROLES: dict[StaffRole, str] = {"staff": "instructor", "assistant": "assistant"}
SESSION_LIFE = timedelta(days=30)
SESSIONS_PER_LINK = 20
_ENDED_FILE = "ended-links.txt"

# Everyone who may have a link. A student who has left the roster has no name.
_USERS = union_all(
    select(
        literal("student").label("role"), students.c.person, students.c.student.label("id"), students.c.name
    ).where(students.c.assignment == WHOLE_COURSE),
    select(outside_ids.c.kind, outside_ids.c.person, outside_ids.c.value, literal("")).where(
        outside_ids.c.kind.in_(list(STAFF_ROLES))
    ),
).subquery()
_OWNER = select(links, *_USERS.c["role", "id", "name"]).join(_USERS, _USERS.c.person == links.c.person)
_BY_LINK = _OWNER.where(links.c.digest == bindparam("digest"))
_BY_SESSION = (
    _OWNER.add_columns(sessions.c.started_at)
    .join(sessions, sessions.c.link == links.c.digest)
    .where(sessions.c.digest == bindparam("digest"))
)


class User(NamedTuple):
    role: Role
    id: str
    name: str = ""


class Link(NamedTuple):
    revoked: bool
    issued_at: datetime
    used_at: datetime | None  # The first time.

    @property
    def version(self) -> str:
        """It changes when the link is replaced or revoked, so a form can say which link it was about."""
        return f"{self.issued_at.isoformat()} {self.revoked}"


def new_token() -> str:
    # Letters and digits only, so that no mail program cuts a link short.
    return secrets.token_hex(32)


class Links:
    def __init__(self, book: Gradebook) -> None:
        self._database = book.database

    @property
    def address(self) -> str | None:
        """Where the server was last reached, so that a link can be made while it is down."""
        with self._database.reading() as connection:
            address = connection.scalar(select(settings.c.value).where(settings.c.name == "address"))
        return None if address is None else str(address)

    def set_address(self, address: str) -> None:
        with self._database.writing() as connection:
            connection.execute(
                settings.insert().prefix_with("OR REPLACE"), {"name": "address", "value": address}
            )

    def issue(self, role: Role, tokens: Mapping[str, str]) -> None:
        """Gives people their tokens. Any earlier link of theirs stops working, and so do its sessions."""
        self._note_ended(role, tokens)
        with self._database.writing() as connection:
            known = _people(connection, role)
            for user, token in tokens.items():
                if role != "student" and user not in known:
                    known[user] = add_person(connection, [OutsideId(role, user)])
                row = {"person": known[user], "digest": _digest(token), "issued_at": datetime.now(UTC)}
                connection.execute(insert(links).prefix_with("OR REPLACE"), row)
            _end_orphaned_sessions(connection)

    def staff(self) -> dict[str, StaffRole]:
        """Instructors and assistants by name, which no two of them share."""
        with self._database.reading() as connection:
            rows = connection.execute(select(_USERS).where(_USERS.c.role != "student").order_by(_USERS.c.id))
            return {row.id: row.role for row in rows}

    def set_role(self, name: str, role: StaffRole) -> None:
        """Their link and sessions stay. A name that is new is added, with no link yet."""
        theirs = outside_ids.c.kind.in_(list(STAFF_ROLES)) & (outside_ids.c.value == name)
        with self._database.writing() as connection:
            if not connection.execute(update(outside_ids).where(theirs).values(kind=role)).rowcount:
                add_person(connection, [OutsideId(role, name)])

    def revoke(self, role: Role, person: str) -> None:
        self._note_ended(role, [person])
        with self._database.writing() as connection:
            connection.execute(
                update(links).where(links.c.person == _people(connection, role)[person]).values(digest=None)
            )
            _end_orphaned_sessions(connection)

    def end_again(self) -> list[str]:
        """Revokes the links that a restored backup has brought back, and returns their owners."""
        try:
            ended = set((user_folder() / _ENDED_FILE).read_text(encoding="utf-8").splitlines())
        except OSError:
            return []
        revived = [owner for owner, line in self._in_force().items() if line in ended]
        for role, person in revived:
            self.revoke(role, person)
        return [person for _, person in revived]

    def _note_ended(self, role: Role, people: Iterable[str]) -> None:
        """Ended links are listed outside the gradebook, so that restoring a backup does not bring them back."""
        in_force = self._in_force()
        if lines := [f"{in_force[role, person]}\n" for person in people if (role, person) in in_force]:
            with suppress(OSError):  # The link must end now, even for a user who has no data folder.
                user_folder().mkdir(parents=True, exist_ok=True)
                with (user_folder() / _ENDED_FILE).open("a", encoding="utf-8") as file:
                    file.writelines(lines)

    def _in_force(self) -> dict[tuple[Role, str], str]:
        """Each link with the server's address, so that a trial copy served elsewhere ends no real link."""
        address = self.address
        with self._database.reading() as connection:
            rows = connection.execute(_OWNER.where(links.c.digest.is_not(None)))
            return {(row.role, row.id): f"{address} {row.digest}" for row in rows}

    def listed(self, role: Role) -> dict[str, Link]:
        with self._database.reading() as connection:
            rows = connection.execute(_OWNER.where(_USERS.c.role == role).order_by(_USERS.c.id))
            return {row.id: Link(row.digest is None, row.issued_at, row.used_at) for row in rows}

    def owner(self, token: str) -> User | None:
        """Whose link this is. A student who has left the roster is nobody."""
        with self._database.reading() as connection:
            row = connection.execute(_BY_LINK, {"digest": _digest(token)}).first()
        if row and row.used_at is None:
            with self._database.writing(durable=False) as connection:
                connection.execute(
                    update(links).where(links.c.digest == _digest(token)).values(used_at=datetime.now(UTC))
                )
        return _user(row)

    def start_session(self, token: str) -> str | None:
        """Exchanges a link's token for a session's."""
        return self._start_session(_digest(token)) if self.owner(token) else None

    def start_session_of(self, role: Role, person: str) -> str | None:
        """For someone whom the LMS vouches for. The session hangs on their link, so revoking that ends it."""
        with self._database.writing() as connection:
            theirs = select(_USERS).where(_USERS.c.role == role, _USERS.c.id == person)
            row = connection.execute(theirs).first()
            if row is None or row.name is None:
                return None
            now = datetime.now(UTC)
            unseen = {"person": row.person, "digest": _digest(new_token()), "issued_at": now, "used_at": now}
            connection.execute(insert(links).on_conflict_do_nothing(), unseen)
            link = connection.scalar(select(links.c.digest).where(links.c.person == row.person))
        return self._start_session(link) if link else None

    def is_link_of(self, token: str, role: Role, person: str) -> bool:
        """Unlike `owner`, this does not count as a use of the link."""
        with self._database.reading() as connection:
            row = connection.execute(_BY_LINK, {"digest": _digest(token)}).first()
        return row is not None and (row.role, row.id) == (role, person)

    def _start_session(self, link: str) -> str:
        session = new_token()
        own = select(sessions.c.digest).where(sessions.c.link == link)
        surplus = own.order_by(sessions.c.started_at.desc()).offset(SESSIONS_PER_LINK)
        with self._database.writing(durable=False) as connection:
            connection.execute(
                sessions.insert(), {"digest": _digest(session), "link": link, "started_at": datetime.now(UTC)}
            )
            connection.execute(delete(sessions).where(sessions.c.digest.in_(surplus)))
        return session

    def signed_in(self, session: str) -> User | None:
        with self._database.reading() as connection:
            row = connection.execute(_BY_SESSION, {"digest": _digest(session)}).first()
        return _user(row) if row and datetime.now(UTC) < row.started_at + SESSION_LIFE else None

    def end_session(self, session: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(sessions).where(sessions.c.digest == _digest(session)))


def _user(row: Any) -> User | None:
    return None if row is None or row.name is None else User(row.role, row.id, row.name)


def _people(connection: Connection, role: Role) -> dict[str, int]:
    return {row.id: row.person for row in connection.execute(select(_USERS).where(_USERS.c.role == role))}


def _end_orphaned_sessions(connection: Connection) -> None:
    in_force = select(links.c.digest).where(links.c.digest.is_not(None))
    connection.execute(delete(sessions).where(sessions.c.link.not_in(in_force)))


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
