"""Finds a course's folder. It imports little, so that quick commands stay quick."""

from pathlib import Path

from grader.errors import GraderError
from grader.files import BUNDLE


def course_root(folder: Path | None = None) -> Path:
    """The named folder; by default the course that holds the working folder, else the built-in one."""
    if folder is None:
        here = Path.cwd()
        folder = next((place for place in (here, *here.parents) if (place / "course.toml").is_file()), BUNDLE)
    if not (folder / "course.toml").is_file():
        raise GraderError(
            f"{folder} is not a course: it has no course.toml. Make one with: grader new {folder}"
        )
    return folder.resolve()
