"""Keeping the work in a download that is nobody's, until it turns out to be somebody's."""

from collections.abc import Collection

from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, StoredUnmatched
from grader.records import Submission
from grader.workflow.staff import current_user


def clear_matched(book: Gradebook, waiting: Collection[StoredUnmatched], candidates: list[Attempt]) -> None:
    """Takes work off the list once it has come in as a student's, through a better roster or file name."""
    by_label = {each.label: each for each in waiting if each.digest is None}
    by_content: dict[int, list[StoredUnmatched]] = {}
    for each in waiting:
        if each.digest is not None:
            by_content.setdefault(_content(book.work(each.digest)), []).append(each)
    for attempt in candidates:
        alike = by_content.get(_content(book.submission(attempt)), [])
        # One attempt accounts for one piece of work, even where two students handed in the same.
        found = next((each for each in alike if each.label == attempt.label), alike[0] if alike else None)
        if found:
            alike.remove(found)
        if found := found or by_label.pop(attempt.label, None):
            book.note_matched(found, attempt.student, current_user())


def _content(work: Submission) -> int:
    """Equal for equal files, whatever they are called."""
    return hash(tuple(sorted(work.files.values())) or work.problem)
