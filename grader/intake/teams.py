"""Teams in a roster and in a download: their names, and making one member's hand-in everyone's."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import groupby

from msgspec.structs import replace

from grader.intake.entries import Entry, Unmatched
from grader.intake.roster import list_some, team_key

# What Moodle, and people, write for a student who has no group.
_NO_GROUP = ("", "-", "n/a", "na", "none", "nogroup", "nogroups", "defaultgroup")


def teams_of_groups(groups: Mapping[str, str], known: Iterable[str] = ()) -> dict[str, str]:
    """By student, with one spelling for each team: that of `known` if it is there."""
    spelling = {team_key(name): name for name in [*sorted(groups.values(), reverse=True), *known]}
    return {who: spelling[team_key(name)] for who, name in groups.items() if team_key(name) not in _NO_GROUP}


def share_work(entries: list[Entry], teams: Mapping[str, str]) -> tuple[list[Entry], list[Unmatched]]:
    """Gives every member of a team whatever any of them handed in. `teams` has their names by student."""
    members: dict[str, list[str]] = {}
    for student, name in teams.items():
        members.setdefault(team_key(name), []).append(student)
    authors: dict[str, set[str | None]] = {}
    for entry in entries:
        authors.setdefault(entry.team, set()).add(teams.get(entry.student))
    together: dict[str, list[Entry]] = {}
    for entry in entries:
        # Work that names all of its authors, as `ann+bo` does, may be that of a team with another name.
        is_of_one_team = not entry.team or (
            team_key(entry.team) not in members and len(authors[entry.team]) == 1
        )
        name = (is_of_one_team and teams.get(entry.student)) or entry.team
        together.setdefault(team_key(name), []).append(replace(entry, team=name))
    shared, unmatched = together.pop("", []), []
    for key, own in together.items():
        everyone = members.get(key) or sorted({entry.student for entry in own})
        name = teams.get(everyone[0], "") if key in members else own[0].team
        versions = _versions(own)
        if len(versions) > 1 and not all(copies[0].submitted_at for copies in versions):
            labels = [copies[0].label for copies in versions]
            reason = f"{name} handed in different work with no times ({list_some(labels)}). Choose one."
            unmatched += [Unmatched(one.label, reason, replace(one, student="")) for one, *_ in versions]
            continue
        for first, *others in versions:
            # A member's own copy is kept, because it says where the LMS wants their feedback.
            copies = {entry.student: entry for entry in [first, *others]}
            shared += [
                replace(
                    copies.get(student) or replace(first, student=student, name=""),
                    team=name,
                    submitted_at=first.submitted_at,
                    marked_late=first.marked_late,
                )
                for student in everyone
            ]
    return shared, unmatched


def _versions(entries: list[Entry]) -> list[list[Entry]]:
    """Earliest first, each with its copies. A copy that comes later does not make the work late."""
    labels = {entry.label: entry for entry in entries}
    content = {label: _content(entry) if len(labels) > 1 else b"" for label, entry in labels.items()}
    timed = sorted((each for each in entries if each.submitted_at), key=lambda each: each.submitted_at or 0)
    versions = [list(copies) for _, copies in groupby(timed, lambda entry: content[entry.label])]
    for entry in sorted(
        (each for each in entries if not each.submitted_at), key=lambda each: each.marked_late
    ):
        same = [copies for copies in versions if content[copies[0].label] == content[entry.label]]
        if same:
            same[-1].append(entry)
        else:
            versions.append([entry])
    return versions


def _content(entry: Entry) -> bytes:
    """Whatever the files are called, since each member may have put their own name on them."""
    return b"".join(sorted(sha256(content).digest() for content in entry.load().files.values()))
