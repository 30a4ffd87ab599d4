"""From a download and a roster into the gradebook."""

from collections.abc import Sequence
from datetime import tzinfo
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.errors import CourseError
from grader.gradebook.ledger import Ledger
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Arrival, Attempt, DownloadRecord, Sheet
from grader.intake.download import Entry, open_class
from grader.intake.layouts import canvas_upload, is_anonymous
from grader.intake.roster import read_roster
from grader.workflow.lms_extensions import record_extensions
from grader.workflow.manifest import read_manifest
from grader.workflow.staff import current_user
from grader.workflow.unmatched import clear_matched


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
    students = read_roster(roster) if roster else book.read_roster(name)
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
    ) as found:
        # The roster is kept only now that it is known to fit the download.
        if roster and students:
            names = {student.id: student.name for student in students.students}
            book.set_roster(name, names, Sheet(students.file_name, students.content), current_user())
        # Grader 0.1.0 noted only there that its reports showed scored inputs.
        if not book.shown_at(name) and read_manifest(book.folder / name).reveal:
            book.note_shown(name)
        owners = _owners(book, name, found.entries, found.source)
        book.reassign(name, owners, current_user())
        still_unmatched = {
            book.add_unmatched(name, str(each), _arrival(each.work or Entry(student="", label=each.label)))
            for each in found.unmatched
        }
        waiting = [
            each for each in Ledger(book, course, assignment).unmatched if each.id not in still_unmatched
        ]
        known = {each.id for each in book.attempts(name)} if waiting else set()
        authors = len({entry.student for entry in found.entries})
        book.add_download(
            name,
            DownloadRecord(found.source, found.notices, found.anonymous, authors),
            (
                [_arrival(entry) for entry in own]
                for _, own in groupby(found.entries, lambda entry: entry.student)
            ),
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


def _owners(book: Gradebook, name: str, entries: list[Entry], source: str) -> dict[str, list[str]]:
    """The students, by the label of their work."""
    owners: dict[str, list[str]] = {}
    for entry in entries:
        owners.setdefault(entry.label, []).append(entry.student)
    if source == "canvas" and any(map(is_anonymous, book.authors(name))):
        return _unmasked(book.attempts(name), owners) | owners
    return owners


def _unmasked(stored: list[Attempt], owners: dict[str, list[str]]) -> dict[str, list[str]]:
    """The authors of work that was graded anonymously, by its label then. Canvas's upload numbers last."""
    authors = {canvas_upload(label): students for label, students in owners.items()}
    return {
        each.label: authors[upload]
        for each in stored
        if is_anonymous(each.student) and (upload := canvas_upload(each.label)) and upload in authors
    }


def _arrival(entry: Entry) -> Arrival:
    return Arrival(
        entry.load(),
        name=entry.name,
        address=entry.address or None,
        label=entry.label,
        disputed_time=entry.disputed_time,
    )
