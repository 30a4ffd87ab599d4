"""Whose work a piece of a download is. Where the roster does not settle it, the match says why."""

import re
from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.layouts import DownloadSource, Piece
from grader.intake.plain import name_splits
from grader.intake.roster import Roster, Student, list_students, name_words, team_key
from grader.intake.tables import squash


class RosterMatch(Struct, frozen=True):
    students: list[Student]  # Its authors or, when there is a doubt, those who might be.
    doubt: str = ""
    firm: bool = False  # Matched by an exact id, which wins over a similar name or spelling.
    notice: str = ""
    team: str = ""  # If the work bears a team's name, or those of all its members.


def unlisted(piece: Piece, in_teams: bool) -> RosterMatch:
    """Without a roster, work is taken to be by whoever it names."""
    ids = sorted({each.strip() for each in piece.key.split("+")} - {""})
    if in_teams and len(ids) > 1:
        return RosterMatch([Student(id=each) for each in ids], team="+".join(ids))
    return RosterMatch([Student(id=piece.key or piece.name, name=piece.name)])


def match_all(
    source: DownloadSource, pieces: list[Piece], roster: Roster, in_teams: bool = False
) -> list[RosterMatch]:
    matches = [_match(source, piece, roster, in_teams) for piece in pieces]
    claims: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for piece, match in zip(pieces, matches, strict=True):
        for student in [] if match.doubt else match.students:
            claims[student.id][piece.key, piece.name if source == "moodle" else ""] = match.firm
    # Two authors that lead to one student are namesakes, or one of them is not enrolled.
    return [
        RosterMatch(match.students, f"other work also seems to be by {list_students(match.students)}")
        if not (match.doubt or match.firm) and any(len(claims[one.id]) > 1 for one in match.students)
        else match
        for match in matches
    ]


def _match(source: DownloadSource, piece: Piece, roster: Roster, in_teams: bool) -> RosterMatch:
    if told := roster.submitted_as(piece.key or piece.name):
        return RosterMatch(told, firm=True)
    if source == "canvas":
        return _canvas(piece, roster)
    if source == "moodle":
        return _moodle(piece, roster)
    if source == "brightspace":
        return _brightspace(piece, roster)
    if source in ("plain", "nbgrader"):
        return _plain(piece, roster, in_teams)
    return _by_ids(source, piece, roster)


def _only(students: list[Student], firm: bool = False) -> RosterMatch:
    if len(students) == 1:
        return RosterMatch(students, firm=firm)
    return RosterMatch(
        students, f"it could be by {list_students(students)}" if students else "nobody on the roster fits"
    )


def _group(members: list[Student]) -> RosterMatch:
    """A download drops punctuation, so groups such as 1.1 and 11 can have one name in it."""
    names = {_spelling(member): member.group for member in members}
    if len(names) > 1:
        return RosterMatch(members, f"it could be by the group {' or '.join(names.values())}")
    return RosterMatch(members, firm=True, team=members[0].group)


def _spelling(member: Student) -> str:
    return team_key(member.group)


def _by_ids(source: DownloadSource, piece: Piece, roster: Roster) -> RosterMatch:
    if source == "blackboard" and not roster.with_id(piece.key) and (group := roster.in_group(piece.key)):
        return _group(group)
    if source == roster.kind:
        found = roster.with_lms_id(piece.key)
        return _only(found or roster.with_id(piece.key), firm=bool(found))
    by_key, by_email = roster.with_id(piece.key), roster.with_id(piece.other_key)
    if by_key and by_email:
        return _only([one for one in by_key if one in by_email] or by_key + by_email, firm=True)
    if found := by_key or by_email:
        return _only(found, firm=piece.key in found[0].aliases)
    return _only(roster.with_name(piece.name))


def _plain(piece: Piece, roster: Roster, in_teams: bool) -> RosterMatch:
    group = roster.in_named_group(piece.key)
    if (
        found := roster.with_id(piece.key)
        or roster.with_name(piece.key)
        or roster.with_joined_name(piece.key)
    ):
        if in_teams and group and found[0] not in group:
            return RosterMatch(found, f"it could be by {list_students(found)} or the group {group[0].group}")
        return _only(found, firm=piece.key in found[0].aliases)
    if group:
        return _group(group)
    if in_teams and (authors := _named_together(piece.key, roster)):
        return RosterMatch(authors, firm=True, team="+".join(sorted(one.id for one in authors)))
    near = list(dict.fromkeys(student for who, _ in name_splits(piece.key) for student in roster.find(who)))
    return RosterMatch(near, f"it may be by {list_students(near)}") if near else _only([])


def _named_together(name: str, roster: Roster) -> list[Student]:
    """The students of a name such as `ann+bo` or `ann_bo`, if every part of it is exactly one."""
    for separator in (r"[+&,;]|[ _-]and[ _-]", "_", "-", " "):
        found = [roster.find(part.strip(" _-")) for part in re.split(separator, name)]
        if len(found) > 1 and all(len(each) == 1 for each in found):
            return list(dict.fromkeys(each[0] for each in found))
    return []


def _canvas(piece: Piece, roster: Roster) -> RosterMatch:
    group = roster.in_group(piece.name)
    namesakes = roster.with_joined_name(piece.name)
    if roster.kind != "canvas":
        # Another sheet's numbers may be of another kind, and equal to Canvas's by chance.
        numbered = [one for one in roster.with_id(piece.key) if not one.name or one in namesakes]
        if group and not namesakes:
            return replace(_group(group), firm=False)
        return _only(numbered or namesakes, firm=bool(numbered))
    found = roster.with_lms_id(piece.key)
    if len(found) != 1 or found[0] in namesakes:
        return _only(found, firm=True)
    if found[0] in group:
        return _group([one for one in group if _spelling(one) == _spelling(found[0])])
    return RosterMatch(
        found,
        firm=True,
        notice=f"{piece.label} counts for {list_students(found)} alone, but bears another name. If it is "
        f"a group's, add a Group column to the roster, with {piece.name} beside each member.",
    )


def _moodle(piece: Piece, roster: Roster) -> RosterMatch:
    # A group's number looks just like a participant's, so the name decides which it is.
    if group := roster.in_moodle_group(piece.name):
        return _group(group)
    numbered = roster.with_lms_id(piece.key) if roster.kind == "moodle" else []
    if numbered and numbered[0].name and squash(numbered[0].name) in squash(piece.name):
        return RosterMatch(numbered, firm=True)
    if group := roster.in_group(piece.name):
        return _group(group)
    if roster.kind != "moodle":
        return _only(roster.with_name(piece.name))
    if numbered and not set(name_words(numbered[0].name)) <= set(name_words(piece.name)):
        return RosterMatch(numbered, f"its number is that of {list_students(numbered)}, but its name is not")
    if numbered:
        return RosterMatch(numbered, firm=True)
    return RosterMatch(roster.with_name(piece.name), "its number is not in the worksheet")


def _brightspace(piece: Piece, roster: Roster) -> RosterMatch:
    # The number in a download appears in no export. Some sites put the username before the name.
    login, _, rest = piece.name.partition(" ")
    named = roster.with_name(piece.name)
    if not named and (group := roster.in_group(piece.name.partition(" - ")[0])):
        return _group(group)
    by_login = [one for one in roster.with_id(login) if not one.name or one in roster.with_name(rest)]
    if by_login and not named:
        return _only(by_login, firm=bool(by_login[0].name))
    return _only(named)
