"""What Run, Check and Hint answer: HTML for the page, and the lines to mark in the editor."""

import logging
from collections.abc import Callable, Iterable, Iterator

from flask import abort
from msgspec.structs import replace

from grader.gradebook.standing import shown_to_student
from grader.practice.checker import exit_code, tried_first
from grader.practice.hints import cause_with_edit, task_in_need
from grader.practice.terminal import no_more_hints
from grader.records import Place, Result, Submission
from grader.report import wording
from grader.report.answer import figures_html
from grader.report.templates import render
from grader.web.context import edition, site
from grader.web.exercises import Exercise
from grader.web.open_practice import own_progress
from grader.web.practice_judges import tasks_to_search
from grader.workflow.upload_rules import Files

Reply = dict[str, object]

log = logging.getLogger(__name__)


def run(exercise: Exercise, files: Files, _: str) -> Reply:
    outputs = _judged(exercise, Submission(student=exercise.student, files=files, only_runs=True)).outputs
    cells = {
        cell: _html("output", output=each, figures=figures_html(each.figures))
        for each in outputs
        if (cell := exercise.sheet.cell_id(each.cell))
    }
    errors = [each for each in outputs if each.error]
    if errors:
        summary = (
            f"{wording.count(len(errors), 'error')}. {'The first is ' * bool(errors[1:])}{errors[0].error}"
        )
    else:
        summary = "It ran to the end." if outputs else "It ran to the end, and printed nothing."
    return {
        "summary": summary,
        "panel": _html("run", exercise=exercise, outputs=outputs, errors=errors, cells=cells),
        "outputs": cells if exercise.sheet.topic.is_notebook else {},
        "marks": _marks(exercise, ((each.place, each.error) for each in errors)),
    }


def check(exercise: Exercise, files: Files, _: str) -> Reply:
    """Names the task whose line is worth a search. The page asks for that next, so the verdict never waits for it."""
    result = _checked(exercise, files)
    to_search = next(iter(tasks_to_search(result)), None)
    return _feedback(exercise, result) | {"search": to_search}


def search(exercise: Exercise, files: Files, task: str) -> Reply:
    return _feedback(exercise, _explained(exercise, files, task))


def hint(exercise: Exercise, files: Files, name: str) -> Reply:
    """For the task that is named, or else the first that needs one. After the author's comes a change that mends it."""
    topic = exercise.sheet.topic
    task = topic.task(name)
    if task is None:
        result = _checked(exercise, files)
        if result.status != "graded":
            return _feedback(exercise, result)
        _, task = task_in_need(edition().course, result) or (None, None)
    if task is None:
        return {"summary": "Every task passes, so you need no hint.", "hints": ""}
    requests, cause = own_progress().take_hint((topic.id, task.name)), None
    if requests > len(task.hints) and not exercise.checks.are_public:
        cause = cause_with_edit(_explained(exercise, files, task.name))
    return {
        "summary": f"Hints for {task.title or task.name} are below.",
        "hints": _html(
            "hints", topic=topic, task=task, requests=requests, cause=cause, no_more_hints=no_more_hints
        ),
    }


ACTIONS: dict[str, Callable[[Exercise, Files, str], Reply]] = {
    "run": run,
    "check": check,
    "search": search,
    "hint": hint,
}


def _checked(exercise: Exercise, files: Files) -> Result:
    result = _judged(exercise, Submission(student=exercise.student, files=files))
    own_progress().record_check(result)
    return result


def _judged(exercise: Exercise, submission: Submission) -> Result:
    result = site().practice.judge(exercise.checks, submission)
    if result.status == "grader_error":
        log.error("Practice on %s: %s", exercise.checks.topic, result.problem)
        if not result.parts:
            abort(503, "The server is too busy to finish your code, or has a fault. Try again soon.")
    return result


def _explained(exercise: Exercise, files: Files, task: str) -> Result:
    submission = Submission(student=exercise.student, files=files)
    return site().practice.explained(exercise.checks, submission, task)


def _feedback(exercise: Exercise, result: Result) -> Reply:
    result = tried_first(shown_to_student(result, reveal=False))
    result = replace(result, parts=[part for part in result.parts if not part.needs_a_person])
    summary = wording.tally(result) if result.status == "graded" else result.problem or "It was not checked."
    return {
        "summary": summary,
        "panel": _html("check", exercise=exercise, result=result),
        "marks": _marks(exercise, _faults(result))
        + _marks(exercise, ((note.place, note.text) for note in result.notes), "warning"),
        "passed": exit_code(result) == 0,
    }


def _faults(result: Result) -> Iterator[tuple[Place | None, str]]:
    """A task's own place is often just its first line, so that is marked only where the code stopped there."""
    stops = {note.place: note.text for note in result.notes if note.place}
    for part in result.tasks:
        if part.status == "failed" and part.place and part.place in stops:
            yield part.place, stops[part.place]
        if part.cause:
            yield from ((place, part.cause.text) for place in part.cause.places)
        if part.example and part.example.place:
            yield part.example.place, part.example.explanation or part.example.got


def _marks(
    exercise: Exercise, faults: Iterable[tuple[Place | None, str]], kind: str = "error"
) -> list[dict[str, object]]:
    return [
        {"cell": exercise.sheet.cell_id(place.cell), "line": place.line, "text": text, "type": kind}
        for place, text in faults
        if place
    ]


def _html(part: str, **values: object) -> str:
    return render(edition().course.root, f"web/exercise_{part}.html", **values)
