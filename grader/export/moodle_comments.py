"""Staff's comments for a Moodle worksheet.

An uploaded cell replaces the student's whole comment, and a downloaded one has lost its links, pictures and
layout. So a cell is never sent back, and none is sent over a comment that was written in Moodle.
"""

from collections.abc import Sequence
from html import escape


def comments_html(comments: Sequence[str]) -> str:
    return "".join(f"<p>{'<br>'.join(escape(text, quote=False).splitlines())}</p>" for text in comments)


def compare_comments(cell: str, comments: Sequence[str]) -> tuple[bool, bool]:
    """Whether any of `comments` is missing from the downloaded cell, and whether it holds anything else."""
    rest, missing = _without_spaces(cell), False
    # Longest first, since one comment may be part of another.
    for comment in sorted(comments, key=len, reverse=True):
        forms = [_without_spaces(form) for form in (comments_html([comment]), comment)]
        found = next((form for form in forms if form in rest), None)
        missing = missing or found is None
        rest = rest.replace(found or "", "", 1)
    # Moodle puts ' before what looks like a formula, and leaves only spaces of a picture or a recording.
    return missing, bool(rest.removeprefix("'")) or cell.isspace()


def _without_spaces(text: str) -> str:
    return "".join(text.split())
