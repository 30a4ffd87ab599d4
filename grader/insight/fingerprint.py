"""A submission's code, reduced to a few hundred bytes that can be stored and compared."""

from array import array
from collections.abc import Iterable, Mapping
from contextlib import suppress

from grader.insight.statements import read_blocks, whole_shape
from grader.records import Result
from grader.submission.source import Source, Unreadable, read_source

# Raise it when a change here or in `statements` alters a fingerprint, so that stored ones are made again.
FINGERPRINT_FORMAT = 2

Files = Mapping[str, bytes]
ShapeEntry = tuple[int, int, int]  # A shape, the block that holds it, and its size.


def graded_sources(graded: Iterable[str], files: Files, *, parse: bool = True) -> dict[str, "Source"]:
    """The code of the files that were graded, by name."""
    sources = {}
    for name in sorted(set(graded) & files.keys()):
        with suppress(Unreadable):
            sources[name] = read_source(name, files[name], parse=parse)
    return sources


def fingerprint(result: Result, files: Files) -> bytes:
    """Depends only on the graded files, so it can be stored beside the result."""
    # Parsing is half of the cost, and it leaves code that needed no repair as it is.
    was_repaired = any(note.kind == "repair" for note in result.notes)
    sources = graded_sources(result.files.values(), files, parse=was_repaired)
    return fingerprint_of(source.text for source in sources.values())


def fingerprint_of(texts: Iterable[str]) -> bytes:
    """The format, then one number for each distinct statement and each whole function: see `ShapeEntry`."""
    found: dict[int, int] = {}
    for number, statements in enumerate(block for text in texts for block in read_blocks(text)):
        sizes = {statement.shape: statement.size for statement in statements if statement.shape}
        if whole := whole_shape(statements):
            sizes[whole] = sum(sizes.values())
        for shape, size in sizes.items():
            found.setdefault(shape, shape << 32 | (number & 0xFFFF) << 16 | min(size, 0xFFFF))
    return array("Q", [FINGERPRINT_FORMAT, *sorted(found.values())]).tobytes()


def is_current(stored: bytes) -> bool:
    return stored[:8] == array("Q", [FINGERPRINT_FORMAT]).tobytes()


def entries(stored: bytes) -> list[ShapeEntry]:
    return [(number >> 32, number >> 16 & 0xFFFF, number & 0xFFFF) for number in array("Q", stored)[1:]]


def shapes_in(stored: bytes) -> set[int]:
    return {number >> 32 for number in array("Q", stored)[1:]}
