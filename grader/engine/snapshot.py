"""One state of an assignment's part of a course, so that an edit in the middle of a run changes no grade."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.data_use import RECORD_FILE, DataUse, all_data, data_use, digests, graded_files
from grader.engine.failures import no_temporary_room, temporary_folder
from grader.errors import GraderError
from grader.records import pack

_TRIES = 3


@contextmanager
def snapshot(course: Course, assignment: Assignment) -> Iterator[Course]:
    """A private copy, as a course of its own. A course that is such a copy already is not copied again."""
    if course.handout or (course.root / RECORD_FILE).is_file():
        yield course
        return
    for _ in range(_TRIES):
        with temporary_folder() as folder:
            try:
                use = data_use(course, assignment)
                copy = copy_course(course, assignment, use, folder)
                if digests(copy, use.digests) != use.digests:
                    continue
            except FileNotFoundError:  # An editor or a sync may be replacing the file.
                continue
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise no_temporary_room(error) from None
                raise
            yield copy
            return
    raise GraderError(f"The files of {course.root} kept changing while they were read. Try again.")


def copy_course(course: Course, assignment: Assignment, use: DataUse, folder: Path) -> Course:
    files = {"course.toml": course.root / "course.toml", **graded_files(course, assignment, use)}
    record = folder / RECORD_FILE
    record.parent.mkdir(0o700, parents=True)
    record.write_bytes(pack(replace(use, left_out=[name for name in all_data(course) if name not in files])))
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    return Course(folder, origin=course.root)


def snapshot_contents(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """The same files by name, to be sent to another machine."""
    with snapshot(course, assignment) as copy:
        names = ["course.toml", RECORD_FILE, *graded_files(copy, assignment)]
        return {name: (copy.root / name).read_bytes() for name in names}
