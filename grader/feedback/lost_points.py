"""Tells staff of each incident that cost points, such as a limit or a missing library, and of no other."""

import ast
from collections.abc import Iterator

from grader.course.topic import Task
from grader.judge.suite import TrialOutcomes
from grader.records import Note
from grader.sandbox.parent.incidents import Incident, missing_name
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Observed
from grader.sandbox.protocol.messages import IN_A_MODULE, Raised, Undefined
from grader.submission.selection import reached_by
from grader.submission.statements import Statement

MAX_NOTES = 6  # For one task.
_CHANGING_METHODS = {
    "add", "append", "extend", "fit", "fit_predict", "fit_transform", "insert", "partial_fit", "pop", "remove",
    "sort", "update",
}  # fmt: skip


def staff_notes(task: Task, by_trial: TrialOutcomes, program: Program, observed: Observed) -> list[Note]:
    """For a task that has just lost points."""
    found = list(_in_loading(task, by_trial, program, observed)) if observed.load_incidents else []
    # A check may have asked for the error, as with a file that is absent on purpose.
    was_cut_short = any(outcome and (outcome.raised or outcome.stopped) for outcome in by_trial.values())
    found += [
        incident
        for incident in observed.incidents
        if was_cut_short or incident.kind in ("refused", "missing_download")
    ]
    return [
        Note(kind, text, part=program.topic.part(task).id)
        for kind, text in dict.fromkeys(found)
        if kind != "machine"
    ][:MAX_NOTES]


def _in_loading(
    task: Task, by_trial: TrialOutcomes, program: Program, observed: Observed
) -> Iterator[Incident]:
    statements = program.statements[: program.spans[task.name].end] if program.spans else program.statements
    failed = {
        step for step, _ in (*observed.failures, *program.stops) if IN_A_MODULE < step < len(statements)
    }
    lost = {step: _names_lost(statements, step, failed) for step in failed}
    outcomes = [outcome for outcome in by_trial.values() if outcome]
    # A check may read more names than its text shows.
    asked = [call.request.target for outcome in outcomes for call in outcome.calls]
    reached = reached_by(
        [*task.answer_names, *(name for name in asked if isinstance(name, str))], statements
    )[0]
    errors = [outcome.raised for outcome in outcomes if outcome.raised]
    errors += [
        error
        for step, error in observed.failures
        if lost.get(step, set()) & reached and not statements[step].is_import
    ]
    is_undefined = any(isinstance(call.reply, Undefined) for each in outcomes for call in each.calls[:1])
    lacks_a_name = any(
        error.builtin in ("NameError", "ImportError") or error.text.startswith("module ") for error in errors
    )

    effects = {step for step in failed if any(_would_prevent(statements[step], error) for error in errors)}
    wanted = reached_by(
        [*task.answer_names, *(name for at in effects for name in statements[at].reads)], statements
    )[0]
    all_errors = [*errors, *(error for step, error in observed.failures if step in effects)]
    modules = {name for statement in statements if statement.is_import for name in statement.binds}

    for step, incident in observed.load_incidents:
        if step < 0 or statements[step].has_star_import:  # The text does not show which names these lose.
            matters = lacks_a_name or (
                is_undefined and (step < 0 or not task.answer_names <= program.defined.keys())
            )
        else:
            names = lost.get(step, statements[step].binds)  # A `try` may have hidden the failure.
            if statements[step].is_import:  # The code that reads its name may never have run.
                names = {
                    name for name in names if any(f"name '{name}'" in error.text for error in all_errors)
                }
            changed = statements[step].looks_into - modules if _may_change(statements[step]) else set()
            matters = bool(names & wanted or changed & reached) or step in effects
        if matters:
            yield incident


def _may_change(statement: Statement) -> bool:
    """Whether it calls a method that changes its object, which a failure then leaves half changed."""
    keywords = (getattr(part, "arg", None) for part in ast.walk(statement.node)) if statement.node else ()
    return not statement.words.isdisjoint(_CHANGING_METHODS) or "inplace" in keywords


def _names_lost(statements: list[Statement], step: int, failed: set[int]) -> set[str]:
    """What a failed statement should have set, less what a later one set before anything had used it."""
    lost, unused = statements[step].binds | statements[step].alters, set(statements[step].binds)
    for later in range(step + 1, len(statements)):
        if not unused:
            break
        statement = statements[later]
        if statement.binds and not statement.is_definition:
            unused -= statement.reads
        if later not in failed:
            lost -= unused & statement.binds
            unused -= statement.binds
    return lost


def _would_prevent(statement: Statement, error: Raised) -> bool:
    """Whether a failed statement may have been there to write the file, or add the method, that was then missed."""
    if error.builtin == "FileNotFoundError":
        name = missing_name(error)
        return not statement.binds and any(
            text.endswith((name, ".zip", ".gz")) for _, text in statement.strings
        )
    return error.builtin == "AttributeError" and not statement.binds and not statement.strings
