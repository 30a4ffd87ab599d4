"""The term as a table: a row for each person."""

from collections.abc import Iterator
from fractions import Fraction

from grader.course.config import Config, Term
from grader.export.grades_table import Cell
from grader.gradebook.term import TermTotal
from grader.records import format_points


def term_table(totals: list[TermTotal], config: Config) -> tuple[list[str], list[list[Cell]]]:
    """What a syllabus adds comes after `unsettled`, so that the other columns keep their places."""
    worth = points_out_of(totals)
    added = [dict(_added_cells(total, config)) for total in totals]
    headings = list(added[0]) if added else []
    header = [f"{name} (out of {format_points(points)})" for name, points in worth.items()]
    rows = [
        [
            total.student,
            total.name,
            *(score_cell(total, name, most) for name, most in worth.items()),
            None if total.percent is None else total.so_far,
            ", ".join(total.unsettled),
            *more.values(),
        ]
        for total, more in zip(totals, added, strict=True)
    ]
    return ["student", "name", *header, "percent", "unsettled", *headings], rows


def points_out_of(totals: list[TermTotal]) -> dict[str, Fraction]:
    """With --checked-only, whoever has no checked points is still out of the whole."""
    worth: dict[str, Fraction] = {}
    for total in totals:
        for name, each in total.standings.items():
            worth[name] = min(worth.get(name, each.max_score), each.max_score)
    return worth


def score_cell(total: TermTotal, name: str, most: Fraction) -> Cell:
    """An assignment without a score shows why, so that no sum takes it for zero unnoticed."""
    standing = total.standings.get(name)
    if standing is None:
        return None
    if standing.score is None:
        return standing.status
    return standing.score if most in (0, standing.max_score) else standing.score * most / standing.max_score


def _added_cells(total: TermTotal, config: Config) -> Iterator[tuple[str, Cell]]:
    has_sections = any(each.sections for each in config.assignments.values())
    if config.term.letters:
        yield "letter", total.letter
    if config.categories or config.term != Term() or has_sections:
        yield "section", total.section
    for name in config.categories:
        share, is_settled = total.categories[name].share, total.categories[name].is_settled
        yield f"{name} (percent)", 100 * share if is_settled and share is not None else None
    if any(each.drop_lowest for each in config.categories.values()):
        dropped = [name for name, role in total.roles.items() if role == "dropped"]
        yield "dropped", "" if total.unsettled else ", ".join(dropped)
    if config.term.slip_days:
        yield "slip_days_left", total.slip_days_left
