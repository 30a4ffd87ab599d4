"""From a download and a roster into the gradebook."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import CourseError
from grader.gradebook.attempt_rows import new_attempt
from grader.gradebook.ledger import Ledger
from grader.gradebook.merging import is_zone_apart
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Arrival, Attempt, DownloadRecord
from grader.gradebook.teams import Teams
from grader.intake.download import open_class
from grader.intake.entries import Entry
from grader.intake.layouts import canvas_upload, is_anonymous
from grader.intake.lms_facts import facts_of
from grader.intake.roster import Roster, read_roster
from grader.workflow.lms_extensions import record_extensions
from grader.workflow.staff import current_user
from grader.workflow.unmatched import clear_matched

_NO_GROUPS = "This assignment has teams, but everyone was graded alone. Give a roster with a Group column."


def store_class(
    book: Gradebook,
    course: Course,
    assignment: Assignment,
    submissions: Path,
    *,
    roster: Path | None,
    times: Path | None,
    ignore: Sequence[Path],
) -> None:
    """Stores whatever is new. Without `roster`, the one given last time still holds."""
    name = assignment.name
    students = book.with_course_ids(name, read_roster(roster)) if roster else book.read_roster(name)
    members = Teams(book, assignment).by_student(students if roster else None) if assignment.teams else None
    zone = course_zone(course, assignment)
    with open_class(
        submissions,
        students,
        zone,
        times=times,
        deadline=assignment.deadline,
        topics=assignment.topics,
        names=[assignment.name],
        ignore=ignore,
        teams=members,
        team_size=assignment.team_size,
    ) as found:
        # The roster is kept only now that it is known to fit the download.
        if roster and students:
            book.set_roster(name, students, current_user())
        owners = _owners(book.attempts(name), found.entries)
        book.reassign(name, owners, current_user())
        still_unmatched = {
            book.add_unmatched(name, str(each), _arrival(each.work or Entry(student="", label=each.label)))
            for each in found.unmatched
        }
        waiting = [
            each for each in Ledger(book, course, assignment).unmatched if each.id not in still_unmatched
        ]
        known = {each.id for each in book.attempts(name)} if waiting else set()
        teams = _teams(found.entries, owners, students, found.source)
        zone_changed = facts_of(found.source).times_in_profile_zone and _zone_changed(
            book.attempts(name), found.entries
        )
        authors = len({entry.student for entry in found.entries})
        notices = found.notices + [_NO_GROUPS] * (assignment.teams == "roster" and not (members or teams))
        book.add_download(
            name,
            DownloadRecord(found.source, notices, found.anonymous, authors),
            (
                [_arrival(entry, teams.get((entry.student, entry.label), "")) for entry in own]
                for _, own in groupby(found.entries, lambda entry: entry.student)
            ),
            zone_changed=zone_changed,
        )
        if waiting:
            labels = {each.label for each in waiting} & owners.keys()
            clear_matched(
                book,
                waiting,
                [each for each in book.attempts(name) if each.id not in known or each.label in labels],
            )
        if found.extensions:
            book.add_notices(name, record_extensions(Ledger(book, course, assignment), found.extensions))


def course_zone(course: Course, assignment: Assignment) -> tzinfo | None:
    """The zone of a time that is written without one; None for this computer's."""
    if course.config.timezone is None:
        return assignment.deadline.tzinfo if assignment.deadline else None
    try:
        return ZoneInfo(course.config.timezone)
    except (KeyError, ValueError, OSError):
        raise CourseError(
            course.root / "course.toml", None, 'unknown time zone. Use a name like "America/New_York".'
        ) from None


def _owners(stored: list[Attempt], entries: list[Entry]) -> dict[str, list[str]]:
    """The students, by the label of their work."""
    owners: dict[str, list[str]] = {}
    for entry in entries:
        owners.setdefault(entry.label, []).append(entry.student)
    if any(is_anonymous(each.student) for each in stored):
        return _unmasked(stored, owners) | owners
    return owners


def _unmasked(stored: list[Attempt], owners: dict[str, list[str]]) -> dict[str, list[str]]:
    """The authors of work that was graded anonymously, by its label then. Canvas keeps an upload's number."""
    authors = {canvas_upload(label): students for label, students in owners.items()}
    return {
        each.label: authors[upload]
        for each in stored
        if is_anonymous(each.student) and (upload := canvas_upload(each.label)) and upload in authors
    }


def _teams(
    entries: list[Entry], owners: dict[str, list[str]], roster: Roster | None, source: str
) -> dict[tuple[str, str], str]:
    """The names of teams, by student and label. An LMS may give a team one copy, or each member their own."""
    has_teams = roster and roster.kind == source and facts_of(source).sheet_lists_teams
    groups = {each.id: each.group for each in roster.students} if roster and has_teams else {}
    return {
        (each.student, each.label): each.team or groups.get(each.student) or each.label
        for each in entries
        if each.team or groups.get(each.student) or len(owners[each.label]) > 1
    }


def _zone_changed(stored: list[Attempt], entries: list[Entry]) -> bool:
    """Whether the sheet's times are in another zone than the stored ones: most unchanged work has moved.

    One student may hand in the same files again an hour later, but a class does not.
    """
    earlier: dict[tuple[str, str], list[Attempt]] = {}
    for each in stored:
        earlier.setdefault((each.student, each.label), []).append(each)
    unmoved, moved_is_latest = 0, []
    for entry in entries:
        own = [each for each in earlier.get((entry.student, entry.label), []) if each.submitted_at]
        if any(each.submitted_at == entry.submitted_at for each in own):
            unmoved += 1
        elif own:
            new = new_attempt(own[0].assignment, _arrival(entry))
            if same := [each for each in own if each.digest == new.digest and is_zone_apart(each, new)]:
                moved_is_latest.append(same[-1] is own[-1])
    # With a single student to go by, files that had been replaced since are a return to them.
    return len(moved_is_latest) > unmoved and moved_is_latest != [False]


def _arrival(entry: Entry, team: str = "") -> Arrival:
    return Arrival(
        entry.load(),
        name=entry.name,
        address=entry.address or None,
        label=entry.label,
        disputed_time=entry.disputed_time,
        team=team,
    )
