"""Tells the author what was imported, and what needs them."""

from collections.abc import Iterator
from pathlib import Path

from grader.course.rubric import RUBRIC_FILE
from grader.files import printable
from grader.importing.moving import Imported
from grader.importing.rubrics import rubric_text


def summary(folder: Path, imported: list[Imported]) -> Iterator[str]:
    if lacking := sorted({library for each in imported for library in each.libraries}):
        yield (
            f"This machine lacks {', '.join(lacking)}, without which the notebook cannot be run or graded.\n"
            "Install that beside the grader, then run `grader verify --store-downloads`.\n"
        )
    for each in imported:
        yield from (printable(line, 600) for line in _topic(folder, each))
    if any(question.set_aside for each in imported for question in each.draft.questions):
        yield (
            "\nA person marks each question listed above until you mend it. Correct its check in checks.py, or its "
            "solution,\nthen delete the line `manual: true` from its BEGIN QUESTION cell and run `grader verify`."
        )
    first = imported[0].draft
    name = first.assignment or first.topic
    yield f"\nNext, in {folder.resolve()}:\n  grader verify\n  grader release {name}\n  grader grade {name} SUBMISSIONS"


def _topic(folder: Path, imported: Imported) -> Iterator[str]:
    draft = imported.draft
    questions = draft.questions
    cases = sum(len(question.cases) for question in questions)
    manual = sum(question.is_manual for question in questions)
    points = float(sum(question.points for question in questions))
    yield f"Imported {draft.source} as {folder / 'reference' / draft.topic}"
    yield (
        f"  Questions: {len(questions) - manual} checked, {manual} for a person. Points: {points:g}. "
        f"Test cases converted: {cases - imported.unconverted} of {cases}. Files for students: {len(draft.files)}."
    )
    if not draft.has_solution:
        yield "  It has no solution, so the checks were not tried. With --solution FILLED.ipynb they would be."
    elif imported.is_tried:
        passes = (
            "the checks of the other questions"
            if any(each.set_aside for each in questions)
            else "every check"
        )
        yield f"  The solution passes {passes}."
    elif manual < len(questions):
        yield "  The solution was not tried on its checks, as it needs what is missing."
    if rubric_text(draft):
        yield f"  Its mark schemes are in {RUBRIC_FILE}. Check the items that were made of them."
    yield from (f"  Stored {url} as {name}" for url, name in draft.downloads.items())
    yield from (f"  Could not store {url}: {remedy}" for url, remedy in imported.downloads.items())
    yield from (f"  {note}" for note in draft.notes)
    for question in questions:
        yield from (f"  {question.name} goes to a person: {reason}" for reason in question.set_aside)
