"""Finds out how closely a check holds an answer to the reference's, by handing it altered answers.

An answer that differs from the reference's on a new input is wrong only if the author's checks would say so.
"""

import ast
import linecache
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.feedback.structure import is_collection, is_number, leaves, mapped, parts, subset
from grader.judge.compare import Difference, Tolerance, difference
from grader.judge.conversation import Call
from grader.judge.formatting import kind_of
from grader.judge.outcome import Outcome
from grader.judge.trial import Trial
from grader.sandbox.protocol import wire
from grader.sandbox.protocol.messages import Raised, Returned, encode

MARGINS = (1e-6, 1e-4, 1e-3, 1e-2, 5e-2)
MOST_BYTES = 20_000
MOST_ALTERED = 4  # Single values of one answer.
_COMPARED_WHOLE = re.compile(r"assert student\.\w+\(.*\) == |(close|equal)\(student\.\w+\([^()]*\),")
_COMPARED_PLAINLY = re.compile(
    r"assert (not )?(?!np\.|math\.)\w+((\.\w+)+(\(.*\))?)?( == | is |,|$)|(close|equal|approx)\("
    r"|abs\((\w+|student\.\w+(\(.*\))?) - "
)

Comparison = Callable[[Any, Any], Difference | None]


@dataclass(frozen=True)
class Demand:
    """Each of these is true only where the check was seen to refuse an answer for it."""

    rtol: float = 0.0
    atol: float = 0.0
    minds_order: bool = False
    minds_container: bool = False  # A tuple for a list.
    minds_spaces: bool = False
    minds_type: bool = False  # None for False, or one exception for another.

    def __or__(self, other: "Demand") -> "Demand":
        return Demand(*map(max, vars(self).values(), vars(other).values()))

    def unmet(self, got: Any, expected: Any) -> Difference | None:
        if isinstance(expected, bool | np.bool_) and not self.minds_type:
            with suppress(ValueError):
                got = bool(got)
        if isinstance(got, str) and isinstance(expected, str) and not self.minds_spaces:
            got = expected if got.split() == expected.split() else got
        ordered = self.minds_order or not is_collection(expected, ()) or type(expected) is tuple
        found = difference(got, expected, Tolerance(self.rtol or None, self.atol or None, ordered))
        if not found and self.minds_container and {type(got), type(expected)} == {list, tuple}:
            return Difference(f"The answer is {kind_of(got)} where {kind_of(expected)} is expected.")
        return found


def demand_on(trial: Trial, at: int) -> Demand | None:
    """Of one call of the check. None if answers other than the reference's may be right too."""
    remembered = trial.baseline.remembered
    if ("demand", at) not in remembered:
        remembered["demand", at] = None
        # These mean that the answer is of a kind that cannot be altered.
        with suppress(TypeError, ValueError, OverflowError):
            if len(trial.baseline.calls[at].received) < MOST_BYTES:
                remembered["demand", at] = _probed(trial, at)
    found: Demand | None = remembered["demand", at]
    return found


def minds_values(trial: Trial, at: int) -> bool:
    """Whether the check refuses some answer near the reference's. One of its type or its range does not."""
    remembered, call = trial.baseline.remembered, trial.baseline.calls[at]
    if ("minds", at) not in remembered:
        remembered["minds", at] = True
        with suppress(TypeError, ValueError, OverflowError):
            right = call.value()
            near = (
                _altered(right, position, step) for position in _positions(right) for step in (0.01, -0.01)
            )
            outcomes = (trial.with_reply(at, encode(_answering(call, each))) for each in near)
            remembered["minds", at] = not all(outcome.passed for outcome in outcomes)
    return bool(remembered["minds", at])


def only_answer(trial: Trial, at: int) -> Comparison | None:
    """How the check compares a call's answer with the reference's, if it accepts no other."""
    remembered = trial.baseline.remembered
    if ("only answer", at) not in remembered:
        remembered["only answer", at] = _comparison(trial, at)
    found: Comparison | None = remembered["only answer", at]
    return found


def _comparison(trial: Trial, at: int) -> Comparison | None:
    right = trial.baseline.calls[at].value()
    for matcher in trial.baseline.comparisons.matchers or ():
        with suppress(TypeError, ValueError):
            if (
                matcher.unique
                and right is not None
                and not difference(right, matcher.expected, matcher.tolerance)
            ):
                return partial(difference, tolerance=matcher.tolerance)
    demand = demand_on(trial, at)
    return demand.unmet if demand else None


def _probed(trial: Trial, at: int) -> Demand | None:
    call = trial.baseline.calls[at]
    reply, right = call.reply, call.value()
    refusals: list[Outcome] = []

    def refuses_reply(other: Returned | Raised) -> bool:
        outcome = trial.with_reply(at, encode(other))
        refusals.extend([outcome] * (not outcome.passed))
        return not (outcome.passed or outcome.stopped or outcome.grader_error)

    def refuses(value: Any) -> bool:
        return refuses_reply(_answering(call, value))

    if isinstance(reply, Raised):
        minds_type = refuses_reply(Raised("BufferError", "BufferError", reply.text))
        return Demand(minds_type=minds_type) if refuses(None) else None
    if isinstance(right, bool | np.bool_):
        return Demand(minds_type=refuses("yes" if right else None)) if refuses(not right) else None

    singles = [value for _, value in leaves(right)]
    scale = max((abs(each) for each in singles if is_number(each) and abs(each) < 1e300), default=0) or 1
    chosen = _positions(right)
    has_fractions = any(isinstance(value, float | np.floating) for value in singles)
    for margin in MARGINS if has_fractions else (0.0,):
        steps = (margin * scale, -margin * scale)
        if singles and all(refuses(_altered(right, position, step)) for position in chosen for step in steps):
            break
    else:
        return None
    negated = mapped(right, lambda path, value: -value if is_number(value) else value)
    if difference(negated, right, Tolerance()) and not refuses(negated):
        return None
    tolerance = Tolerance(2 * margin, 2 * margin * scale)
    if not _is_stated(right, trial, refusals[-1], tolerance):
        return None
    is_sequence = is_collection(right, ()) and not isinstance(right, dict | set | frozenset)
    return Demand(
        2 * margin,
        2 * margin * scale,
        minds_order=is_sequence and refuses(subset(right, range(len(right))[::-1])),
        minds_container=type(right) in (list, tuple)
        and refuses((tuple if type(right) is list else list)(right)),
        minds_spaces=isinstance(right, str) and refuses(f"{right} "),
    )


def _answering(call: Call, value: Any) -> Returned:
    reply, content = call.reply, wire.encode(value, lambda other: 0)
    return replace(reply, value=content) if isinstance(reply, Returned) else Returned(content)


def _positions(answer: Any) -> list[int]:
    size = len(leaves(answer))
    return sorted({*np.linspace(0, size - 1, min(size, MOST_ALTERED)).astype(int)})


def _altered(answer: Any, position: int, step: float) -> Any:
    positions = count()

    def change(path: object, value: Any) -> Any:
        if next(positions) != position:
            return value
        if isinstance(value, bool | np.bool_):
            return not value
        if isinstance(value, float | np.floating):
            return value + step if np.isfinite(value) else 0.5
        if is_number(value):
            return value + int(np.copysign(1, step))
        return f"{value}x" if isinstance(value, str) else 0.5 if value is None else None

    return mapped(answer, change)


def _is_stated(answer: Any, trial: Trial, refusal: Outcome, tolerance: Tolerance) -> bool:
    """Whether the check has the answer itself to compare with. One of its cost or its length allows others."""
    if _COMPARED_WHOLE.search(refusal.check_line):
        return True
    matched = [matcher.expected for matcher in trial.baseline.comparisons.matchers or () if matcher.unique]
    unordered = Tolerance(tolerance.rtol, tolerance.atol, ordered=False)
    # Any file holds some small numbers, so a single one must also be what the failed line compares.
    is_telling = len(leaves(answer)) > 1 or _COMPARED_PLAINLY.search(refusal.check_line)
    literals = _literals_in(refusal.check_file) if is_telling else []

    def is_among(value: Any) -> bool:
        for stated in (*matched, *literals):
            with suppress(TypeError, ValueError):
                if not difference(value, stated, unordered):
                    return True
        inner = parts(value, ()) if type(value) in (tuple, dict) else None
        return bool(inner) and all(is_among(item) for _, item in inner or ())

    return isinstance(answer, str) or is_among(answer)


@cache
def tree_of(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


@cache
def _literals_in(file: str) -> list[Any]:
    found = []
    for node in ast.walk(tree_of(file)):
        if isinstance(node, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple | ast.Set | ast.Dict):
            with suppress(ValueError, TypeError):
                found.append(ast.literal_eval(node))
    return found
