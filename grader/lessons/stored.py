"""A lesson as readers get it, and its copy in `exercises/lessons/`, which spares them the run."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from grader.course.folder import Course
from grader.course.topic import LESSON_FILE
from grader.files import write_file

_HEADER = "<!-- Written by `grader verify --write-stubs` from lesson.md {} -->\n"
_FIGURE = re.compile(r"^!\[(.*)\]\(([^/\\\n]+\.png)\)\n\nFigure \d+\. ?(.*)$", re.M)


class Figure(Struct, frozen=True):
    number: int
    png: bytes
    alt: str
    caption: str  # Markdown.

    @property
    def address(self) -> str:
        """The image itself, as a URL. Colab shows that, but not an image that is attached to its cell."""
        return f"data:image/png;base64,{b64encode(self.png).decode()}"


class Lesson(Struct, frozen=True):
    blocks: list[str | Figure]  # Text is Markdown.

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    def markdown(self, addresses: list[str]) -> str:
        """The whole lesson, with each figure as an image at its address."""
        return "\n\n".join(
            block
            if isinstance(block, str)
            else f"![{block.alt}]({addresses[block.number - 1]})\n\nFigure {block.number}. {block.caption}".strip()
            for block in self.blocks
        )


def source_path(course: Course, topic_id: str) -> Path:
    return course.reference / topic_id / LESSON_FILE


def stored_path(course: Course, topic_id: str) -> Path:
    return course.root / "exercises" / "lessons" / f"{topic_id}.md"


def figure_path(course: Course, topic_id: str, number: int) -> Path:
    return stored_path(course, topic_id).with_name(f"{topic_id}.{number}.png")


def source_digest(course: Course, topic_id: str) -> str:
    """The same however git or an editor ends the lines."""
    return sha256(b"\n".join(source_path(course, topic_id).read_bytes().splitlines())).hexdigest()[:16]


def store(course: Course, topic_id: str, lesson: Lesson) -> None:
    path = stored_path(course, topic_id)
    for old in path.parent.glob(f"{topic_id}.[0-9]*.png"):
        old.unlink()
    pictures = {figure_path(course, topic_id, figure.number): figure.png for figure in lesson.figures}
    for picture, png in pictures.items():
        write_file(picture, png)
    header = _HEADER.format(source_digest(course, topic_id))
    write_file(path, f"{header}\n{lesson.markdown([picture.name for picture in pictures])}\n")


def stored_lesson(course: Course, topic_id: str) -> Lesson | None:
    """None unless it is whole, and was made from the source as that is now."""
    path, header = stored_path(course, topic_id), _HEADER.format(source_digest(course, topic_id))
    try:
        text = path.read_text("utf-8")
        if not text.startswith(header):
            return None
        first, *rest = _FIGURE.split(text.removeprefix(header))
        blocks: list[str | Figure] = [first.strip()]
        for at in range(0, len(rest), 4):
            alt, name, caption, after = rest[at : at + 4]
            blocks += [Figure(at // 4 + 1, path.with_name(name).read_bytes(), alt, caption), after.strip()]
    except FileNotFoundError:
        return None
    return Lesson([block for block in blocks if block])
