"""Turns the mark schemes of an imported notebook into a `rubric.toml`."""

import re
from fractions import Fraction

from grader.course.rubric import Rubric, RubricItem, with_rubric
from grader.importing.draft import Draft, Question

_HEADING = re.compile(r"^\W*(?:grading |marking )?(?:rubric|mark scheme)\W*$", re.I | re.M)
_NUMBER = r"(?P<sign>[-+−–]?)(?P<size>\d{1,4}(?:\.\d{1,4})?|\.\d{1,4})"
_UNIT = r" ?(?:points?|pts?\.?|marks?)(?!\w)"
_BULLET = re.compile(r"^[#\s]*(?:[-*+]\s+|\d+[.)]\s+)?")
# As in "2 points for the cause", "[+2] The cause", "-1: no units" and "The cause (2 pts)".
_ITEMS = (
    re.compile(rf"[(\[]?{_NUMBER}{_UNIT}[)\]]?[\s:,–—-]*(?:for )?(?P<text>.+)", re.I),
    re.compile(rf"[(\[]?(?=[-+−–]){_NUMBER}[)\]:]*\s+(?:for )?(?P<text>.+)", re.I),
    re.compile(rf"(?P<text>.+?)(?:\s*[(\[]|:\s*|\s+[–—-]\s+){_NUMBER}{_UNIT}[)\].]*", re.I),
)
_DEDUCTS = re.compile(r"^(?:deduct|subtract|minus|lose|take off) +-?", re.I)


def rubric_text(draft: Draft) -> str:
    """Empty if the notebook has no scheme. A scheme is kept whole too, since not all of it may make items."""
    text = ""
    for question in draft.questions:
        in_answer = (_HEADING.split(cell.source, 1)[1:] for cell in question.cells if cell.is_solution)
        listed = "\n".join([question.scheme, *(part for parts in in_answer for part in parts)])
        if question.is_manual and listed.strip():
            text = with_rubric(
                text, (question.name,), _rubric(question, listed), notes=question.scheme.strip()
            )
    return text


def _rubric(question: Question, scheme: str) -> Rubric:
    """No items unless they account for all the points."""
    items = {}
    for line in scheme.split("\n"):
        plain = _DEDUCTS.sub("-", _BULLET.sub("", line.replace("**", "")).strip())
        if found := next(filter(None, (pattern.fullmatch(plain) for pattern in _ITEMS)), None):
            points = Fraction(found["size"]) * (1 if found["sign"] in ("", "+") else -1)
            if not re.match(r"total\b", found["text"], re.I):
                items[found["text"].casefold()] = RubricItem(found["text"].strip(), points)
    added = sum(item.points for item in items.values() if item.points > 0)
    if added >= question.points:
        return Rubric(list(items.values()))
    deducts = not added and any(item.points for item in items.values())
    return Rubric(list(items.values()), from_full=True) if deducts else Rubric()
