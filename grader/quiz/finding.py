"""Which files of a submission are answer files, and which others may hold quiz answers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from grader.course.config import Assignment
from grader.files import decode_text, printable
from grader.quiz.answer_file import AnswerFile
from grader.quiz.paper import whole_code

_FILE_LIMIT = 256 * 1024
_SMALL_TABLE = 4096  # Bytes. A larger table is data.
_TEXT_ENDINGS = ("", ".txt", ".text", ".md")
_TABLE_ENDINGS = (".csv", ".tsv", ".json")
_CODE_ENDINGS = (".py", ".ipynb")
# Nobody writes answers in these.
_PROJECT_FILE = re.compile(
    r".*\.(?:toml|cfg|ini|ya?ml|lock|sh|pkl|pickle|joblib|np[yz]|parquet|feather|db|sqlite3?)"
    r"|(?:requirements.*|licen[cs]e.*|makefile|dockerfile)"
)
_NAMED_SO = re.compile(r"answer|quiz")
_WRITTEN_ANSWER = re.compile(
    rb"(?i)\banswer ?\d{1,3} ?[:)]|[#\"] ?(?:q|question ?)\d{1,3} ?[:)]|quiz answers"
)


def answer_files(files: dict[str, bytes]) -> dict[str, AnswerFile]:
    """By printable name. They are known by what they hold, because editors and browsers rename them."""
    found = {}
    for name, path, content in _visible(files):
        if path.suffix in _TEXT_ENDINGS and len(content) <= _FILE_LIMIT and not content.startswith(rb"{\rtf"):
            file = AnswerFile.read(decode_text(content) or "")
            is_labelled = "-answers" in path.name or file.fingerprint or file.assignment
            if whole_code(file) or (file.answers and is_labelled):
                found[printable(name)] = file
    return found


def unread_files(
    assignment: Assignment, files: dict[str, bytes], data: Iterable[str], *, by_name_only: bool
) -> list[str]:
    """Those in which a person might find answers: a document, a photo, notes, or comments in the code.

    `by_name_only` is for a student who did use the answer file, and whose report or plot is only that.
    `data` names the course's own files, which a student may well hand back.
    """
    found = []
    for name, path, content in _visible(files):
        is_paper = path.name.startswith(f"{assignment.name.lower()}-quiz") and path.suffix == ".html"
        if is_paper or _PROJECT_FILE.fullmatch(path.name):
            continue
        if path.suffix in _CODE_ENDINGS or path.stem == "readme":
            is_likely = not by_name_only and ("quiz" in path.name or bool(_WRITTEN_ANSWER.search(content)))
        else:
            is_empty_or_data = not content or (path.suffix in _TABLE_ENDINGS and len(content) > _SMALL_TABLE)
            is_likely = bool(_NAMED_SO.search(path.name)) or not (by_name_only or is_empty_or_data)
        if is_likely:
            found.append(name)
    given = {PurePosixPath(name).name for name in data}
    return [name for name in found if PurePosixPath(name).name not in given]


def _visible(files: dict[str, bytes]) -> Iterator[tuple[str, PurePosixPath, bytes]]:
    """Without editors' backups. The path is in lower case."""
    for name, content in sorted(files.items()):
        path = PurePosixPath(name.lower())
        if not any(part.startswith((".", "~")) or part[0] == part[-1] == "#" for part in path.parts):
            yield name, path, content
