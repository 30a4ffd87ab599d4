"""Reads a notebook from nbgrader's source folder."""

import ast
import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.course.cell_code import names_in
from grader.files import decode_text
from grader.importing import beside
from grader.importing.checks import SourceCase
from grader.importing.code import bound_by, bound_in, statements
from grader.importing.draft import Cell, Draft, Question, fault
from grader.importing.otter_tests import as_points
from grader.importing.titles import question_heading

_STUB = re.compile(r"YOUR CODE HERE\s+raise NotImplementedError|\A\s*YOUR ANSWER HERE\s*\Z")
# The words that open and close each kind of region, by the end of their setting in nbgrader_config.py.
_REGIONS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}


def is_nbgraders(cells: list[Cell]) -> bool:
    """Otter's notebooks often keep nbgrader's metadata from an earlier life, so ask about Otter first."""
    return any(_flags(cell).get("grade") or _flags(cell).get("task") for cell in cells)


def read_source(path: Path, cells: list[Cell], topic: str) -> Draft:
    draft = Draft(path, topic, [])
    marks = _marks(path)
    answers = [cell for cell in cells if _flags(cell).get("solution")]
    draft.has_solution = not answers or not all(_STUB.search(cell.source) for cell in answers)
    waiting: list[Cell] = []  # The cells since the last question.
    heading = ""
    schemes: dict[int, str] = {}  # By cell.
    for cell in cells:
        flags = _flags(cell)
        heading = question_heading(cell) or heading
        cell.source, schemes[cell.number] = _split(path, cell, marks["mark_scheme"])
        visible, hidden = _split(path, cell, marks["test"])
        is_test = _is_test(cell) and cell.kind == "code"
        if is_test:
            later = [other for other in cells[cell.number :] if other.kind == "code" and not _is_test(other)]
            waiting += _needed_later(visible, cells[: cell.number - 1], later)
        elif flags.get("solution") and draft.has_solution:
            waiting += _answer(path, cell, marks["solution"])
        else:
            cell.source = visible
            cell.is_solution = bool(flags.get("solution"))
            if _split(path, cell, marks["solution"])[1]:
                raise fault(path, cell, "it holds a solution, but is not an answer. Make it an answer cell.")
            waiting.append(cell)
        if not (flags.get("grade") or flags.get("task")):
            continue
        try:
            points = as_points(float(flags.get("points") or 0))
        except (ValueError, TypeError):
            raise fault(path, cell, "its points are not a number, 0 or more. Correct them.") from None
        question = Question(str(flags.get("grade_id") or f"cell_{cell.number}"), heading, points=points)
        if is_test:
            question.cases = _cases(cell.source, visible, bool(hidden), points)
        start = _start(waiting, cell, is_test)
        question.cells = waiting[start:]
        question.scheme = "\n".join(schemes.get(each.number, "") for each in question.cells).strip()
        draft.body += [*waiting[:start], question]
        waiting = []
        if flags.get("task"):  # It has no answer cell, so students add their own below it.
            question.cells.append(Cell("markdown", "Marked by the task above.", is_solution=True))
    draft.body += waiting
    draft.files = beside.students_had(draft, released=True)
    return draft


def _flags(cell: Cell) -> dict[str, Any]:
    return dict(cell.metadata.get("nbgrader") or {})


def _is_test(cell: Cell) -> bool:
    return bool(_flags(cell).get("grade") and not _flags(cell).get("solution"))


def _marks(path: Path) -> dict[str, tuple[str, str]]:
    files = (folder / "nbgrader_config.py" for folder in path.resolve().parents[:3])
    config = "\n".join(decode_text(file.read_bytes()) or "" for file in files if file.is_file())
    changed = dict(re.findall(r"""(?m)^c\.\w+\.(\w+)_delimeter *= *["'](.+)["']""", config))
    return {
        kind: (changed.get(f"begin_{kind}", f"BEGIN {usual}"), changed.get(f"end_{kind}", f"END {usual}"))
        for kind, usual in _REGIONS.items()
    }


def _split(path: Path, cell: Cell, marks: tuple[str, str]) -> tuple[str, str]:
    """The text outside the marked regions, and the text inside them."""
    outside: list[str] = []
    inside: list[str] = []
    is_open = False
    for line in cell.source.split("\n"):
        if marks[is_open] in line:
            is_open = not is_open
        elif marks[not is_open] in line:
            raise fault(
                path, cell, f"a line with `{marks[is_open]}` is missing above `{line.strip()}`. Add it."
            )
        else:
            (inside if is_open else outside).append(line)
    if is_open:
        raise fault(path, cell, f"`{marks[0]}` has no `{marks[1]}`. Add that line where the region ends.")
    return "\n".join(outside), "\n".join(inside)


def _answer(path: Path, cell: Cell, marks: tuple[str, str]) -> list[Cell]:
    outside, inside = _split(path, cell, marks)
    cell.is_solution = True
    if marks[0] not in cell.source:
        cell.prompt = "..." if cell.kind == "code" else None
    elif cell.kind == "code":
        for mark, ours in zip(marks, ("BEGIN", "END"), strict=True):
            cell.source = re.sub(
                rf"(?m)^([ \t]*).*{re.escape(mark)}.*", rf"\1### {ours} SOLUTION", cell.source
            )
    else:
        cell.source = inside
        return [Cell(cell.kind, outside), cell] if outside.strip() else [cell]
    return [cell]


def _start(waiting: list[Cell], last: Cell, is_test: bool) -> int:
    """A question starts at the prose that leads to its first answer."""
    if _flags(last).get("task"):
        return len(waiting) - 1
    answers = [index for index, cell in enumerate(waiting) if cell.is_solution]
    if not answers:
        return len(waiting)
    first = answers[0] if is_test else answers[-1]
    return first - 1 if first and waiting[first - 1].kind == "markdown" else first


def _cases(whole: str, visible: str, has_hidden: bool, points: Fraction) -> list[SourceCase]:
    """A test cell earns all its points or none, so its visible part alone earns nothing."""
    # An AUTOTEST line is compared with the solution, which a handout lacks.
    if not has_hidden and "AUTOTEST" not in whole:
        return [SourceCase("cell", whole, points=points)]
    cases = [SourceCase("cell", whole, points=points, hidden=True)]
    if "assert" in visible and "AUTOTEST" not in visible:
        cases.insert(0, SourceCase("cell", visible, points=Fraction(0)))
    return cases


def _needed_later(test: str, earlier: list[Cell], later: list[Cell]) -> list[Cell]:
    """The imports and definitions of a test cell on which the rest of the notebook relies."""
    known = {name for cell in earlier if not _is_test(cell) for name in bound_in(cell.source)}
    needed: set[str] = set()
    for made in (made for cell in later for made in statements(cell.source)):
        needed |= names_in(made).reads - known
        known |= bound_by(made)
    kept = [ast.unparse(made) for made in statements(test) if needed & bound_by(made)]
    return [Cell("code", "\n".join(kept))] if kept else []
