"""Which of the files beside a notebook students get. All the others are private."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from grader.course.checks_file import ChecksFile
from grader.course.folder import Course
from grader.course.master import Master
from grader.course.topic import Topic
from grader.errors import CourseError, did_you_mean

# No pattern hands these out, nor an editor's copies of them.
_OWN = re.compile(r"(solution|alternative)[^/]*\.ipynb[^/]*|(checks|mistakes|quiz|conftest)\.py[^/]*")
_LITTER = re.compile(r"(.*/)?(\.|__pycache__).*")
_IMAGE = re.compile(
    r"""!\[[^\]]*\]\(\s*(?:<([^>]+)>|([^\s)]+))|<img\b[^>]*?\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))""",
    re.I,
)


def handed_out(master: Master) -> list[str]:
    """What `files` matches, and the images that the handout's prose shows."""
    folder, names = master.path.parent, set()
    for pattern in master.settings.files:
        matches = folder.glob(_within(master, pattern))
        found = [name for path in matches for name in _files(folder, path) if not _OWN.fullmatch(name)]
        if not found:
            remedy = did_you_mean(
                pattern, [name for name in _files(folder, folder) if not _OWN.fullmatch(name)]
            )
            raise CourseError(
                master.path,
                None,
                f"files lists {pattern}, which matches no file that students may get."
                + (remedy or " Put it beside the notebook, or take it off the list."),
            )
        names.update(found)
    return sorted(names | {name for _, name in images(master) if (folder / name).is_file()})


def images(master: Master) -> list[tuple[int, str]]:
    """The images within the topic's folder that the handout shows, each with the number of its cell."""
    shown = [
        (cell.number, PurePosixPath(unquote(found[found.lastindex or 0])))
        for cell in master.cells
        if cell.type == "markdown"
        for found in _IMAGE.finditer(re.sub(r"<!--.*?-->", "", cell.prompt or "", flags=re.S))
    ]
    return [
        (number, str(path))
        for number, path in shown
        if ":" not in str(path)
        and not path.is_absolute()
        and ".." not in path.parts
        and not _OWN.fullmatch(str(path))
    ]


def stored_downloads(master: Master) -> dict[str, str]:
    downloads = {url: _within(master, name) for url, name in master.settings.downloads.items()}
    for name in filter(_OWN.fullmatch, downloads.values()):
        raise CourseError(master.path, None, f"downloads would give {name} to students. Name another file.")
    return downloads


def private_files(course: Course, topic_id: str) -> list[str]:
    folder = course.reference / topic_id
    return sorted(set(_files(folder, folder)).difference(course.topic_files(topic_id)))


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


def _within(master: Master, name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in name or not path.parts:
        raise CourseError(
            master.path,
            None,
            f"{name} is not within the notebook's folder. Move it there, and name it from there.",
        )
    return str(path)


def _files(folder: Path, path: Path) -> list[str]:
    paths = path.rglob("*") if path.is_dir() else [path]
    names = (each.relative_to(folder).as_posix() for each in paths if each.is_file())
    return [name for name in names if not _LITTER.fullmatch(name)]
