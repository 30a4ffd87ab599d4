"""Folders and zips as one kind of tree, listed without their clutter and read only on demand."""

import os
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

_CLUTTER_NAMES = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_CLUTTER_ENDINGS = ("~", ".pyc", ".egg-info", ":zone.identifier")
# `python -m venv .` puts these beside the student's work, so the folder as a whole is not clutter.
_ENVIRONMENT_PARTS = {
    "pyvenv.cfg", "cachedir.tag", "bin", "etc", "include", "lib", "lib64", "man", "scripts", "share",
}  # fmt: skip
OUTSIDE = ".."
_LONGEST_NAME = 512  # Twice what a disk allows. A zip allows 65,535, which would be slow to match.
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, OSError)


class Refused(Exception):
    """Why a whole submission is not read, as a sentence."""


class Damaged(Refused):
    """A zip that cannot be unpacked. Unlike other refusals, it does not taint the files beside it."""


class Node:
    """A file or a folder."""

    name: str
    size: int
    is_folder = False
    is_special = False  # A link, pipe or device.

    def children(self) -> list["Node"]:
        """What the folder holds besides clutter, in order of name."""
        nodes = self._list()
        names = {node.name for node in nodes}
        if "conda-meta" in names:
            return []
        if "pyvenv.cfg" in names:
            nodes = [node for node in nodes if node.name.lower() not in _ENVIRONMENT_PARTS]
        return sorted((node for node in nodes if not _is_clutter(node.name)), key=lambda node: node.name)

    def _list(self) -> list["Node"]:
        return []

    def read(self) -> bytes:
        """At most `size` bytes, whatever the file has grown to or an archive really holds."""
        return b""


def _is_clutter(name: str) -> bool:
    name = name.lower()
    # Not `..`, which must be refused, nor `. Suharto`, as an LMS writes someone with one name.
    hidden = name.startswith((".", "~$")) and not name.startswith((OUTSIDE, ". "))
    return hidden or name.endswith(_CLUTTER_ENDINGS) or name in _CLUTTER_NAMES


class OnDisk(Node):
    def __init__(self, path: Path, status: os.stat_result) -> None:
        self.path = path
        # Bytes that are no text are spelled out, so that names stay distinct and can be stored.
        self.name = os.fsencode(path.name).decode(errors="backslashreplace")
        self.size = status.st_size
        self.is_folder = stat.S_ISDIR(status.st_mode)
        self.is_special = not (self.is_folder or stat.S_ISREG(status.st_mode))

    @classmethod
    def given(cls, path: Path) -> "OnDisk":
        """A path that the user named. It alone may be a link."""
        return cls(Path(os.path.abspath(path)), path.stat())  # noqa: PTH100 - resolve() would follow the link.

    def _list(self) -> list[Node]:
        return [OnDisk(path, path.lstat()) for path in self.path.iterdir()]

    def read(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(self.size)


class InMemory(Node):
    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.size, self._content = name, len(content), content

    def read(self) -> bytes:
        return self._content


class _ZipFolder(Node):
    def __init__(self, name: str) -> None:
        self.name, self.size, self.is_folder = name, 0, True
        self.inside: dict[str, Node] = {}  # A folder's key ends in `/`, since a file may share its name.

    def folder(self, name: str) -> "_ZipFolder":
        found = self.inside.get(f"{name}/")
        if not isinstance(found, _ZipFolder):
            found = self.inside[f"{name}/"] = _ZipFolder(name)
        return found

    def _list(self) -> list[Node]:
        return list(self.inside.values())


class _InZip(Node):
    def __init__(self, name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        self.name, self.size, self._archive, self._info = name, info.file_size, archive, info
        self.is_special = stat.S_ISLNK(info.external_attr >> 16)

    def read(self) -> bytes:
        if self._info.flag_bits & _ENCRYPTED:
            raise Damaged(f"{self.name} is protected by a password. Zip it again without one.")
        # Only for these two does zipfile bound its memory when an archive lies about a size.
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(f"{self.name} is zipped by an unusual method. Zip it again with standard settings.")
        try:
            with self._archive.open(self._info) as file:
                return file.read(self.size + 1)  # Reading to the end checks the checksum.
        except _DAMAGE:
            raise Damaged(f"{self.name} is damaged inside its zip. Zip it again.") from None


def open_zip(name: str, file: IO[bytes]) -> Node:
    """A zip as a folder called `name`. It can be read for as long as `file` is open."""
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise Damaged(f"{name} is damaged, cut short or not a zip. Make or download it again.") from None
    root = _ZipFolder(name)
    for info in archive.infolist():
        *folders, last = _parts(info)
        parent = root
        for folder in folders:
            parent = parent.folder(folder)
        if last:
            parent.inside[last] = _InZip(last, archive, info)  # As in unzip, a later namesake wins.
    return root


def _parts(info: zipfile.ZipInfo) -> list[str]:
    path = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            path = path.encode("cp437").decode()
    if info.create_system == 0:  # PowerShell separates folders as Windows does.
        path = path.replace("\\", "/")
    *folders, last = (part[:_LONGEST_NAME] for part in path.split("/"))
    if path.startswith(("/", "\\")) or path[1:3] in (":/", ":\\"):
        return [OUTSIDE, last]
    # Cutting the path short only saves time: anything nearly that deep is refused when it is read.
    return [*[folder for folder in folders if folder not in ("", ".")][:100], last]
