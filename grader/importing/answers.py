"""Tells the answers in an Otter notebook from what was given, so that none reaches the handout."""

import ast
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path

from grader.course.cell_code import names_in
from grader.course.marks import ANSWER_PROMPT
from grader.errors import GraderError
from grader.importing.code import bound_by, bound_in, has_blank, imports_in, statements, words
from grader.importing.draft import Cell, Draft, Question, read_notebook
from grader.importing.titles import question_heading

_PROMPT = re.compile(r"(?:^|[\s=(,])\.\.\.(?!\w)|your (?:code|answer|response|solution) here", re.I)
_INVITES = re.compile(r"\b(?:your (?:own|task|turn|code|work)|scratch|optional|exercise|fill in)\b", re.I)
_TO_RUN = re.compile(
    r"\s*(?:#|%%sql\s+--).*(?:run th(?:is|e) cell|(?:don't|do not) (?:change|edit|modify))", re.I
)


def take_from(draft: Draft, path: Path, tidy: Callable[[Cell], bool]) -> None:
    """Keeps the draft's cells as the prompts, and takes the solutions from a filled copy.

    `tidy` takes the old tool's own lines out of a cell, and says whether the cell is still of use.
    """
    blank = draft.cells
    if _looks_filled(draft):
        raise GraderError(
            f"{draft.source} is filled in, so its answers would reach the handout. Import the blank notebook "
            "with --solution, or the filled one alone."
        )
    pairs = _align(blank, read_notebook(path)[0])
    if sum(bool(old and new and _text(old) == _text(new)) for old, new in pairs) < len(blank) / 4:
        raise GraderError(
            f"{path} is not a copy of {draft.source.name}. Give a filled copy of that notebook."
        )
    owners = {cell: question for question in draft.questions for cell in question.cells}
    given = {name for cell in blank if cell.kind == "code" for name in bound_in(cell.source)}
    spare: list[tuple[Cell, str]] = []  # Code that is no answer, each with the cell that it follows.
    last = blank[0]
    for old, new in pairs:
        last = old or last
        if old and new:
            old.original = old.original | {"outputs": new.original.get("outputs")}
        if not new or (old and _text(old) == _text(new)) or not tidy(new):
            continue
        question = owners.get(last)
        if new.kind != "code":
            if old and question and ANSWER_PROMPT in old.source:
                old.is_solution, old.source = True, new.source
        elif old and (question or has_blank(old.source)) and tidy(old):
            old.prompt, old.source = old.source or "...", new.source
        elif question and not old and not (question.cases and last is question.cells[-1]):
            if any(names_in(each).binds or names_in(each).changes for each in statements(new.source)):
                last = _add_after(draft, last, new.source)
                last.original = {"outputs": new.original.get("outputs")}
                owners[last] = question
        else:
            spare.append((last, new.source))
    # An answer may rely on something that its author put elsewhere, such as an import.
    wanted = {word for cell in draft.cells if cell.prompt is not None for word in words(cell.source)} - given
    for cell, source in reversed(spare):
        kept: list[str] = []
        for statement in reversed(statements(source)):
            if bound_by(statement) & wanted:
                kept.insert(0, ast.unparse(statement))
                wanted |= names_in(statement).reads - given
        if kept:
            _add_after(draft, cell, "\n".join(kept))
    _mark_places_to_write(draft)


def _add_after(draft: Draft, cell: Cell, source: str) -> Cell:
    """Adds code that the handout lacks."""
    added = Cell("code", source, prompt="")
    if question := next((each for each in draft.questions if cell in each.cells), None):
        question.cells.insert(question.cells.index(cell) + 1, added)
    else:
        draft.body.insert(draft.body.index(cell) + 1, added)
    return added


def infer(draft: Draft) -> None:
    """With no blank copy to compare, blanks every cell that may hold an answer."""
    draft.has_solution = _looks_filled(draft)
    if draft.has_solution:
        suspects = _suspects(draft)
    else:  # Somebody may have started on it.
        asked = ([cell for cell in each.cells if _is_open(cell, "code")] for each in draft.questions)
        suspects = [cell for cells in asked if not _waits(cells) for cell in cells]
        _mark_places_to_write(draft)
    if not suspects:
        return
    checked = {name for question in draft.questions for name in _checked_by(question)}
    for cell in suspects:
        if cell.kind == "code":
            cell.prompt = _outline(cell.source, checked)
        else:
            cell.is_solution = True
    draft.notes.append(
        f"With no blank copy to compare, {len(suspects)} cells that may hold answers were blanked, with any "
        "starter code in them. Read the handout, or import the blank notebook with --solution."
    )


def _mark_places_to_write(draft: Draft) -> None:
    for cell in draft.cells:
        cell.is_solution |= cell.kind == "markdown" and cell.source.strip() == ANSWER_PROMPT


def _looks_filled(draft: Draft) -> bool:
    """A handout has a blank for nearly every question, and nobody has run the cells that ask for one."""
    code = [cell for cell in draft.cells if _is_open(cell, "code") and ".check(" not in cell.source]
    asked = [cells for question in draft.questions if (cells := [c for c in question.cells if c in code])]
    answered = [cells for cells in asked if not _waits(cells)]
    was_run = any(cell.original.get("execution_count") for cells in answered for cell in cells)
    blanks = sum(not cell.source.strip() or bool(_PROMPT.search(cell.source)) for cell in draft.cells)
    written = [question for question in draft.questions if not question.cases and question.cells]
    has_writing = any(
        _is_open(last := question.cells[-1], "markdown")
        and last is not question.cells[0]
        and not re.search(r"your (answer|response)|answer here|\A\W*\Z", last.source, re.I)
        for question in written
    )
    return was_run or has_writing or len(answered) > len(asked) / 5 or blanks < len(draft.questions) / 2


def _waits(cells: list[Cell]) -> bool:
    """Whether a question's cells are still to be filled in."""
    with_code = [cell for cell in cells if re.search(r"(?m)^\s*[^#\s]", cell.source)]
    return not with_code or any(has_blank(cell.source) for cell in with_code)


def _is_open(cell: Cell, kind: str) -> bool:
    return cell.kind == kind and cell.metadata.get("editable") is not False


def _suspects(draft: Draft) -> list[Cell]:
    """Answers are also tried out, and ungraded exercises done, outside the questions.

    So from the first question on, code stays only if it is locked, asks to be run, or is needed later.
    """
    owners = {cell: question for question in draft.questions for cell in question.cells}
    needed = _needed(draft.cells, owners)
    unplaced = {name for question in draft.questions if not question.cells for name in _checked_by(question)}
    suspects: list[Cell] = []
    names: set[str] = set()
    lines: set[str] = set()
    asked = False  # Whether the cells just above ask or answer something, be it graded or not.
    invited = False  # Whether the prose just above leaves room for the student's own code.
    for before, cell in pairwise([Cell("raw", ""), *draft.cells]):
        question = owners.get(cell)
        is_tagged = "otter_answer_cell" in cell.tags
        if cell.kind == "code":
            own_lines = {"".join(line.split()) for line in cell.source.splitlines() if len(line.strip()) > 20}
            bound = bound_in(cell.source)
            again = bound & names or own_lines & lines or (suspects and bound & unplaced)
            is_given = not suspects or cell in needed or bool(_TO_RUN.match(cell.source))
            if invited and not _TO_RUN.match(cell.source) and len(imports_in([cell.source])) < 3:
                is_given = False  # With more imports, it is the cell that sets the notebook up.
            if is_tagged or (_is_open(cell, "code") and (question or asked or again or not is_given)):
                suspects.append(cell)
                lines |= own_lines
                names |= bound & _checked_by(question)
                asked = True
            continue
        asks = bool(question_heading(cell)) or "BEGIN QUESTION" in cell.source
        is_written = bool(question and not question.cases and cell is not question.cells[0])
        follows = (
            asked
            and before.kind != "code"
            and not question
            and not cell.source.lstrip().startswith(("#", "<", "---"))
        )
        if is_tagged or (_is_open(cell, "markdown") and not asks and (is_written or follows)):
            suspects.append(cell)
        asked = asks
        invited = bool(_INVITES.search(cell.source))
    return suspects


def _needed(cells: list[Cell], owners: dict[Cell, Question]) -> set[Cell]:
    """The cells that set something up for a later question which has checks."""
    needed = set()
    wanted: set[str] = set()
    for cell in reversed(cells):
        found = [names_in(statement) for statement in statements(cell.source)] if cell.kind == "code" else []
        if (cell in owners and owners[cell].cases) or any(
            wanted & (each.binds | each.changes) for each in found
        ):
            needed.add(cell)
            for each in reversed(found):
                wanted = (wanted - each.binds) | each.reads
    return needed


def _checked_by(question: Question | None) -> set[str]:
    return {word for case in question.cases for word in words(case.code)} if question else set()


def _outline(source: str, checked: set[str]) -> str:
    """A prompt that holds only the names which the checks look for."""
    lines = []
    for statement in statements(source):
        if isinstance(statement, ast.FunctionDef) and statement.name in checked:
            parameters = ", ".join(parameter.arg for parameter in statement.args.args)
            lines.append(f"def {statement.name}({parameters}):\n    ...")
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            lines += [f"{name} = ..." for name in sorted(bound_by(statement)) if name in checked]
    return "\n".join(dict.fromkeys(lines)) or "..."


def _text(cell: Cell) -> tuple[str, str]:
    return cell.kind, "\n".join(line.rstrip() for line in cell.source.strip().splitlines())


def _align(old: list[Cell], new: list[Cell]) -> list[tuple[Cell | None, Cell | None]]:
    """Both notebooks' cells in order, each paired with its counterpart where it has one."""
    pairs: list[tuple[Cell | None, Cell | None]] = []
    matcher = SequenceMatcher(None, list(map(_text, old)), list(map(_text, new)), autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        gap = old[start:end], new[new_start:new_end]
        pairs += zip(*gap, strict=True) if change == "equal" else _most_alike(*gap)
    return pairs


def _most_alike(old: list[Cell], new: list[Cell]) -> list[tuple[Cell | None, Cell | None]]:
    vocabulary = cache(lambda cell: words(cell.source))
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            best[i][j] = max(best[i + 1][j], best[i][j + 1])
            if old[i].kind == new[j].kind:
                kept = len(vocabulary(old[i]) & vocabulary(new[j])) / (len(vocabulary(old[i])) or 1)
                best[i][j] = max(best[i][j], best[i + 1][j + 1] + 0.1 + kept)
    pairs: list[tuple[Cell | None, Cell | None]] = []
    i = j = 0
    while i < len(old) or j < len(new):
        if j < len(new) and best[i][j] == best[i][j + 1]:
            pairs.append((None, new[j]))
            j += 1
        elif best[i][j] == best[i + 1][j]:
            pairs.append((old[i], None))
            i += 1
        else:
            pairs.append((old[i], new[j]))
            i, j = i + 1, j + 1
    return pairs
