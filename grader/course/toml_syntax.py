"""Mistakes in the syntax of a course's TOML files, in words that say what to type."""

import re
import unicodedata
from pathlib import Path
from tomllib import TOMLDecodeError

from grader.errors import CourseError
from grader.files import printable


def syntax_fault(path: Path, text: str, error: TOMLDecodeError) -> CourseError:
    place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
    remedy = 'Each setting is written name = value, with text in "straight quotes".'
    if place is None:
        return CourseError(path, None, f"{error}. {remedy}")
    line = text.split("\n")[int(place[1]) - 1]
    if "\\" in line:
        remedy = "Text with a backslash, as in a formula, goes in 'single quotes'."
    # Text pasted from a document or a web page looks right, so the character is named.
    culprit = line[int(place[2]) - 1 :][:1]
    if not culprit.isascii() and not culprit.isalpha():
        name = unicodedata.name(culprit, "special character").lower()
        remedy = f"Column {place[2]} is a {name}: type it again. {remedy}"
    problem = str(error)[: place.start()]
    return CourseError(path, int(place[1]), f"{problem} in `{printable(line, 80)}`. {remedy}")
