"""The faults of a topic's `rubric.toml`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from grader.authoring.findings import Finding
from grader.course.folder import Course
from grader.course.rubric import RUBRIC_FILE, Rubric, read_entries, rubric_path, table_of
from grader.errors import CourseError, did_you_mean
from grader.quiz.bank import topic_questions
from grader.records import format_points
from grader.report.safe_html import markdown_html

# What TOML makes of \beta, \frac, \rho, \theta and \nu between double quotes.
_ESCAPED = re.compile(r"[\x08\f\r\t][a-z]|\n(?:u|e|eq|abla|ot)\b")


def review_rubrics(course: Course, topic_id: str) -> Iterator[Finding]:
    path = rubric_path(course, topic_id)
    if not path.is_file():
        return
    try:
        entries = read_entries(path)
        parts = [
            *course.topic(topic_id).parts,
            *(source.part() for source in topic_questions(course, topic_id)),
        ]
    except CourseError as error:
        yield Finding("problem", str(error))
        return
    worth = {table_of(part): part.max_score for part in parts if part.needs_a_person}
    for table, entry in entries.items():
        name = ".".join(table)
        where = f"[{name}] in {RUBRIC_FILE}"
        if table in worth:
            yield from (
                Finding(kind, f"{where} {text}") for kind, text in _faults(entry.rubric, worth[table])
            )
            if "bad-formula" in markdown_html(entry.answer):
                yield Finding("advice", f"{where} has a malformed formula in its answer.")
        elif table in map(table_of, parts):
            remedy = "Make it an Essay" if table[1:] else "Give it manual or marked_points"
            yield Finding(
                "problem", f"{where} is for a question that no person marks. {remedy}, or remove the table."
            )
        else:
            names = [".".join(each) for each in worth]
            remedy = (
                did_you_mean(name, names) or f" People mark: {', '.join(names) or 'nothing in this topic'}."
            )
            yield Finding("problem", f"{where} names no question.{remedy}")


def _faults(rubric: Rubric, worth: Fraction) -> Iterator[tuple[Literal["problem", "advice"], str]]:
    texts = [item.text.casefold() for item in rubric.items]
    for item in rubric.items:
        if texts.count(item.text.casefold()) > 1:
            yield "problem", f"has “{item.text}” twice. Reword or remove one."
            break
    for item in rubric.items:
        if abs(item.points) > worth:
            yield "advice", f"gives “{item.text}” more than the question's {format_points(worth)} points."
        if _ESCAPED.search(item.text):
            yield (
                "problem",
                f"has a backslash that was read as an escape, in {item.text!r}. Use 'single quotes'.",
            )
    best = rubric.score((item for item in rubric.items if item.points > 0), worth)
    if rubric.items and best < worth:
        yield (
            "problem",
            f"gives at most {format_points(best)} of {format_points(worth)} points. "
            'Add an item, or count down from all of them with start = "full".',
        )
    if rubric.from_full and rubric.items and all(item.points >= 0 for item in rubric.items) and worth:
        yield (
            "problem",
            'starts from full points, and no item deducts. Write -1 to deduct, or start = "zero".',
        )
