"""The marks within a cell that tell a solution from what students start with: Otter's and nbgrader's."""

import ast
import re
from difflib import get_close_matches
from typing import NamedTuple

from grader.course.cell_code import parse_cell

ANSWER_PROMPT = "_Type your answer here, replacing this text._"

# In SQL, a comment starts with two hyphens.
_MAY_BE_MARKED = re.compile(r"(#|--).*(solution|prompt|ignore|hidden|seed)", re.I)
_BLOCK = re.compile(
    r"(\s*)(.*?)(#+|--) *(BEGIN|END) +(SOLUTION|PROMPT|IGNORE|HIDDEN TESTS)( +NO +PROMPT)?\W*", re.I
)
_LINE = re.compile(
    r"(\s*)(.*?)\s*(?:#+|--(?= *SOLUTION\s*$)) *"
    r"(?:SOLUTION( NO PROMPT)?\b.*|(?i:solution( no prompt)?)|(SEED|IGNORE))\s*"
)
_PROSE_BLOCK = re.compile(r"\W*(BEGIN|END) (?:SOLUTION|MARK SCHEME)\W*")
_SPELLINGS = ("SOLUTION", "SOLUTION NO PROMPT", "BEGIN SOLUTION", "BEGIN SOLUTION NO PROMPT", "END SOLUTION")
_KEYWORD = re.compile(r"[\w.]+ *=(?!=) *")


class BadMark(Exception):
    """Says what is wrong, and the remedy. The caller knows the cell."""


class Split(NamedTuple):
    prompt: str
    solution: str
    secret: frozenset[int] = frozenset()  # The lines of `solution`, from 1, that the prompt lacks.
    seed: int | None = None  # From a line marked `# SEED`.


def split_code(source: str) -> Split:
    lines = source.split("\n")
    spans = _statement_spans(source) if "solution" in source.lower() else {}
    prompt: list[str] = []
    solution: list[str] = []
    secret: set[int] = set()
    block, opened, seed, hidden_until = "", 0, None, -1

    def hide(line: str) -> None:
        solution.append(line)
        secret.add(len(solution))

    for at, line in enumerate(lines):
        edge = _BLOCK.fullmatch(line) if _MAY_BE_MARKED.search(line) else None
        mark = _LINE.fullmatch(line) if _MAY_BE_MARKED.search(line) and not edge else None
        code = mark[1] + mark[2] if mark else line
        if edge:
            margin, before, hashes, end, kind = *edge.group(1, 2, 3), edge[4].upper(), edge[5].upper()
            _require_order(at + 1, block, end, kind)
            block, opened = (kind, at + 1) if end == "BEGIN" else ("", 0)
            if kind == "SOLUTION" and before.strip():
                hide(margin + before.rstrip())
            if block == "SOLUTION" and not edge[6]:
                blank = ["# YOUR CODE HERE", "raise NotImplementedError()"] if len(hashes) > 2 else ["..."]
                prompt += [margin + each for each in blank]
        elif block == "PROMPT":
            prompt.append(line)
        elif block == "IGNORE" or (mark and mark[5] == "IGNORE"):
            continue
        elif mark and mark[5] == "SEED":
            # The question is seeded instead, alike for the reference and for a student.
            seed = int(number[1]) if (number := re.search(r"\((\d+)\)", code)) else seed
            if _KEYWORD.match(mark[2]):
                hide(code)
            elif mark[1]:
                solution.append(f"{mark[1]}pass")
        elif block == "SOLUTION" or at <= hidden_until:
            hide(code)
        elif (last := spans.get(at)) and (found := _first_mark(lines[at], lines[last])):
            hidden_until = last
            hide(code)
            if not (found[3] or found[4]):
                prompt.append(_blanked("\n".join([code, *lines[at + 1 : last + 1]])))
        elif mark and mark[2]:
            hide(code)
            if not (mark[3] or mark[4]):
                prompt.append(_blanked(code))
        elif mark and "SOLUTION" in line and not _is_blank_below(lines[at + 1 :]):
            raise BadMark(
                f"# SOLUTION hides only its own line, and line {at + 1} has no code. "
                "Put # BEGIN SOLUTION and # END SOLUTION around the lines to hide."
            )
        else:
            _require_no_near_miss(at + 1, line)
            prompt.append(line)
            solution.append(line)
    if block:
        raise BadMark(f"# BEGIN {block} on line {opened} is never ended. Add # END {block} in the same cell.")
    return Split("\n".join(prompt), "\n".join(solution), frozenset(secret), seed)


def split_prose(source: str) -> Split:
    """Markdown that holds its own solution, between lines that say BEGIN SOLUTION and END SOLUTION."""
    if re.match(r"\s*(\*\*|__)SOLUTION\b", source):
        return Split(ANSWER_PROMPT, source)
    prompt, solution, is_open = [], [], False
    for number, line in enumerate(source.split("\n"), 1):
        if edge := _PROSE_BLOCK.fullmatch(line):
            _require_order(number, "SOLUTION" * is_open, edge[1], "SOLUTION")
            is_open = not is_open
            prompt += [ANSWER_PROMPT] if is_open and "SOLUTION" in line else []
        else:
            solution.append(line)
            prompt += [] if is_open else [line]
    if is_open:
        raise BadMark("BEGIN SOLUTION is never ended. Add END SOLUTION in the same cell.")
    return Split("\n".join(prompt), "\n".join(solution))


def _require_order(line: int, block: str, end: str, kind: str) -> None:
    if kind == "HIDDEN TESTS":
        raise BadMark(
            "hidden tests belong in checks.py. Move them there, or convert the notebook with: grader import"
        )
    if block and (end, kind) != ("END", block):
        raise BadMark(f"line {line} has # {end} {kind} within # BEGIN {block}. Add # END {block} above it.")
    if not block and end == "END":
        raise BadMark(
            f"# END {kind} on line {line} ends nothing. Add # BEGIN {kind} above it, in the same cell."
        )


def _require_no_near_miss(number: int, line: str) -> None:
    """A misspelt mark would hand the solution out."""
    comment = re.search(r"# *([A-Z][A-Z _-]{5,30}?) *$", line)
    near = get_close_matches(comment[1], _SPELLINGS, n=1, cutoff=0.9) if comment else []
    if comment and near and comment[1] != near[0]:
        raise BadMark(f"# {comment[1]} on line {number} is no mark. Did you mean # {near[0]}?")


def _is_blank_below(lines: list[str]) -> bool:
    """Whether the next code is a prompt, so that a comment above it can hide nothing."""
    code = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "...")
    return "..." in code


def _statement_spans(source: str) -> dict[int, int]:
    """The first and last line, from 0, of each simple statement that has several."""
    return {
        node.lineno - 1: node.end_lineno - 1
        for node in ast.walk(parse_cell(source) or ast.Pass(lineno=1))
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not isinstance(node, ast.Match)
        if node.end_lineno and node.end_lineno > node.lineno
    }


def _first_mark(*lines: str) -> re.Match[str] | None:
    """A mark at either end of a statement hides all of it."""
    return next((mark for line in lines if (mark := _LINE.fullmatch(line)) and not mark[5]), None)


def _blanked(statement: str) -> str:
    """A statement with `...` for its value, or in its place."""
    code = statement.lstrip()
    margin = statement[: len(statement) - len(code)]
    if code.endswith(","):  # One of several arguments or items.
        keyword = _KEYWORD.match(code)
        return f"{margin}{keyword[0] if keyword else ''}...,"
    tree = parse_cell(code)
    match tree.body if tree else []:
        case [ast.Assign(targets=[*_, before]) | ast.AnnAssign(annotation=before, value=ast.expr()), *_]:
            if before.end_lineno == 1:
                head = code.encode()[: before.end_col_offset].decode()
                return f"{margin}{head} = ..."
    return f"{margin}..."
