"""Turns a failed outcome into a call, what it gave, what it should have given, and why."""

import dataclasses
import re
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.charts import Chart, Layer
from grader.feedback.calls import is_pasteable, script
from grader.feedback.demands import only_answer
from grader.feedback.error_words import meaning_of
from grader.feedback.patterns import impossible_probability, pattern
from grader.feedback.scenarios import PRINTED, VARIED
from grader.files import printable
from grader.judge.compare import WRONG_VALUES, Difference, Tolerance, difference, numbers_of
from grader.judge.conversation import Call
from grader.judge.formatting import as_answer, as_code
from grader.judge.outcome import LACKS_PROPERTY, Outcome
from grader.judge.suite import Suite
from grader.judge.trial import Trial
from grader.records import Example
from grader.sandbox.protocol.messages import Raised, Returned

MIN_CHARTED, MAX_CHARTED = 8, 300
SHORT_CALL = 700  # Characters.


def describe(trial: Trial, outcome: Outcome) -> Example:
    """Without the student's line, so that all who share the outcome share this."""
    if "example" not in outcome.remembered:
        outcome.remembered["example"] = _describe(trial, outcome)
    example: Example = outcome.remembered["example"]
    return example


def is_short(trial: Trial, outcome: Outcome) -> bool:
    """Whether its example can be pasted, and read too."""
    try:
        call = describe(trial, outcome).call
    except Exception:  # The points are settled by now, however strange the answer is.
        return False
    return len(call) <= SHORT_CALL and is_pasteable(call)


def illustrate(suite: Suite, failures: list[tuple[Trial, Outcome]]) -> Example:
    """The first of some open failures of one check, with a chart and with what they all have in common."""
    trial, outcome = failures[0]
    key = ("illustration", *(other for _, other in failures[1:]))
    if key not in outcome.remembered:
        example = describe(trial, outcome)
        # Only a unique answer has a pattern, and a sampler's hundreds of results are slow to decode.
        seeks_pattern = example.unique and not (outcome.raised or outcome.stopped)
        unshown = [failure for failure in failures if not failure[1].shown]
        pairs = [culprit(*failure) for failure in (unshown if seeks_pattern else unshown[:1])]
        answered = [
            (mine, right) for mine, right in pairs if mine and right and isinstance(mine.reply, Returned)
        ]
        if seeks_pattern and answered and answered[0][0] is pairs[0][0]:
            example = _with_pattern(example, trial, answered)
        if not is_pasteable(example.call):
            example = replace(example, call="", got="", expected="")
        explanation = example.explanation
        if changes := _changes(trial, outcome):
            explanation = f"{explanation.replace(LACKS_PROPERTY, '')} {changes}".strip()
        chart = _chart(suite, *pairs[0]) if pairs else None
        outcome.remembered[key] = replace(example, explanation=explanation, chart=chart)
    illustrated: Example = outcome.remembered[key]
    return illustrated


def _with_pattern(example: Example, trial: Trial, calls: list[tuple[Call, Call]]) -> Example:
    answers = [(mine.value(), right.value()) for mine, right in calls]
    task, explanation = trial.topic.task(trial.case.task), example.explanation
    if found := pattern(answers, _part_names(trial, answers[0][1])):
        text = found.text
    else:
        described = f"{task.name} {re.split(r'[.:;]', task.doc)[0]}" if task else ""
        text = impossible_probability(answers[0][0], [right for _, right in answers], described)
    if text and text.split(":")[0] not in explanation:
        is_vague = WRONG_VALUES in explanation
        explanation = explanation.replace(WRONG_VALUES, text) if is_vague else f"{explanation} {text}"
    return replace(example, explanation=explanation, gives_cause=bool(found and found.gives_cause))


def _part_names(trial: Trial, answer: Any) -> list[str]:
    """What the task's text calls the parts of a tuple, as in "return (slope, intercept)"."""
    task = trial.topic.task(trial.case.task)
    if not (task and isinstance(answer, tuple)):
        return []
    # Other sentences may be about a tuple among the arguments.
    first, *others = re.split(r"(?<=\.)\s", task.doc.partition(">>>")[0])
    about = " ".join([first, *(each for each in others if "return" in each.lower())])
    lists = re.findall(r"(?<!\w)\(([A-Za-z][\w -]*(?:,\s+[A-Za-z][\w -]*)+)\)", about)
    fitting = {names for text in lists if len(names := tuple(re.split(r",\s+", text))) == len(answer)}
    return list(fitting.pop()) if len(fitting) == 1 else []


def form_problem(trial: Trial, outcome: Outcome) -> str:
    """For a check that could not even use the answer: how its form differs, without any value."""
    mine, right = culprit(trial, outcome)
    found = mine and right and difference(mine.value(), right.value(), Tolerance(np.inf, np.inf))
    return found.summary if found and found.summary != WRONG_VALUES else outcome.problem


def culprit(trial: Trial, outcome: Outcome) -> tuple[Call | None, Call | None]:
    """The last call that the reference answers differently, and the reference's."""
    pairs: list[tuple[Call, Call | None]] = []
    for at, call in enumerate(outcome.calls):
        theirs = trial.baseline.calls[at : at + 1]
        pairs.append((call, theirs[0] if theirs and theirs[0].sent == call.sent else None))
    if not pairs:
        return None, None
    for mine, right in reversed(pairs):
        if right is None or outcome.raised or outcome.stopped or type(mine.reply) is not type(right.reply):
            return mine, right
        if difference(mine.value(), right.value(), Tolerance()):
            return mine, right
    return pairs[-1]


def _describe(trial: Trial, outcome: Outcome) -> Example:
    mine, right = culprit(trial, outcome)
    printed = printable("".join(getattr(call.reply, "printed", "") for call in outcome.calls[-3:]), 600)
    words, gives_cause = meaning_of(outcome.raised) if outcome.raised else ("", False)
    explanation = _explanation(trial, outcome, mine, right, printed)
    told = Example(
        call="",
        got="",
        expected="",
        explanation=f"{explanation.rstrip('. ')}. {words}" if words else explanation,
        gives_cause=gives_cause,
    )
    if outcome.shown:
        call, got, expected = outcome.shown
        got = got or (_answer(mine) if mine else "")
        return replace(told, call=call, got=got, expected=expected, printed=printed)
    if outcome.stopped and trial.case.check == VARIED:  # It has only one answer, so that is where it stopped.
        asked = trial.baseline.calls
        return replace(told, call=script(asked), expected=_answer(asked[-1]))
    # A service, such as the one that describes plots, is nothing that a student could call.
    if mine is None or (str(mine.request.target).startswith("<") and mine.request.target != PRINTED):
        return told
    got, expected = _answer(mine), _answer(right) if right else ""
    if right and got == expected:
        got, expected = _answer(mine, 12), _answer(right, 12)
    at = next(at for at, call in enumerate(outcome.calls) if call is mine)
    is_random = any(isinstance(value, np.random.Generator) for value in mine.arguments()[0])
    is_unique = not is_random and (
        outcome.comparisons.last_is_unique
        if outcome.difference
        else bool(right and (isinstance(right.reply, Raised) or only_answer(trial, at)))
    )
    return replace(
        told,
        call=script(outcome.calls[: at + 1], shows_every_call=trial.shows_every_call),
        got=got,
        expected=expected,
        unique=is_unique,
        printed=printed,
    )


def _explanation(trial: Trial, outcome: Outcome, mine: Call | None, right: Call | None, printed: str) -> str:
    if outcome.raised:
        return printable(
            f"The code raised {outcome.raised.kind}: {outcome.raised.text}".removesuffix(": "), 500
        )
    if mine and printed.strip() and isinstance(mine.reply, Returned) and mine.value() is None:
        return "The code prints its answer and returns None. Use return instead of print."
    if outcome.is_unusable:
        return form_problem(trial, outcome)
    if outcome.message.startswith("DID NOT RAISE"):
        return outcome.problem
    found = outcome.difference or (plain_difference(trial, outcome) if not outcome.stopped else None)
    if found and mine and right:
        found = _under_its_name(found, trial, mine.value(), right.value())
    text = " ".join(str(part) for part in (outcome.message, found) if part) or outcome.problem
    if trial.shows_every_call and trial.case.check == VARIED:
        return f"{text} It is right without the earlier call, so something is kept from one call to the next."
    return text


def plain_difference(trial: Trial, outcome: Outcome) -> Difference | None:
    """What a matcher would have said, where the check uses none and yet accepts only the reference's answer."""
    mine, right = culprit(trial, outcome)
    if not (mine and right and isinstance(mine.reply, Returned) and isinstance(right.reply, Returned)):
        return None
    compare = None if mine.request.times else only_answer(trial, trial.baseline.calls.index(right))
    return compare(mine.value(), right.value()) if compare else None


def _under_its_name(found: Difference, trial: Trial, got: Any, expected: Any) -> Difference:
    """Says which part of a tuple is meant, whether the check compared them all or just that one."""
    if not (isinstance(got, tuple | list) and isinstance(expected, tuple) and len(got) == len(expected)):
        return found
    names = _part_names(trial, expected)
    for at, part in enumerate(got):
        name = f"`{names[at]}`" if names else f"item {at}"
        for matcher in trial.baseline.comparisons.matchers or ():
            with suppress(TypeError, ValueError):
                if found.detail.startswith(f"in item {at}:") and matcher.compare(got) == found:
                    return dataclasses.replace(found, detail=found.detail.replace(f"item {at}", name, 1))
                if matcher.compare(part) == found and not matcher.compare(expected[at]):
                    return found.at(f"in {name}")
    return found


def _answer(call: Call, digits: int = 6) -> str:
    reply = call.reply
    if isinstance(reply, Raised):
        return printable(f"raises {reply.kind}", 80)
    if call.request.times and isinstance(results := call.value(), list):
        return "\n".join([*(as_code(result, digits) for result in results[:4]), "…"])
    if call.request.target == PRINTED:
        return printable(f"prints {call.value()}".rstrip(), 600) if call.value() else "prints nothing"
    return as_answer(call.value(), digits) if isinstance(reply, Returned) else ""


def _changes(trial: Trial, outcome: Outcome) -> str:
    with suppress(Exception):
        if changed := outcome.calls and outcome.calls[-1].changed_arguments():
            name = _argument_name(trial, outcome.calls[-1], changed[0])
            return f"The code changes its argument {name}; work on a copy."
    return ""


def _argument_name(trial: Trial, call: Call, position: int) -> str:
    """As the task names it. A handout has no reference to ask, and a method is known only by its handle."""
    function = (trial.reference or {}).get(str(call.request.target))
    if isinstance(function, FunctionType) and call.request.attribute is None:
        args, kwargs = call.arguments()
        names = [*function.__code__.co_varnames[: min(function.__code__.co_argcount, len(args))], *kwargs]
        if len(names) == len(args) + len(kwargs):
            return f"`{names[position]}`"
    return f"number {position + 1}"


def _chart(suite: Suite, mine: Call | None, right: Call | None) -> Chart | None:
    if not (mine and right and isinstance(mine.reply, Returned)) or mine.request.times:
        return None
    draw = suite.pictures.get(str(mine.request.target))
    args, kwargs = mine.arguments()
    try:
        chart: Chart | None = (
            draw(mine.value(), right.value(), *args, **kwargs)
            if draw
            else _series(mine.value(), right.value())
        )
    except Exception:  # The answer is too far from the right form to draw.
        return None
    return chart if chart and sum(len(layer.x) for layer in chart.layers) <= 10 * MAX_CHARTED else None


def _series(got: Any, expected: Any) -> Chart | None:
    mine, right = numbers_of(got), numbers_of(expected)
    if (
        mine is None
        or right is None
        or mine.shape != right.shape
        or right.ndim != 1
        or right.dtype.kind != "f"
    ):
        return None
    if not MIN_CHARTED <= len(right) <= MAX_CHARTED:
        return None
    positions = range(len(right))
    layers = [Layer.of("line", positions, right, "expected"), Layer.of("dashed", positions, mine, "yours")]
    return Chart("Your values and the expected ones, by position", layers, "position", "value")
