"""Every student's report in one zip, named so that Canvas, Moodle or Brightspace hands each to its owner."""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from textwrap import indent
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec.structs import replace

from grader.files import printable, replacing
from grader.gradebook.ledger import Ledger
from grader.gradebook.marks import AppliedMark
from grader.gradebook.standing import Standing, shown_to_student, with_marks
from grader.intake.layouts import CANVAS_FEEDBACK_ENDINGS
from grader.records import PartResult, Result, format_points
from grader.report.marked_answers import marked_answers
from grader.report.student import render_report
from grader.report.terminal import plain_result
from grader.report.wording import awaiting

REPORT_NAME = "feedback.html"


def write_feedback(path: Path, ledger: Ledger, lms: str) -> tuple[int, list[str]]:
    """Returns how many reports it wrote, and the students with work whom the LMS cannot reach."""
    recipients = defaultdict(list)
    unreachable = []
    now = datetime.now(UTC)
    for standing in (ledger.shown_standing(student, now) for student in ledger.students()):
        attempt = ledger.counted(standing)
        if attempt is None or standing.status in ("waiting", "grader_error"):
            continue
        name = _entry_name(ledger.feedback_address(standing), lms)
        if name:
            recipients[name].append(standing)
        else:
            unreachable.append(standing.student)
    # A report would give the student a score that may still change.
    ready = {name: members for name, members in recipients.items() if not any(one.held for one in members)}
    with replacing(path) as partial, ZipFile(partial, "w", ZIP_DEFLATED) as archive:
        for name, members in ready.items():
            result = ledger.result(members[0])
            own = members[0] if len(members) == 1 else _in_common(members, result)
            if name.lower().endswith((".html", ".zip")):
                reveal = all(ledger.is_released_to(each.student, now) for each in members)
                answers = marked_answers(ledger, members[0])
                page = render_report(
                    ledger.course, ledger.assignment, result, standing=own, reveal=reveal, answers=answers
                )
                archive.writestr(name, page if name.endswith(".html") else _zipped(page))
            else:
                report = _plain_report(ledger.assignment.title, result, own, is_shared=len(members) > 1)
                archive.writestr(name, _in_kind(name, report))
    return len(ready), unreachable


def _in_common(members: list[Standing], result: Result) -> Standing:
    """A whole group reads the same file, so it has nobody's own penalty, override, mark or comments."""
    first = members[0]
    scores = {
        part.id: score
        for part in result.parts
        if part.needs_a_person and (score := first.part_scores.get(part.id)) is not None
        if all(each.part_scores.get(part.id) == score for each in members)
    }
    marks = {
        part: mark
        for part, mark in first.marks.items()
        if part in scores and all(each.marks.get(part) == mark for each in members)
    }
    # Marks that differ in their words alone still give the points.
    plain = {part: AppliedMark(points=score) for part, score in scores.items()}
    return replace(Standing.of(with_marks(result, scores)), part_scores=scores, marks=plain | marks)


def _entry_name(address: str, lms: str) -> str | None:
    source, _, place = address.partition(":")
    if source != lms:
        return None
    if lms == "moodle":
        author, _, number = place.rpartition("_")
        # Moodle splits the name at `_`, and skips one that starts like a hidden file's.
        author = author.replace("_", " ").lstrip(".~") or "Participant"
        return f"{author}_{number}_assignsubmission_file_/{REPORT_NAME}"
    if lms == "brightspace":
        return f"{place}/{REPORT_NAME}"
    if not place.lower().endswith(CANVAS_FEEDBACK_ENDINGS):
        return None
    # Canvas skips a file whose name starts with "link", which it takes for a submitted link.
    return re.sub(r"_(?=link[^_]*$)", "_re-", place)


def _zipped(page: str) -> bytes:
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        archive.writestr(REPORT_NAME, page)
    return content.getvalue()


def _in_kind(name: str, report: str) -> str:
    """Canvas shows feedback under the name of the student's upload, so it must open as that kind of file."""
    if name.lower().endswith(".py"):
        return "".join(f"# {line}".rstrip() + "\n" for line in report.splitlines())
    if name.lower().endswith(".txt"):
        return report
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", report))])
    block = f"{fence}text\n{report}{fence}\n"
    if name.lower().endswith(".md"):
        return block
    cell = {"cell_type": "markdown", "metadata": {}, "source": block}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}, indent=1)


def _plain_report(title: str, result: Result, standing: Standing, *, is_shared: bool) -> str:
    paragraphs = [
        f"Feedback on {title}. This file is not your work, although it has the same name.",
        *(printable(line, 20_000) for line in (() if is_shared else _staff_lines(standing, result))),
        *(
            printable(_mark_text(part, mark), 20_000)
            for part in result.parts
            if (mark := standing.marks.get(part.id))
        ),
        plain_result(shown_to_student(with_marks(result, standing.part_scores), reveal=False)),
    ]
    return "\n\n".join(paragraphs)


def _mark_text(part: PartResult, mark: AppliedMark) -> str:
    replaced = ", but the staff have set other points" if mark.overridden else ""
    lines = [
        f"{part.title}: marked {format_points(mark.points)} of {format_points(part.max_score)}{replaced}."
    ]
    lines += ["Your answer:", indent(part.answer, "    ")] if part.answer else []
    steps = [(item.points, item.text) for item in mark.items]
    steps += [(mark.adjustment, "The marker's adjustment")] if mark.adjustment else []
    lines += [f"{'+' * (points > 0)}{format_points(points)}  {text}" for points, text in steps]
    return "\n".join(lines + [f"Comment: {mark.comment}"] * bool(mark.comment))


def _staff_lines(standing: Standing, result: Result) -> list[str]:
    """What policy and staff made of the checks' score."""
    lines = ["You are excused from this assignment."] if standing.status == "excused" else []
    if standing.score is not None:
        grade = f"Your grade is {format_points(standing.score)} of {format_points(standing.max_score)}"
        if standing.overridden:
            grade += ", set by staff"
        elif standing.penalty:
            grade += f", after {format_points(standing.penalty)} off for lateness"
        lines.append(f"{grade}.")
    elif standing.unmarked:
        lines.append(awaiting(standing))
    titles = {part.id: part.title for part in result.parts if part.in_notebook}
    lines += [
        f"Staff gave {titles.get(part, part)} {format_points(score)}."
        for part, score in standing.part_scores.items()
        if standing.is_overridden(part)
    ]
    lines += [f"Comment: {comment}" for comment in standing.comments]
    return lines + [
        f"Comment on {titles.get(part, part)}: {text}"
        for part, texts in standing.part_comments.items()
        for text in texts
    ]
