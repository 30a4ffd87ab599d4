"""Points as staff fill them into a sheet, of marks or of an offline assignment's scores."""

import re
from fractions import Fraction

from grader.errors import GraderError
from grader.marking.typed import as_meant, parse_points
from grader.records import format_points

FAULTS_LISTED = 20
WORTH_HEADINGS = ("max points", "maximum grade", "out of", "max score")
_MAY_BE_THOUSANDS = re.compile(r"([1-9]\d{0,2})[.,](\d{3})")


def read_points(typed: str, out_of: str, worth: Fraction) -> Fraction:
    """`out_of` is what the row says that the points are out of, and is empty if it does not say."""
    most, points = format_points(worth), as_meant(parse_points(typed), worth)
    if out_of and worth not in (_as_thousands(out_of), as_meant(parse_points(out_of), worth)):
        raise GraderError(f"it is out of {out_of}, but the work is worth {most}. Give points out of {most}.")
    if (thousands := _as_thousands(typed)) and thousands <= worth:
        raise GraderError(
            f"{typed} could mean {thousands} or about {format_points(points)}. "
            "Write it with no mark for thousands, and at most two decimals."
        )
    if not 0 <= points <= worth:
        raise GraderError(f"the work is worth {most}. Give from 0 to that, not {typed}.")
    return points


def _as_thousands(typed: str) -> int | None:
    found = _MAY_BE_THOUSANDS.fullmatch(typed)
    return int(found[1] + found[2]) if found else None
