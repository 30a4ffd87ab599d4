"""Points and words as markers and students type them."""

import re
from fractions import Fraction

from grader.errors import GraderError
from grader.files import printable
from grader.records import format_points

LONGEST_TEXT = 5000


class Stale(GraderError):
    """Someone else changed it after the writer last saw it. Nothing was stored."""


def parse_points(typed: str) -> Fraction:
    """With a sign, and a decimal point or comma. `2/3` is refused, since it may mean 2 out of 3."""
    text = typed.strip().replace("−", "-").replace(",", ".")
    if "%" in text:
        raise GraderError(
            f"“{printable(typed, 40)}” is a percentage. Give points, in a sheet with the cell formatted as a number."
        )
    if not re.fullmatch(r"[+-]?(\d{1,9}(\.\d{0,20})?|\.\d{1,20})([eE][+-]?\d{1,2})?", text):
        raise GraderError(f"“{printable(typed, 40)}” is not a number of points. Write it as in 2 or 1.5.")
    return Fraction(text)


def as_meant(typed: Fraction, *shown: Fraction) -> Fraction:
    """Points are shown with two decimals, so whoever types 3.33 beside a shown 10/3 means 10/3."""
    return next((each for each in shown if typed in (each, round(each, 2))), typed)


def within(points: Fraction, worth: Fraction, what: str) -> Fraction:
    points = as_meant(points, worth, -worth)
    if abs(points) > worth:
        raise GraderError(
            f"The question is worth {format_points(worth)}, so {what} cannot be {format_points(points)}."
        )
    return points


def clean_text(typed: str, what: str, *, required: bool = False) -> str:
    text = "\n".join(typed.splitlines()).strip()
    if required and not text:
        raise GraderError(f"The {what} is empty. Give its text.")
    if len(text) > LONGEST_TEXT:
        raise GraderError(f"The {what} has more than {LONGEST_TEXT:,} characters. Shorten it.")
    return text
