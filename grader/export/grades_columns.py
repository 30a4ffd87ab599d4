"""Which column of an LMS's own sheet takes an assignment's grades, and what that column is worth."""

import re
from fractions import Fraction

from msgspec import Struct

from grader.course.config import Assignment
from grader.files import printable
from grader.intake.roster import BLACKBOARD_COLUMN, CANVAS_COLUMN, Roster
from grader.intake.tables import Table, squash, tidy

_NUMBER = r"\d+(?:[.,]\d+)*"
_CANVAS_TOTAL = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)")
_BRIGHTSPACE_COLUMN = re.compile(r"(?P<title>.+?) Points Grade(?: <(?P<details>.*)>)?", re.IGNORECASE)


class GradeColumn(Struct, frozen=True):
    index: int
    title: str
    maximum: Fraction | None
    unfit: str = ""  # Why points cannot go into it, and what to do.


def number_in(cell: str) -> Fraction | None:
    """As LMSs read numbers: the last point or comma is the decimal mark."""
    if len(cell := tidy(cell)) > 50 or not re.fullmatch(_NUMBER, cell):
        return None
    return Fraction(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))


def choose_column(roster: Roster, assignment: Assignment, asked: str | None, *, alone: bool) -> GradeColumn:
    """`alone` says that no other assignment has been graded, whose column this could be."""
    table = roster.table
    columns = grade_columns(roster, asked)
    if asked:
        found = [each for each in columns if _answers_to(table, each, asked)]
    elif roster.kind == "moodle":  # A worksheet belongs to one assignment.
        found = columns
    else:
        titles = (_comparable(assignment.title), _comparable(assignment.name))
        found = [each for each in columns if _comparable(each.title) in titles]
        if not found and alone and len(columns) == 1 and not _has_grades(roster, columns[0]):
            found = columns
    if len(found) != 1:
        listed = "; ".join(tidy(table.header[each.index]) for each in found or columns)
        problem = f"{len(found)} columns are" if found else "no grade column is"
        remedy = (
            f"Choose with --column, from: {printable(listed, 1500)}"
            if listed
            else "Name its heading with --column."
            if roster.kind == "moodle"
            else "Create the assignment in the LMS, download the sheet again and give it with --roster."
        )
        raise table.fault(f'{problem} called "{asked or assignment.title}". {remedy}')
    if found[0].unfit:
        raise table.fault(f'"{found[0].title}" {found[0].unfit}')
    return found[0]


def grade_columns(roster: Roster, asked: str | None = None) -> list[GradeColumn]:
    if roster.kind == "moodle":
        return _moodle(roster.table, asked)
    if roster.kind == "canvas":
        return _canvas(roster.table)
    pattern = BLACKBOARD_COLUMN if roster.kind == "blackboard" else _BRIGHTSPACE_COLUMN
    columns = []
    for index, heading in enumerate(roster.table.header):
        if found := pattern.fullmatch(tidy(heading)):
            details = found["details"] or ""
            if "up to" in details.lower():  # One of Blackboard's calculated totals.
                continue
            worth = re.search(rf"(?i)(?:Max ?Points: ?|^[^:<]*: )({_NUMBER})", details)
            shown = re.search(r"\b(Percentage|Letter|Text|Complete/Incomplete)$", details)
            unfit = (
                f"shows {shown[1]}, not points. Set its display to Score and download again." if shown else ""
            )
            columns.append(GradeColumn(index, found["title"], number_in(worth[1]) if worth else None, unfit))
    return columns


def _canvas(table: Table) -> list[GradeColumn]:
    user = table.require("id")
    special = [row for row in table.rows if not row.get(user)]
    headings = dict(enumerate(map(tidy, table.header)))
    titles = {
        index: found["title"] for index, text in headings.items() if (found := CANVAS_COLUMN.fullmatch(text))
    }
    if not titles:  # A sheet made by hand has no assignment ids, and Canvas then goes by the title.
        first = table.require("section") + 1
        titles = {at: text for at, text in headings.items() if at >= first and not _CANVAS_TOTAL.search(text)}
    points = {
        index: worth
        for row in reversed(special)
        for index, cell in enumerate(row.cells)
        if (worth := number_in(cell)) is not None
    }
    return [
        GradeColumn(
            index,
            title,
            points.get(index),
            "has a name that Canvas takes for a total and will not import. Rename the assignment."
            if _CANVAS_TOTAL.search(title)
            else "",
        )
        for index, title in titles.items()
    ]


def _moodle(table: Table, asked: str | None) -> list[GradeColumn]:
    index = table.column(asked or "grade")
    if index is None:
        return []
    # In every language, the maximum comes straight after the grade.
    after = table.column("maximum grade") or min(index + 1, len(table.header) - 1)
    maximum = next(filter(None, (number_in(row.get(after)) for row in table.rows)), None)
    unfit = (
        "" if maximum else "has no maximum beside it. Set the assignment's grade type to Point, not Scale."
    )
    return [GradeColumn(index, tidy(table.header[index]), maximum, unfit)]


def _answers_to(table: Table, column: GradeColumn, asked: str) -> bool:
    heading = tidy(table.header[column.index])
    lms_id = re.search(r"[(|]\s*(\d+)\)?$", heading)
    return tidy(asked).casefold() in (heading.casefold(), column.title.casefold(), lms_id and lms_id[1])


def _comparable(title: str) -> str:
    # Marks between digits stay, since 1.2 is not 12.
    return squash(re.sub(r"(?<=\d)\W+(?=\d)", "x", title)).replace("homework", "hw")


def _has_grades(roster: Roster, column: GradeColumn) -> bool:
    rows = roster.table.rows
    return any(number_in(rows[student.row].get(column.index)) is not None for student in roster.students)
