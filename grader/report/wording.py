"""The sentences that the HTML report and the terminal share. Names of code stand in `backticks`."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from fractions import Fraction
from typing import TYPE_CHECKING

from grader.records import Example, Note, PartResult, Place, Result, format_points

if TYPE_CHECKING:
    from grader.gradebook.standing import Standing

VERDICTS = {
    "passed": "Passed",
    "partial": "Partly right",
    "failed": "Failed",
    "not_attempted": "Not attempted",
    "not_checked": "Not checked",
    "unclear": "Answer unclear",
    "unmarked": "Not marked yet",
    "withheld": "Not counted yet",
    "not_run": "Not run",
    "grader_error": "Could not be checked",
}
STATES = {
    "graded": "Graded",
    "missing": "No work found",
    "unreadable": "Unreadable",
    "grader_error": "Grader error",
    "excused": "Excused",
    "waiting": "Waiting",
    "unmarked": "Awaiting marking",
}
NOT_CHECKED = "No public example decides this task, so your answer may be right or wrong. Grading checks it."
STATE_ADVICE = {
    "missing": "There is no score, which is not the same as a zero. If you did hand in work, tell the staff.",
    "unreadable": "Your work could not be read, so it has no score yet. Hand in a file that opens, "
    "or ask the staff.",
    "grader_error": "The grader failed, and that is not your fault. There is no score until the staff "
    "have put it right.",
    "excused": "You are excused from this assignment. It does not count towards your total.",
    "waiting": "Your work is stored, and has not been graded yet.",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def is_self_check(result: Result) -> bool:
    """Whether only a handout's public examples were run, which earn no points."""
    return bool(result.unchecked) and not result.max_score


def tally(result: Result) -> str:
    parts = []
    if checked := [task for task in result.tasks if not task.needs_a_person]:
        noun = "question" if all(task.in_notebook for task in checked) and not result.questions else "task"
        passed = sum(task.status == "passed" for task in checked)
        by = " on the public examples" if is_self_check(result) else ""
        apart = sum(task.status == "not_checked" for task in checked)
        if decided := len(checked) - apart:
            parts.append(f"{passed} of {count(decided, noun)} passed{by}")
        if apart:
            parts.append(f"{count(apart, f'other {noun}' if decided else noun)} not checked")
    if result.questions:
        right = sum(question.status == "passed" for question in result.questions)
        parts.append(f"{right} of {count(len(result.questions), 'question')} right")
    if written := sum(task.needs_a_person for task in result.tasks):
        waiting = sum(task.status == "unmarked" for task in result.tasks)
        if waiting:
            parts.append(f"{count(waiting, 'written answer')} to be marked")
        else:
            parts.append(count(written, "written answer"))
    return ", ".join(parts)


def points(amount: Fraction) -> str:
    return f"{format_points(amount)} point{'s' * (format_points(amount) != '1')}"


def so_far(standing: "Standing") -> str:
    decided = standing.max_score - standing.unmarked_points
    return f"{format_points(standing.earned or Fraction(0))} of {points(decided)} so far"


def awaiting(standing: "Standing") -> str:
    verb = "awaits" if standing.unmarked_points == 1 else "await"
    return (
        f"There is no grade yet: {points(standing.unmarked_points)} {verb} marking. "
        f"You have {so_far(standing)}."
    )


def unchecked(result: Result) -> str:
    return (
        f"{points(result.unchecked)} could not be checked here. Grading uses hidden checks, "
        "so passing the public examples does not promise full marks."
    )


def place(where: Place) -> str:
    """Jupyter shows no number for a cell, and the one beside it counts runs."""
    return f"{where} (counting text cells too)" if where.cell else str(where)


def follow_through(task: PartResult) -> str:
    if task.in_notebook:
        earlier = listed([f"“{title}”" for title in task.follow_through])
        replaced = (
            f"This builds on {earlier}, so it was checked with the right answer there in place of yours."
        )
        itself = "this question"
    else:
        # A helper may itself be right, and fail only through one of its own.
        helpers = listed([f"`{name}`" for name in task.follow_through])
        version = "a correct version" if len(task.follow_through) == 1 else "correct versions"
        replaced = (
            f"An earlier task failed, so this one was checked with {version} of {helpers} in place of yours."
        )
        itself = f"`{task.name}`"
    if task.status == "passed":
        return f"{replaced} Your own code here is right, and one mistake costs points only once."
    return f"{replaced} What still fails is in {itself} itself."


def needs_explaining(part: PartResult) -> bool:
    """Whether there is more to say than the verdict."""
    if part.status == "not_attempted":
        return part.feedback.rstrip(".") not in ("", VERDICTS[part.status])
    return part.status not in ("passed", "not_checked") and not part.needs_a_person


def own_place(part: PartResult) -> Place | None:
    """Beside the lines of a cause, the task's own place is worth showing only if the code stopped there."""
    is_a_stop = part.example and part.example.place == part.place
    return part.place if not part.cause or (is_a_stop and part.place not in part.cause.places) else None


def expected_heading(example: Example) -> str:
    return "Expected" if example.unique else "One right answer"


def breadth(example: Example) -> str:
    """`wide` if got and expected cannot stand side by side on a phone; `table` if they cannot anywhere."""
    answers = (example.got, example.expected)
    if any(len(line) > 38 for answer in answers if "\n" in answer for line in answer.splitlines()):
        return "table"
    return "wide" if any(len(line) > 16 for answer in answers for line in answer.splitlines()) else ""


def without_command(note: str) -> str:
    """A note to staff may end "Do it with: grader ...". A page that has forms for that leaves it out."""
    return re.sub(r"(?<=\.) [A-Z][a-z ]+: grader [A-Za-z -]+$", "", note)


def merged(notes: Iterable[Note]) -> list[tuple[Note, list[Place]]]:
    """Each distinct note once, with all its places: a notebook may have the same repair on fifty lines."""
    found: dict[tuple[str, str], tuple[Note, list[Place]]] = {}
    for note in notes:
        _, places = found.setdefault((note.kind, note.text), (note, []))
        places += [note.place] if note.place else []
    return list(found.values())


def moment(time: datetime, zone: tzinfo | None) -> str:
    try:
        local = time.astimezone(zone) if zone else time
    except OverflowError:  # The last day of the year 9999 does not exist in every zone.
        local = time
    return f"{local.day} {local:%b %Y, %H:%M %Z}".strip()


def adjustments(standing: "Standing") -> list[tuple[str, str]]:
    """How the checks' score became the grade, as lines of a sum; empty when they are the same."""
    score = standing.earned
    if score is None:
        return []
    raw = standing.raw_score
    lines = [] if raw is None else [("From the checks", format_points(raw))]
    if standing.overridden:
        return [*lines, ("Set by the staff", format_points(score))]
    if standing.part_scores:
        what = "changes" if standing.checked_max is None else "marks"
        lines.append((f"With the staff's {what}", format_points(score + standing.penalty)))
    if standing.penalty:
        late = f"{count(standing.days_late, 'day')} late" if standing.days_late else "After closing"
        if standing.slip_days:
            late += f", less {count(standing.slip_days, 'slip day')}"
        lines.append(
            (f"{late}: {format_points(standing.late_percent)}% off", f"−{format_points(standing.penalty)}")
        )
    total = "So far" if standing.unmarked else "Your grade" if standing.is_grade else "This attempt"
    return [*lines, (total, format_points(score))] if standing.part_scores or standing.penalty else []


def timing(standing: "Standing") -> list[str]:
    """Short facts about when the work came, and whether its grade is final."""
    zone = standing.deadline.tzinfo if standing.deadline else None
    facts = []
    if standing.attempts > 1:
        facts.append(f"Attempt {standing.attempt_number} of {standing.attempts}")
    if standing.submitted_at:
        facts.append(f"Handed in {moment(standing.submitted_at, zone)}")
    elif standing.marked_late:
        facts.append("Marked late")
    if standing.deadline:
        facts.append(f"Due {moment(standing.deadline, zone)}" + " (extended)" * standing.extended)
    if standing.slip_days and standing.is_grade:
        facts.append(f"{count(standing.slip_days, 'slip day')} used")
    if standing.held:
        facts.append("This grade is provisional: the staff have something to decide")
    return facts
