"""Term totals as a table: a row for each student and a column for each assignment."""

from collections.abc import Sequence

from grader.export.grades_table import Cell
from grader.gradebook.term import TermTotal
from grader.records import format_points


def term_table(totals: Sequence[TermTotal]) -> tuple[list[str], list[list[Cell]]]:
    """An assignment without a score shows why, so that no sum takes it for zero unnoticed."""
    worth = {name: each.max_score for total in totals for name, each in total.standings.items()}
    header = [f"{name} (out of {format_points(points)})" for name, points in worth.items()]
    rows: list[list[Cell]] = []
    for total in totals:
        standings = [total.standings.get(name) for name in worth]
        scores: list[Cell] = [
            None if each is None else each.status if each.score is None else each.score for each in standings
        ]
        rows.append([total.student, total.name, *scores, total.percent, ", ".join(total.unsettled)])
    return ["student", "name", *header, "percent", "unsettled"], rows
