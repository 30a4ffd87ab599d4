"""Does in Python what the shell commands do with which notebooks lay out their data."""

import gzip
import shutil
from collections.abc import Callable, Iterator
from getopt import gnu_getopt
from glob import glob
from pathlib import Path
from urllib.parse import urlsplit

Options = dict[str, str]


def perform(name: str, arguments: list[str]) -> None:
    action, short, long = _COMMANDS[name]
    if name == "tar" and arguments and not arguments[0].startswith("-"):
        arguments = [f"-{arguments[0]}", *arguments[1:]]
    # Long options that are not listed only change what a command prints, or how hard it tries.
    words = [word for word in arguments if not word.startswith("--") or f"{word[2:].split('=')[0]}=" in long]
    options, operands = gnu_getopt(
        ["-n" if word == "-nc" else word for word in words if word != "-nv"], short, long
    )
    action({option.lstrip("-"): value for option, value in options}, operands)


def _paths(patterns: list[str]) -> Iterator[Path]:
    for pattern in patterns:
        yield from map(Path, sorted(glob(str(Path(pattern).expanduser()))) or [pattern])  # noqa: PTH207


def _unzip(options: Options, operands: list[str]) -> None:
    from fnmatch import fnmatch
    from zipfile import ZipFile

    folder = Path(options.get("d", "."))
    for path in _paths(operands[:1]):
        with ZipFile(path if path.exists() else f"{path}.zip") as archive:
            for member in archive.infolist():
                if operands[1:] and not any(fnmatch(member.filename, wanted) for wanted in operands[1:]):
                    continue
                if "j" in options:
                    if member.is_dir():
                        continue
                    member.filename = Path(member.filename).name
                if "o" in options or not (folder / member.filename).exists():
                    archive.extract(member, folder)


def _tar(options: Options, operands: list[str]) -> None:
    import tarfile

    if "x" in options:
        with tarfile.open(options.get("f") or options["file"]) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
            archive.extractall(options.get("C") or options.get("directory", "."))


def _gunzip(options: Options, operands: list[str]) -> None:
    for path in _paths(operands):
        if path.suffix == ".gz":
            with gzip.open(path) as packed, path.with_suffix("").open("wb") as plain:
                shutil.copyfileobj(packed, plain)
            if "k" not in options:
                path.unlink()


def _copy(options: Options, operands: list[str]) -> None:
    for source, target in _pairs(options, operands):
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)


def _move(options: Options, operands: list[str]) -> None:
    for source, target in _pairs(options, operands):
        shutil.move(source, target, copy_function=shutil.copyfile)


def _pairs(options: Options, operands: list[str]) -> Iterator[tuple[Path, Path]]:
    last = Path(operands[-1]).expanduser()
    for source in _paths(operands[:-1]):
        target = last / source.name if last.is_dir() else last
        if not ("n" in options and target.exists()):
            yield source, target


def _wget(options: Options, operands: list[str]) -> None:
    folder = Path(options.get("P") or options.get("directory-prefix", "."))
    for url in operands:
        if named := options.get("O") or options.get("output-document"):
            _download(url, Path(named))
        elif not (path := folder / _name_in(url)).exists():
            folder.mkdir(parents=True, exist_ok=True)
            _download(url, path)


def _curl(options: Options, operands: list[str]) -> None:
    if name := options.get("o") or options.get("output") or ("O" in options and _name_in(operands[0])):
        _download(operands[0], Path(name))


def _name_in(url: str) -> str:
    return urlsplit(url).path.rpartition("/")[2] or "index.html"


def _download(url: str, path: Path) -> None:
    """The course's stored copy answers. If there is none, a file of that name is left as it is."""
    import urllib.request

    urllib.request.urlretrieve(url, path)


_COMMANDS: dict[str, tuple[Callable[[Options, list[str]], None], str, list[str]]] = {
    "unzip": (_unzip, "oqnujd:", []),
    "tar": (_tar, "xzjJvf:C:", ["file=", "directory="]),
    "gunzip": (_gunzip, "kfqvd", []),
    "cp": (_copy, "rRafpvnu", []),
    "mv": (_move, "fvnu", []),
    "wget": (_wget, "qcnNO:P:", ["output-document=", "directory-prefix="]),
    "curl": (_curl, "sSLfkOo:", ["output="]),
}
