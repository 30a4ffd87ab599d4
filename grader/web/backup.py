"""A copy of all that a server cannot work out again, made safely while it runs."""

import shutil
from pathlib import Path

from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, course_secret, secret_path
from grader.errors import GraderError
from grader.gradebook.database import copy_database
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import GRADEBOOK_FILE
from grader.web.site import PROGRESS_FILE


def back_up(course: Course, book: Gradebook, target: Path) -> list[str]:
    """Returns the names of the files. The folder can be served as it is, with `--out`."""
    if target.exists() and any(target.iterdir()):
        raise GraderError(f"{target} is not empty. Name a new folder, so that no earlier backup is lost.")
    book.require_secret(course_secret(course).fingerprint, secret_path(course))
    names = [name for name in (GRADEBOOK_FILE, PROGRESS_FILE) if (book.folder / name).exists()]
    for name in names:
        copy_database(book.folder / name, target / name)
    shutil.copy(secret_path(course), target / SECRET_FILE)
    return [*names, SECRET_FILE]
