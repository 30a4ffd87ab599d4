"""One student's files, folders and zips as a Submission, within stated limits."""

import re
import unicodedata
from io import BytesIO
from pathlib import Path

from grader.files import printable
from grader.intake.tree import OUTSIDE, Damaged, InMemory, Node, OnDisk, Refused, open_zip
from grader.records import Submission

MB = 1_000_000
# For one submission, not counting clutter.
MAX_BYTES = 100 * MB
MAX_FILES = 2000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_DEPTH = 4
MAX_NAME_BYTES = 255
# For a submission's zips before unpacking. Clutter counts, so a virtual environment must fit.
MAX_PACKED_BYTES = 300 * MB
MAX_PACKED_ENTRIES = 100_000

CODE_ENDINGS = (".py", ".ipynb")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_ZIP_DIRECTORY_ENTRY = b"PK\x01\x02"

NamedNode = tuple[str, Node]  # A file or folder, and the name it has in the submission.
_Files = dict[tuple[str, ...], bytes]


def read_upload(student: str, file_name: str, content: bytes) -> Submission:
    """One uploaded file or zip. A browser may send a whole path as the name."""
    name = re.split(r"[/\\]", file_name)[-1]
    name = name if name.strip(".") else "upload"
    return read_parts(student, [(name, InMemory(name, content))])


def read_path(student: str, path: Path) -> Submission:
    """One student's file, folder or zip."""
    node = OnDisk.given(path)
    return read_parts(student, [(node.name or "work", node)])


def read_parts(student: str, parts: list[NamedNode]) -> Submission:
    """Never raises for a fault in the files: it is the Submission's `problem`."""
    reader = _SubmissionReader()
    try:
        files = reader.read(parts, (), 0)
        reader.require_work(files)
    except Refused as refusal:
        return Submission(student=student, files={}, problem=printable(str(refusal), 500))
    except OSError as error:
        name = Path(error.filename or "A file").name
        return Submission(student=student, files={}, problem=printable(f"{name}: {error.strerror}."))
    return Submission(student=student, files=_without_wrappers(files))


class _SubmissionReader:
    """Walks one submission, charging everything in it to one budget."""

    def __init__(self) -> None:
        self._bytes = self._files = self._packed_bytes = self._packed_entries = 0
        self._damage: Damaged | None = None

    def read(self, parts: list[NamedNode], folder: tuple[str, ...], zips: int) -> _Files:
        if len(folder) > MAX_FOLDER_DEPTH:
            raise Refused(f"Its folders are nested more than {MAX_FOLDER_DEPTH} deep.")
        files: _Files = {}
        taken: dict[str, int] = {}
        # Zips come last, so that one never takes the name of the folder that it was made from.
        for given, node in sorted(parts, key=lambda part: _is_zip(*part)):
            self._admit(given, node)
            name = _free_name(given, taken)
            if node.is_folder:
                files |= self.read(_named(node), (*folder, name), zips)
            elif _is_zip(name, node):
                inside = self._unzip(name, node, (*folder, _free_name(name[:-4], taken)), zips)
                if inside and len(parts) > 1 and not _has_code(inside):
                    self._charge(name, node.size)
                    inside[*folder, name] = node.read()  # Data, which the code beside it may open as a zip.
                files |= inside
            else:
                self._charge(name, node.size)
                files[*folder, name] = node.read()
        return files

    def require_work(self, files: _Files) -> None:
        """Names the cause where all that was handed in is out of reach."""
        names = [path[-1] for path in files]
        if self._damage and not _has_code(files):
            raise self._damage
        if files and not any(files.values()):
            raise Refused(f"{names[0]} is empty (0 bytes). It may not have finished saving or uploading.")
        other = next((name for name in names if name.lower().endswith(_OTHER_ARCHIVES)), None)
        if other and len(files) == 1:
            raise Refused(f"{other} is an archive, but not a zip. Hand in a zip, or the files themselves.")

    def _admit(self, name: str, node: Node) -> None:
        if OUTSIDE in name.split("\\"):
            raise Refused("The zip has an entry that points outside it. Zip the work's own folder again.")
        if node.is_special:
            raise Refused(f"{name} is a link or a device, not a file. Hand in the file itself.")
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            raise Refused(f"The name {name[:40]}… is longer than {MAX_NAME_BYTES} bytes. Shorten it.")
        self._files += 1
        if self._files > MAX_FILES:
            raise Refused(f"It has more than {MAX_FILES:,} files and folders. Hand in only the work.")

    def _charge(self, name: str, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise Refused(f"With {name} it is larger than {MAX_BYTES // MB} MB. Leave out large data files.")

    def _unzip(self, name: str, node: Node, folder: tuple[str, ...], zips: int) -> _Files:
        if zips == MAX_ZIP_DEPTH:
            raise Refused(f"Its zips are nested more than {MAX_ZIP_DEPTH} deep. Zip the work once.")
        self._packed_bytes += node.size
        if self._packed_bytes > MAX_PACKED_BYTES:
            raise Refused(f"{name} is larger than {MAX_PACKED_BYTES // MB} MB. Hand in only the work.")
        content = node.read()
        # Counted before zipfile builds an object for each entry.
        self._packed_entries += content.count(_ZIP_DIRECTORY_ENTRY)
        if self._packed_entries > MAX_PACKED_ENTRIES:
            raise Refused(f"{name} has more than {MAX_PACKED_ENTRIES:,} entries. Hand in only the work.")
        try:
            return self.read(_named(open_zip(name, BytesIO(content))), folder, zips + 1)
        except Damaged as damage:
            self._damage = damage
            return {}


def _named(folder: Node) -> list[NamedNode]:
    return [(node.name, node) for node in folder.children()]


def _is_zip(name: str, node: Node) -> bool:
    return not node.is_folder and name.lower().endswith(".zip")


def _has_code(files: _Files) -> bool:
    return any(ending in path[-1].lower() for path in files for ending in CODE_ENDINGS)


def _free_name(given: str, taken: dict[str, int]) -> str:
    """A name that is safe to write anywhere, and that no other part of the folder has.

    `taken` has each name so far, with the number of its last copy.
    """
    name = re.sub(r"[\\/:\x00-\x1f\ud800-\udfff]", "_", unicodedata.normalize("NFC", given))
    name = name if name.strip(".") else "work"
    stem, dot, ending = name.partition(".")
    free = name
    while free in taken:
        taken[name] += 1
        free = f"{stem} ({taken[name]}){dot}{ending}"
    taken[free] = 1
    return free


def _without_wrappers(files: _Files) -> dict[str, bytes]:
    depth = 0
    while files and all(len(path) > depth + 1 for path in files) and len({p[depth] for p in files}) == 1:
        depth += 1
    return {"/".join(path[depth:]): files[path] for path in sorted(files)}
