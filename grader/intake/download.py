"""A whole class's work, as a folder, a zip or an LMS's bulk download."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, tzinfo
from itertools import accumulate
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError
from grader.files import printable
from grader.intake.archive import CODE_ENDINGS, NamedNode
from grader.intake.entries import Entry, Unmatched
from grader.intake.layouts import DownloadSource, Piece, is_anonymous, read_pieces, recognise
from grader.intake.matching import RosterMatch, match_all, unlisted
from grader.intake.nbgrader import is_submitted, submitted_pieces
from grader.intake.plain import is_wrapper, plain_pieces
from grader.intake.roster import SUBMITTED_AS, Roster
from grader.intake.sheet_times import SheetTimes, draft_notices
from grader.intake.teams import share_work
from grader.intake.times import in_zone
from grader.intake.tree import OUTSIDE, Node, OnDisk, Refused, open_zip

_MAX_WRAPPERS = 5


class Download(Struct, frozen=True, kw_only=True):
    source: DownloadSource
    entries: list[Entry]  # By student, and each student's from first to last.
    unmatched: list[Unmatched]
    notices: list[str]  # Other things for staff to look at, each a sentence or two.
    anonymous: bool = False  # Its ids are on no roster.
    extensions: dict[str, datetime] = {}  # Granted in the LMS, by student id; also to those with no work yet.


@contextmanager
def open_class(
    path: Path,
    roster: Roster | None = None,
    timezone: tzinfo | str | None = None,
    *,
    times: Path | None = None,
    deadline: datetime | None = None,
    topics: Collection[str] = (),
    names: Collection[str] = (),
    ignore: Iterable[Path] = (),
    teams: Mapping[str, str] | None = None,
    team_size: int | None = None,
) -> Iterator[Download]:
    """Lists the class without reading its work.

    `timezone` is that of times without an offset; None is this computer's. `times` is a sheet of submission
    times. A Moodle worksheet's times are checked against `deadline`. `topics` helps to tell one student's
    folder from a class's. `ignore` names what may lie among the submissions without being one, such as the
    roster and the output folder. `names` are those that the assignment's folders may have in nbgrader's layout.
    `teams` has teams' names by student, for an assignment where one member's work serves all.
    """
    zone = ZoneInfo(timezone) if isinstance(timezone, str) else timezone
    with ExitStack() as opened:
        notices: list[str] = []
        skipped = {other.resolve() for other in [*ignore, *([times] if times else [])]}
        source, nodes = _find_class(_open(path, opened), roster, topics, skipped, notices, opened)
        strays = [node for node in nodes if node.name == OUTSIDE]
        nodes = [node for node in nodes if node.name != OUTSIDE]
        if source == "nbgrader":
            pieces, misplaced = submitted_pieces(nodes, names, zone, notices)
            strays += misplaced
        elif source == "plain":
            pieces = plain_pieces(nodes, roster)
            notices += [
                f"{piece.label} is named after a topic, but was taken for a student. Give the folder or zip "
                "that holds the class, with each student's work under their id."
                for piece in pieces
                if piece.key in topics and roster is None
            ]
        else:
            pieces, misnamed = read_pieces(source, nodes, roster)
            strays += misnamed
        if not pieces:
            raise GraderError(
                f"{path} holds no submissions. It needs a file, folder or zip for each student."
            )
        anonymous = source == "canvas" and all(is_anonymous(piece.key) for piece in pieces)
        if anonymous and roster:
            roster = None
            notices.append(
                "This Canvas download is anonymous, so the roster is not used. Once the grades are posted, "
                "download and grade it again: the work and your decisions then move to the students' own ids."
            )
        entries, unmatched = _assign(source, pieces, roster, zone, notices, teams is not None, team_size)
        unmatched += [_stray(node, source) for node in strays]
        untimed = {entry.student for entry in entries if entry.submitted_at is None}
        sheets = SheetTimes(untimed, zone, deadline, notices)
        if roster:
            sheets.add_roster(roster)
            notices += draft_notices(roster, untimed)
        if times:
            sheets.add_sheet(times, roster)
        entries = [_with_time(entry, sheets) for entry in entries]
        entries.sort(key=lambda entry: entry.submitted_at.timestamp() if entry.submitted_at else 0)
        entries.sort(key=lambda entry: entry.student)
        if source in ("blackboard", "brightspace"):
            entries = list(accumulate(entries, _with_earlier_code))
            notices += _thinner_last_attempts(entries)
        if teams is not None:
            entries, undecided = share_work(entries, teams)
            entries.sort(key=lambda entry: entry.student)
            unmatched += undecided
        notices = [printable(notice) for notice in dict.fromkeys(notices)]
        yield Download(
            source=source,
            entries=entries,
            unmatched=unmatched,
            notices=notices,
            anonymous=anonymous,
            extensions=sheets.extensions,
        )


def _open(path: Path, opened: ExitStack) -> Node:
    if path.is_dir():
        return OnDisk.given(path)
    if path.suffix.lower() != ".zip":
        raise GraderError(f"{path} is not a folder or a zip. Give the one that holds the whole class's work.")
    try:
        return open_zip(path.name, opened.enter_context(path.open("rb")))
    except Refused as refusal:
        raise GraderError(str(refusal)) from None


def _find_class(
    container: Node,
    roster: Roster | None,
    topics: Collection[str],
    skipped: set[Path],
    notices: list[str],
    opened: ExitStack,
) -> tuple[DownloadSource, list[Node]]:
    """Looks through wrapper folders for the level that has the students."""
    nodes = _contents(container, roster, skipped)
    if source := _layout(container, nodes):
        return source, nodes
    only = inner = _only_folder(nodes, opened)
    for _ in range(_MAX_WRAPPERS):  # File names in an LMS's pattern identify the class, however deep.
        inside = _contents(inner, roster, skipped) if inner else []
        if inner and (source := _layout(inner, inside)):
            return source, inside
        inner = _only_folder(inside, opened)
    if only is None:
        return "plain", nodes
    verdict = is_wrapper(only, container, roster, topics)
    if verdict is None:
        # Zipping a folder wraps it, and so does unpacking a zip into a folder of its own name.
        verdict = not isinstance(container, OnDisk) or only.name == container.name
        reading = "the class, with a student for each thing in it" if verdict else "one student's work"
        notices.append(f"The folder {only.name} was taken for {reading}. If it is not, give a roster.")
    return _find_class(only, roster, topics, skipped, notices, opened) if verdict else ("plain", nodes)


def _layout(folder: Node, nodes: list[Node]) -> DownloadSource | None:
    return recognise(nodes) or ("nbgrader" if is_submitted(folder, nodes) else None)


def _contents(folder: Node, roster: Roster | None, skipped: set[Path]) -> list[Node]:
    names = {path.name for path in skipped}

    def is_staffs(node: Node) -> bool:
        if isinstance(node, OnDisk) and node.name in names and node.path.resolve() in skipped:
            return True
        return not node.is_folder and (
            node.name.lower() in ("readme", "readme.md", "readme.txt")
            or (roster is not None and node.name == roster.file_name)
        )

    return [node for node in folder.children() if not is_staffs(node)]


def _only_folder(nodes: list[Node], opened: ExitStack) -> Node | None:
    """The folder, or zip on disk, that is all there is apart from sheets put beside it."""
    others = [
        node
        for node in nodes
        if node.name != OUTSIDE
        and (node.is_folder or not node.name.lower().endswith((".csv", ".xlsx", ".xls")))
    ]
    if len(others) != 1 or others[0].is_special:
        return None
    if isinstance(others[0], OnDisk) and not others[0].is_folder:
        with suppress(GraderError):
            return _open(others[0].path, opened)
    return others[0] if others[0].is_folder else None


def _assign(
    source: DownloadSource,
    pieces: list[Piece],
    roster: Roster | None,
    zone: tzinfo | None,
    notices: list[str],
    in_teams: bool,
    team_size: int | None,
) -> tuple[list[Entry], list[Unmatched]]:
    matches: Iterable[RosterMatch]
    if roster is None:
        matches = (unlisted(piece, in_teams and source == "plain") for piece in pieces)
    else:
        matches = match_all(source, pieces, roster, in_teams)
        _require_fit(source, pieces, matches, roster)
    entries: dict[object, Entry] = {}
    unmatched = []
    for piece, match in zip(pieces, matches, strict=True):
        work = Entry(
            student="",
            name=piece.name,
            submitted_at=in_zone(piece.submitted_at, zone) if piece.submitted_at else None,
            marked_late=piece.marked_late,
            address=piece.address,
            label=piece.label,
            team=match.team,
            parts=piece.parts,
        )
        if team_size and len(match.students) > team_size and not match.doubt:
            reason = f"it is by {len(match.students)} students, but a team has at most {team_size}."
            unmatched.append(Unmatched(piece.label, reason, work))
            continue
        if match.doubt:
            remedy = f'Put {piece.key or piece.name} beside its author in a roster column "{SUBMITTED_AS}".'
            unmatched.append(Unmatched(piece.label, f"{match.doubt}. {remedy}", work))
            continue
        notices += [match.notice] if match.notice else []
        if source in ("blackboard", "brightspace") and piece.submitted_at is None:
            notices.append(f"The time in the name {piece.label} could not be read, so it has none.")
        for student in match.students:
            # Without an LMS there are no attempts: all that bears a student's id is one submission.
            slot = (student.id, piece.label if source != "plain" else match.team if in_teams else "")
            parts = [*entries[slot].parts, *piece.parts] if slot in entries else piece.parts
            entries[slot] = replace(work, student=student.id, name=student.name, parts=parts)
    return list(entries.values()), unmatched


def _require_fit(
    source: DownloadSource, pieces: list[Piece], matches: list[RosterMatch], roster: Roster
) -> None:
    """Stops before a whole class is recorded as missing."""
    if any(not match.doubt for match in matches):
        return
    if source == roster.kind == "moodle":
        raise GraderError(
            f"No participant number in the download is in {roster.file_name}. Moodle numbers each "
            "assignment afresh: download this assignment's own grading worksheet."
        )
    if len(pieces) > 2 and not any(match.students for match in matches):
        raise GraderError(
            printable(
                f"None of the work, such as {pieces[0].label}, fits anyone in {roster.file_name}, such as "
                f"{roster.students[0].id}. Does it have the ids or names that the files have?"
            )
        )


def _stray(node: Node, source: DownloadSource) -> Unmatched:
    if node.name == OUTSIDE:
        return Unmatched("Part of the zip", "its path points outside the zip.")
    work = Entry(student="", label=node.name, parts=[(node.name, node)])
    return Unmatched(node.name, f"it is not named as {source.title()} names a submission.", work=work)


def _with_time(entry: Entry, sheets: SheetTimes) -> Entry:
    moment = entry.submitted_at or sheets.submitted.get(entry.student)
    return replace(
        entry, submitted_at=moment, disputed_time=None if moment else sheets.disputed.get(entry.student)
    )


def _with_earlier_code(earlier: Entry, entry: Entry) -> Entry:
    """An attempt with no code, such as a forgotten data file, adds to the one before."""
    if earlier.student != entry.student or _has_code(entry) or not _has_code(earlier):
        return entry
    return replace(entry, parts=list((dict(_top_level(earlier)) | dict(_top_level(entry))).items()))


def _has_code(entry: Entry) -> bool:
    """A folder or zip is assumed to hold code."""
    return any(
        node.is_folder or any(ending in name.lower() for ending in (*CODE_ENDINGS, ".zip"))
        for name, node in _top_level(entry)
    )


def _top_level(entry: Entry) -> Iterator[NamedNode]:
    for name, node in entry.parts:
        yield from [(child.name, child) for child in node.children()] if node.is_folder else [(name, node)]


def _thinner_last_attempts(entries: list[Entry]) -> list[str]:
    """An attempt with code stands alone, which a student who added a forgotten file did not intend."""
    attempts = defaultdict(list)
    for entry in entries:
        attempts[entry.student].append(entry)
    notices = []
    for student, (*earlier, last) in attempts.items():
        left_out = _file_names(earlier[-1]) - _file_names(last) if earlier else set()
        if left_out:
            notices.append(
                f"The last attempt of {student} lacks {', '.join(sorted(left_out))}, which the one before "
                "has. Each attempt is graded alone: check that the last is the whole work."
            )
    return notices


def _file_names(entry: Entry) -> set[str]:
    return {re.sub(r" ?\(\d+\)", "", name) for name, _ in _top_level(entry)}
