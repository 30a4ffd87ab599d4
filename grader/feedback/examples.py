"""Turns a failed outcome into a call, what it gave, what it should have given, and why."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.charts import Chart, Layer
from grader.feedback.patterns import pattern
from grader.files import printable
from grader.judge.compare import WRONG_VALUES, Tolerance, difference, numbers_of
from grader.judge.conversation import Call, Opaque
from grader.judge.formatting import as_answer, as_code
from grader.judge.outcome import Outcome
from grader.judge.suite import Suite
from grader.judge.trial import Trial
from grader.records import Example
from grader.sandbox.protocol.messages import Raised, Returned

MIN_CHARTED, MAX_CHARTED = 8, 300
MAX_LINE = 90


def describe(trial: Trial, outcome: Outcome) -> Example:
    """Without the student's line, so that all who share the outcome share this."""
    if "example" not in outcome.remembered:
        outcome.remembered["example"] = _describe(trial, outcome)
    example: Example = outcome.remembered["example"]
    return example


def illustrate(suite: Suite, failures: list[tuple[Trial, Outcome]]) -> Example:
    """The first of some open failures of one check, with a chart and with what they all have in common."""
    trial, outcome = failures[0]
    key = ("illustration", *(other for _, other in failures[1:]))
    if key not in outcome.remembered:
        example = describe(trial, outcome)
        # Only a unique answer has a pattern, and a sampler's hundreds of results are slow to decode.
        seeks_pattern = example.unique and outcome.difference
        unshown = [failure for failure in failures if not failure[1].shown]
        pairs = [_culprit(*failure) for failure in (unshown if seeks_pattern else unshown[:1])]
        answers = [(mine.value(), right.value()) for mine, right in pairs if seeks_pattern and mine and right]
        common = pattern(answers) if answers else ""
        explanation = example.explanation
        if common and WRONG_VALUES in explanation:
            explanation = explanation.replace(WRONG_VALUES, common)
        explanation = f"{explanation} {_changes(outcome)}".strip()
        chart = _chart(suite, *pairs[0]) if pairs else None
        outcome.remembered[key] = replace(example, explanation=explanation, chart=chart)
    illustrated: Example = outcome.remembered[key]
    return illustrated


def form_problem(trial: Trial, outcome: Outcome) -> str:
    """For a check that could not even use the answer: how its form differs, without any value."""
    mine, right = _culprit(trial, outcome)
    found = mine and right and difference(mine.value(), right.value(), Tolerance(np.inf, np.inf))
    return found.summary if found and found.summary != WRONG_VALUES else outcome.problem


def _culprit(trial: Trial, outcome: Outcome) -> tuple[Call | None, Call | None]:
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
    mine, right = _culprit(trial, outcome)
    printed = printable("".join(getattr(call.reply, "printed", "") for call in outcome.calls[-3:]), 600)
    explanation = _explanation(trial, outcome, mine, printed)
    if outcome.shown:
        call, got, expected = outcome.shown
        got = got or (_answer(mine) if mine else "")
        return Example(call=call, got=got, expected=expected, explanation=explanation, printed=printed)
    # A service, such as the one that describes plots, is nothing that a student could call.
    if mine is None or str(mine.request.target).startswith("<"):
        return Example(call="", got="", expected="", explanation=explanation)
    got, expected = _answer(mine), _answer(right) if right else ""
    if right and got == expected:
        got, expected = _answer(mine, 12), _answer(right, 12)
    is_compared = outcome.difference is not None and outcome.comparisons.last_is_unique
    is_random = any(isinstance(value, np.random.Generator) for value in mine.arguments()[0])
    return Example(
        call=_script(outcome.calls[: outcome.calls.index(mine) + 1]),
        got=got,
        expected=expected,
        explanation=explanation,
        unique=(is_compared or bool(right and isinstance(right.reply, Raised))) and not is_random,
        printed=printed,
    )


def _explanation(trial: Trial, outcome: Outcome, culprit: Call | None, printed: str) -> str:
    if outcome.raised:
        return printable(
            f"The code raised {outcome.raised.kind}: {outcome.raised.text}".removesuffix(": "), 500
        )
    if culprit and printed.strip() and isinstance(culprit.reply, Returned) and culprit.value() is None:
        return "The code prints its answer and returns None. Use return instead of print."
    if outcome.is_unusable:
        return form_problem(trial, outcome)
    if outcome.message.startswith("DID NOT RAISE"):
        return outcome.problem
    return " ".join(str(part) for part in (outcome.message, outcome.difference) if part) or outcome.problem


def _answer(call: Call, digits: int = 6) -> str:
    reply = call.reply
    if isinstance(reply, Raised):
        return printable(f"raises {reply.kind}", 80)
    if call.request.times and isinstance(results := call.value(), list):
        return "\n".join([*(as_code(result, digits) for result in results[:4]), "…"])
    return as_answer(call.value(), digits) if isinstance(reply, Returned) else ""


def _script(calls: list[Call]) -> str:
    """The last call as Python, after the calls that made the object that it uses."""
    start = max(at for at, call in enumerate(calls) if isinstance(call.request.target, str) or at == 0)
    names: dict[str | int, str] = {}
    lines, handles = [], sum(isinstance(call.value(), Opaque) for call in calls[:start])
    for call in calls[start:]:
        request = call.request
        text = _expression(call, names.get(request.target, str(request.target)))
        if request.times:
            seeded = text.replace("default_rng(", "default_rng(i + ")
            text = f"[{seeded} for i in range({request.times})]"
        if call is not calls[-1] and isinstance(call.value(), Opaque):
            names[handles] = text if request.action == "read" else "result"
            handles += 1
            if request.action == "read":
                continue
            text = f"result = {text}"
        lines.append(text)
    imports = {line for call in calls[start:] for line in _imports_for(call.arguments(shown=True))}
    return "\n".join([*sorted(imports), *lines])


def _expression(call: Call, target: str) -> str:
    request = call.request
    if request.attribute in ("__len__", "__iter__", "__next__"):
        return f"{request.attribute.strip('_')}({target})"
    if request.action == "read" and isinstance(request.target, int) and not request.attribute:
        return f"list({target})"
    text = f"{target}.{request.attribute}" if request.attribute else target
    return text + _argument_list(call) if request.action == "call" else text


def _imports_for(value: Any) -> Iterator[str]:
    """Estimators are shown by their class's name, which the student may not have imported."""
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _imports_for(part)
    elif hasattr(type(value), "get_params"):
        yield f"from {type(value).__module__.partition('._')[0]} import {type(value).__name__}"
        yield from _imports_for(value.get_params(deep=False))


def _argument_list(call: Call) -> str:
    args, kwargs = call.arguments(shown=True)
    parts = [*map(as_code, args), *(f"{name}={as_code(value)}" for name, value in kwargs.items())]
    if len(", ".join(parts)) <= MAX_LINE:
        return f"({', '.join(parts)})"
    return "(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _changes(outcome: Outcome) -> str:
    with suppress(Exception):
        if changed := outcome.calls and outcome.calls[-1].changed_arguments():
            return f"The code changes its argument number {changed[0] + 1}; work on a copy."
    return ""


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
