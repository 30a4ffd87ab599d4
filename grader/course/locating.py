"""Finds a course's folder. It imports little, so that quick commands stay quick."""

from pathlib import Path

from grader.course.visible_checks import VISIBLE_CHECKS, restore_hidden
from grader.errors import GraderError
from grader.files import BUNDLE


def course_root(folder: Path | None = None) -> Path:
    """The named folder; by default the course that holds the working folder, else the built-in one."""
    if folder is None:
        folder = course_around(Path.cwd()) or BUNDLE
    restore_hidden(folder)
    if not (folder / "course.toml").is_file():
        raise GraderError(
            f"{folder} is not a course: it has no course.toml. Make one with: grader new {folder}"
        )
    return folder.resolve()


def course_around(folder: Path) -> Path | None:
    places = (folder, *folder.parents)
    signs = ("course.toml", VISIBLE_CHECKS)
    return next((place for place in places if any((place / name).is_file() for name in signs)), None)
