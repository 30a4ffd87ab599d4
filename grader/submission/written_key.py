"""The key under which a mark is kept: a digest of what a marker sees, without what does not show."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from grader.submission.cells import Cell, Output

BLANK = "blank"
_TOKEN = re.compile(r"""#.*+|"(?>[^"\\\n]|\\.)*+"?|'(?>[^'\\\n]|\\.)*+'?|[\w.]++|[-+*/<>=!]=|\*\*|//|\S""")
_FENCED = re.compile(r"^ {0,3}(?:```|~~~).*+$", re.M)
# Matplotlib and pandas give these afresh on each run.
_RUN_DETAIL = re.compile(r"<dc:date>[^<]*+|(?<=[\"#])(?:[pmh]|image)[0-9a-f]{10}\b|\bT_[0-9a-f]{5}")


def digest(*contents: object) -> str:
    return sha256(msgspec.msgpack.encode(contents)).hexdigest()[:32]


def cells_key(cells: Iterable["Cell"], *more: object) -> str:
    """How the text is cut into cells does not count."""
    seen: list[object] = []
    for cell in cells:
        seen += code_lines(cell.source) if cell.type == "code" else prose_words(cell.source)
        seen += map(_output, [*cell.images.values(), *cell.outputs])
    return digest(seen, *more)


def prose_words(text: str) -> list[object]:
    """Line ends count only where they mean something: in a table, and in code."""
    seen: list[object] = []
    for at, piece in enumerate(_FENCED.split(text)):
        if at % 2:
            seen += code_lines(piece)
            continue
        for line in piece.split("\n"):
            seen += (
                [*line.replace("|", " | ").split(), "\n"] if line.lstrip().startswith("|") else line.split()
            )
    return seen


def code_lines(code: str) -> list[object]:
    """Each line's depth and tokens."""
    lines: list[object] = []
    margins = [0]
    for line in filter(str.strip, code.expandtabs(4).split("\n")):
        margin = len(line) - len(line.lstrip())
        tokens = [
            " ".join(["#", *each[1:].split()]) if each[0] == "#" else each for each in _TOKEN.findall(line)
        ]
        if not tokens[0].startswith("#"):
            while margin < margins[-1]:
                margins.pop()
            margins += [margin] * (margin > margins[-1])
        lines.append((len(margins), tokens))
    return lines


def _output(output: "Output") -> object:
    if output.kind == "text":  # Spaces line up the columns of a printed table.
        return {"text": [line.rstrip() for line in output.content.strip("\n").split("\n")]}
    is_markup = output.kind == "html" or "svg" in output.media_type
    names: dict[str, int] = {}

    def renamed(found: re.Match[str]) -> str:
        return "" if found[0].startswith("<") else f"id{names.setdefault(found[0], len(names))}"

    return {output.kind: (_RUN_DETAIL.sub(renamed, output.content) if is_markup else output.content).split()}
