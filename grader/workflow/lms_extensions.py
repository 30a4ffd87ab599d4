"""Extensions that were granted in the LMS, recorded as decisions."""

from collections.abc import Mapping
from datetime import datetime

from grader.errors import GraderError
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.gradebook.stored import Change

WHO = "Moodle"


def record_extensions(ledger: Ledger, granted: Mapping[str, datetime]) -> list[str]:
    """Each is recorded once, and never over one that staff gave here. Returns what staff should be told."""
    book, rules = ledger.book, ledger.assignment
    log = book.log(rules.name)
    undone = {each.undoes for each in log}
    earlier: dict[str | None, list[Change]] = {}
    for each in log:
        if each.kind == "extension":
            earlier.setdefault(each.student, []).append(each)
    moodle = Adjustments(ledger, WHO)
    lines, notices = [], []
    for student, until in granted.items():
        own, times = earlier.get(student, []), ledger.policy(student).assignment
        limit = times.deadline or times.closes
        if limit is None or until <= limit or any(_is_same(each, until, each.id in undone) for each in own):
            continue
        if by_staff := [each for each in own if each.who != WHO and each.id not in undone]:
            notices.append(
                f"Moodle gives {student} until {until:%Y-%m-%d %H:%M}, but your change {by_staff[-1].id} "
                "holds. Undo that and grade again to follow Moodle."
            )
            continue
        try:
            lines.append(moodle.extend(student, until, "Extension granted in Moodle"))
        except GraderError as error:
            notices.append(f"Moodle's extension for {student} was not recorded. {error}")
    book.record(*lines)
    return notices


def _is_same(change: Change, until: datetime, is_undone: bool) -> bool:
    """Correcting the course's zone moves the instant, and must not bring back what staff have undone."""
    if is_undone and change.time:
        return change.time == until or change.time.replace(tzinfo=None) == until.replace(tzinfo=None)
    return change.time == until
