"""What the last finished run wrote and announced, so that the next can leave alone what has not changed."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.gradebook.standing import StandingStatus
from grader.insight.packed_list import PackedList
from grader.records import pack, unpack

MANIFEST_FILE = ".manifest"


class WrittenFile(Struct, frozen=True, array_like=True):
    stamp: bytes  # Of all that went into the file.
    # A file that was edited, or replaced by a run that was then killed, no longer has these.
    modified: int
    size: int


class Announced(Struct, frozen=True, array_like=True):
    """A student's grade and its causes. It is only ever compared with, never used as a grade."""

    status: StandingStatus
    score: Fraction | None
    raw_score: Fraction | None
    attempt: int | None
    late_percent: Fraction
    by_staff: str


class StudentOutputs(Struct, frozen=True, array_like=True):
    student: str
    grade: Announced
    files: dict[str, WrittenFile] = {}  # The student's own pages.


class Manifest(Struct, frozen=True, kw_only=True):
    reveal: bool = False
    conditions: dict[str, str] = {}
    files: dict[str, WrittenFile] = {}  # By path within the assignment's folder.
    entries: list[bytes] = []  # The pages of an `entry_list`, by student id.
    # An older manifest has these in place of entries, and the students' pages among its `files`.
    announced: dict[str, Announced] = {}


def entry_list(pages: Iterable[bytes] = ()) -> PackedList[StudentOutputs]:
    return PackedList(pack, partial(unpack, kind=list[StudentOutputs]), pages)


class EntryReader:
    """Goes through a manifest's entries once, in step with the class."""

    def __init__(self, manifest: Manifest) -> None:
        self._entries = _entries(manifest)
        self._next = next(self._entries, None)
        self._passed: list[StudentOutputs] = []

    def take(self, student: str) -> StudentOutputs | None:
        """Ask in order of id."""
        while (entry := self._next) and entry.student <= student:
            self._next = next(self._entries, None)
            if entry.student == student:
                return entry
            self._passed.append(entry)
        return None

    def untaken(self) -> list[StudentOutputs]:
        """Those of students who have left the class."""
        return [*self._passed, *filter(None, [self._next]), *self._entries]


def _entries(manifest: Manifest) -> Iterator[StudentOutputs]:
    yield from (
        StudentOutputs(student, manifest.announced[student]) for student in sorted(manifest.announced)
    )
    with suppress(zlib.error, msgspec.MsgspecError):  # From the damage on, pages are written afresh.
        yield from entry_list(manifest.entries)


def read_manifest(folder: Path) -> Manifest:
    """An empty one where there is none to read: then everything is written afresh."""
    try:
        return unpack((folder / MANIFEST_FILE).read_bytes(), Manifest)
    except (FileNotFoundError, msgspec.MsgspecError):
        return Manifest()
