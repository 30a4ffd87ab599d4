"""Chooses the files that come along with a notebook."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from grader.course.notebook_files import OWN_FILE
from grader.importing.draft import Draft

_STAFF = re.compile(
    r"(?:^|[/_. -])(?:solutions?|solns?|sol|answers|autograder|hidden|private)(?:$|[/_. -])", re.I
)
_TOOLS = re.compile(r"tests/.*|.*\.otter|otter_config\.json|nbgrader_config\.py|autotests\.yml|.*\.pyc")
_WRITES = r"""(?:\.to_\w+|\.save\w*)\(\s*["']{0}["']|open\(\s*["']{0}["'],\s*["']w"""


def listed(draft: Draft, names: Iterable[str]) -> dict[str, Path]:
    """These files, and the files in these folders, by their paths from the notebook."""
    folder = draft.source.parent
    found = {}
    for file in (file for name in names for file in _files(folder / name)):
        name = file.relative_to(folder).as_posix()
        if file == draft.source:
            continue
        if OWN_FILE.fullmatch(name):
            draft.notes.append(
                f"{name} was left behind, since the grader uses that name. Rename it if it is needed."
            )
        else:
            found[name] = file
    return found


def images(folder: Path, prose: str) -> list[str]:
    links = re.findall(r"""!\[[^\]]*\]\(<?([^)>"]+)|<img[^>]*?src=["']?([^"'>]+)""", prose)
    names = (unquote("".join(link)).strip() for link in links)
    local = (name for name in names if len(name) < 250 and not re.match(r"/|\w+:", name) and ".." not in name)
    return [name for name in local if (folder / name).is_file()]


def students_had(draft: Draft, filled: Path | None = None, *, released: bool = False) -> dict[str, Path]:
    """All that lies beside the notebook, but for tests, staff's files and what is left of somebody's work.

    With `released`, the old tool gave students the whole folder.
    """
    folder = draft.source.parent
    written = [cell for cell in draft.cells if cell.is_solution and cell.kind != "code"]
    in_answers = images(folder, "\n".join(cell.source for cell in written))
    given = "\n".join(
        cell.source if cell.prompt is None else cell.prompt for cell in draft.cells if cell not in written
    )
    code = "\n".join(cell.source for cell in draft.cells if cell.kind == "code")
    names = []
    others = {file.resolve() for file in folder.glob("*.ipynb")} - {
        draft.source.resolve(),
        filled and filled.resolve(),
    }
    left = []
    for entry in sorted(folder.iterdir()):
        # A folder with notebooks or a course in it is another assignment, or a class's work.
        if entry.is_dir() and (
            any(entry.rglob("course.toml")) or any(f.suffix == ".ipynb" for f in _files(entry))
        ):
            continue
        for file in _files(entry):
            name = file.relative_to(folder).as_posix()
            if _TOOLS.fullmatch(name) or file.suffix == ".ipynb":
                continue
            module = entry.stem if entry.suffix == ".py" else entry.name
            is_named = file.name in given or bool(re.search(rf"(?<![\w.]){re.escape(module)}\b", given))
            is_work = (
                (file.stem in (draft.source.stem, filled and filled.stem) and file.name not in given)
                or re.search(_WRITES.format(re.escape(name)), code)
                or (name in in_answers and name not in given)
                or _holds_notebook(file)
            )
            is_staffs = _STAFF.search(name) and file.name not in given
            if is_staffs or (not released and (is_work or (others and not is_named))):
                left.append(name)
            else:
                names.append(name)
    if left:
        shown = ", ".join(left[:8]) + (f" and {len(left) - 8} more" if len(left) > 8 else "")
        draft.notes.append(
            f"Left behind: {shown}. If students need one, copy it to the topic and list it in `files`."
        )
    return listed(draft, names)


def _files(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX") or path.resolve() in above:
        return
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / "pyvenv.cfg").exists():
        for child in sorted(path.iterdir()):
            yield from _files(child, (*above, path.resolve()))


def _holds_notebook(file: Path) -> bool:
    """As Otter's submissions do. Its autograders hold the tests."""
    try:
        with zipfile.ZipFile(file) as archive:
            return any(name.endswith((".ipynb", "otter_config.json")) for name in archive.namelist())
    except zipfile.BadZipFile:
        return False
