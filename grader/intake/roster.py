"""The class list: an LMS's own gradebook export, or any sheet with a column of ids or names."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from html import escape, unescape
from io import StringIO
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.files import printable
from grader.intake.tables import Row, Table, parse_table, read_bounded, squash, tidy

RosterKind = Literal["canvas", "moodle", "blackboard", "brightspace", "plain"]

# Each list is in order of preference.
_NUMBERS = (
    "id", "student id", "sid", "student number", "student no", "id number", "matriculation number",
    "candidate number", "sis user id", "org defined id", "user id", "uid", "identifier", "roster identifier",
)  # fmt: skip
_LOGINS = ("username", "login", "login id", "sis login id", "netid", "user", "github username")
_EMAILS = ("email", "email address", "student email", "mail")
_NAMES = ("full name", "name", "student name", "display name", "student")
_FIRST_NAMES = ("first name", "given name", "forename", "first")
_LAST_NAMES = ("last name", "surname", "family name", "last")
_GROUPS = (
    "group", "group name", "team", "team name", "groups", "teams", "project group", "project team",
    "group number", "group no", "team number", "team no", "group id", "team id",
)  # fmt: skip
_SECTIONS = (
    "section", "sections", "section name", "course section", "class section", "lab section",
    "discussion section", "section number", "section no", "section id", "child course id",
)  # fmt: skip
TIME_HEADINGS = ("submitted at", "submission time", "date submitted", "submission timestamp", "submitted on")
SUBMITTED_AS = "Submitted as"
ID_HEADINGS = (*_NUMBERS, *_LOGINS, *_EMAILS)
STUDENT_HEADINGS = (*ID_HEADINGS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES)

CANVAS_COLUMN = re.compile(r"(?P<title>.*?) \(\d+\)")
BLACKBOARD_COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<details>[^\[\]]*)\] ?)?\| ?\d+")
_PARTICIPANT = re.compile(r"(\D+?)(\d+)")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
_MAX_NAME_WORDS = 20  # Every rotation of a name's words is indexed, so a very long cell needs a bound.
MAX_LISTED = 10  # Students named in one message.
_FOOTERS = ("", "total", "totals", "count", "average")
_CANVAS_TEST_STUDENT = ("Student, Test", "Test Student")


class Student(Struct, frozen=True, kw_only=True):
    id: str
    name: str = ""
    email: str = ""
    aliases: tuple[str, ...] = ()  # Every id, login and address in the row.
    lms_id: str = ""  # What the LMS's downloads call the student.
    submitted_as: str = ""  # Staff's own word on which work is this student's.
    section: str = ""  # Several are a list in words, as an LMS writes them.
    group: str = ""
    row: int = 0  # Index into the table's rows.


class Roster:
    """`parse_roster(roster.file_name, roster.content)` makes it again, so those two are what to store."""

    def __init__(self, table: Table, content: bytes) -> None:
        self.table = table
        self.file_name = table.name
        self.content = content
        self.kind = _kind(table)
        self.students = self.as_written = _students(table, self.kind)
        self.has_sections = any(each.section for each in self.students)
        self.has_groups = any(each.group for each in self.students)
        self._indexes: dict[str, dict[str, list[Student]]] = {}

    def with_ids(self, ids: Mapping[str, str]) -> "Roster":
        """The same sheet, with some students under the ids by which the course knows them."""
        renamed = copy(self)
        renamed._indexes = {}
        renamed.students = [
            replace(each, id=new, aliases=(*each.aliases, new))
            if (new := ids.get(each.id, each.id)) != each.id
            else each
            for each in self.as_written
        ]
        return renamed

    def find(self, text: str) -> list[Student]:
        """Who goes by this id, login, address or name. Anything but one student is not a match."""
        return self._look_up("id", tidy(text)) or self.with_id(text) or self.with_name(text)

    def with_id(self, text: str) -> list[Student]:
        """In any column of ids; failing that, in a spelling that lost its case or leading zeros."""
        text = tidy(text)
        return self._look_up("alias", text) or self._look_up("loose", _loose(text))

    def with_name(self, text: str) -> list[Student]:
        """The same words, in any order: LMSs differ on which name comes first."""
        return self._look_up("name", _any_order(text))

    def with_joined_name(self, text: str) -> list[Student]:
        """A name as Canvas writes it, such as `okafornadia`."""
        return self._look_up("joined", squash(text))

    def with_lms_id(self, text: str) -> list[Student]:
        return self._look_up("lms", text)

    def submitted_as(self, text: str) -> list[Student]:
        return self._look_up("as", tidy(text))

    def in_group(self, text: str) -> list[Student]:
        """Failing the exact name, without case and punctuation: that may fit several groups."""
        return self._look_up("exact group", tidy(text)) or self._look_up("group", squash(text))

    def in_named_group(self, text: str) -> list[Student]:
        """As people name a folder: `Team 3` is also the group `3`. Every spelling of the group is included."""
        found = self.in_group(text) or self.in_group(re.sub(r"(?i)^(?:team|group)[\W_]*", "", text))
        spelled = {team_key(each.group) for each in found}
        alike = self._look_up("group", squash(found[0].group)) if found else []
        return [each for each in alike if team_key(each.group) in spelled]

    def in_moodle_group(self, folder: str) -> list[Student]:
        """By the group's name as Moodle spells it in a download."""
        return self._look_up("folder", tidy(folder))

    def _look_up(self, kind: str, key: str) -> list[Student]:
        """Each index is built on first use, since one run needs only a few of them."""
        if kind not in self._indexes:
            index: dict[str, list[Student]] = {}
            for student in self.students:
                for known_as in set(_KEYS[kind](student)) - {""}:
                    index.setdefault(known_as, []).append(student)
            self._indexes[kind] = index
        return self._indexes[kind].get(key, [])


def _any_order(name: str) -> str:
    return " ".join(sorted(name_words(name)))


def _moodle_folder(group: str) -> str:
    """Moodle escapes a group's name as HTML, then drops what no file name may hold: R&D becomes Ramp;D."""
    return tidy(re.sub(r"""[&"`|':\\/]""", "", escape(unescape(group), quote=False).replace("_", " ")))


def _joined_names(student: Student) -> list[str]:
    words = name_words(student.name)
    return ["".join(words[cut:] + words[:cut]) for cut in range(min(len(words), _MAX_NAME_WORDS))]


_KEYS: dict[str, Callable[[Student], Iterable[str]]] = {
    "id": lambda student: [student.id],
    "lms": lambda student: [student.lms_id],
    "as": lambda student: [student.submitted_as],
    "exact group": lambda student: [student.group],
    "group": lambda student: [squash(student.group)],
    "folder": lambda student: [_moodle_folder(student.group)],
    "name": lambda student: [_any_order(student.name)],
    "joined": _joined_names,
    "alias": lambda student: student.aliases,
    "loose": lambda student: map(_loose, [*student.aliases, student.email.partition("@")[0]]),
}


def read_roster(path: Path) -> Roster:
    return parse_roster(path.name, read_bounded(path))


def parse_roster(file_name: str, content: bytes) -> Roster:
    return Roster(
        parse_table(file_name, content, (*STUDENT_HEADINGS, *_GROUPS, *_SECTIONS, "status")), content
    )


def roster_of(file_name: str, students: Iterable[Student]) -> Roster:
    """For a class list that came as data, and not as a file."""
    sheet = StringIO()
    writer = csv.writer(sheet)
    writer.writerow(["Student ID", "Name", "Email", "Section", "Group", SUBMITTED_AS, *_LOGINS])
    for each in students:
        others = [
            one for one in dict.fromkeys([*each.aliases, each.lms_id]) if one not in ("", each.id, each.email)
        ]
        facts = [each.id, each.name, each.email, each.section, each.group, each.submitted_as]
        writer.writerow(facts + others[: len(_LOGINS)])
    return parse_roster(file_name, sheet.getvalue().encode())


def team_key(name: str) -> str:
    """Equal for spellings of one team's name."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", tidy(name)).casefold())


def list_students(students: Sequence[Student]) -> str:
    return list_some([f"{one.name} ({one.id})" if one.name else one.id for one in students])


def list_some(names: Collection[str], most: int = MAX_LISTED) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + more


def moodle_time_columns(table: Table) -> list[int]:
    """`Last modified (submission)` and `(grade)`, known in any language by differing only in the bracket."""
    columns = defaultdict(list)
    for column, heading in enumerate(table.header):
        if bracketed := re.fullmatch(r"(.+?) ?\([^\d(]+\)", tidy(heading)):
            columns[bracketed[1]].append(column)
    return next((pair for pair in columns.values() if len(pair) == 2), [])


def _loose(identifier: str) -> str:
    return identifier.lstrip("0") if identifier.isdecimal() else identifier.casefold()


def _whole_number(cell: str) -> str:
    """A column of numbers with gaps comes out of pandas as decimals."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _kind(table: Table) -> RosterKind:
    def has(*headings: str) -> bool:
        return all(table.column(heading) is not None for heading in headings)

    if has("identifier", "last modified (grade)"):
        return "moodle"
    if has("id", "section") and (
        has("student") or has("sis login id") or any(CANVAS_COLUMN.fullmatch(tidy(h)) for h in table.header)
    ):
        return "canvas"
    if has("end-of-line indicator") or has("org defined id"):
        return "brightspace"
    if has("username", "last access", "availability") or any(
        BLACKBOARD_COLUMN.fullmatch(tidy(heading)) for heading in table.header
    ):
        return "blackboard"
    if moodle_time_columns(table) and all(_PARTICIPANT.fullmatch(row.get(0)) for row in table.rows):
        return "moodle"
    return "plain"


class _Columns:
    """Where a table keeps each fact about a student."""

    def __init__(self, table: Table, kind: RosterKind) -> None:
        self.name = table.column(*_NAMES)
        self.first, self.last = table.column(*_FIRST_NAMES), table.column(*_LAST_NAMES)
        self.email = table.column(*_EMAILS)
        self.section = table.column(*_SECTIONS)
        self.group = table.column(*_GROUPS)
        self.submitted_as = table.column(SUBMITTED_AS)
        self.aliases = [column for heading in ID_HEADINGS if (column := table.column(heading)) is not None]
        self.lms_id: int | None = None
        # The id must be the same in every assignment's sheet.
        self.ids: list[int | None] = [*self.aliases[:1]]
        if kind == "canvas":
            self.lms_id = table.column("id")
        elif kind == "brightspace":
            self.ids = [table.column("username"), table.column("org defined id")]
        elif kind == "blackboard":
            self.lms_id = table.column("username")
            if self.lms_id is None and len(table.header) > 3:  # Translated, but always in this order.
                self.last, self.first, self.lms_id = 0, 1, 2
            self.ids = [self.lms_id]
        elif kind == "moodle":
            self.lms_id = table.column("identifier") or 0
            if self.email is None and table.rows:  # Translated: the address follows the name.
                self.email = next((c for c in (2, 3, 4) if "@" in table.rows[0].get(c)), None)
                self.name = 1 if self.name is None and self.email else self.name
            self.ids = [self.email, table.column("username"), table.column("id number"), self.lms_id]
        elif not self.aliases and self.name is None and self.last is None:
            raise table.fault(
                f"no column says who the students are. Head one of them ID, Username, Email or Name. "
                f"{table.list_headings()}"
            )
        if self.name is not None and self.name == table.column("student") and not self.aliases:
            self.ids, self.name = [self.name], None

    def full_name(self, row: Row) -> str:
        if self.first is None and self.last is not None and self.name is not None:
            whole = row.get(self.name)  # Beside `Surname`, `Name` is often the first name alone.
            return whole if row.get(self.last) in whole else f"{whole} {row.get(self.last)}"
        return tidy(f"{row.get(self.first)} {row.get(self.last)}") or row.get(self.name)


def _students(table: Table, kind: RosterKind) -> list[Student]:
    columns = _Columns(table, kind)
    students: dict[str, Student] = {}
    last_rows: dict[str, int] = {}
    for index, row in enumerate(table.rows):
        student = _student(table, kind, columns, index)
        if student is None:
            continue
        earlier = students.setdefault(student.id, student)
        # A student in two sections is listed twice; without ids, that cannot be told from a namesake.
        if earlier is not student and not (
            columns.ids and _same_but_for_section(table, last_rows[student.id], index)
        ):
            raise table.fault(
                f"{printable(student.id, 60)} is also on line {table.rows[earlier.row].line}. "
                "Give each student one row and an id of their own.",
                row,
            )
        if student.section not in ("", *earlier.section.split(", "), earlier.section):
            both = ", ".join(filter(None, [earlier.section, student.section]))
            students[student.id] = replace(earlier, section=both)
        last_rows[student.id] = index
    if not students:
        raise table.fault(f"it lists no students. {table.list_headings()}")
    return list(students.values())


def _same_but_for_section(table: Table, one: int, other: int) -> bool:
    first, second = table.rows[one], table.rows[other]
    return all(
        first.get(column) == second.get(column) or "section" in squash(table.header[column])
        for column in range(min(len(table.header), max(len(first.cells), len(second.cells))))
    )


def _student(table: Table, kind: RosterKind, columns: _Columns, index: int) -> Student | None:
    row = table.rows[index]

    def identifier(column: int | None) -> str:
        text = row.get(column)
        text = text.removeprefix("#") if kind == "brightspace" else text
        if kind == "moodle" and column == columns.lms_id and (number := _PARTICIPANT.fullmatch(text)):
            return number[2]
        # Ways of making a spreadsheet keep leading zeros, and what pandas makes of a column with gaps.
        return re.sub(r"""^(?:="(.*)"|'(\d+)|(\d+)\.0)$""", lambda found: "".join(found.groups("")), text)

    name = columns.full_name(row)
    own = next(filter(None, map(identifier, columns.ids)), "") if columns.ids else name
    if kind == "canvas" and (name in _CANVAS_TEST_STUDENT or not (own or row.get(columns.section))):
        return None  # This also skips Canvas's rows for Points Possible and the posting policy.
    if row.get(0) and squash(row.get(0)) in _FOOTERS and not any(map(str.isalpha, "".join(row.cells[1:]))):
        return None
    aliases = tuple(dict.fromkeys(filter(None, [own, *map(identifier, [*columns.aliases, *columns.ids])])))
    if not own:
        if not name and not aliases:
            return None  # Totals, or a note under the table.
        raise table.fault(
            f"{printable(name or aliases[0], 60)} has no id. Fill it in, or remove the row.", row
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", own, re.IGNORECASE):
        raise table.fault(f"a spreadsheet has rounded the id to {own}. Download the list again.", row)
    return Student(
        id=own,
        name=name,
        email=row.get(columns.email) or next((alias for alias in aliases if _ADDRESS.fullmatch(alias)), ""),
        aliases=aliases,
        lms_id=identifier(columns.lms_id),
        submitted_as=row.get(columns.submitted_as),
        section=_whole_number(row.get(columns.section)),
        group=_whole_number(row.get(columns.group)),
        row=index,
    )
