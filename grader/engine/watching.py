"""Sees which of a course's files this process opens, however their paths were built."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

_REPLACES = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


def watch_opens(root: Path, data: Iterable[str], on_open: Callable[[str, bool], None]) -> None:
    """For the rest of the process's life. `on_open` gets a path within `root`, and whether it is written."""
    # A file under `data/` may be a link, and be opened by the path of its target.
    linked = {(root / name).resolve(): name for name in data}

    def hear(event: str, details: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(details[0], str | bytes | os.PathLike):
            given = os.fsdecode(details[0])
            if event == "sqlite3.connect" and given.startswith("file:"):
                given = given.removeprefix("file:").partition("?")[0]
            path = Path(os.path.abspath(given))  # noqa: PTH100
            name = (
                path.relative_to(root).as_posix() if path.is_relative_to(root / "data") else linked.get(path)
            )
            if name or path.is_relative_to(root):
                is_written = event == "open" and bool(details[2] & _REPLACES)
                on_open(name or path.relative_to(root).as_posix(), is_written)

    sys.addaudithook(hear)
