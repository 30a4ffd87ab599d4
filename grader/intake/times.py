"""Times as people and LMSs write them. One that could mean two things is refused."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from dateutil.parser import parse

from grader.errors import GraderError
from grader.files import printable

_EXAMPLE = "Write it as in 2026-09-14 21:07."


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    """A time without an offset is in `zone`, or where that is None, in this computer's."""
    if moment.tzinfo:
        return moment
    return moment.replace(tzinfo=zone) if zone else moment.astimezone()


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """The order of a column of dates such as 03/09/2026, if those with a day past 12 agree on it."""
    pairs = [found.groups() for text in texts if (found := re.match(r"(\d\d?)[-/.](\d\d?)[-/.]\d{4}", text))]
    orders = {int(first) > 12 for first, second in pairs if max(int(first), int(second)) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_time(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    """A date with its time of day. The GraderError for anything else says why, but not where."""
    shown = f'"{printable(text, 60)}"'
    named_zones: list[str] = []

    def offset(name: str | None, seconds: int | None) -> tzinfo | int | None:
        if name in ("UTC", "GMT", "Z") and not seconds:
            return UTC
        if name and seconds is None:
            named_zones.append(name)
        return seconds

    # dateutil reads GMT+2 as POSIX does, two hours behind; people mean ahead.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|o'clock", "", text[:100])
    year_first = bool(re.match(r"\s*\d{4}", plain))
    try:
        # Whatever the text leaves open comes out differently from the two defaults, or the two orders.
        first, second, swapped = (
            parse(plain, default=default, dayfirst=order and not year_first, tzinfos=offset)
            for default, order in (
                (datetime(2000, 1, 1, 0), day_first is True),
                (datetime(2004, 3, 2, 1), day_first is True),
                (datetime(2000, 1, 1, 0), day_first is not False),
            )
        )
        moment = in_zone(first, zone)
        moment.astimezone(UTC)  # Refuses an offset of a day or more, and a time past the calendar's end.
    except (ValueError, ArithmeticError):
        raise GraderError(f"{shown} is not a date and time. {_EXAMPLE}") from None
    if first != second:
        raise GraderError(f"{shown} needs a year, month, day and time of day. {_EXAMPLE}")
    if first != swapped or re.match(r"\s*\d\d[-/.]\d\d?[-/.]\d\d\b", plain):
        raise GraderError(f"{shown} does not show which number is the day. {_EXAMPLE}")
    if named_zones and moment.tzname() != named_zones[0]:
        moment = moment.replace(fold=1)  # The hour that comes twice in autumn.
        if moment.tzname() != named_zones[0]:
            raise GraderError(f"{shown} is not in the course's time zone. Give an offset, such as -04:00.")
    return moment
