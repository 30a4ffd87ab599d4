"""Tells the answers in an Otter notebook from what was given, so that none reaches the handout."""

import ast
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from grader.course.marks import ANSWER_PROMPT
from grader.errors import GraderError
from grader.importing.code import bound_by, bound_in, has_blank, statements, words
from grader.importing.draft import Cell, Draft, Question, read_notebook
from grader.importing.titles import question_heading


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
    last: Cell | None = None
    for old, new in pairs:
        if new and old and _text(old) != _text(new):
            if old.kind == "code" and (old in owners or has_blank(old.source)) and tidy(new) and tidy(old):
                old.prompt, old.source = old.source or "...", new.source
            elif ANSWER_PROMPT in old.source and old in owners:
                old.is_solution, old.source = True, new.source
        elif new and not old and new.kind == "code" and last in owners and tidy(new) and bound_in(new.source):
            question = owners[last]
            if last is not question.cells[-1] or not question.cases:  # Else it comes after the check.
                added = Cell("code", new.source, prompt="")
                question.cells.insert(question.cells.index(last) + 1, added)
                owners[added], last = question, added
        last = old or last
    _mark_places_to_write(draft)


def infer(draft: Draft) -> None:
    """With no blank copy to compare, blanks every cell that may hold an answer."""
    draft.has_solution = _looks_filled(draft)
    if not draft.has_solution:
        _mark_places_to_write(draft)
        return
    checked = {word for question in draft.questions for case in question.cases for word in words(case.code)}
    suspects = _suspects(draft)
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
    """A handout has a blank in nearly every question that asks for code, and nobody has run those cells."""
    asked = [[cell for cell in question.cells if _is_open(cell, "code")] for question in draft.questions]
    asked = [cells for cells in asked if any(".check(" not in cell.source for cell in cells)]
    answered = [cells for cells in asked if not any(has_blank(cell.source) for cell in cells)]
    was_run = any(cell.original.get("execution_count") for cells in answered for cell in cells)
    if not asked:
        return not any(ANSWER_PROMPT in cell.source for cell in draft.cells)
    return was_run or len(answered) > len(asked) / 5


def _is_open(cell: Cell, kind: str) -> bool:
    return cell.kind == kind and cell.metadata.get("editable") is not False


def _suspects(draft: Draft) -> list[Cell]:
    owners = {cell: question for question in draft.questions for cell in question.cells}
    suspects: list[Cell] = []
    names: set[str] = set()
    lines: set[str] = set()
    asked = False  # Whether the prose just above asks something, be it graded or not.
    for cell in draft.cells:
        question = owners.get(cell)
        if cell.kind == "code":
            own_lines = {"".join(line.split()) for line in cell.source.splitlines() if len(line.strip()) > 20}
            # An answer may be tried again, or worked out, in a cell outside its question.
            again = bool(bound_in(cell.source) & names or own_lines & lines)
            if _is_open(cell, "code") and (question or asked or again or "otter_answer_cell" in cell.tags):
                suspects.append(cell)
                lines |= own_lines
                names |= bound_in(cell.source) & _checked_by(question)
            continue
        asks = bool(question_heading(cell)) or "BEGIN QUESTION" in cell.source
        is_written = bool(question and not question.cases and cell is not question.cells[0])
        follows = asked and not question and not cell.source.lstrip().startswith(("#", "<", "---"))
        if "otter_answer_cell" in cell.tags or (
            _is_open(cell, "markdown") and not asks and (is_written or follows)
        ):
            suspects.append(cell)
        asked = asks
    return suspects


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
