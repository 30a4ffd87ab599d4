"""Makes a working course, or adds a working topic to one."""

import keyword
import re
import secrets
import sys
from pathlib import Path
from string import Template

from grader.authoring.verify import write_stubs
from grader.course.folder import Course
from grader.errors import GraderError
from grader.files import BUNDLE, write_file

SKELETON = BUNDLE / "templates" / "new"
# A student's file is named after its topic, and would hide a library of the same name.
LIBRARY_NAMES = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "sklearn", "matplotlib", "grader"}


def is_plain_id(topic: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*", topic)) and not keyword.iskeyword(topic)


def filled_in(skeleton: Path, name: str, topic: str) -> str:
    """The text of a new file. Its title is made from `name`."""
    title = " ".join(re.findall(r"[^\W_]+", name)).capitalize()
    return Template(skeleton.read_text("utf-8")).substitute(title=title, topic=topic, id=secrets.token_hex(8))


def scaffold(folder: Path, topic: str, *, notebook: bool = False) -> list[Path]:
    """Returns the files that it made. It never overwrites one."""
    if not is_plain_id(topic):
        raise GraderError(
            f"{topic!r} cannot be a topic's id. Use lower-case letters, digits and _, as in time_series."
        )
    if topic in LIBRARY_NAMES:
        raise GraderError(f"A student's {topic}.py would hide the library of that name. Try {topic}_basics.")
    if Course(folder).handout:
        raise GraderError(f"{folder} is a handout. Name a new folder, or a course's own.")
    topic_folder = folder / "reference" / topic
    stub = folder / "exercises" / f"{topic}.{'ipynb' if notebook else 'py'}"
    if topic_folder.exists() or stub.exists():
        raise GraderError(f"{folder} has a topic {topic} already. Name another with --topic.")
    skeletons = sorted((SKELETON / ("notebook" if notebook else "topic")).glob("[!.]*.*"))
    plan = {topic_folder / path.name: (path, topic) for path in skeletons}
    for name, skeleton in (("course.toml", "course.toml"), (".gitignore", "gitignore")):
        if not (folder / name).exists():
            plan[folder / name] = (SKELETON / skeleton, folder.resolve().name)
    for path, (skeleton_path, name) in plan.items():
        write_file(path, filled_in(skeleton_path, name, topic))
    if not notebook:  # A notebook's data lies beside it.
        (folder / "data").mkdir(exist_ok=True)
    write_stubs(Course(folder.resolve()), [topic])
    return [*plan, stub]
