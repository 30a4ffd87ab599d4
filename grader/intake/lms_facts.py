"""What a download does and does not tell, so that the gradebook need not know one LMS from another."""

from typing import NamedTuple

from grader.intake.layouts import canvas_upload


class LmsFacts(NamedTuple):
    is_lms: bool = True  # False for a folder that staff put together.
    marks_late_work: bool = False  # It labels late work, so work without the label is on time.
    staff_give_times: bool = False  # Times come from staff, so a new time for old work corrects it.
    times_in_profile_zone: bool = False  # Its sheet has the unnamed time zone of whoever downloads it.
    sheet_lists_teams: bool = False  # Its sheet has groups only where they hand in together.


_FACTS = {
    "": LmsFacts(is_lms=False),
    "plain": LmsFacts(is_lms=False, staff_give_times=True),
    "canvas": LmsFacts(marks_late_work=True, staff_give_times=True),
    "moodle": LmsFacts(times_in_profile_zone=True, sheet_lists_teams=True),
}


def facts_of(source: str | None) -> LmsFacts:
    """`source` is a download's, or a feedback address, which starts with it."""
    return _FACTS.get((source or "").partition(":")[0], LmsFacts())


def upload_number(address: str | None, label: str) -> str | None:
    """The LMS's own number for an upload, where it gives one."""
    return canvas_upload(label) if (address or "").startswith("canvas:") else None
