"""nbgrader's `submitted` folder: a folder for each student, and in it one for each assignment."""

import re
from collections.abc import Collection
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import GraderError
from grader.files import decode_text, printable
from grader.intake.layouts import Piece
from grader.intake.times import parse_time
from grader.intake.tree import Node, Refused

_TIMESTAMP = "timestamp.txt"


def is_submitted(folder: Node, students: list[Node]) -> bool:
    inside = [node for student in students if student.is_folder for node in student.children()]
    assignments = [node for node in inside if node.is_folder]
    if any(file.name == _TIMESTAMP for assignment in assignments for file in assignment.children()):
        return len(assignments) * 2 > len(inside)
    return folder.name == "submitted" and bool(inside) and len(assignments) == len(inside)


def submitted_pieces(
    students: list[Node], names: Collection[str], zone: tzinfo | None, notices: list[str]
) -> tuple[list[Piece], list[Node]]:
    """The work for the assignment that goes by one of these names, and whatever is in no assignment's folder."""
    wanted = set(map(_plain, names))
    pieces = []
    strays = [node for node in students if not node.is_folder]
    others: set[str] = set()
    for student in (node for node in students if node.is_folder):
        inside = student.children()
        others.update(node.name for node in inside if node.is_folder)
        own = [node for node in inside if node.is_folder and _plain(node.name) in wanted]
        if not own and not all(node.is_folder for node in inside):
            strays.append(student)
        for folder in own:
            label = f"{student.name}/{folder.name}"
            files = {node.name: node for node in folder.children()}
            piece = Piece(key=student.name, label=label, parts=[])
            if stamp := files.pop(_TIMESTAMP, None):
                try:
                    piece.submitted_at = _time(stamp, zone)
                except (GraderError, Refused, OSError) as error:
                    notices.append(
                        f"{label}/{_TIMESTAMP} could not be read, so the work has no time: {error}"
                    )
            piece.parts = list(files.items())
            pieces.append(piece)
    if not pieces:
        raise GraderError(
            printable(
                f"No student has a folder {next(iter(names), 'for this assignment')}; they have "
                f"{', '.join(sorted(others)[:10])}. Give the assignment its folder's name in course.toml."
            )
        )
    return pieces, strays


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name).casefold()


def _time(file: Node, zone: tzinfo | None) -> datetime:
    if file.is_folder or file.is_special or file.size > 1000:
        raise GraderError("it is not a short file of text.")
    text = (decode_text(file.read()) or "").strip()
    start, _, last = text.rpartition(" ")
    if "/" in last and last in available_timezones():
        return parse_time(start, ZoneInfo(last))
    return parse_time(text, zone)
