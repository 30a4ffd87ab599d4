"""Grades written into the instructor's own Canvas, Moodle, Blackboard or Brightspace sheet.

To an LMS an empty cell can mean "erase", and an old one "put this back". So the upload has only the
rows that get a grade, and no other assignment's column. Moodle's comments go in a file of their own.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from io import StringIO

from msgspec import Struct

from grader.export.grades_columns import GradeColumn, grade_columns, number_in
from grader.export.grades_table import as_text
from grader.export.moodle_comments import comments_html, compare_comments
from grader.gradebook.standing import Standing
from grader.intake.moodle_status import extension_in, lateness_in
from grader.intake.roster import Roster, Student, moodle_time_columns
from grader.intake.tables import Row, Table, squash
from grader.records import format_points

_CANVAS_LEADING = (
    "student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid", "rootaccount",
    "section",
)  # fmt: skip
_TYPED_BY_STUDENTS = ("student", "fullname", "firstname", "lastname", "onlinetext")
_NO_GRADE = {
    "missing": "Left as they are, since nothing was handed in (--zero-missing gives them 0)",
    "unreadable": "Left as they are, since their work could not be read",
    "grader_error": "Left as they are, since the grader failed on their work",
    "waiting": "Left as they are, since their work is not graded yet",
    "held": "Left as they are, since their grade waits for a decision",
    "unmarked": "Left as they are, since written answers await marking (--checked-only sends the checked points)",
    "excused": "Excused, which this LMS cannot import, so mark it there",
}
_UNRELEASED = (
    "Left as they are, since their marks are not released to them "
    "(--before-release sends their grades, for a column that students cannot see)"
)


class FilledSheet(Struct, frozen=True, kw_only=True):
    content: bytes
    suffix: str
    grades: int
    remarks: dict[str, list[str]]  # Something that staff should know, and the students it concerns.
    comments: bytes | None = None  # A Moodle worksheet of the rows with a new comment, to be uploaded first.


def fill_sheet(
    roster: Roster,
    column: GradeColumn,
    standings: Sequence[Standing],
    *,
    scale: bool = True,
    zero_missing: bool = False,
    unreleased: Collection[str] = (),
    extended: Collection[str] = (),
) -> FilledSheet:
    """With `scale`, a score keeps its share of the points where the column is worth another number.

    `extended` are the students whose own time to hand in has not run out.
    """
    table = roster.table
    remarks: dict[str, list[str]] = defaultdict(list)
    kept = _kept_columns(roster, column)
    decimal_mark = _decimal_mark(roster)
    comments_column = table.column("feedback comments") if roster.kind == "moodle" else None
    rows, commented = [], []
    for student, standing in _pair(roster, standings, remarks):
        if standing.student in unreleased:
            remarks[_UNRELEASED].append(standing.student)
            continue
        if zero_missing and standing.status == "missing" and standing.student in extended:
            remarks["Not given 0, since they still have time to hand in"].append(standing.student)
            continue
        row = table.rows[student.row]
        grade, remark = _grade(roster, column, row, standing, scale, zero_missing)
        if remark:
            remarks[remark].append(standing.student)
        if grade is None:
            continue
        cells = [
            grade.replace(".", decimal_mark) if at == column.index else _cell(table, row, at) for at in kept
        ]
        rows.append(cells)
        if comments_column is not None:
            has_new, has_other = compare_comments(row.raw(comments_column), standing.comments)
            if has_new and has_other:
                remarks[
                    "Have their new comment only in their report, since it would replace one in Moodle"
                ].append(standing.student)
            elif has_new:
                # With the grade: once this row is uploaded, Moodle skips the other file's as out of date.
                commented.append([*cells, comments_html(standing.comments)])
    header = [table.header[index] for index in kept]
    content, suffix = _file(roster, header, rows)
    comments = None
    if comments_column is not None and commented:
        comments, _ = _file(roster, [*header, table.header[comments_column]], commented)
    return FilledSheet(
        content=content, suffix=suffix, grades=len(rows), remarks=dict(remarks), comments=comments
    )


def _pair(
    roster: Roster, standings: Sequence[Standing], remarks: dict[str, list[str]]
) -> list[tuple[Student, Standing]]:
    """The sheet may be newer than the grading, or from another system, with other ids."""
    shares_ids = any(roster.with_id(standing.student) for standing in standings)
    claims = defaultdict(list)
    for standing in standings:
        found = _rows_of(standing, roster, shares_ids)
        if len(found) == 1:
            claims[found[0]].append(standing)
        elif standing.status != "missing":
            problem = "fit more than one row of the sheet" if found else "are not in the sheet"
            remarks[f"Left out, since they {problem}"].append(standing.student)
    pairs = []
    for student in roster.students:
        own = [each for each in claims[student] if each.status != "missing"] or claims[student][:1]
        if len(own) == 1:
            pairs.append((student, own[0]))
        elif own:
            remarks["Left out, since they share a row of the sheet"] += [each.student for each in own]
        else:
            remarks["Left as they are, since the gradebook does not have them"].append(student.id)
    return pairs


def _rows_of(standing: Standing, roster: Roster, shares_ids: bool) -> list[Student]:
    by_name = roster.with_name(standing.name) or roster.with_joined_name(standing.name)
    # Where the sheet uses our ids, a student whose id is absent has left, and a namesake is someone else.
    if not shares_ids:
        return by_name or roster.with_name(standing.student)
    by_id = roster.with_id(standing.student)
    same = [one for one in by_id if (one.id, one.name) == (standing.student, standing.name)]
    return same or [one for one in by_id if one in by_name] or (by_id and by_id + by_name)


def _grade(
    roster: Roster, column: GradeColumn, row: Row, standing: Standing, scale: bool, zero_missing: bool
) -> tuple[str | None, str]:
    """What to write, or None to leave the row out; and a remark for staff."""
    cell = row.get(column.index)
    before = number_in(cell)
    status = row.get(roster.table.column("status")) if roster.kind == "moodle" else ""
    if cell == "N/A":
        return None, "Left out, since Canvas takes no grade for them (N/A: not assigned, or still anonymous)"
    if standing.status == "excused" and roster.kind == "canvas":
        return "EX", ""
    if cell.upper() in ("EX", "EXEMPT"):
        return None, "Left as they are, since the LMS has them as excused"
    score = standing.score
    if standing.status == "missing" and zero_missing:
        if before is not None:
            return None, "Not given 0, since the LMS already has a grade for them"
        if status.startswith("Submitted") or cell == "Needs Grading":
            return None, "Not given 0, since the LMS has work of theirs. Download it and grade again"
        score = Fraction(0)
    if score is None:
        return None, _NO_GRADE[standing.status]
    is_penalised = standing.penalty and not (standing.extended or standing.overridden)
    if is_penalised and extension_in(status) and not lateness_in(status):
        return (
            None,
            "Left out, since their late penalty ignores an extension in Moodle. Grade again with this worksheet",
        )
    if roster.kind == "moodle" and row.get(roster.table.column("grade can be changed")) == "No":
        return None, "Left as they are, since their grade is locked or overridden in Moodle's gradebook"
    if scale and column.maximum and standing.max_score:
        score *= column.maximum / standing.max_score
    remark = ""
    if roster.kind == "moodle" and column.maximum and score > column.maximum:
        score, remark = column.maximum, "Given the maximum, since Moodle skips a grade above it"
    if before is not None and before != round(score, 2):
        remark = remark or "Have another grade in the LMS, which this upload replaces"
    return format_points(score), remark


def _kept_columns(roster: Roster, column: GradeColumn) -> list[int]:
    table = roster.table
    if roster.kind == "moodle":
        # Moodle needs the grade's date. The feedback column, which an upload would overwrite, comes after
        # that date in every language, so the sheet is cut there.
        dates = [table.column("last modified (grade)") or 0, *moodle_time_columns(table)]
        last = max(*dates, column.index, table.column("identifier") or 0)
        return [index for index in range(last + 1) if index != table.column("feedback comments")]
    if roster.kind == "canvas":
        leading = map(table.column, _CANVAS_LEADING)  # Canvas insists on this order.
        return [*(index for index in leading if index is not None), column.index]
    if roster.kind == "blackboard":
        named = map(table.column, ("last name", "first name", "username", "student id"))
        translated = table.column("username") is None  # Then the username is the third.
        return [*(range(3) if translated else (index for index in named if index is not None)), column.index]
    ids = [
        index for heading in ("org defined id", "username") if (index := table.column(heading)) is not None
    ]
    return [*ids, column.index]


def _cell(table: Table, row: Row, index: int) -> str:
    return as_text(row.raw(index)) if squash(table.header[index]) in _TYPED_BY_STUDENTS else row.raw(index)


def _decimal_mark(roster: Roster) -> str:
    table = roster.table
    columns = (
        {each.index for each in grade_columns(roster)}
        if roster.kind != "moodle"
        else range(len(table.header))
    )
    commas = any(
        index in columns and re.fullmatch(r"\d+,\d\d?", cell)
        for row in table.rows
        for index, cell in enumerate(row.cells)
    )
    return "," if commas else "."


def _file(roster: Roster, header: list[str], rows: list[list[str]]) -> tuple[bytes, str]:
    """The sheet in a form that its LMS reads, and its file name's ending."""
    table = roster.table
    delimiter = table.delimiter
    if roster.kind == "moodle" or (roster.kind in ("blackboard", "brightspace") and delimiter != "\t"):
        delimiter = ","  # A spreadsheet may have changed it to one that they do not read.
    if roster.kind == "brightspace":
        header, rows = [*header, "End-of-Line Indicator"], [[*row, "#"] for row in rows]
    # Only Blackboard writes UTF-16 itself. In another LMS's sheet it is a spreadsheet's doing.
    own_form = roster.kind == "blackboard" or table.encoding != "utf-16"
    delimiter = "," if roster.kind == "canvas" and delimiter not in ",;" else delimiter
    text = StringIO()
    quote_all = roster.kind == "blackboard"
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([header, *rows])
    tab_suffix = {"blackboard": ".xls", "brightspace": ".tsv"}.get(roster.kind, ".csv")
    content = text.getvalue().encode(table.encoding if own_form else "utf-8")
    return content, tab_suffix if delimiter == "\t" else ".csv"
