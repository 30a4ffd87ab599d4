"""A class that came from no LMS: one file, folder or zip for each student, named after the student."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from grader.intake.archive import CODE_ENDINGS, read_parts
from grader.intake.layouts import Piece
from grader.intake.roster import Roster
from grader.intake.tree import Node

# Endings pile up, as in kim.py.txt, but a dot may also belong to the name, as in n.okafor.py.
_ENDINGS = re.compile(
    r"(?:\.(?:py|ipynb|txt|zip|json|toml|md|html|pdf|tar|gz|crdownload|part))+$|\.[A-Za-z0-9]{1,5}$",
    re.IGNORECASE,
)
_SEPARATORS = re.compile(r"[\s_.()-]+")


def owner_name(node: Node) -> str:
    return node.name if node.is_folder else _ENDINGS.sub("", node.name) or node.name


def plain_pieces(nodes: list[Node], roster: Roster | None) -> list[Piece]:
    keys = _keys({owner_name(node) for node in nodes}, roster)
    pieces: dict[str, Piece] = {}
    for node in nodes:
        key = keys[owner_name(node)]
        if key in pieces:
            pieces[key].parts.append((node.name, node))
        else:
            pieces[key] = Piece(key=key, label=node.name, parts=[(node.name, node)])
    return list(pieces.values())


def name_splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a name as who wrote it and what it is, such as `kim` and `_hw1`."""
    cuts = list(_SEPARATORS.finditer(name))
    return [(name[: cut.start()], name[cut.start() :]) for cut in cuts] + [
        (name[cut.end() :], name[: cut.end()]) for cut in cuts
    ]


def _keys(names: set[str], roster: Roster | None) -> dict[str, str]:
    """Who each name stands for."""
    composed = {name: unicodedata.normalize("NFC", name) for name in names}
    uses = Counter(composed.values())
    keys = {name: form if uses[form] == 1 else name for name, form in composed.items()}
    if roster is None:
        return keys
    readings = {
        name: [(who, rest.casefold()) for who, rest in name_splits(key) if _is_known(who, roster)]
        for name, key in keys.items()
        if not (_is_known(key, roster) or roster.submitted_as(key))
    }
    # `kim_hw1` is Kim's if others wrote `_hw1` too. `kim_park` alone may be somebody else.
    shared = Counter(rest for found in readings.values() for _, rest in found)
    for name, found in readings.items():
        accepted = [who for who, rest in found if shared[rest] > 1]
        # In `team_3_hw1`, the longer reading has the team's whole name.
        accepted = [who for who in accepted if roster.find(who)] or sorted(accepted, key=len)[-1:]
        if len(accepted) == 1:
            keys[name] = accepted[0]
    return keys


def is_wrapper(folder: Node, container: Node, roster: Roster | None, topics: Collection[str]) -> bool | None:
    """Whether the only folder in `container` holds the class (True) or is one student's. None if unclear."""
    inside = folder.children()
    name = folder.name.removesuffix(".zip")
    if roster and (roster.find(name) or roster.submitted_as(name)):
        return False
    if roster and any(_is_known(piece.key, roster) for piece in plain_pieces(inside, roster)):
        return True
    if roster and roster.in_named_group(name):
        return False
    if len(inside) == 1 and inside[0].is_folder and is_wrapper(inside[0], folder, roster, topics):
        return True
    works = {owner_name(node) for node in inside if _holds_work(node)}
    if len(works) <= 3 and any(work.startswith(tuple(topics)) for work in works):
        return False
    if len(works) < 2:
        return None if name == container.name.removesuffix(".zip") else False
    # Classmates answer the same tasks; one student's files each have a job of their own.
    defined = [names for node in inside[:8] if (names := _defined_names(node))]
    if len(defined) < 2:
        return None
    return any(one & other for at, one in enumerate(defined) for other in defined[:at])


def _is_known(name: str, roster: Roster) -> bool:
    return bool(roster.find(name) or roster.in_named_group(name))


def _holds_work(node: Node, depth: int = 0) -> bool:
    if node.is_folder:
        return depth < 4 and any(_holds_work(child, depth + 1) for child in node.children())
    return any(ending in node.name.lower() for ending in (*CODE_ENDINGS, ".zip", ".toml"))


def _defined_names(node: Node) -> set[bytes]:
    files = read_parts("", [(node.name, node)]).files
    return {name for content in files.values() for name in re.findall(rb"def ([A-Za-z]\w*)\(", content)}
