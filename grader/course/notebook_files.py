"""Which of the files beside a notebook students get. All the others are private."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from grader.course.master import Master
from grader.errors import CourseError, did_you_mean

# A topic's own files, and an editor's copies of them. No pattern hands these out.
OWN_FILE = re.compile(
    r"((solution|alternative)[^/]*\.ipynb|(solution|checks|mistakes|quiz|conftest)\.py|rubric\.toml|lesson\.md)[^/]*"
)
_LITTER = re.compile(r"(.*/)?(\.|__pycache__).*")
_IMAGE = re.compile(
    r"""!\[[^\[\]]*+\]\(\s*+(?:<([^<>]++)>|([^\s)]++))"""
    r"""|<img\b[^<>]*?\bsrc\s*+=\s*+(?:"([^"]++)"|'([^']++)'|([^\s>]++))""",
    re.I,
)


def handed_out(master: Master) -> list[str]:
    """What `files` matches, and the images that the handout's prose shows."""
    folder, names = master.path.parent, set()
    for pattern in master.settings.files:
        matches = folder.glob(_within(master, pattern))
        found = [
            name for path in matches for name in files_under(folder, path) if not OWN_FILE.fullmatch(name)
        ]
        if not found:
            remedy = did_you_mean(
                pattern, [name for name in files_under(folder, folder) if not OWN_FILE.fullmatch(name)]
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
        (cell.number, PurePosixPath(unquote(address)))
        for cell in master.cells
        if cell.type == "markdown"
        for address in image_addresses(re.sub(r"<!--.*?-->", "", cell.prompt or "", flags=re.S))
    ]
    return [
        (number, str(path))
        for number, path in shown
        if ":" not in str(path)
        and not path.is_absolute()
        and ".." not in path.parts
        and not OWN_FILE.fullmatch(str(path))
    ]


def image_addresses(markdown: str) -> list[str]:
    return [found[found.lastindex or 0] for found in _IMAGE.finditer(markdown)]


def stored_downloads(master: Master) -> dict[str, str]:
    downloads = {url: _within(master, name) for url, name in master.settings.downloads.items()}
    for name in filter(OWN_FILE.fullmatch, downloads.values()):
        raise CourseError(master.path, None, f"downloads would give {name} to students. Name another file.")
    return downloads


def _within(master: Master, name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or ":" in name or not path.parts:
        raise CourseError(
            master.path,
            None,
            f"{name} is not within the notebook's folder. Move it there, and name it from there.",
        )
    return str(path)


def files_under(folder: Path, path: Path) -> list[str]:
    paths = path.rglob("*") if path.is_dir() else [path]
    names = (each.relative_to(folder).as_posix() for each in paths if each.is_file())
    return [name for name in names if not _LITTER.fullmatch(name)]
