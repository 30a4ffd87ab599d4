"""A result as Gradescope's `results.json`. What is for staff alone goes to the hidden output instead."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from grader.files import printable
from grader.gradebook.standing import Standing
from grader.records import PartResult, Result, for_student, format_points
from grader.report import wording
from grader.report.terminal import plain_result

NOT_FINAL = (
    "NOT FINAL. This work needs more memory than the autograder has, though perhaps no more than the course "
    "allows. Make it use less, or ask the course staff to give the autograder more and grade it again."
)


def results_json(
    result: Result, standing: Standing, *, accepts_late_work: bool, is_final: bool = True
) -> dict[str, Any]:
    result = for_student(result)
    # Gradescope allows endless attempts, and right or wrong would give a key away by elimination.
    quiz_visibility = "after_published" if accepts_late_work else "after_due_date"
    has_parts = result.status in ("graded", "grader_error")
    return {
        # Gradescope has no way to say "no score", so the words and `extra_data` tell this 0 from an earned one.
        # Written answers are questions of their own there, and the autograder's points leave them out.
        "score": _number(standing.earned or Fraction(0)),
        "output": "\n\n".join(
            [*([] if is_final else [NOT_FINAL]), *_summary(result, standing, quiz_visibility)]
        ),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": standing.status if is_final else "not_final", "sandbox": result.sandbox},
        "tests": [
            _test(result, part, quiz_visibility)
            for part in result.parts
            if has_parts and not part.needs_a_person
        ],
    }


def staff_lines(result: Result) -> Iterator[str]:
    if result.problem:
        yield f"{wording.STATES[result.status]}: {result.problem}"
    yield from (f"{note.kind}: {note.text}" for note in result.notes if note.staff_only)
    for part in result.parts:
        for check in part.checks:
            if case := check.evidence:
                yield f"{part.name}: {check.title}"
                facts = {
                    "call": case.call,
                    "got": case.got,
                    "expected": case.expected,
                    "so": case.explanation,
                }
                yield from (f"  {label}: {text}" for label, text in facts.items() if text)
        if part.key and part.status != "passed":
            yield f"{part.name}: answered {part.answer!r}; the key is {part.key}"


def _summary(result: Result, standing: Standing, quiz_visibility: str) -> Iterator[str]:
    if result.status != "graded":
        yield f"NOT GRADED. {wording.STATE_ADVICE[result.status]} This 0 is not a grade."
        if result.status != "grader_error":  # Why the grader failed may quote the course's own code.
            yield result.problem
    yield from (f"{topic} was graded from {name}." for topic, name in result.files.items())
    yield from (printable(f"{note.place}: {note.text}" if note.place else note.text) for note in result.notes)
    if written := [part.title for part in result.parts if part.needs_a_person]:
        yield f"These await marking by a person, so they are not in this score: {'; '.join(written)}."
    if standing.late_percent:
        yield f"{wording.count(standing.days_late, 'day')} late: {format_points(standing.late_percent)}% off."
    if result.questions:
        when = "after the due date" if quiz_visibility == "after_due_date" else "once grades are published"
        yield f"The quiz's marks, and so the total, are shown {when}."


def _test(result: Result, part: PartResult, quiz_visibility: str) -> dict[str, Any]:
    alone = replace(
        result, status="graded", score=part.score, max_score=part.max_score, parts=[part], notes=[]
    )
    return {
        "name": f"Quiz: {part.title.lower()}" if part.in_quiz else f"{part.topic}: {part.title}",
        "score": _number(part.score),
        "max_score": _number(part.max_score),
        "status": "passed" if part.status == "passed" else "failed",
        "output": plain_result(alone).strip(),
        "output_format": "text",
        "visibility": quiz_visibility if part.in_quiz else "visible",
    }


def _number(points: Fraction) -> float:
    return float(round(points, 4))
