"""Tells which tool's assignment a path holds, and reads it."""

import keyword
import re
from pathlib import Path

from grader.authoring.scaffold import LIBRARY_NAMES
from grader.errors import GraderError
from grader.importing.draft import Cell, Draft, identifier, read_notebook
from grader.importing.nbgrader import is_nbgraders, read_source
from grader.importing.otter_master import is_master, read_master
from grader.importing.otter_student import read_student_notebook
from grader.importing.titles import name_all


def read_drafts(path: Path, topic: str | None, filled: Path | None) -> list[Draft]:
    drafts = _read_folder(path, topic, filled) if path.is_dir() else [_read_one(path, topic, filled)]
    for draft in drafts:
        _make_names_plain(draft)
        name_all(draft)
    return drafts


def _read_one(path: Path, topic: str | None, filled: Path | None) -> Draft:
    cells, metadata = read_notebook(path)
    topic = topic or _topic_id(path.stem)
    if is_master(cells):
        _refuse(path, filled)
        return read_master(path, cells, topic)
    if _is_for_nbgrader(cells) and not (metadata.get("otter") or {}).get("tests"):
        _refuse(path, filled)
        return read_source(path, cells, topic)
    return read_student_notebook(path, cells, metadata, topic, filled)


def _is_for_nbgrader(cells: list[Cell]) -> bool:
    uses_otter = any(cell.kind == "code" and "otter.Notebook(" in cell.source for cell in cells)
    return is_nbgraders(cells) and not uses_otter and not is_master(cells)


def _refuse(path: Path, filled: Path | None) -> None:
    if filled:
        raise GraderError(
            f"{path} has its own solutions. --solution is for a blank Otter notebook: leave it out."
        )


def _read_folder(path: Path, topic: str | None, filled: Path | None) -> list[Draft]:
    if (path / "source").is_dir():
        path = path / "source"
    folders = [path] if _graded(path) else [inner for inner in sorted(path.glob("[!.]*")) if _graded(inner)]
    if not folders:
        notebooks = [file for file in _notebooks(path) if not (filled and file.samefile(filled))]
        if len(notebooks) == 1:
            return [_read_one(notebooks[0], topic, filled)]
        remedy = f"Name one notebook, such as {notebooks[0]}." if notebooks else "Name a notebook."
        raise GraderError(f"{path} is not a source folder of nbgrader. {remedy}")
    _refuse(path, filled)
    if topic and len(folders) > 1:
        raise GraderError(
            f"{path} holds several assignments. Leave out --topic, or name one, such as {folders[0]}."
        )
    return [draft for folder in folders for draft in _read_assignment(folder, topic)]


def _notebooks(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def _graded(folder: Path) -> list[Path]:
    return [file for file in _notebooks(folder) if _is_for_nbgrader(read_notebook(file)[0])]


def _read_assignment(folder: Path, name: str | None) -> list[Draft]:
    graded = _graded(folder)
    # The assignment keeps the folder's name, by which students' work is found in `submitted`.
    own = folder.resolve().name
    drafts = []
    for file in graded:
        topic = name if name and len(graded) == 1 else _topic_id(f"{name or own}_{file.stem}")
        drafts.append(read_source(file, read_notebook(file)[0], topic))
        drafts[-1].assignment = re.sub(r"[^\w.-]+", "_", own).lstrip(".-")
    for file in _notebooks(folder):
        if file in graded:
            continue
        if any(
            "BEGIN SOLUTION" in cell.source or cell.metadata.get("nbgrader", {}).get("solution")
            for cell in read_notebook(file)[0]
        ):
            drafts[-1].notes.append(
                f"{file.name} was left behind: it holds solutions, but nothing that is graded."
            )
        else:
            drafts[-1].files[file.name] = file
            drafts[-1].notes.append(f"{file.name} has nothing to grade, so students get it as a file.")
    return drafts


def _topic_id(text: str) -> str:
    name = identifier(text, "topic_").lower()
    return f"{name}_notebook" if keyword.iskeyword(name) or name in LIBRARY_NAMES else name


def _make_names_plain(draft: Draft) -> None:
    taken: set[str] = set()
    for question in draft.questions:
        name = identifier(question.name, "q")[:50]
        while name in taken:
            name += "_again"
        question.name = name
        taken.add(name)
