"""Telling the attempts in a download that are already stored from those that are new."""

from datetime import timedelta
from itertools import count

from msgspec.structs import replace

from grader.gradebook.stored import Attempt
from grader.intake.lms_facts import upload_number

NEW = 0  # The id of an attempt that is not stored yet.


def merge(
    stored: list[Attempt], arrived: list[Attempt], *, staff_times: bool = False, zone_changed: bool = False
) -> list[Attempt]:
    """One student's attempts in a download, each as it should now be stored.

    With `staff_times`, times come from staff's own sheet, so another time for the same work is a correction.
    With `zone_changed`, so is a time that differs as two time zones do.
    """
    arrived = list({(each.digest, each.submitted_at): each for each in arrived}.values())
    earlier = sorted((each for each in stored if not each.uploaded), key=lambda each: each.arrival)
    if len(arrived) == 1 and _has_other_works_time(arrived[0], earlier):
        arrived = [replace(arrived[0], submitted_at=None)]
    unclaimed = earlier[::-1]
    twins: dict[int, Attempt] = {}
    corrections = [_same_address] if staff_times else [is_zone_apart] if zone_changed else []
    for same in (_same_instant, _same_reading, _time_unknown, *corrections):
        for index, new in enumerate(arrived):
            for old in unclaimed if index not in twins else ():
                if _same_work(old, new) and same(old, new):
                    twins[index] = old
                    unclaimed.remove(old)
                    break
    merged = [_updated(twins[index], new) if index in twins else new for index, new in enumerate(arrived)]
    # Work that was seen before keeps its place, so that grading an old download again undoes nothing.
    arrivals = count(1 + max((each.arrival for each in stored), default=0))
    return [replace(each, arrival=next(arrivals)) if each.id == NEW else each for each in merged]


def with_copied_times_corrected(stored: list[Attempt], merged: list[Attempt]) -> list[Attempt]:
    """Later work, such as an emailed file, that took its time from the same row of a sheet must move with it.

    Otherwise a correction would put the work that was replaced after the work that replaced it.
    """
    now = {each.id: each.submitted_at for each in merged}
    return [
        replace(later, submitted_at=now[old.id])
        for old in stored
        if old.submitted_at and now.get(old.id) not in (None, old.submitted_at)
        for later in stored
        if later.submitted_at == old.submitted_at and later.arrival > old.arrival
        if not (later.uploaded or later.id in now)
    ]


def _has_other_works_time(new: Attempt, earlier: list[Attempt]) -> bool:
    """A sheet has one time for each student. Beside an old download, it is the time of their later work."""
    at_that_time = {each.digest for each in earlier if each.submitted_at == new.submitted_at}
    is_known = any(each.digest == new.digest for each in earlier)
    return is_known and bool(at_that_time) and new.digest not in at_that_time


def _updated(old: Attempt, new: Attempt) -> Attempt:
    # A copy that came by email says nothing against what the LMS said of the same work.
    told = old if old.address and not new.address else new
    return replace(
        old,
        name=new.name or old.name,
        submitted_at=new.submitted_at or old.submitted_at,
        marked_late=told.marked_late,
        label=told.label,
        address=told.address,
        team=told.team,
    )


def _same_work(old: Attempt, new: Attempt) -> bool:
    """Where an LMS numbers its uploads, going back to an old file is a new attempt."""
    if old.digest != new.digest:
        return False
    one, other = (upload_number(each.address, each.label) for each in (old, new))
    return one is None or other is None or one == other


def is_zone_apart(old: Attempt, new: Attempt) -> bool:
    """Whether two hand-ins at one place in an LMS have times that could be one moment, read in two zones."""
    if not (old.submitted_at and new.submitted_at and old.address == new.address):
        return False
    gap = abs(old.submitted_at - new.submitted_at)
    return gap <= timedelta(hours=26) and not gap % timedelta(minutes=15)


def _same_instant(old: Attempt, new: Attempt) -> bool:
    return old.submitted_at == new.submitted_at


def _same_reading(old: Attempt, new: Attempt) -> bool:
    """Some LMSs give no zone, so correcting the course's moves the instant but not what the clock read."""
    one, other = old.submitted_at, new.submitted_at
    return one is not None and other is not None and one.replace(tzinfo=None) == other.replace(tzinfo=None)


def _time_unknown(old: Attempt, new: Attempt) -> bool:
    return old.submitted_at is None or new.submitted_at is None


def _same_address(old: Attempt, new: Attempt) -> bool:
    return old.address == new.address
