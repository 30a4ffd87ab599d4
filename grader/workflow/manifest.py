"""What the last finished run wrote, so that the next can skip unchanged files and say which grades moved."""

import zlib
from fractions import Fraction
from pathlib import Path

from msgspec import MsgspecError, Struct

from grader.gradebook.standing import StandingStatus
from grader.records import unpack

MANIFEST_FILE = ".manifest"


class WrittenFile(Struct, frozen=True, array_like=True):
    inputs_digest: bytes
    # A file that was edited, or replaced by a run that was then killed, has another time or size.
    modified: int
    size: int


class ReportedGrade(Struct, frozen=True, array_like=True):
    """A student's grade and its causes. It is only ever compared with, never used as a grade."""

    status: StandingStatus
    score: Fraction | None  # So far, if the status is `held` or `unmarked`.
    raw_score: Fraction | None
    attempt: int | None
    late_percent: Fraction
    by_staff: str


class Manifest(Struct, kw_only=True):
    conditions: dict[str, str] = {}
    files: dict[str, WrittenFile] = {}  # By path within the assignment's folder.
    grades: dict[str, ReportedGrade] = {}  # By student.
    entries: list[bytes] = []  # Version 0.1.0 kept students' grades and files here, in compressed lists.


def read_manifest(folder: Path) -> Manifest:
    """A missing or damaged manifest reads as an empty one, so every file is written again."""
    try:
        manifest = unpack((folder / MANIFEST_FILE).read_bytes(), Manifest)
        for packed in map(zlib.decompress, manifest.entries):
            for student, grade, files in unpack(
                packed, list[tuple[str, ReportedGrade, dict[str, WrittenFile]]]
            ):
                manifest.grades[student] = grade
                manifest.files |= files
    except (FileNotFoundError, MsgspecError, zlib.error):
        return Manifest()
    return manifest
