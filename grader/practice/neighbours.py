"""The files around a learner's code: which of them a run is offered, and which the code names."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

from grader.intake.archive import CODE_ENDINGS, MAX_BYTES, MB
from grader.intake.tree import OnDisk
from grader.submission.picking import Work

Files = dict[str, bytes]

_MOST_ENTRIES = 2000
_MOST_NAMED = 1000
# Each run copies what it is offered, so less is offered of what the code gives no sign of needing.
_MOST_UNNAMED, _UNNAMED_BYTES = 200, 10 * MB
_LIST_BYTES = 100_000
_PLACEHOLDER = re.compile(r"[*?}\]]|%\d*[sd]")


class Mentions:
    """The strings and imports of some code. Comments and a notebook's prose and outputs do not count."""

    def __init__(self, files: Files) -> None:
        read = [_read_code(name, content) for name, content in files.items() if is_code(name)]
        self.strings = {text for strings, _ in read for text in strings}
        self._modules = {module for _, modules in read for module in modules}
        self._parts = {part for text in self.strings for part in text.split("/")}
        names = (text.rpartition("/")[2] for text in self.strings)
        # What is left of "*.json", "{}_2024.csv" or the ".json" that is added to a name.
        self._endings = tuple(
            ending
            for name in names
            if "." in (ending := _PLACEHOLDER.split(name)[-1])[:-1] and (ending != name or name[0] in "._-")
        )

    def names(self, name: str) -> bool:
        """Whether the path is written out, whole or in parts."""
        path = PurePosixPath(name)
        module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if path.suffix == ".py" and module in self.strings:  # As for `import_module`.
            return True
        is_imported = path.suffix == ".py" and path.stem in self._modules  # From a folder put on `sys.path`.
        return self.leads_to(path.parent) and (is_imported or path.name in self._parts)

    def fits(self, name: str) -> bool:
        """Whether the code may build the path: it has the name's ending, or the folder as a whole."""
        path = PurePosixPath(name)
        is_listed = "/" in name and not self.strings.isdisjoint((path.parent.name, str(path.parent)))
        has_ending = name.endswith(self._endings) or (bool(path.suffix) and path.suffix[1:] in self.strings)
        return self.leads_to(path.parent) and (is_listed or has_ending)

    def leads_to(self, folder: PurePosixPath) -> bool:
        return self._parts.issuperset(folder.parts)


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_ENDINGS)


def is_shared_folder(folder: Path) -> bool:
    """One that holds much besides course work."""
    home = Path.home()
    return home.is_relative_to(folder) or folder.name in ("Desktop", "Documents", "Downloads")


def neighbours(folder: Path, mentions: Mentions, is_given: Callable[[Path], bool]) -> dict[str, OnDisk]:
    """The learner's files in and below a folder, and those above it that the code leads to. Nearest first."""
    found: dict[str, OnDisk] = {}
    places = [(PurePosixPath(), OnDisk.given(folder))]
    if mentions.leads_to(PurePosixPath("..")):
        places.append((PurePosixPath(".."), OnDisk.given(folder.parent)))
    is_shared, count = is_shared_folder(folder), 0
    while places:
        place, parent = places.pop(0)
        is_above = ".." in place.parts
        for node in _children(parent, place, mentions):
            path, count = place / node.name, count + 1
            if node.is_folder:
                if mentions.leads_to(path) and node.path != folder:
                    places.insert(0, (path, node))
                elif not (is_shared or is_above or count > _MOST_ENTRIES):
                    places.append((path, node))
            elif is_given(node.path) or node.name.endswith("-submission.zip"):
                continue
            elif place.name != ".." or mentions.names(str(path)):
                found[str(path)] = node
        if count > _MOST_ENTRIES:
            places = [each for each in places if mentions.leads_to(each[0])]
    return found


def offered(files: Files, around: dict[str, OnDisk], *, unnamed: bool = True) -> Files:
    """The files, and as many of those around them as the limits allow, the likeliest first.

    Other code is left out unless it is named, or an old copy might be checked in place of the work.
    """
    mentions, files = Mentions(files), dict(files)
    data = [name for name in around if not is_code(name)]
    likely = [*filter(mentions.names, around), *filter(mentions.fits, data)]
    tiers = [(likely, _MOST_NAMED, MAX_BYTES - sum(map(len, files.values())))]
    for names, most, room in tiers + [(data, _MOST_UNNAMED, _UNNAMED_BYTES)] * unnamed:
        for name in names:
            if name not in files and most and around[name].size <= room:
                with suppress(OSError):
                    content = around[name].read()
                    # A file with another ending may still hold code, as in `homework.py.txt`.
                    if mentions.names(name) or not Work({name: content}).candidates:
                        files[name], most, room = content, most - 1, room - len(content)
    return files


def with_mentioned(names: set[str], files: Files, paths: dict[str, str], *, is_wide: bool) -> Files:
    """Some of the files, and the others that they name. `paths` has each as the code would write it.

    `is_wide` adds those whose paths the code may build, or may read from a short list in another file.
    """
    while True:
        kept = {name: files[name] for name in sorted(names)}
        mentions = Mentions(kept)
        lists = b"\n".join(
            body for name, body in kept.items() if not is_code(name) and len(body) < _LIST_BYTES
        )
        listed = set(re.split(rb"[\r\n\t,;\"']|: ", lists)) if is_wide else set()
        more = {
            name
            for name in files.keys() - names
            if mentions.names(path := paths[name])
            or (is_wide and (mentions.fits(path) or path.encode() in listed))
        }
        if not more:
            return kept
        names = names | more


def _children(folder: OnDisk, place: PurePosixPath, mentions: Mentions) -> Iterator[OnDisk]:
    """Without hidden files and environments, which would not reach the grader, and links that are not named."""
    with suppress(OSError):
        for node in folder.children():
            assert isinstance(node, OnDisk)
            if node.is_special and mentions.names(str(place / node.name)) and node.path.is_file():
                node = OnDisk.given(node.path)
            if not node.is_special:
                yield node


@lru_cache(maxsize=64)  # `check --watch` asks twice a second.
def _read_code(name: str, content: bytes) -> tuple[set[str], set[str]]:
    statements = [each for found in Work({name: content}).candidates for each in found.statements]
    strings = (text for each in statements for _, text in each.strings if "\n" not in text)
    return (
        {text.replace("\\", "/").removeprefix("./").rstrip("/") for text in strings},
        {part for each in statements for module in each.imports for part in module.split(".")},
    )
