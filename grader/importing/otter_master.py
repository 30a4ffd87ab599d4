"""Reads a master notebook of Otter Assign."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.files import decode_text
from grader.importing import beside
from grader.importing.checks import SourceCase
from grader.importing.code import bound_in, statements, words
from grader.importing.draft import Cell, Draft, Question, fault, read_settings
from grader.importing.otter_tests import as_points, score

_BOUNDARY = re.compile(r"\s*#\s*(?:(BEGIN|END) (QUESTION|SOLUTION|TESTS|PROMPT)|ASSIGNMENT CONFIG)\b.*", re.I)
_FENCED = re.compile(r"^```otter *\n(.*?)\n``` *$", re.M | re.S)
_IGNORED_CELL = re.compile(r"#+\s*ignore", re.I)
_IGNORED_LINES = re.compile(r"^.*# BEGIN IGNORE *\n(?s:.*?)# END IGNORE *$\n?|^.*# IGNORE *$\n?", re.M)
_TEST_CONFIG = re.compile(
    r".*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?s:.*?))^.*#\s*END\s*TEST\s*CONFIG.*\n?", re.I | re.M
)


def is_master(cells: list[Cell]) -> bool:
    return any(_boundary(cell) == ("BEGIN", "QUESTION") for cell in _unfenced(cells))


def read_master(path: Path, cells: list[Cell], topic: str) -> Draft:
    draft = Draft(path, topic, [])
    config: dict[str, Any] = {}
    opened: list[tuple[str, Cell]] = []
    inside: list[Cell] = []
    tests: list[Cell] = []
    for cell in _unfenced(cells):
        edge, block = _boundary(cell)
        if block == "CONFIG":
            config |= _config(path, cell)
        elif edge == "BEGIN":
            if len(opened) != (block != "QUESTION"):
                needed = f"# END {opened[-1][0]}" if opened else "# BEGIN QUESTION"
                raise fault(
                    path, cell, f"a {block} block cannot start here. Put a raw cell `{needed}` above."
                )
            opened.append((block, cell))
        elif edge == "END":
            if not opened or opened[-1][0] != block:
                needed = f"# END {opened[-1][0]}" if block in dict(opened) else f"# BEGIN {block}"
                raise fault(path, cell, f"a {block} block cannot end here. Put a raw cell `{needed}` above.")
            _, begin = opened.pop()
            if block == "QUESTION":
                _add_question(draft, begin, inside, tests, config)
                inside, tests = [], []
        elif cell.kind != "raw" and re.match(r"\s*# ?(BEGIN|END) TESTS\s*$", cell.source):
            raise fault(
                path, cell, "this marks a block of tests, but is not a raw cell. Change its type to Raw."
            )
        elif not _IGNORED_CELL.match(cell.source):
            cell.source = _IGNORED_LINES.sub("", cell.source)
            block = opened[-1][0] if opened else ""
            cell.is_solution = block == "SOLUTION"
            (tests if block == "TESTS" else inside if opened else draft.body).append(cell)
    if opened:
        block, begin = opened[-1]
        raise fault(path, begin, f"this block never ends. Put a raw cell `# END {block}` after it.")
    _apply(draft, config)
    return draft


def _unfenced(cells: list[Cell]) -> Iterator[Cell]:
    """Where an editor has no raw cells, Otter takes fenced blocks of Markdown for them."""
    for cell in cells:
        if cell.kind != "markdown" or not _FENCED.search(cell.source):
            yield cell
            continue
        for index, text in enumerate(_FENCED.split(cell.source)):
            if text.strip():
                yield replace(cell, kind="raw" if index % 2 else "markdown", source=text.strip("\n"))


def _boundary(cell: Cell) -> tuple[str, str]:
    found = _BOUNDARY.match(cell.source) if cell.kind == "raw" else None
    return ((found[1] or "").upper(), (found[2] or "CONFIG").upper()) if found else ("", "")


def _config(path: Path, cell: Cell) -> dict[str, Any]:
    config = read_settings(path, cell, cell.source)
    if name := config.get("config_file"):
        config = read_settings(path, cell, decode_text((path.parent / name).read_bytes()) or "") | config
    for key in ("files", "student_files", "autograder_files"):
        listed = config.get(key) or []
        config[key] = [str(name) for name in (listed if isinstance(listed, list) else [listed])]
        for name in config[key]:
            file = path.parent / name
            if not file.exists() or Path(name).is_absolute() or ".." in Path(name).parts:
                raise fault(
                    path, cell, f"{name} is not in the notebook's folder. Put it there, or out of `{key}`."
                )
    return config


def _add_question(
    draft: Draft, begin: Cell, cells: list[Cell], tests: list[Cell], config: dict[str, Any]
) -> None:
    settings = read_settings(draft.source, begin, begin.source)
    name = str(settings.get("name") or "")
    if not name or any(question.name == name for question in draft.questions):
        raise fault(
            draft.source, begin, "this question needs a name of its own. Add a line such as `name: q1`."
        )
    question = Question(name, cells=cells, all_or_nothing=bool(settings.get("all_or_nothing")))
    as_functions = isinstance(config.get("tests"), dict) and config["tests"].get("ok_format") is False
    cases = [_case(draft.source, cell, as_functions) for cell in tests if cell.source.strip()]
    try:
        if cases:
            score(question, settings.get("points"), cases)
        elif settings.get("points") is not None:
            question.points = as_points(settings["points"])
    except ValueError as error:
        raise fault(draft.source, begin, f"{error}. Correct the points of {name}.") from None
    if cases and settings.get("manual"):
        draft.notes.append(
            f"{name} is manual and has tests. The tests give its points, as they did in Otter."
        )
    if cases or settings.get("manual"):
        draft.body.append(question)
    else:
        draft.body += cells
        draft.notes.append(f"{name} has no tests and is not manual, so it stays as practice with no points.")


def _case(path: Path, cell: Cell, as_function: bool) -> tuple[SourceCase, Any]:
    if cell.kind != "code":
        raise fault(path, cell, "a block of tests holds only code. Move this cell out of it.")
    code, settings = cell.source.strip("\n"), {}
    if found := _TEST_CONFIG.match(code):
        code, settings = code[found.end() :], read_settings(path, cell, found[1])
    elif re.match(r"\s*#.*\bhidden\b", code, re.I):
        code, settings = code.partition("\n")[2], {"hidden": True}
    case = SourceCase(
        "cell", code, hidden=bool(settings.get("hidden")), message=str(settings.get("failure_message") or "")
    )
    body = statements(code)
    if as_function and body and isinstance(body[0], ast.FunctionDef):
        return replace(case, kind="function", code=ast.unparse(body[0])), settings.get("points")
    shown = (
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for output in cell.original.get("outputs") or []
        if output.get("name") != "stderr"
    )
    expected = "".join("".join(text) for text in shown)
    if not expected and body and isinstance(body[-1], ast.Expr) and isinstance(body[-1].value, ast.Compare):
        expected = "True"  # The master was saved without its outputs, and a comparison always has one.
    return replace(case, expected=expected or None), settings.get("points")


def _apply(draft: Draft, config: dict[str, Any]) -> None:
    folder = draft.source.parent
    draft.private_files = beside.listed(draft, config.get("autograder_files", []))
    given = beside.listed(draft, [*config.get("files", []), *config.get("student_files", [])])
    prose = "\n".join(cell.source for cell in draft.cells if cell.kind == "markdown" and not cell.is_solution)
    given |= beside.listed(draft, beside.images(folder, prose))
    draft.files = {name: file for name, file in given.items() if name not in draft.private_files}
    if draft.private_files:
        draft.notes.append(
            f"Only the checks can read {', '.join(draft.private_files)}. Students' code cannot, as it could in Otter."
        )
    generate, seed = config.get("generate"), config.get("seed")
    if isinstance(generate, dict) and isinstance(generate.get("seed"), int):
        draft.seed = generate["seed"]
    if isinstance(seed, dict) and seed.get("variable"):
        _set_aside_reseeded(draft, str(seed["variable"]))
    if config.get("plugins"):
        draft.notes.append("Otter's plugins were left out. Deadlines and attempts are set in course.toml.")


def _set_aside_reseeded(draft: Draft, variable: str) -> None:
    """Otter grades with another seed than the students' copies hold, so their right answers would fail here."""
    drawn = {variable}
    for item in draft.body:
        for cell in item.cells if isinstance(item, Question) else [item]:
            if cell.kind == "code" and words(cell.source) & drawn:
                drawn |= bound_in(re.sub(r"(?m)^(import|from) .*", "", cell.source))
        if isinstance(item, Question) and any(
            case.hidden and words(case.code) & drawn for case in item.cases
        ):
            item.set_aside.append(
                f"its hidden tests depend on {variable}, which has another value in Otter's handout. "
                "They are right only for work done on the new handout."
            )
