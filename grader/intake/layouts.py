"""How each LMS names what is in its bulk download, and what those names say."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from grader.errors import GraderError
from grader.files import decode_text
from grader.intake.archive import CODE_ENDINGS, MB, NamedNode
from grader.intake.roster import Roster
from grader.intake.tables import tidy
from grader.intake.tree import Node, Refused

DownloadSource = Literal["canvas", "moodle", "blackboard", "brightspace", "gradescope", "nbgrader", "plain"]

GRADESCOPE_METADATA = "submission_metadata.yml"
# The kinds of upload as which a report can be written, best first.
CANVAS_FEEDBACK_ENDINGS = (".ipynb", ".py", ".zip", ".txt", ".md")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# An attachment's id is followed by the file's name; typed text and links have no attachment.
_CANVAS_TAIL = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_CANVAS = re.compile(rf"_(?P<late>(?i:late)_)?(?P<user>\d+)_{_CANVAS_TAIL}")
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_{_CANVAS_TAIL}")
_CANVAS_COUNTER = re.compile(r"-(?:[1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.\w+)+$)")
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<date>(?:(?! - ).)*\d{4}.*?)(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_TIME = re.compile(
    r"(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d\d?),? (?P<year>\d{4}) (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)"
    r" ?(?P<half>[ap]m)?"
)


class Piece(Struct, kw_only=True):
    """One attempt as the download describes it, before anyone asks the roster whose it is."""

    key: str  # What the download calls its author.
    name: str = ""
    other_key: str = ""  # Gradescope gives both a number and an address.
    label: str  # Where staff find it in the download.
    parts: list[NamedNode]
    submitted_at: datetime | None = None  # Without an offset where the LMS gives none.
    marked_late: bool = False
    address: str = ""


def recognise(nodes: list[Node]) -> DownloadSource | None:
    """The LMS whose names most of a folder's contents have."""
    if any(node.name == GRADESCOPE_METADATA for node in nodes):
        return "gradescope"
    names = [node.name for node in nodes if node.name != "index.html"]
    tests: dict[DownloadSource, Callable[[str], object]] = {
        "moodle": _MOODLE.fullmatch,
        "blackboard": _BLACKBOARD.fullmatch,
        "brightspace": lambda name: _BRIGHTSPACE.fullmatch(tidy(name)),
        "canvas": _surely_canvas,
    }
    for source, test in tests.items():
        count = sum(bool(test(name)) for name in names)
        if count and count * 2 >= len(names):
            return source if source != "canvas" or _canvas_ids_are_distinct(names) else None
    return None


def read_pieces(
    source: DownloadSource, nodes: list[Node], roster: Roster | None
) -> tuple[list[Piece], list[Node]]:
    """The attempts in an LMS's download, and whatever in it does not follow the LMS's naming."""
    if source == "gradescope":
        return _gradescope(nodes)
    strays: list[Node] = []

    def matching(parse: Callable[[str], re.Match[str] | None]) -> Iterator[tuple[re.Match[str], Node]]:
        for node in nodes:
            if found := parse(node.name):
                yield found, node
            elif node.name != "index.html":
                strays.append(node)

    if source == "canvas":
        pieces = _canvas(matching(lambda name: _parse_canvas(name, roster)))
    elif source == "moodle":
        pieces = _moodle(matching(_MOODLE.fullmatch))
    elif source == "blackboard":
        pieces = _blackboard(matching(_BLACKBOARD.fullmatch))
    else:
        pieces = _brightspace(matching(lambda name: _BRIGHTSPACE.fullmatch(tidy(name))))
    return list(pieces), strays


Named = Iterable[tuple[re.Match[str], Node]]


def _gather(named: Named, *fields: str) -> Iterable[list[tuple[re.Match[str], Node]]]:
    groups = defaultdict(list)
    for found, node in named:
        groups[found.group(*fields)].append((found, node))
    return groups.values()


def is_anonymous(student: str) -> bool:
    """Whether this is an id from an anonymous Canvas download."""
    return student.startswith("anon_")


def canvas_upload(name: str) -> str | None:
    """Canvas's number for the upload that has this name in a download."""
    found = _parse_canvas(name)
    return found["attachment"] if found else None


def _parse_canvas(name: str, roster: Roster | None = None) -> re.Match[str] | None:
    """What follows the author's name, which is all that comes before the match."""
    if anonymous := _CANVAS_ANONYMOUS.fullmatch(name):
        return anonymous
    readings = [found for at in re.finditer("_", name) if (found := _CANVAS.fullmatch(name, at.start()))]
    on_roster = [found for found in readings if roster and roster.with_lms_id(found["user"])]
    # A group called `team_3` puts a small number just where the user's id is expected.
    return min(on_roster or readings, key=lambda found: len(found["user"]) < 3, default=None)


def _surely_canvas(name: str) -> bool:
    found = _parse_canvas(name)
    return bool(found and (found["typed"] or len(found["attachment"]) >= 3))


def _canvas_ids_are_distinct(names: list[str]) -> bool:
    """Tells Canvas from names such as `kim_2026_0914_hw1.py`, where students would share one "id"."""
    readings = [found for name in names if (found := _parse_canvas(name))]
    authors = {(found.string[: found.start()], found["user"]) for found in readings}
    return len(authors) == len({user for _, user in authors})


def _canvas(named: Named) -> Iterator[Piece]:
    for group in _gather(named, "user"):
        first = group[0][0]
        saved = [found["file"] or found["typed"] for found, _ in group]
        restored = [_CANVAS_COUNTER.sub("", name, count=1) for name in saved]
        uses = Counter(restored)
        parts: list[NamedNode] = []
        for name, original, (_, node) in zip(saved, restored, group, strict=True):
            # Canvas renames a second upload of helper.py to helper-1.py, which no import would find.
            if uses[original] > 1 or name == original or name.lower().endswith(".zip"):
                parts.append((name, node))
            elif name.lower().endswith(CODE_ENDINGS):
                parts.append((original, node))
            else:  # Data may really be called wave-2.csv.
                parts += [(name, node), (original, node)]
        uploads = [node.name for found, node in group if found["attachment"]]
        yield Piece(
            key=first["user"],
            name=first.string[: first.start()],
            label=group[0][1].name,
            parts=parts,
            marked_late=any(found["late"] for found, _ in group),
            address=f"canvas:{min(uploads, key=_feedback_rank)}" if uploads else "",
        )


def _feedback_rank(name: str) -> int:
    """Canvas shows feedback under the name of the upload that it answers, so the kind of file matters."""
    fits = [name.lower().endswith(ending) for ending in CANVAS_FEEDBACK_ENDINGS]
    return fits.index(True) if any(fits) else len(fits)


def _moodle(named: Named) -> Iterator[Piece]:
    for group in _gather(named, "name", "id"):
        first, node = group[0]
        yield Piece(
            key=first["id"] or "",
            name=tidy(first["name"]),
            label=node.name,
            parts=[(found["file"] or found["plugin"], node) for found, node in group],
            address=f"moodle:{first['name']}_{first['id']}" if first["id"] else "",
        )


def _blackboard(named: Named) -> Iterator[Piece]:
    groups = list(_gather(named, "head", "time"))
    receipts = [
        _receipt(next((node for found, node in group if not found["file"]), None)) for group in groups
    ]
    heads = [group[0][0]["head"] for group in groups]
    authors = [
        re.search(r"^[^:\n]+:\s*(.*) \((.+)\)\s*$", receipt.partition("\n")[0]) for receipt in receipts
    ]
    # Title and username may both hold `_`. A receipt settles where the title ends; else all names share it.
    titles = (
        head.removesuffix(author[2])
        for head, author in zip(heads, authors, strict=True)
        if author and head.endswith(f"_{author[2]}")
    )
    title = next(titles, None) or shared_start(heads, "_")
    for group, receipt, head, author in zip(groups, receipts, heads, authors, strict=True):
        # What students type comes before the list of files, so the last mention of a name is the true one.
        originals: dict[str, str] = {
            saved: original
            for original, saved in re.findall(r"^\t[^:\n]+: (.+)\n\t[^:\n]+: (.+)$", receipt, re.MULTILINE)
        }
        yield Piece(
            key=author[2] if author else head.removeprefix(title),
            name=author[1] if author else "",
            label=group[0][1].name,
            parts=[
                (originals.get(node.name) or found["file"], node) for found, node in group if found["file"]
            ],
            submitted_at=_moment(*map(int, group[0][0]["time"].split("-"))),
        )


def _receipt(node: Node | None) -> str:
    if node is None or node.is_special or node.is_folder or node.size > MB:
        return ""
    try:
        return decode_text(node.read()) or ""
    except (Refused, OSError):
        return ""  # The attempt can still be identified by its file names.


def shared_start(names: list[str], separators: str) -> str:
    """What all the names begin with, up to and including a separator."""
    first, last = min(names, default=""), max(names, default="")
    length = next((i for i, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))
    return first[: max(first.rfind(separator, 0, length) for separator in separators) + 1]


def _brightspace(named: Named) -> Iterator[Piece]:
    for group in _gather(named, "user", "date"):
        first, node = group[0]
        yield Piece(
            key=first["user"],
            name=first["name"],
            label=node.name,
            parts=[(found["file"] or "files", node) for found, node in group],
            submitted_at=_brightspace_time(first["date"]),
            address=f"brightspace:{node.name if node.is_folder else first.string[: first.end('date')]}",
        )


def _brightspace_time(text: str) -> datetime | None:
    # Not strptime, which reads "120 PM" as noon.
    found = _BRIGHTSPACE_TIME.fullmatch(re.sub(r"^(\d\d?) (\w+)", r"\2 \1", text.lower()))
    if not found or found["month"] not in _MONTHS:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "pm" else 0)
    month = _MONTHS.index(found["month"]) + 1
    return _moment(int(found["year"]), month, int(found["day"]), hour, int(found["minute"]))


def _moment(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> datetime | None:
    try:
        return datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None


def _gradescope(nodes: list[Node]) -> tuple[list[Piece], list[Node]]:
    import yaml

    unclaimed = {node.name: node for node in nodes}
    pieces = []
    try:
        # The base loader leaves every value as text, so that an id such as 0123 is not read as octal.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        metadata: dict[str, Any] = yaml.load(unclaimed.pop(GRADESCOPE_METADATA).read(), loader)
        for label, details in metadata.items():
            node = unclaimed.pop(label, None)
            submitted_at = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", details[":created_at"]))
            for author in details[":submitters"]:
                number, email = (tidy(author.get(field) or "") for field in (":sid", ":email"))
                pieces.append(
                    Piece(
                        key=number or email or label,
                        other_key=email,
                        name=tidy(author.get(":name") or ""),
                        label=label,
                        parts=[(details.get(":original_filename") or label, node)] if node else [],
                        submitted_at=submitted_at,
                    )
                )
    except (yaml.YAMLError, Refused, AttributeError, KeyError, TypeError, ValueError):
        raise GraderError(
            f"{GRADESCOPE_METADATA} is damaged or not as Gradescope writes it. Export the submissions again."
        ) from None
    # Students may type their own numbers, so two can have the same one.
    authors = Counter(key for key, _ in {(piece.key, piece.other_key) for piece in pieces})
    for piece in pieces:
        if authors[piece.key] > 1 and piece.other_key:
            piece.key = piece.other_key
    return pieces, list(unclaimed.values())
