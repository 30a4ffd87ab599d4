"""Telling the attempts in a download that are already stored from those that are new."""

from msgspec.structs import replace

from grader.gradebook.stored import Attempt

NEW = 0  # The id of an attempt that is not stored yet.


def merge(stored: list[Attempt], arrived: list[Attempt], *, typed_times: bool = False) -> list[Attempt]:
    """One student's attempts in a download, each as it should now be stored.

    With `typed_times`, times come from staff's own sheet, so another time for the same work is a correction.
    """
    arrived = list({(each.digest, each.submitted_at): each for each in arrived}.values())
    earlier = sorted((each for each in stored if not each.uploaded), key=lambda each: each.arrival)
    unclaimed = earlier[::-1]
    twins: dict[int, Attempt] = {}
    for same in (_same_instant, _same_reading, _time_unknown, *([_same_address] if typed_times else [])):
        for index, new in enumerate(arrived):
            for old in unclaimed if index not in twins else ():
                if old.digest == new.digest and same(old, new):
                    twins[index] = old
                    unclaimed.remove(old)
                    break
    merged = [_updated(twins[index], new) if index in twins else new for index, new in enumerate(arrived)]
    if [each.id for each in merged] == [each.id for each in earlier[-len(merged) :]]:
        return merged
    # Without times, the latest download holds the latest work, even if the student went back to an old file.
    last = max((each.arrival for each in stored), default=0)
    return [replace(each, arrival=arrival) for arrival, each in enumerate(merged, last + 1)]


def _updated(old: Attempt, new: Attempt) -> Attempt:
    return replace(
        old,
        name=new.name or old.name,
        submitted_at=new.submitted_at or old.submitted_at,
        marked_late=new.marked_late,
        label=new.label,
        address=new.address or old.address,
    )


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
