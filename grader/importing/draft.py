"""An assignment on its way in: what each tool's reader makes, and how that is written as `solution.ipynb`."""

import json
import re
from dataclasses import dataclass, field
from fractions import Fraction
from glob import escape
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import yaml

from grader.errors import GraderError
from grader.files import decode_text
from grader.importing.checks import SourceCase
from grader.submission.cells import saved_figures

_MARK = re.compile(r"#+ *(?=(?:BEGIN |END )?(?:SOLUTION|PROMPT|IGNORE|HIDDEN TESTS)|SEED)", re.I)


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    number: int = 0  # In the notebook that it was read from, counting from 1.
    original: dict[str, Any] = field(default_factory=dict)
    is_solution: bool = False  # If it is code, its own marks say which lines are secret.
    prompt: str | None = None  # What the handout has in place of this whole cell of code.

    @property
    def metadata(self) -> dict[str, Any]:
        metadata = self.original.get("metadata")
        return metadata if isinstance(metadata, dict) else {}

    @property
    def tags(self) -> list[str]:
        return list(self.metadata.get("tags") or [])

    @property
    def figures(self) -> list[dict[str, Any]]:
        """Its saved images, as a notebook's outputs."""
        return [
            {"output_type": "display_data", "data": {each.media_type: each.content}, "metadata": {}}
            for each in saved_figures(self.original.get("outputs"))
        ]


@dataclass(eq=False)
class Question:
    name: str
    title: str = ""
    cases: list[SourceCase] = field(default_factory=list)  # With none, a person marks it.
    points: Fraction = Fraction(1)
    all_or_nothing: bool = False
    cells: list[Cell] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)  # Why its checks are not used.
    scheme: str = ""  # How a person is to mark it.

    @property
    def is_manual(self) -> bool:
        return not self.cases or bool(self.set_aside)


@dataclass
class Draft:
    source: Path
    topic: str
    body: list[Cell | Question]
    title: str = ""
    assignment: str = ""  # Of several notebooks.
    has_solution: bool = True
    seed: int | None = None
    files: dict[str, Path] = field(default_factory=dict)  # Those that students get, by their names.
    private_files: dict[str, Path] = field(default_factory=dict)
    downloads: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # For the author.

    @property
    def questions(self) -> list[Question]:
        return [item for item in self.body if isinstance(item, Question)]

    @property
    def cells(self) -> list[Cell]:
        return [cell for item in self.body for cell in (item.cells if isinstance(item, Question) else [item])]


def fault(path: Path, cell: Cell, message: str) -> GraderError:
    return GraderError(f"{path}, cell {cell.number}: {message}")


def read_notebook(path: Path) -> tuple[list[Cell], dict[str, Any]]:
    """Its cells and its metadata."""
    try:
        notebook = json.loads(decode_text(path.read_bytes()) or "")
        cells = [
            Cell(cell["cell_type"], "".join(cell["source"]).replace("\r\n", "\n"), number, cell)
            for number, cell in enumerate(notebook["cells"], 1)
        ]
        metadata = dict(notebook.get("metadata") or {})
        language = str((metadata.get("kernelspec") or {}).get("language") or "python")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        where = (
            f" (its JSON breaks at line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        )
        raise GraderError(
            f"{path} is not a whole notebook{where}. Open it in Jupyter, save it as .ipynb, and import that."
        ) from None
    if not language.lower().startswith("python"):
        raise GraderError(f"{path} is written in {language}. Only Python notebooks can be graded.")
    return cells, metadata


def read_settings(path: Path, cell: Cell, text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise fault(path, cell, "its settings are not valid YAML. Write each on its own line, as `name: q1`.")
    return settings


def identifier(text: str, prefix: str) -> str:
    """A name that Python accepts. It gets the prefix only if it could not start without one."""
    name = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")
    return name if name[:1].isalpha() else prefix + name


def notebook_text(draft: Draft) -> tuple[str, list[int]]:
    """With the number that each of its cells, or the nearest above, had in the old notebook."""
    config = {
        "title": draft.title,
        "files": [escape(name) for name in draft.files],
        "downloads": draft.downloads,
        "seed": draft.seed,
        "solution": None if draft.has_solution else False,
    }
    cells = [_marker("ASSIGNMENT CONFIG", config)]
    loose: list[Cell] = []
    for item in draft.body:
        if isinstance(item, Cell):
            loose.append(item)
            continue
        cells += _in_blocks(loose)
        loose = []
        points = int(item.points) if item.points.denominator == 1 else round(float(item.points), 10)
        settings = {
            "name": item.name,
            "title": item.title,
            "points": points,
            "manual": item.is_manual or None,
        }
        cells.append(_marker("BEGIN QUESTION", settings))
        cells += _in_blocks(item.cells, with_figures=item.is_manual)
        cells.append(_marker("END QUESTION"))
    cells += _in_blocks(loose)
    taken: set[str] = set()
    for number, cell in enumerate(cells):
        # The old ids stay, since they tell the cells of work done on the old handout.
        if not re.fullmatch(r"[\w-]{1,64}", str(cell.get("id", ""))) or cell["id"] in taken:
            cell["id"] = f"{draft.topic[:40]}-{number}"
        taken.add(cell["id"])
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    numbers = list(accumulate((cell.pop("number", 1) for cell in cells), max))
    return json.dumps(notebook, indent=1) + "\n", numbers


def _marker(words: str, settings: dict[str, Any] | None = None) -> dict[str, Any]:
    given = {key: value for key, value in (settings or {}).items() if value not in (None, "", [], {})}
    text = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=1000) if given else ""
    return _plain("raw", f"# {words}\n{text}".strip())


def _plain(kind: str, source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": kind, "metadata": {}, "source": source.splitlines(keepends=True)}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _in_blocks(cells: list[Cell], *, with_figures: bool = False) -> list[dict[str, Any]]:
    """Prose has no marks of its own, so where it is a solution it needs raw cells around it."""

    def is_secret(cell: Cell) -> bool:
        return cell.is_solution and cell.prompt is None and (cell.kind != "code" or "SOLUTION" in cell.source)

    written = []
    for secret, group in groupby(cells, is_secret):
        run = list(group)
        inside = [each for cell in run for each in _written(cell, with_figures)]
        has_prose = secret and any(cell.kind != "code" for cell in run)
        written += [_marker("BEGIN SOLUTION"), *inside, _marker("END SOLUTION")] if has_prose else inside
    return written


def _written(cell: Cell, with_figures: bool) -> list[dict[str, Any]]:
    shown = {"outputs": cell.figures} if with_figures and cell.kind == "code" else {}
    kept = {key: cell.original[key] for key in ("id", "attachments") if cell.original.get(key)}
    kept["number"] = cell.number
    if tags := [tag for tag in cell.tags if not tag.startswith("otter")]:
        kept["metadata"] = {"tags": tags}
    if cell.prompt is not None:
        # A comment in the answer that looks like a mark would end the secret part early.
        answer = _MARK.sub("# - ", cell.source).strip("\n")
        solution = _plain("code", f"# BEGIN SOLUTION NO PROMPT\n{answer}\n# END SOLUTION") | shown
        return [_plain("raw", f"# PROMPT\n{cell.prompt}") | kept, solution] if cell.prompt else [solution]
    return [_plain(cell.kind, cell.source) | kept | shown]
