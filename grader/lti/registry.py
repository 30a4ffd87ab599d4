"""The platforms that are registered, their courses, and the columns of their gradebooks."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import asdict, replace
from sqlalchemy import ColumnElement, Connection, Table, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from grader.gradebook.database import Database
from grader.gradebook.tables.lti import columns, courses, platforms
from grader.lti.calls import LtiError, origin_of, require_secure
from grader.lti.messages import OPENS_ACTIVITY, Launch

_MOST_ASKING = 20


class Platform(Struct, frozen=True, kw_only=True):
    id: int | None = None
    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    audience: str
    address: str
    paused_until: datetime | None = None


class LmsCourse(Struct, frozen=True, kw_only=True):
    id: int
    platform: Platform
    deployment: str
    context: str
    title: str
    asked_by: str
    connected: bool
    members_url: str | None
    columns_url: str | None
    sections_link: str | None
    read_at: datetime | None
    problem: str | None


class Column(Struct, frozen=True, kw_only=True):
    id: int
    course: LmsCourse
    url: str
    assignment: str


class Registry:
    def __init__(self, database: Database) -> None:
        self._database = database

    def platforms(self) -> list[Platform]:
        return [Platform(**row) for row in self._rows(platforms)]

    def add_platform(self, platform: Platform) -> None:
        """One that is known already keeps its courses, and takes the new addresses."""
        if not (platform.client_id and origin_of(platform.issuer)):
            raise LtiError("An LMS needs a client ID, and an issuer that is a web address.")
        for url in (platform.login_url, platform.token_url, platform.keys_url):
            require_secure(url)
        row = {name: value for name, value in asdict(platform).items() if name != "id"}
        with self._database.writing() as connection:
            connection.execute(
                insert(platforms).on_conflict_do_update(["issuer", "client_id"], set_=row), row
            )

    def change_platform(self, platform: Platform, **values: object) -> None:
        with self._database.writing() as connection:
            connection.execute(update(platforms).filter_by(id=platform.id).values(values))

    def remove_platform(self, platform: Platform) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(platforms).filter_by(id=platform.id))

    def courses(self) -> list[LmsCourse]:
        rows = self._rows(courses)
        known = {each.id: each for each in self.platforms()}
        return [
            replace(LmsCourse(**row), platform=known[row["platform"]])
            for row in rows
            if row["platform"] in known
        ]

    def course_of(self, platform: Platform, launch: Launch) -> LmsCourse | None:
        """The connected course from which a launch came, brought up to date with what the launch tells."""
        wanted = (platform.id, launch.deployment, str(launch.context.id))
        for course in self.courses():
            if course.connected and (course.platform.id, course.deployment, course.context) == wanted:
                news = {name: new for name, new in _told(launch).items() if new != getattr(course, name)}
                if course.sections_link:
                    news.pop("sections_link", None)
                if news:
                    self.change_course(course, **news)
                return replace(course, **news)
        return None

    def ask_to_connect(self, platform: Platform, launch: Launch) -> None:
        """Lists a course for this server's staff to accept. A tool is often open to a whole institution."""
        who = launch.profile
        row = {"platform": platform.id, "deployment": launch.deployment, "context": str(launch.context.id)}
        told = _told(launch) | {"asked_by": ", ".join(filter(None, (who.name, who.email))) or who.user}
        asking = select(courses.c.id).where(~courses.c.connected).order_by(courses.c.id.desc())
        with self._database.writing() as connection:
            add = insert(courses).on_conflict_do_update([*row], set_=told)
            connection.execute(add, row | told | {"connected": False})
            connection.execute(delete(courses).where(courses.c.id.in_(asking.offset(_MOST_ASKING))))

    def change_course(self, course: LmsCourse, **values: object) -> None:
        with self._database.writing() as connection:
            connection.execute(update(courses).filter_by(id=course.id).values(values))

    def remove_course(self, course: LmsCourse) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(courses).filter_by(id=course.id))

    def columns(self) -> list[Column]:
        rows = self._rows(columns)
        known = {each.id: each for each in self.courses()}
        return [replace(Column(**row), course=known[row["course"]]) for row in rows if row["course"] in known]

    def note_column(self, course: LmsCourse, url: str, assignment: str) -> None:
        """From a launch, which has the last word on which assignment an activity opens."""
        if self._rows(columns, columns.c.url == url, columns.c.assignment == assignment):
            return
        with self._database.writing() as connection:
            row = {"course": course.id, "url": url, "assignment": assignment}
            known = _columns_by_path(connection, course).get(_path(url))
            connection.execute(
                (update(columns).filter_by(id=known) if known else insert(columns)).values(row)
            )

    def list_columns(self, course: LmsCourse, listed: Mapping[str, str], known_before: set[int]) -> None:
        """From the platform's own list, which has each column's assignment, or "", by its address.

        A column that a launch added while the list was on its way is not in `known_before`, and stays.
        """
        with self._database.writing() as connection:
            known = _columns_by_path(connection, course)
            for url, assignment in listed.items():
                if known.pop(_path(url), None) is None and assignment:
                    connection.execute(
                        insert(columns).values(course=course.id, url=url, assignment=assignment)
                    )
            connection.execute(delete(columns).where(columns.c.id.in_(known_before & {*known.values()})))

    def _rows(self, table: Table, *tests: ColumnElement[bool]) -> list[dict[str, Any]]:
        with self._database.reading() as connection:
            return [*map(dict, connection.execute(select(table).where(*tests).order_by("id")).mappings())]


def _told(launch: Launch) -> dict[str, str]:
    """A launch may leave a service out, and that does not take it away."""
    tells_sections = launch.kind == OPENS_ACTIVITY and launch.profile.section
    told = {
        "members_url": launch.members.context_memberships_url,
        "columns_url": launch.grades.lineitems,
        "sections_link": str(launch.activity.id) if launch.activity and tells_sections else None,
    }
    return {"title": launch.course_title} | {name: value for name, value in told.items() if value}


def _columns_by_path(connection: Connection, course: LmsCourse) -> dict[str, int]:
    return {_path(row.url): row.id for row in connection.execute(select(columns).filter_by(course=course.id))}


def _path(url: str) -> str:
    """One Canvas has several host names, and does not always give the same one."""
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
