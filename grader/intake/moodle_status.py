"""What a Moodle worksheet's Status says, as in `Submitted for grading - 3 hours 1 min late - Graded`."""

import re
from datetime import timedelta

_UNITS = {
    "year": timedelta(days=365),
    "day": timedelta(days=1),
    "hour": timedelta(hours=1),
    "min": timedelta(minutes=1),
    "sec": timedelta(seconds=1),
}
_AMOUNT = rf"(\d{{1,3}}) ({'|'.join(_UNITS)})s?"
_LATE = re.compile(rf"\b{_AMOUNT}(?: {_AMOUNT})? late\b")
# The worksheet's times have no seconds, and a deadline may be 23:59:59 where Moodle has 23:59 or 0:00.
_SLACK = timedelta(minutes=2)


def extension_in(status: str) -> str:
    """The end of the student's extension, as written; empty if they have none."""
    return status.partition("Extension granted until:")[2].partition(" - ")[0].strip(" -")


def lateness_in(status: str) -> str:
    """Such as `3 hours 1 min late`; empty for work that Moodle does not call late."""
    found = _LATE.search(status)
    return found[0] if found else ""


def agrees(status: str, late_by: timedelta) -> bool:
    """Whether Moodle's own reckoning bears out that the work came this long after it was due."""
    found = _LATE.search(status)
    if found is None:
        # Moodle lists all that it knows, with dashes between. A bare phrase leaves lateness open.
        in_full = status.startswith(("Submitted", "Draft", "Reopened")) and " - " in status
        return late_by <= timedelta(0) or not in_full
    least = int(found[1]) * _UNITS[found[2]] + (int(found[3]) * _UNITS[found[4]] if found[3] else timedelta())
    # Moodle gives the largest unit and the next one, and cuts off the rest.
    cut_off = next((unit for unit in _UNITS.values() if unit < _UNITS[found[2]]), timedelta())
    return least - _SLACK < late_by < least + cut_off + _SLACK
