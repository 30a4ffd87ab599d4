"""Reads `lesson.md`: Markdown with cells of code, marked as Quarto marks them."""

import re
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from grader.errors import CourseError
from grader.files import decode_text

_CELL = re.compile(r"^```\{python\}[ \t]*\n((?:#\|.*\n)*)((?:.*\n)*?)(```[ \t]*$|\Z)", re.M)


class CellOptions(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    echo: bool = True  # Whether the code is shown.
    fig_alt: str = ""
    fig_cap: str = ""


class Prose(Struct, frozen=True):
    line: int
    text: str


class CodeCell(Struct, frozen=True):
    line: int
    code: str
    options: CellOptions


def read_source(path: Path) -> list[Prose | CodeCell]:
    text = "".join(f"{line}\n" for line in (decode_text(path.read_bytes()) or "").splitlines())
    pieces: list[Prose | CodeCell] = []
    end = 0
    for cell in _CELL.finditer(text):
        pieces.append(Prose(_line(text, end), text[end : cell.start()]))
        if not cell[3]:
            raise CourseError(path, _line(text, cell.start()), "this cell is not closed. End it with ```.")
        options = _options(path, _line(text, cell.start(1)), cell[1])
        pieces.append(CodeCell(_line(text, cell.start(2)), cell[2].strip("\n"), options))
        end = cell.end()
    return [*pieces, Prose(_line(text, end), text[end:])]


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _options(path: Path, line: int, comments: str) -> CellOptions:
    try:
        return msgspec.convert(yaml.safe_load(re.sub(r"(?m)^#\| ?", "", comments)) or {}, CellOptions)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        cause = getattr(error, "problem", error)
        raise CourseError(
            path,
            line,
            f"{cause}. The options are echo, fig-alt and fig-cap. Put text that has a colon in quotes.",
        ) from None
