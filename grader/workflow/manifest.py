"""What the last finished run wrote and announced, so that the next can leave alone what has not changed."""

from fractions import Fraction
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.gradebook.standing import StandingStatus
from grader.records import unpack

MANIFEST_FILE = ".manifest"


class Written(Struct, frozen=True, array_like=True):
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


class Manifest(Struct, frozen=True, kw_only=True):
    reveal: bool = False
    conditions: dict[str, str] = {}
    files: dict[str, Written] = {}  # By path within the assignment's folder.
    announced: dict[str, Announced] = {}


def read_manifest(folder: Path) -> Manifest:
    """An empty one where there is none to read: then everything is written afresh."""
    try:
        return unpack((folder / MANIFEST_FILE).read_bytes(), Manifest)
    except (FileNotFoundError, msgspec.MsgspecError):
        return Manifest()
