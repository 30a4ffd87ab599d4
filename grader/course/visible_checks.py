"""A copy of a handout's hidden folder in one plain file, because uploads to Colab and JupyterHub drop that folder."""

import re
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_file

VISIBLE_CHECKS = "checks.grader"
CHECKER_WHEELS = "exercise_grader-*.whl"  # A handout has the program that runs its checks too.
_COPIED = re.compile(r"course\.toml|\.grader/handout|\.grader/reference/\w[^/\\:]*/checks\.py")


def visible_copy(files: dict[str, bytes]) -> bytes:
    from grader.records import pack

    return pack({name: content for name, content in files.items() if _COPIED.fullmatch(name)})


def restore_hidden(folder: Path) -> None:
    """Writes the hidden folder anew where it is missing, or is from another handout than the copy."""
    path = folder / VISIBLE_CHECKS
    if not path.is_file() or (folder / "reference").is_dir():
        return
    from msgspec import DecodeError

    from grader.records import unpack

    try:
        files = unpack(path.read_bytes(), dict[str, bytes])
    except DecodeError:
        raise GraderError(f"{path} is damaged. Copy it from the handout again.") from None
    files = {name: content for name, content in files.items() if _COPIED.fullmatch(name)}
    missing = {name for name in files if not (folder / name).is_file()}
    changed = {name for name in files.keys() - missing if (folder / name).read_bytes() != files[name]}
    for name in missing | (changed if changed - {"course.toml"} else set()):
        write_file(folder / name, files[name])
    for checks in folder.glob(".grader/reference/*/checks.py"):
        if checks.relative_to(folder).as_posix() not in files:
            checks.unlink()
