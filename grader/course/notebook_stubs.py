"""A notebook topic as students get it, and the same with its solutions.

Each cell is built afresh, so nothing that Jupyter or another tool saved in the author's file comes along.
"""

import json
from typing import Any
from urllib.parse import unquote

from grader.course.cell_code import parse_cell
from grader.course.master import Cell, Master
from grader.course.visible_checks import CHECKER_WHEELS

SET_UP = "# Sets up check()"
# The checker is installed by its file: a package index may have a stranger's package under any name.
_SET_UP_CELL = """{comment}
try:
    from grader import checker
    check = checker({topic})
except ImportError:
    def check(question=None):
        from glob import glob
        wheel = max(glob("./{wheels}"), default="PATH-OF-THE-HANDOUT'S-WHL-FILE")
        print("Not checked. To install check(), run this in a new cell, and then restart the kernel:")
        print("%pip install", wheel)"""


def notebook_text(cells: list[dict[str, Any]], **metadata: object) -> str:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel, **metadata},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def written_out(master: Master, topic_id: str, *, solved: bool) -> str:
    """Each cell of a question names it in its metadata, and says whether it holds the answer."""
    cells = list(master.cells)
    for question in master.questions:
        if master.settings.self_marked or not question.settings.manual:
            name = question.settings.name
            call = f'check("{name}")'
            cells.append(Cell(question.ends, f"check-{name}", "code", call, call, name))
    cells.sort(key=lambda cell: cell.number)
    set_up = _SET_UP_CELL.format(comment=SET_UP, topic=json.dumps(topic_id), wheels=CHECKER_WHEELS)
    first = next((at for at, cell in enumerate(cells) if cell.type == "code" or cell.question), len(cells))
    cells.insert(first, Cell(0, "set-up-check", "code", set_up, set_up))
    shown = [(cell, cell.solution if solved else cell.prompt) for cell in cells]
    return notebook_text(
        [_saved(cell, source) for cell, source in shown if source is not None], grader={"topic": topic_id}
    )


def is_checker_cell(cell_id: str) -> bool:
    """Whether it is one that the handout adds, to set up or call `check()`."""
    return cell_id == "set-up-check" or cell_id.startswith("check-")


def code_of(notebook: str) -> str:
    """The code cells of one of our own notebooks, as they are typed."""
    sources = [cell["source"] for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    # A prompt may leave a bracket open, which would swallow the cells after it.
    return "".join(f"{source}\n" for source in sorted(sources, key=lambda source: not parse_cell(source)))


def _saved(cell: Cell, source: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {"tags": cell.tags} if cell.tags else {}
    if cell.question:
        metadata["grader"] = {"question": cell.question, **({"answer": True} if cell.is_answer else {})}
    saved = {"cell_type": cell.type, "id": cell.id, "metadata": metadata, "source": source}
    if cell.type == "code":
        return saved | {"execution_count": None, "outputs": []}
    shown = {
        name: image for name, image in cell.attachments.items() if f"attachment:{name}" in unquote(source)
    }
    return saved | ({"attachments": shown} if shown else {})
