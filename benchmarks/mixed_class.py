"""Makes a large class out of a few students' notebooks, by giving each question the answer of any of them."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import click

Cell = dict[str, Any]
_CHECK = re.compile(r"^(?:grader\.)?check\(['\"](\w+)['\"]\)", re.MULTILINE)
TRIES = 100  # For each notebook, at finding a mixture that is new.


def write_mixed_class(students: Path, size: int, folder: Path) -> list[Path]:
    """No two have the same code. The first few, as many as there are students, hold every answer between them."""
    notebooks = [json.loads(path.read_bytes()) for path in sorted(students.rglob("*.ipynb"))]
    if not notebooks:
        raise click.ClickException(f"{students} holds no notebook.")
    parted = [_parts(notebook["cells"]) for notebook in notebooks]
    usual = Counter(questions for questions, _ in parted).most_common(1)[0][0]
    answers = list(zip(*(parts for questions, parts in parted if questions == usual), strict=True))
    folder.mkdir(parents=True)
    written: dict[int, Path] = {}
    for mixture in islice(_mixtures(len(answers), len(answers[0])), TRIES * size):
        cells = [cell for own, student in zip(answers, mixture, strict=True) for cell in own[student]]
        code = hash(tuple("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
        if code not in written:
            written[code] = folder / f"s{len(written):04}.ipynb"
            written[code].write_text(json.dumps(notebooks[0] | {"cells": cells}))
        if len(written) == size:
            return list(written.values())
    raise click.ClickException(f"The answers in {students} make only {len(written)} different notebooks.")


def _parts(cells: list[Cell]) -> tuple[tuple[str, ...], list[list[Cell]]]:
    """The questions in their order, and the cells up to each one's check. The last part is what follows."""
    questions: list[str] = []
    parts: list[list[Cell]] = [[]]
    for cell in cells:
        parts[-1].append(cell)
        found = cell["cell_type"] == "code" and _CHECK.search("".join(cell["source"]))
        if found and found[1] not in questions:
            questions.append(found[1])
            parts.append([])
    return tuple(questions), parts


def _mixtures(parts: int, students: int) -> Iterator[list[int]]:
    draws = random.Random(0)
    for _ in count():
        yield from map(
            list, zip(*(draws.sample(range(students), students) for _ in range(parts)), strict=True)
        )
