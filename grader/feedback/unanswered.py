"""Explains a task that there is nothing to run for."""

import re
from difflib import get_close_matches

from msgspec.structs import replace

from grader.course.topic import Task, Topic
from grader.feedback import behaviour
from grader.files import printable
from grader.judge.suite import TrialOutcomes
from grader.records import PartResult, PartStatus, Place
from grader.sandbox.parent.program import Program
from grader.sandbox.protocol.messages import Undefined


def unanswered(
    topic: Topic, task: Task, feedback: str, status: PartStatus = "not_attempted", place: Place | None = None
) -> PartResult:
    return PartResult.of(topic.part(task), status, feedback=feedback, place=place)


def untouched(topic: Topic, task: Task, program: Program) -> PartResult | None:
    """The result of a task whose last definition is still the stub."""
    binding = [each for each in program.statements if task.name in each.binds or task.name in each.alters]
    if not binding or not binding[-1].is_stub or any(other.has_star_import for other in program.statements):
        return None
    place = program.source.place(binding[-1].line)
    if any(not (statement.is_stub or statement.is_import) for statement in binding):
        feedback = f"{task.name} is defined more than once, and the last definition, which counts, is empty."
        return unanswered(topic, task, feedback, place=place)
    return unanswered(topic, task, _in_prose(task, program), place=place)


def undefined(
    topic: Topic, task: Task, program: Program, by_trial: TrialOutcomes, causes: dict[str, tuple[str, int]]
) -> PartResult | None:
    """The result of a task whose name the loaded code does not have."""
    if not (_is_undefined(task, by_trial) if by_trial else _is_never_set(task, program)):
        return None
    # What the child says of it is not used: it may have seen scored inputs by now.
    if cause := causes.get(task.name):
        feedback = f"{task.name} could not be defined. {printable(cause[0], 300)}"
        place = program.source.place(cause[1])
        result = unanswered(topic, task, feedback, "failed", place)
        return replace(result, behaviour=behaviour.of_error(cause[0], place))
    others = {name: line for name, line in program.defined.items() if not topic.task(name)}
    by_lower_case = {name.lower(): name for name in others}
    if near := get_close_matches(task.name.lower(), by_lower_case, n=1, cutoff=0.75):
        name = by_lower_case[near[0]]
        feedback = f"{task.name} is not defined, but {name} is. Is the name misspelt?"
        return unanswered(topic, task, feedback, "failed", program.source.place(others[name]))
    return unanswered(
        topic, task, _in_prose(task, program) or f"{task.name} is not defined at the top level."
    )


def _is_undefined(task: Task, by_trial: TrialOutcomes) -> bool:
    outcomes = [outcome for outcome in by_trial.values() if outcome]
    first = next((outcome.calls[0] for outcome in outcomes if outcome.calls), None)
    reply = first.reply if first and first.request.target == task.name else None
    return isinstance(reply, Undefined) and not any(outcome.grader_error for outcome in outcomes)


def _is_never_set(task: Task, program: Program) -> bool:
    """By the text alone, for a handout's task that has no example to run."""
    setters = [
        each for each in program.statements if task.name in each.binds | each.alters or each.has_star_import
    ]
    return not setters or bool(setters[-1].error)


def _in_prose(task: Task, program: Program) -> str:
    typed = re.compile(rf"^[ \t]*+(?:def|class)[ \t]++{task.name}\b|^{task.name}[ \t]*+=", re.MULTILINE)
    number = next((number for number, text in program.source.prose if typed.search(text)), None)
    return f"Your answer is in cell {number}, which is not a code cell, so it never runs." if number else ""
