"""What of a notebook topic's folder goes to students, and what stays private."""

from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from grader.course.checks_file import ChecksFile
from grader.course.folder import Course
from grader.course.notebook_files import files_under
from grader.course.topic import Topic
from grader.errors import CourseError


def private_files(course: Course, topic_id: str) -> list[str]:
    folder = course.reference / topic_id
    return sorted(set(files_under(folder, folder)).difference(course.topic_files(topic_id)))


def public_checks(course: Course, topic: Topic) -> str:
    """The handout's `checks.py`; empty if no check is public."""
    shown = {path.name for path in course.topic_files(topic.id).values()}
    private = [name for name in private_files(course, topic.id) if PurePosixPath(name).name not in shown]
    file, kinds = ChecksFile(course.checks_path(topic.id)), {task.name: task.kind for task in topic.tasks}
    # A question that was handed to a person may have kept its checks.
    unused = [check for check in file.checks if kinds.get(check.question(kinds)) == "written"]
    return file.public_text(private, without=unused)


def beside_notebooks(
    course: Course, topics: Iterable[str], data: dict[str, Path], taken: Collection[str] = ()
) -> dict[str, Path]:
    """The files of some topics, which share one folder with each other, with `data` and with the `taken` names."""
    found: dict[str, Path] = {}
    for topic in topics:
        for name, path in course.topic_files(topic).items():
            if not path.is_file():
                raise CourseError(path, None, "students need this file, but it is missing. Save it here.")
            if name in taken:
                raise CourseError(
                    path, None, f"the handout has its own {name}. Rename this one, or take it out of files."
                )
            other = found.get(name) or data.get(name)
            if other and other.read_bytes() != path.read_bytes():
                raise CourseError(
                    path, None, f"{other} differs, and would have the same name in the handout. Rename one."
                )
            found[name] = path
    return found
