"""Submission times from a sheet, for downloads that have none. A file's date is never used."""

from collections.abc import Collection
from datetime import datetime, tzinfo
from pathlib import Path

from grader.errors import GraderError
from grader.intake.roster import TIME_HEADINGS, Roster, Student, moodle_time_columns, read_roster
from grader.intake.times import day_comes_first, parse_time


def roster_times(
    roster: Roster, wanted: Collection[str], zone: tzinfo | None, notices: list[str]
) -> dict[str, datetime]:
    """The times in a Moodle worksheet, or in any roster with a column for them."""
    column = roster.table.column(*TIME_HEADINGS, "last modified (submission)")
    if column is None and roster.kind == "moodle":
        column = next(iter(moodle_time_columns(roster.table)), None)
    try:
        times = _times(roster, [each for each in roster.students if each.id in wanted], column, zone)
    except GraderError as error:
        if roster.kind != "moodle":
            raise
        # Nobody typed these, and the worksheet must go back to Moodle unedited.
        notices.append(f"No submission times were taken from the worksheet. {error}")
        return {}
    if column is not None and (untimed := sorted(set(wanted) - set(times))):
        notices.append(
            f"{roster.file_name} has no submission time for {', '.join(untimed)}, so no late penalty can "
            "apply. If it is older than the work, download it again."
        )
    return times


def read_times(
    path: Path, roster: Roster | None, wanted: Collection[str], zone: tzinfo | None, notices: list[str]
) -> dict[str, datetime]:
    """A sheet with a column that says who, as a roster's does, and one that says when."""
    sheet = read_roster(path)
    column = sheet.table.require(
        *TIME_HEADINGS, "last modified (submission)", "submitted", "time", "timestamp"
    )
    given = _times(sheet, sheet.students, column, zone)
    times: dict[str, datetime] = {}
    for listed in sheet.students:
        row = sheet.table.rows[listed.row]
        if roster:
            owners = next(filter(None, map(roster.find, listed.aliases)), [])
            ids = [student.id for student in owners]
        else:
            ids = [alias for alias in listed.aliases if alias in wanted][:1]
        moment = given.get(listed.id)
        if len(ids) > 1 or (ids and ids[0] in times):
            raise sheet.table.fault(f"{listed.id} does not pick out one student once. Use ids.", row)
        if ids and moment:
            times[ids[0]] = moment
        elif moment:
            notices.append(
                str(sheet.table.fault(f"{listed.id} is not in the class; the time is unused.", row))
            )
    return times


def drafts(roster: Roster, with_work: Collection[str]) -> list[str]:
    """Moodle's download also has work that was never handed in."""
    status = roster.table.column("status") if roster.kind == "moodle" else None
    ids = [
        student.id
        for student in roster.students
        if student.id in with_work and roster.table.rows[student.row].get(status).startswith("Draft")
    ]
    return [f"Graded, but still a draft in Moodle: {', '.join(ids)}."] if ids else []


def _times(
    sheet: Roster, students: list[Student], column: int | None, zone: tzinfo | None
) -> dict[str, datetime]:
    day_first = day_comes_first(row.get(column) for row in sheet.table.rows)
    times = {}
    for student in students:
        row = sheet.table.rows[student.row]
        try:
            if row.get(column) not in ("", "-"):
                times[student.id] = parse_time(row.get(column), zone, day_first)
        except GraderError as error:
            raise sheet.table.fault(str(error), row) from None
    return times
