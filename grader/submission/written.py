"""Finds the answers that a person marks among a student's files, without running any.

An answer is blank only where nothing else that was handed in could be it. Otherwise it is in doubt, and the marker
is told why.
"""

import posixpath
import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache, cached_property
from hashlib import sha256
from pathlib import PurePosixPath
from urllib.parse import unquote

from msgspec.structs import replace

from grader.course.notebook_files import image_addresses
from grader.files import decode_text
from grader.records import Written
from grader.submission.cells import IMAGE_TYPES, Cell, Output, read_cells
from grader.submission.picking import MAX_CODE_FILES, Work
from grader.submission.written_cells import Found, Sheet, Template, may_answer
from grader.submission.written_key import cells_key, digest

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|odt|rtf|pages|tex|md|txt|html?|png|jpe?g|gif|svg|webp|heic|pptx?)$")
_NO_DOCUMENT = re.compile(r"(?:^|/)(?:\.|requirements|licen[cs]e)|-answers[^/]*\.txt$|-quiz[^/]*\.html$")
_NAMES_A_FILE = re.compile(
    r"\b(?:attach(?:ed|ment)|pdf|docx?|png|jpe?g|(?:see|in) (?:\w++ ){0,3}(?:file|report))\b", re.I
)


class Papers:
    """One student's files. Each is read once, whatever the number of questions."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self._sheets: dict[Template, dict[str, Sheet]] = {}

    @cached_property
    def notebooks(self) -> dict[str, list[Cell]]:
        names = [name for name in sorted(self.files) if _may_be_notebook(name, self.files[name])]
        read = {name: read_cells(self.files[name]) for name in names[:MAX_CODE_FILES]}
        return {
            name: [self._with_files(name, cell) for cell in cells] for name, cells in read.items() if cells
        }

    @cached_property
    def work(self) -> Work:
        return Work(self.files)

    @cached_property
    def key(self) -> str:
        """Of everything, since a marker in doubt may look anywhere."""
        others = sorted(
            sha256(self.files[name]).digest() for name in self.files.keys() - self.notebooks.keys()
        )
        return digest(sorted(map(cells_key, self.notebooks.values())), others)

    def documents(self, template: Template) -> list[str]:
        """The other files in which a person might find an answer."""
        return [
            name
            for name, content in sorted(self.files.items())
            if content.strip()
            and name not in self.notebooks
            and posixpath.basename(name) not in template.files
            if name.lower().endswith(".ipynb") or _DOCUMENT.search(name.lower())
            if not _NO_DOCUMENT.search(name.lower())
        ]

    def find(self, template: Template, question: str, graded: str) -> Found | None:
        """`graded` names the file that was checked, if any was. None if nothing could hold an answer."""
        if template not in self._sheets:
            self._sheets[template] = {name: Sheet(template, cells) for name, cells in self.notebooks.items()}
        sheets = self._sheets[template]
        names = sorted(sheets, key=lambda name: (name != graded, -sheets[name].likeness))
        names = [name for name in names if name == graded or sheets[name].is_the_handout]
        documents = self.documents(template)
        if not names:
            is_mute = graded.endswith(".py") and not may_answer(
                decode_text(self.files.get(graded, b"")) or ""
            )
            checked = [graded] if graded and not (is_mute and graded not in sheets) else []
            elsewhere = [*checked, *documents, *(name for name in sheets if not graded)]
            doubt = "No notebook with this question was handed in, but other files were."
            return (
                self.doubted(Found(written=Written(key="", file=elsewhere[0])), doubt) if elsewhere else None
            )
        versions = {name: sheets[name].find(question) for name in names}
        filled = [name for name, found in versions.items() if found.cells]
        name = (filled or names)[0]
        found, doubt = versions[name], versions[name].written.doubt
        if len({versions[other].written.key for other in filled}) > 1:
            doubt = "Another notebook that was handed in has a different answer."
        elif not filled:
            doubt = max(each.written.doubt for each in versions.values())
            if documents or (graded and graded not in sheets):
                doubt = doubt or "Nothing is written here, but other files were handed in."
        elif documents and not found.written.has_figure and _NAMES_A_FILE.search(found.text):
            doubt = doubt or "It may refer to another file that was handed in."
        found = replace(found, written=replace(found.written, file=name))
        return self.doubted(found, doubt) if doubt else found

    def doubted(self, found: Found, doubt: str) -> Found:
        return replace(found, written=replace(found.written, key=self.key, blank=False, doubt=doubt))

    def _with_files(self, notebook: str, cell: Cell) -> Cell:
        """Keeps the images that a cell's text shows, be they pasted or handed in beside the notebook."""
        if cell.type != "markdown":
            return cell
        text = unquote(cell.source)
        images = {address: image for address, image in cell.images.items() if address in text}
        for address in map(unquote, image_addresses(cell.source)):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(notebook), address.replace("\\", "/")))
            if image := self._image(path) or self._image(posixpath.basename(path)):
                images[address] = image
        return replace(cell, images=images)

    @cached_property
    def _image(self) -> Callable[[str], Output | None]:
        return cache(lambda name: image_file(name, self.files[name]) if name in self.files else None)


def image_file(name: str, content: bytes) -> Output | None:
    kind = IMAGE_TYPES.get(PurePosixPath(name.lower()).suffix)
    if kind is None:
        return None
    return Output(
        "image", (decode_text(content) or "") if "svg" in kind else b64encode(content).decode(), kind
    )


def _may_be_notebook(name: str, content: bytes) -> bool:
    path = PurePosixPath(name.lower())
    is_hidden = any(part.startswith(".") for part in path.parts)
    is_named = ".ipynb" in path.suffixes or path.suffix in ("", ".json", ".txt", ".py")
    return is_named and not is_hidden and b"{" in content[:1000]
