"""Grades as a plain CSV file or workbook, in which students' text stays text."""

import csv
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from xlsxwriter import Workbook

from grader.files import replacing
from grader.gradebook.ledger import Ledger
from grader.gradebook.standing import Standing
from grader.records import Result, format_points

Cell = str | int | Fraction | None
HEADER = (
    "student", "name", "status", "score", "max_score", "raw_score", "penalty", "days_late", "submitted_at",
    "attempts", "comments",
)  # fmt: skip
CHECKED_HEADER = ("checked_score", "checked_max", "unmarked_points")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def grades_table(ledger: Ledger, standings: Sequence[Standing]) -> tuple[list[str], list[list[Cell]]]:
    """A row for each student. A score is empty unless it is a grade: missing, held and unmarked are not zero.

    The columns of `HEADER` keep their places, since users' programs read them.
    """
    has_notebook = any(ledger.course.topic(each).is_notebook for each in ledger.assignment.topics)
    ledger.read_results(standings)
    titles = {part.id: part.title for each in standings for part in ledger.result(each).parts}
    header = [*HEADER, *CHECKED_HEADER * has_notebook, "section", "slip_days"]
    rows = [
        [
            *grade_row(each),
            *(_checked_cells(each) if has_notebook else ()),
            ledger.section(each.student),
            each.slip_days,
            *map(_part_points(each, ledger.result(each)).get, titles),
        ]
        for each in standings
    ]
    return [*header, *(f"{title} ({key})" for key, title in titles.items())], rows


def _part_points(standing: Standing, result: Result) -> dict[str, Cell]:
    """Before any penalty."""
    points: dict[str, Cell] = {
        part.id: part.status if part.status in ("unmarked", "grader_error") else part.score
        for part in result.parts
    }
    return points | standing.part_scores


def _checked_cells(standing: Standing) -> list[Cell]:
    shown = standing.exported()
    subtotal: list[Cell] = [shown.checked_score, shown.checked_max]
    if shown.checked_max is None:  # With no written questions, the whole grade is checked.
        subtotal = [None, None] if shown.score is None or shown.overridden else [shown.score, shown.max_score]
    return [*subtotal, standing.unmarked_points]


def grade_row(standing: Standing) -> list[Cell]:
    standing = standing.exported()
    return [
        standing.student,
        standing.name,
        standing.status,
        standing.score,
        standing.max_score,
        standing.raw_score,
        standing.penalty,
        standing.days_late,
        standing.submitted_at.isoformat(timespec="seconds") if standing.submitted_at else None,
        standing.attempts,
        "\n".join(standing.comments),
    ]


def as_text(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith("=") else text


def write_csv_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, header))
        writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(cell: Cell) -> str | int | None:
    if isinstance(cell, Fraction):
        return format_points(cell)
    return as_text(cell) if isinstance(cell, str) else cell


def write_xlsx_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # Opened here so that a full disk or a locked file is an ordinary OSError.
    with (
        replacing(path) as partial,
        partial.open("wb") as file,
        Workbook(file, {"in_memory": True}) as workbook,
    ):
        sheet = workbook.add_worksheet("Grades")
        bold = workbook.add_format({"bold": True})
        for column, heading in enumerate(header):
            sheet.write_string(0, column, heading, bold)
        last = 0
        for last, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(last, column, cell)
                elif cell is not None:
                    sheet.write_number(last, column, float(round(Fraction(cell), 2)))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, last, len(header) - 1)
        sheet.autofit()
