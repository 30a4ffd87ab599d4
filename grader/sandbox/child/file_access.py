"""Lets student code find a file by the path that it had on the student's own computer, and notes what it opens."""

import builtins
import io
import os
import shutil
import sqlite3
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from traceback import walk_stack
from typing import Any, Literal
from unicodedata import normalize

Notice = Callable[[Literal["opened", "wrong_path"], str], None]
# A path on another computer is absent here, or else is somewhere that confinement refuses.
_NOT_HERE = (FileNotFoundError, NotADirectoryError, PermissionError)
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
MAX_COPIED_DATABASE_BYTES = 32 << 20  # A larger one can only be read.
MAX_MISSED = 1000
_stat = os.stat


class FileAccess:
    def __init__(self) -> None:
        self._notice: Notice = _do_nothing
        self._root = ""
        self._own: dict[str, str] = {}  # The student's files, by their full paths.
        self._by_file_name: dict[str, list[str]] = {}
        # Those of the running call. A path that a check passes in is no slip of the student's.
        self.arguments = b""
        self.missed: set[str] = set()  # The last names of paths that were asked for and absent.

    def install(self) -> None:
        """Wraps the functions that open files, before libraries take their own references to them.

        They act as usual until `begin`.
        """
        opener = self._forgiving(io.open, "file", _opens_to_read)
        vars(builtins)["open"] = vars(io)["open"] = opener
        vars(os)["open"] = self._forgiving(
            os.open, "path", lambda flags, *_, **__: not flags & _WRITING_FLAGS
        )
        vars(os)["stat"] = self._forgiving(os.stat, "path", _asks_for_an_input, opens=False)
        vars(sqlite3)["connect"] = self._database_opener(sqlite3.connect)
        # Confinement refuses to change any file's mode or time, which copying and zipping do in passing.
        vars(os).update(chmod=self._harmless(os.chmod), utime=self._harmless(os.utime))
        vars(shutil).update(copymode=_do_nothing, copystat=_do_nothing)

    def begin(self, root: str, data: list[str], own: list[str], notice: Notice) -> None:
        """`data` and `own` are the paths, within `root`, of the course's files and of the student's."""
        self._root, self._notice = root, notice
        self._own = {os.path.normpath(f"{root}/{name}"): name for name in own}
        for names in ([name for name in own if not name.endswith(".py")], data):  # The course's win.
            found: dict[str, list[str]] = {}
            for name in names:
                found.setdefault(last_name(name), []).append(name)
            self._by_file_name |= found

    def _forgiving(
        self, function: Callable[..., Any], parameter: str, reads: Callable[..., bool], *, opens: bool = True
    ) -> "_Function":
        def call(*args: Any, **kwargs: Any) -> Any:
            if not args and parameter in kwargs:
                args = (kwargs.pop(parameter),)
            try:
                result = function(*args, **kwargs)
            except _NOT_HERE:
                mend = self._meant if reads(*args[1:], **kwargs) else self._own_copy
                meant = "dir_fd" not in kwargs and mend(args[0])
                if not meant:
                    raise
                args = (meant, *args[1:])
                result = function(*args, **kwargs)
            if opens:
                self._opened(args[0])
            return result

        return _Function(function, call)

    def _database_opener(self, connect: Callable[..., Any]) -> Callable[..., Any]:
        """SQLite makes an empty database where there is none, so the path is looked at first."""

        @wraps(connect)
        def call(database: Any, *args: Any, **kwargs: Any) -> Any:
            if not os.access(database, os.F_OK):
                database = self._meant(database) or database
            self._opened(database)
            if os.access(database, os.F_OK) and _stat(database).st_size <= MAX_COPIED_DATABASE_BYTES:
                self._own_copy(database)  # A query may write.
            return connect(database, *args, **kwargs)

        return call

    def _harmless(self, change: Callable[..., None]) -> "_Function":
        def call(path: Any, *args: Any, **kwargs: Any) -> None:
            try:
                change(path, *args, **kwargs)
            except PermissionError:
                if not (isinstance(path, int) or os.path.realpath(path).startswith(self._root + os.sep)):
                    raise
                _stat(path)  # `Path.touch` makes the file only on hearing that it is absent.

        return _Function(change, call)

    def _meant(self, path: Any) -> str | None:
        """The one file that has this path's last name; of several, the one that shares most of its folders."""
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        if os.fsencode(path) in self.arguments or Path(os.fsdecode(path)).name.encode() in self.arguments:
            return self._passed(Path(os.fsdecode(path)))
        parts = _parts(os.fsdecode(path))
        if len(self.missed) < MAX_MISSED:
            self.missed.add(parts[-1])
        names, length = self._by_file_name.get(parts[-1], []), 1
        while len(names) > 1 and length < len(parts):
            length += 1
            names = [name for name in names if _parts(name)[-length:] == parts[-length:]]
        if len(names) != 1:
            return None
        self._notice("wrong_path", names[0])
        return f"{self._root}/{names[0]}"

    def _passed(self, path: Path) -> str | None:
        """A check's path starts from the course's folder, wherever the code has gone since."""
        tails = (path.parts[at:] for at, part in enumerate(path.parts) if part == "data")
        return next(
            (full for tail in tails if os.access(full := str(Path(self._root, *tail)), os.F_OK)), None
        )

    def _own_copy(self, path: Any) -> Any:
        """The course's data is linked in, and cannot be changed. Code that writes to it gets a copy."""
        if not isinstance(path, str | os.PathLike) or not os.path.islink(path):  # noqa: PTH114
            return None
        if not Path(path).parent.resolve().is_relative_to(self._root):
            return None
        content = Path(path).read_bytes()
        Path(path).unlink()
        Path(path).write_bytes(content)
        return path

    def _opened(self, path: Any) -> None:
        is_path = self._own and isinstance(path, str | bytes | os.PathLike)
        if is_path and (name := self._own.get(os.path.abspath(os.fsdecode(path)))):  # noqa: PTH100
            self._notice("opened", name)


class _Function:
    """Stands in for a built-in function. Like one, it does not become a method when a class holds it."""

    def __init__(self, original: Callable[..., Any], call: Callable[..., Any]) -> None:
        self._call = call
        wraps(original)(self)
        for features in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in features:
                features.add(self)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)


def _opens_to_read(mode: str = "r", *args: Any, **kwargs: Any) -> bool:
    return "r" in mode and "+" not in mode


def _asks_for_an_input(*args: Any, **kwargs: Any) -> bool:
    """`shutil` asks whether the place that it is about to copy to is taken."""
    return all(frame.f_globals is not vars(shutil) for frame, _ in walk_stack(sys._getframe()))


def last_name(path: str) -> str:
    return _parts(path)[-1]


def _parts(path: str) -> list[str]:
    return normalize("NFC", path).casefold().replace("\\", "/").split("/")


def _do_nothing(*args: object, **kwargs: object) -> None:
    pass


FILES = FileAccess()  # The functions are wrapped for the whole process, so there is one.
