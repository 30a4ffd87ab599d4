"""Finds the number and title that a notebook's prose gives a question."""

import re
from collections import Counter

from grader.importing.draft import Cell, Draft

_LABEL = r"(?:Question|Exercise|Problem|Task|Part) +(?:\d|[A-Z]\b)"
_QUESTION = re.compile(
    rf"^ *(?:#+ *\**({_LABEL}.*)|(?:\*\*|__|<b>|<strong>)({_LABEL}.*?)(?:\*\*|__|</b>|</strong>))",
    re.M | re.I,
)
_HEADING = re.compile(r"^#{1,3} +(\S.*)", re.M)


def question_heading(cell: Cell) -> str:
    """The last heading in a cell that is like "Question 2b"."""
    found = _QUESTION.findall(_prose(cell))
    return _plain("".join(found[-1])) if found else ""


def name_all(draft: Draft) -> None:
    """Gives a title to the topic, and a different one to each question."""
    headings = (heading for cell in draft.cells[:3] for heading in _HEADING.findall(_prose(cell)))
    first = _plain(next(headings, ""))
    draft.title = draft.source.stem if not first or re.match(_LABEL, first) else first
    heading = ""
    for item in draft.body:
        if isinstance(item, Cell):
            heading = question_heading(item) or heading
            continue
        own = [found for cell in item.cells if not cell.is_solution and (found := question_heading(cell))]
        item.title = item.title or (own[0] if own else heading)
        heading = ""
    uses = Counter(question.title for question in draft.questions)
    for question in draft.questions:
        numbered = re.fullmatch(r"[qQ]_?(\d\w*)", question.name)
        own_number = f"Question {numbered[1].replace('_', '.')}" if numbered else ""
        if not question.title:
            question.title = own_number or question.name.removeprefix("test_").replace("_", " ").capitalize()
        elif own_number and re.fullmatch(r"Question \d+", question.title) and "_" in question.name:
            question.title = own_number  # The prose counts afresh in each section.
        elif uses[question.title] > 1:
            question.title += f" ({question.name})"


def _prose(cell: Cell) -> str:
    is_prose = cell.kind == "markdown" and not cell.is_solution
    return re.sub(r"```.*?```|<!--.*?-->", "", cell.source, flags=re.S) if is_prose else ""


def _plain(heading: str) -> str:
    text = re.sub(r"<[^>]*>|[*`]|\(\s*[\d.]+ *(?:points?|pts?)\.?\)", "", heading)
    return " ".join(text.split()).strip(" .:#")
