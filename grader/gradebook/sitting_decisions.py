"""What staff may do about a timed sitting. Each function checks it, and returns lines for the log."""

from datetime import datetime
from fractions import Fraction

from grader.errors import GraderError
from grader.gradebook.ledger import Ledger
from grader.gradebook.sittings import Sitting, sitting_line
from grader.gradebook.stored import Change

MOST_MINUTES = 10_000


def more_time(
    ledger: Ledger, student: str, minutes: int, who: str, now: datetime, reason: str = ""
) -> Change:
    """Adds to a sitting that runs, and opens one that has ended again from now."""
    if not 1 <= minutes <= MOST_MINUTES:
        raise GraderError(f"Give a whole number of minutes from 1 to {MOST_MINUTES}.")
    sitting, name = _sitting(ledger, student), ledger.assignment.name
    if not sitting.started:
        raise GraderError(f"{student} has not started {name}. Give them the minutes as an accommodation.")
    if not (_has_attempts(ledger, student) or sitting.end_took_attempt):
        raise GraderError(f"{student} has used every attempt. Give them one more first, or another sitting.")
    return sitting_line("more-time", name, student, who, now, score=Fraction(minutes), reason=reason)


def more_time_for_all(
    ledger: Ledger, minutes: int, who: str, now: datetime, reason: str = ""
) -> list[Change]:
    """For everyone who is sitting it now."""
    sitting_now = [
        student
        for student in ledger.students()
        if _sitting(ledger, student).is_running(now) and _has_attempts(ledger, student)
    ]
    if not sitting_now:
        raise GraderError(f"Nobody is sitting {ledger.assignment.name} now.")
    return [more_time(ledger, student, minutes, who, now, reason) for student in sitting_now]


def another_sitting(ledger: Ledger, student: str, who: str, now: datetime, reason: str = "") -> Change:
    """The student starts it when they are ready, with the full time and all of the attempts."""
    sitting, name = _sitting(ledger, student), ledger.assignment.name
    if not sitting.started:
        raise GraderError(f"{student} has a sitting of {name} that they have not started.")
    if not sitting.is_collected and _has_attempts(ledger, student):
        raise GraderError(f"The sitting of {student} has not ended. Wait for that, or give them more time.")
    if ledger.policy(student).is_closed(now):
        raise GraderError(f"{name} has closed for {student}. Give them an extension first.")
    used = Fraction(len(ledger.attempts(student)))
    return sitting_line("another", name, student, who, now, score=used, reason=reason)


def _sitting(ledger: Ledger, student: str) -> Sitting:
    sitting = ledger.policy(student).sitting
    if sitting is None:
        raise GraderError(f"{ledger.assignment.name} is not timed. Give it minutes in course.toml.")
    return sitting


def _has_attempts(ledger: Ledger, student: str) -> bool:
    limit = ledger.policy(student).max_attempts
    return limit is None or len(ledger.attempts(student)) < limit
