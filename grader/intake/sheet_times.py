"""Submission times and extensions from a sheet, for downloads that have none. A file's date is never used."""

from collections.abc import Collection
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from grader.errors import GraderError
from grader.intake.moodle_status import agrees, extension_in, lateness_in
from grader.intake.roster import TIME_HEADINGS, Roster, Student, list_some, moodle_time_columns, read_roster
from grader.intake.times import day_comes_first, in_zone, parse_time


class SheetTimes:
    """What the sheets say of when work came and was due, by student id. A later sheet prevails."""

    def __init__(
        self, wanted: Collection[str], zone: tzinfo | None, deadline: datetime | None, notices: list[str]
    ) -> None:
        """`wanted` are the students whose work has no time of its own."""
        # None is for a time that cannot be trusted. The gradebook flags work without one.
        self.submitted: dict[str, datetime | None] = {}
        self.extensions: dict[str, datetime] = {}
        self.disputed: dict[str, datetime] = {}  # As written, where Moodle's own reckoning disagrees.
        self._wanted, self._zone, self._notices = wanted, zone, notices
        self._deadline = in_zone(deadline, zone) if deadline else None

    def add_roster(self, roster: Roster) -> None:
        """The times in a Moodle worksheet, or in any roster with a column for them."""
        column = roster.table.column(*TIME_HEADINGS, "last modified (submission)")
        if column is None and roster.kind == "moodle":
            column = next(iter(moodle_time_columns(roster.table)), None)
        if column is None:
            return
        self._add(roster, column, {student.id: student for student in roster.students})
        if untimed := sorted(set(self._wanted) - set(self.submitted)):
            self._notices.append(
                f"{roster.file_name} has no submission time for {', '.join(untimed)}, so no late penalty can "
                "apply. If it is older than the work, download it again."
            )

    def add_sheet(self, path: Path, roster: Roster | None) -> None:
        """A sheet with a column that says who, as a roster's does, and one that says when."""
        sheet = read_roster(path)
        column = sheet.table.require(
            *TIME_HEADINGS, "last modified (submission)", "submitted", "time", "timestamp"
        )
        owners: dict[str, Student] = {}
        for listed in sheet.students:
            row = sheet.table.rows[listed.row]
            if roster:
                ids = [student.id for student in next(filter(None, map(roster.find, listed.aliases)), [])]
            else:
                ids = [alias for alias in listed.aliases if alias in self._wanted][:1]
            if roster and not ids and (team := roster.in_named_group(listed.id)):
                owners |= dict.fromkeys((member.id for member in team), listed)
                continue
            if len(ids) > 1 or (ids and ids[0] in owners):
                raise sheet.table.fault(f"{listed.id} does not pick out one student once. Use ids.", row)
            if ids:
                owners[ids[0]] = listed
            elif row.get(column) not in ("", "-"):
                self._notices.append(
                    str(sheet.table.fault(f"{listed.id} is not in the class; the time is unused.", row))
                )
        self._add(sheet, column, owners)

    def _add(self, sheet: Roster, column: int, owners: dict[str, Student]) -> None:
        table = sheet.table
        day_first = day_comes_first(row.get(column) for row in table.rows)
        status_column = table.column("status") if sheet.kind == "moodle" else None
        unread: dict[str, GraderError] = {}
        disputed: dict[str, str] = {}
        for student, listed in owners.items():
            row = table.rows[listed.row]
            written, status = row.get(column), row.get(status_column)
            try:
                if until := extension_in(status):
                    self.extensions[student] = parse_time(until, self._zone, day_first)
                if student not in self._wanted or written in ("", "-"):
                    continue
                moment = self.submitted[student] = parse_time(written, self._zone, day_first)
            except GraderError as error:
                if sheet.kind != "moodle":
                    raise table.fault(str(error), row) from None
                unread[student] = table.fault(str(error), row)  # Moodle wrote it, so staff cannot fix it.
                continue
            due = self._deadline and max(self._deadline, self.extensions.get(student, self._deadline))
            if due and not agrees(status, moment.astimezone(UTC) - due.astimezone(UTC)):
                self.disputed[student] = moment
                disputed[student] = (
                    f"Moodle has {student} {lateness_in(status) or 'on time'} at {moment:%Y-%m-%d %H:%M}, "
                    f"but here the work is due at {due.astimezone(self._zone):%Y-%m-%d %H:%M %Z}"
                )
        self.submitted |= dict.fromkeys([*unread, *disputed])
        if unread:
            self._notices.append(
                f"No submission times were taken for {list_some(unread)}. {next(iter(unread.values()))} "
                "Download the worksheet with Moodle's language set to English, or give the times with --times."
            )
        if disputed:
            self._notices.append(
                f"{table.name} does not agree with the deadline: {next(iter(disputed.values()))}. A worksheet's "
                "times are in the time zone of whoever downloads it. Set your Moodle profile to the course's "
                "time zone and download it again, or make Moodle's due date and the deadline the same. "
                f"No submission times were taken for {list_some(disputed)}."
            )


def draft_notices(roster: Roster, with_work: Collection[str]) -> list[str]:
    """Moodle's download also has work that was never handed in."""
    status = roster.table.column("status") if roster.kind == "moodle" else None
    ids = [
        student.id
        for student in roster.students
        if student.id in with_work and roster.table.rows[student.row].get(status).startswith("Draft")
    ]
    return [f"Graded, but still a draft in Moodle: {', '.join(ids)}."] if ids else []
